//! A workload in words and units, such as "0.52 s of compute, then an allgather of 33 MB; 10 kB to redistribute".

use std::ops::Range;

use super::batch::Run;
use super::codes;
use super::field::Field;

/// Of a longer phase, only this many stages are named.
const MOST_STAGES: usize = 8;

impl Run<'_> {
    pub fn work_in_words(self) -> String {
        let mut phases: Vec<String> = self.phases().map(|stages| self.in_turn(stages)).collect();
        if phases.len() > 1 {
            phases = phases.iter().enumerate().map(|(number, phase)| format!("in phase {number}, {phase}")).collect();
        }
        format!("{}; {} to redistribute", phases.join("; "), in_bytes(self.wholes(Field::Dr)[0]))
    }

    fn in_turn(self, stages: Range<usize>) -> String {
        let mut named: Vec<String> = stages.clone().take(MOST_STAGES).map(|stage| self.stage_in_words(stage)).collect();
        if stages.len() > MOST_STAGES {
            named.push(format!("{} more stages", stages.len() - MOST_STAGES));
        }
        if named.is_empty() { "no stages".into() } else { named.join(", then ") }
    }

    fn stage_in_words(self, stage: usize) -> String {
        let own = |field| self.wholes(field).get(stage).copied().unwrap_or(0);
        let kind = own(Field::StageTypes);
        let seconds = self.reals(Field::StageTimes)[stage];
        let name =
            codes::name(self.dialects(), "stage_type", kind).map_or(format!("stage of type {kind}"), String::from);
        if name.starts_with("compute") {
            return format!("{} s of compute", rounded(seconds));
        }
        let article = if name.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" };
        let mut words = format!("{article} {name}{}", if name.ends_with("point-to-point") { " exchange" } else { "" });
        if own(Field::StageBytes) != 0 {
            words += &format!(" of {}", in_bytes(own(Field::StageBytes)));
        }
        if seconds != 0.0 && (own(Field::StageCapped) != 0 || own(Field::StageBytes) == 0) {
            words += &format!(" for {} s", rounded(seconds));
        }
        match own(Field::StageInvolvedProcs) {
            0 => words,
            1 => words + " on 1 rank",
            ranks => format!("{words} on {ranks} ranks"),
        }
    }
}

/// Two digits, or all that stand before the point.
fn rounded(number: f64) -> String {
    let two_digits = format!("{number:.1e}").parse().unwrap_or(number);
    if number.abs() < 10.0 { two_digits.to_string() } else { format!("{number:.0}") }
}

fn in_bytes(count: i64) -> String {
    let mut count = count as f64;
    for unit in ["bytes", "kB", "MB", "GB"] {
        if count.abs() < 999.5 {
            return format!("{} {unit}", rounded(count));
        }
        count /= 1000.0;
    }
    format!("{} TB", rounded(count))
}
