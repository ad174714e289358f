//! The errors: whatever would keep a record from being expanded. Only the fields that were read are looked at.

use super::fault::Fault;
use super::record::{FORMAT_VERSION, Field, Fields, Per, Record};
use super::times::Tile;
use crate::api::limits;

/// Each step relies on the steps before it, so the first that finds anything is the last.
pub fn faults(record: &Record, read: Fields) -> Vec<Fault> {
    let steps = [totals, list_lengths, phases, iterations];
    steps.iter().map(|step| step(record, read)).find(|faults| !faults.is_empty()).unwrap_or_default()
}

fn totals(record: &Record, read: Fields) -> Vec<Fault> {
    if let Some(version) = record.format_version.filter(|version| !(1..=FORMAT_VERSION).contains(version)) {
        let detail =
            format!("format_version is {version}, and this release reads up to {FORMAT_VERSION}; upgrade iter_expand");
        return vec![Fault::new("format_version", detail)];
    }
    let mut faults = Vec::new();
    let totals = [
        ("Total_Groups", record.total_groups, 1, limits::GROUPS),
        ("Total_Stages", record.total_stages, 0, limits::STAGES),
    ];
    for (name, total, least, most) in totals {
        if !(least..=most as i32).contains(&total) {
            faults.push(Fault::new("limit", format!("{name} is {total}, outside the limits of {least} to {most}")));
        }
    }
    let (resizes, groups) = (record.total_resizes, record.total_groups);
    if read.has(Field::TotalResizes) && i64::from(resizes) + 1 != i64::from(groups) {
        faults.push(Fault::new("list_length", format!("Total_Resizes is {resizes} but Total_Groups is {groups}")));
    }
    faults
}

fn list_lengths(record: &Record, read: Fields) -> Vec<Fault> {
    let (groups, stages) = (record.total_groups as usize, record.total_stages as usize);
    let disagreement = |field: Field| {
        let length = record.length(field)?;
        let (expected, reason) = match field.per() {
            Per::Run => return None,
            Per::Group => (groups, "Total_Groups is"),
            Per::Resize => (groups - 1, "the number of resizes is"),
            Per::Stage => (stages, "Total_Stages is"),
            Per::Phase => (record.length(Field::PhaseStages).unwrap_or(0), "the number of phases is"),
        };
        let detail = || format!("{} has length {length} but {reason} {expected}", field.name());
        (length != expected).then(|| Fault::new("list_length", detail()))
    };
    // Counts come from T_stages when that is read, and else from T_iter.
    let counted = (read.has_counts() && !read.has(Field::TIter) && !read.has(Field::TStages)).then_some(Field::TIter);
    read.iter().chain(counted).filter_map(disagreement).collect()
}

fn phases(record: &Record, read: Fields) -> Vec<Fault> {
    let fault = |detail: String| Fault::new("phases", detail);
    if let Some(counts) = &record.phase_stages {
        let sum: i64 = counts.iter().copied().map(i64::from).sum();
        if sum != i64::from(record.total_stages) || counts.iter().any(|&count| count < 0) {
            return vec![fault(format!(
                "phase_stages must be counts that add up to Total_Stages, {}",
                record.total_stages
            ))];
        }
    }
    match (&record.phase_stages, &record.section_phases, &record.section_iters) {
        _ if !read.has_counts() => vec![],
        (None, None, None) => vec![],
        (Some(phases), Some(reached), Some(counts)) => {
            let problem = |group: usize| {
                let (reached, counts, recorded) = (&reached[group], &counts[group], record.t_iter.counts[group]);
                let sum: i64 = counts.iter().copied().map(i64::from).sum();
                if let Some(phase) = reached.iter().find(|&&phase| phase < 0 || phase as usize >= phases.len()) {
                    Some(format!("section_phases names phase {phase} but the run has {} phases", phases.len()))
                } else if reached.len() != counts.len() {
                    Some(format!("section_phases has length {} but section_iters has {}", reached.len(), counts.len()))
                } else if sum != recorded as i64 || counts.iter().any(|&count| count < 0) {
                    Some(format!("section_iters must be counts that add up to the {recorded} recorded iterations"))
                } else {
                    None
                }
            };
            (0..reached.len()).filter_map(|group| Some(fault(problem(group)?).in_group(group))).collect()
        }
        _ => vec![fault("phase_stages, section_phases and section_iters must all be set, or all be NULL".into())],
    }
}

fn iterations(record: &Record, read: Fields) -> Vec<Fault> {
    if !read.has_counts() {
        return vec![];
    }
    let mut faults: Vec<Fault> =
        (0..record.asynch_iters.len()).filter_map(|group| async_count(record, group)).collect();
    if read.has(Field::TStages) {
        let phases = record.phase_ranges();
        for (group, found) in record.t_stages.shape.iter().enumerate() {
            let mut expected = Vec::new();
            for (phase, iterations) in record.sections(group) {
                Tile { iterations, stages: phases[phase].len() }.append_to(&mut expected);
            }
            if *found != expected {
                faults.push(Fault::new("list_length", stage_mismatch(found, &expected)).in_group(group));
            }
        }
    }
    faults
}

fn async_count(record: &Record, group: usize) -> Option<Fault> {
    let (count, recorded) = (record.asynch_iters[group], record.t_iter.counts[group]);
    let detail = if count < 0 {
        format!("Asynch_Iters is {count}, which is negative")
    } else if count as usize > recorded {
        format!("Asynch_Iters is {count} but T_iter holds {recorded} values")
    } else if count > 0 && group + 1 == record.asynch_iters.len() {
        format!("Asynch_Iters is {count} in the last group, which no resize follows")
    } else {
        return None;
    };
    Some(Fault::new("async_count", detail).in_group(group))
}

fn stage_mismatch(found: &[Tile], expected: &[Tile]) -> String {
    fn widths(blocks: &[Tile]) -> impl Iterator<Item = usize> {
        blocks.iter().flat_map(|block| std::iter::repeat_n(block.stages, block.iterations))
    }
    match widths(found).zip(widths(expected)).enumerate().find(|(_, (found, expected))| found != expected) {
        Some((index, (found, expected))) => {
            format!("T_stages holds {found} values for iteration {index}, which has {expected} stages (Total_Stages)")
        }
        None => {
            format!("T_stages holds {} iterations but T_iter holds {}", widths(found).count(), widths(expected).count())
        }
    }
}
