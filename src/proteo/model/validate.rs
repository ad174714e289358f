//! The errors: whatever would keep a run from being expanded. Only the fields that were read are looked at.

use super::batch::{Batch, Run};
use super::fault::Fault;
use super::field::{FORMAT_VERSION, Field, Per};
use super::store::Store;
use crate::api::limits;

/// Is told each fault, with its run's position in the batch.
type Report<'a> = &'a mut dyn FnMut(usize, Fault);

/// Takes the bad runs out. Each step relies on the steps before it, so a run's faults are all of one step.
pub fn validate(batch: &mut Batch) {
    batch.even_out();
    batch.take_out_rejected();
    if batch.fields.has_counts() && batch[Field::TIter].nulls.is_empty() {
        // The two have the same lists, so one serves to count.
        let Store { nulls, offsets, .. } = &batch[Field::TStages];
        let nulls = nulls.clone();
        let offsets = offsets.iter().take(2).cloned().collect();
        batch[Field::TIter].nulls = nulls;
        batch[Field::TIter].offsets = offsets;
    }
    for step in [totals, list_lengths, phases, iterations] {
        let mut faults = Vec::new();
        if batch.count() > 0 {
            step(batch, &mut |run, fault| faults.push((run, fault)));
        }
        faults.into_iter().for_each(|(run, fault)| batch.reject(run, fault));
        batch.take_out_rejected();
    }
}

/// Whether a batch that has no times yet can be asked for its groups' settings.
pub fn has_sound_settings(batch: &Batch) -> bool {
    let passes = |step: fn(&Batch, Report)| {
        let mut is_sound = true;
        step(batch, &mut |_, _| is_sound = false);
        is_sound
    };
    !batch.has_faults() && passes(totals) && passes(list_lengths)
}

fn totals(batch: &Batch, report: Report) {
    let groups = &batch[Field::TotalGroups].wholes;
    let stages = &batch[Field::TotalStages].wholes;
    if has_plain_totals(batch) {
        return;
    }
    for (run, (&groups, &stages)) in batch.runs().zip(groups.iter().zip(stages)) {
        if let Some(version) = run.whole(Field::FormatVersion).filter(|version| !(1..=FORMAT_VERSION).contains(version))
        {
            let detail = format!(
                "format_version is {version}, and this release reads up to {FORMAT_VERSION}; upgrade iter_expand"
            );
            report(run.index, Fault::new("format_version", detail));
            continue;
        }
        for (name, total, least, most) in
            [("Total_Groups", groups, 1, limits::GROUPS), ("Total_Stages", stages, 0, limits::STAGES)]
        {
            if !(least..=most as i64).contains(&total) {
                report(
                    run.index,
                    Fault::new("limit", format!("{name} is {total}, outside the limits of {least} to {most}")),
                );
            }
        }
        if let Some(resizes) = run.whole(Field::TotalResizes).filter(|resizes| resizes + 1 != groups) {
            report(
                run.index,
                Fault::new("list_length", format!("Total_Resizes is {resizes} but Total_Groups is {groups}")),
            );
        }
    }
}

/// The usual case, which a few passes without branches show.
fn has_plain_totals(batch: &Batch) -> bool {
    let are_within = |field: Field, least: i64, most: i64| {
        batch[field].wholes.iter().fold(0, |odd, &total| odd | (total - least) | (most - total)) >= 0
    };
    let mut pairs = batch[Field::TotalResizes].wholes.iter().zip(&batch[Field::TotalGroups].wholes);
    (!batch[Field::FormatVersion].has_values() || are_within(Field::FormatVersion, 1, FORMAT_VERSION))
        && are_within(Field::TotalGroups, 1, limits::GROUPS as i64)
        && are_within(Field::TotalStages, 0, limits::STAGES as i64)
        && pairs.all(|(resizes, &groups)| resizes + 1 == groups)
}

fn list_lengths(batch: &Batch, report: Report) {
    let groups = &batch[Field::TotalGroups].wholes;
    let stages = &batch[Field::TotalStages].wholes;
    let mut phases = Vec::new();
    for &field in Field::ALL.iter().filter(|&&field| field.per() != Per::Run && batch[field].has_values()) {
        // Lengths that were only borrowed from T_stages are reported there.
        if field == Field::TIter && !batch.fields.has(field) && batch.fields.has(Field::TStages) {
            continue;
        }
        let (totals, less, reason) = match field.per() {
            Per::Group | Per::Run => (groups, 0, "Total_Groups is"),
            Per::Resize => (groups, 1, "the number of resizes is"),
            Per::Stage => (stages, 0, "Total_Stages is"),
            Per::Phase => {
                phases.clear();
                phases.extend(batch.runs().map(|run| run.items(Field::PhaseStages).len() as i64));
                (&phases, 0, "the number of phases is")
            }
        };
        let starts = &batch[field].offsets[0];
        let lengths = starts[1..].iter().zip(starts).map(|(end, start)| i64::from(end - start));
        let pairs = lengths.zip(totals.iter().map(|total| total - less));
        if pairs.clone().fold(0, |odd, (length, expected)| odd | (length ^ expected)) == 0 {
            continue;
        }
        for (run, (length, expected)) in pairs.enumerate() {
            if length != expected && !batch[field].is_null(run) {
                report(
                    run,
                    Fault::new("list_length", format!("{} has length {length} but {reason} {expected}", field.name())),
                );
            }
        }
    }
}

fn phases(batch: &Batch, report: Report) {
    const FIELDS: [Field; 3] = [Field::PhaseStages, Field::SectionPhases, Field::SectionIters];
    if !FIELDS.iter().any(|&field| batch[field].has_values()) {
        return;
    }
    for run in batch.runs() {
        let fault = |detail: String| Fault::new("phases", detail);
        let total = run.wholes(Field::TotalStages)[0];
        let present = FIELDS.map(|field| run.has(field));
        if present[0] && !add_up_to(run.wholes(Field::PhaseStages), total) {
            report(run.index, fault(format!("phase_stages must be counts that add up to Total_Stages, {total}")));
        } else if !batch.fields.has_counts() || present == [false; 3] {
            continue;
        } else if present != [true; 3] {
            report(
                run.index,
                fault("phase_stages, section_phases and section_iters must all be set, or all be NULL".into()),
            );
        } else {
            let problems =
                (0..run.group_count()).filter_map(|group| Some(fault(sections(run, group)?).in_group(group)));
            problems.for_each(|fault| report(run.index, fault));
        }
    }
}

fn add_up_to(counts: &[i64], total: i64) -> bool {
    counts.iter().all(|&count| count >= 0) && counts.iter().sum::<i64>() == total
}

fn sections(run: Run, group: usize) -> Option<String> {
    let [reached, counts] = run.sections(group);
    let phases = run.items(Field::PhaseStages).len();
    let recorded = run.of_group(Field::TIter, group).len();
    if let Some(phase) = reached.iter().find(|&&phase| !(0..phases as i64).contains(&phase)) {
        Some(format!("section_phases names phase {phase} but the run has {phases} phases"))
    } else if reached.len() != counts.len() {
        Some(format!("section_phases has length {} but section_iters has {}", reached.len(), counts.len()))
    } else if !add_up_to(counts, recorded as i64) {
        Some(format!("section_iters must be counts that add up to the {recorded} recorded iterations"))
    } else {
        None
    }
}

fn iterations(batch: &Batch, report: Report) {
    if !batch.fields.has_counts() {
        return;
    }
    let starts = batch[Field::TIter].offsets[1].as_slice();
    let asynchronous = batch[Field::AsynchIters].wholes.as_slice();
    let has_stages = batch.fields.has(Field::TStages) && !has_plain_stages(batch);
    if !has_stages && has_plain_async_counts(batch) {
        return;
    }
    batch.each_group(0..batch.count(), |at, is_last| {
        let run = at.run as usize;
        let group = at.group_idx as usize;
        let position = at.group as usize;
        let count = asynchronous[position];
        let recorded = i64::from(starts[position + 1] - starts[position]);
        if count as u64 > if is_last { 0 } else { recorded as u64 } {
            report(run, Fault::new("async_count", async_count(count, recorded)).in_group(group));
        }
        if let Some(detail) = has_stages.then(|| stage_mismatch(batch.run(run), group)).flatten() {
            report(run, Fault::new("list_length", detail).in_group(group));
        }
    });
}

/// No group has more async iterations than it recorded, and no run's last group has any.
fn has_plain_async_counts(batch: &Batch) -> bool {
    let starts = &batch[Field::TIter].offsets[1];
    let Store { offsets, wholes: counts, .. } = &batch[Field::AsynchIters];
    let recorded = starts[1..].iter().zip(starts).map(|(end, start)| i64::from(end - start));
    let odd = recorded.zip(counts).fold(0, |odd, (recorded, &count)| odd | count | recorded.wrapping_sub(count));
    odd >= 0 && offsets[0][1..].iter().all(|&end| counts[end as usize - 1] == 0)
}

#[cold]
fn async_count(count: i64, recorded: i64) -> String {
    match count {
        ..0 => format!("Asynch_Iters is {count}, which is negative"),
        _ if count > recorded => format!("Asynch_Iters is {count} but T_iter holds {recorded} values"),
        _ => format!("Asynch_Iters is {count} in the last group, which no resize follows"),
    }
}

/// The usual case, which a few passes without branches show: no phases, and every iteration has its run's stages.
fn has_plain_stages(batch: &Batch) -> bool {
    let store = &batch[Field::TStages];
    let mut run = 0;
    let is_even = |alike: &[i64]| {
        let first = store.offsets[1][store.offsets[0][run] as usize] as usize;
        run += alike.len();
        let end = store.offsets[1][store.offsets[0][run] as usize] as usize;
        let starts = &store.offsets[2][first..=end];
        starts[1..].iter().zip(starts).fold(0, |odd, (end, start)| odd | ((end - start) ^ alike[0] as u32)) == 0
    };
    !batch[Field::PhaseStages].has_values()
        && store.offsets[1] == batch[Field::TIter].offsets[1]
        && batch[Field::TotalStages].wholes.chunk_by(i64::eq).all(is_even)
}

fn stage_mismatch(run: Run, group: usize) -> Option<String> {
    let held = run.of_group(Field::TStages, group);
    let recorded = run.of_group(Field::TIter, group).len();
    let sections: Vec<(usize, usize)> = if run.has(Field::PhaseStages) {
        let [reached, counts] = run.sections(group);
        let width = |&phase: &i64| run.wholes(Field::PhaseStages)[phase as usize] as usize;
        reached.iter().map(width).zip(counts.iter().map(|&count| count as usize)).collect()
    } else {
        vec![(run.wholes(Field::TotalStages)[0] as usize, recorded)]
    };
    let expected = sections.into_iter().flat_map(|(stages, iterations)| std::iter::repeat_n(stages, iterations));
    let found = held.clone().map(|iteration| run.batch[Field::TStages].range(2, iteration).len());
    match found.zip(expected).enumerate().find(|(_, (found, expected))| found != expected) {
        Some((index, (found, expected))) => Some(format!(
            "T_stages holds {found} values for iteration {index}, which has {expected} stages (Total_Stages)"
        )),
        None => (held.len() != recorded)
            .then(|| format!("T_stages holds {} iterations but T_iter holds {recorded}", held.len())),
    }
}
