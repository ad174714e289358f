//! What must be equal before two runs may be compared: their workload and their setup.
//!
//! ```text
//! setup = plan, conditions          iters 5>10, rigid 1, capture 0, factors 2:1 8:0.25
//! conditions = measuring, factors               rigid 1, capture 0, factors 2:1 8:0.25
//! ```
//!
//! The plan changes only how long a whole run takes, so it keeps runs apart for `t_total` alone.

use std::ops::Range;

use super::batch::Run;
use super::field::{Field, Item};

impl Run<'_> {
    pub const WORKLOAD_FIELDS: &'static [Field] = &[
        Field::Granularity,
        Field::StageGranularity,
        Field::Dr,
        Field::PhaseStages,
        Field::StageTypes,
        Field::StageTimes,
        Field::StageBytes,
        Field::StageInvolvedProcs,
        Field::StageCapped,
    ];
    pub const SETUP_FIELDS: &'static [Field] =
        &[Field::Iters, Field::PhaseIters, Field::Rigid, Field::CaptureMethod, Field::FactorS, Field::Groups];

    /// Adds numbers that are equal for two runs of a batch only if these fields are.
    pub fn key_of(self, fields: &[Field], key: &mut Vec<i64>) {
        for &field in fields {
            key.push(if self.has(field) { self.items(field).len() as i64 } else { -1 });
            match field.item() {
                Item::Real => key.extend(self.reals(field).iter().map(|real| real.to_bits() as i64)),
                _ => key.extend_from_slice(self.wholes(field)),
            }
        }
    }

    /// Reads as `granularity 1000, DR 400, stages 0:0.2s:0B 8:0s:8B`, each stage being `type:time:bytes`.
    /// Phases are separated by `|`. Stored summaries hold this text, so it must not change.
    pub fn workload(self) -> String {
        let stages = |phase: Range<usize>| phase.map(|stage| self.stage_label(stage)).collect::<Vec<_>>().join(" ");
        let phases: Vec<String> = self.phases().map(stages).collect();
        let label = format!("DR {}, stages {}", six_digits(self.wholes(Field::Dr)[0]), phases.join(" | "));
        match self.whole(Field::Granularity) {
            Some(size) => format!("granularity {size}, {label}"),
            None => label,
        }
    }

    /// It ends in the stage's own granularity, the ranks that do its I/O and its cap, where it has those.
    fn stage_label(self, stage: usize) -> String {
        let own = |field| self.wholes(field).get(stage).copied();
        let kind = self.wholes(Field::StageTypes)[stage];
        let bytes = self.wholes(Field::StageBytes)[stage];
        let mut label = format!("{kind}:{}s:{bytes}B", self.reals(Field::StageTimes)[stage]);
        if let Some(size) = own(Field::StageGranularity) {
            label += &format!(":g{size}");
        }
        if let Some(ranks) = own(Field::StageInvolvedProcs).filter(|&ranks| ranks != 0) {
            label += &format!(":p{ranks}");
        }
        if own(Field::StageCapped).is_some_and(|flag| flag != 0) {
            label += ":capped";
        }
        label
    }

    /// Reads as `iters 5>10, rigid 1, capture 0, factors 2:1 8:0.25`. Stored summaries hold this text too.
    pub fn setup(self) -> String {
        listed([self.plan_of(self.wholes(Field::Iters)), self.conditions()])
    }

    /// What the cells of one heat map share. Factors differ from cell to cell, so they are left out. A count of
    /// iterations that is planned again for the next group is given once.
    pub fn series(self) -> String {
        let mut iterations = self.wholes(Field::Iters).to_vec();
        iterations.dedup();
        listed([self.plan_of(&iterations), self.measuring()])
    }

    /// The planned iterations that Proteo followed. With phases, the last group ignores its own and runs to the end.
    pub fn plan(self) -> String {
        let iterations = self.wholes(Field::Iters);
        let ignored = usize::from(self.has(Field::PhaseIters));
        self.plan_of(&iterations[..iterations.len().saturating_sub(ignored)])
    }

    /// The setup without its plan. Each factor follows its number of processes.
    pub fn conditions(self) -> String {
        let mut factors: Vec<_> = self.wholes(Field::Groups).iter().zip(self.reals(Field::FactorS)).collect();
        factors.sort_by_key(|(size, _)| **size);
        factors.dedup();
        let factors: Vec<String> = factors.iter().map(|(size, factor)| format!("{size}:{factor}")).collect();
        listed([self.measuring(), format!("factors {}", factors.join(" "))])
    }

    /// Reads as `2>8>4`.
    pub fn sizes(self) -> String {
        joined(self.wholes(Field::Groups), ">")
    }

    /// How the times were taken. It is empty for a run that does not say.
    pub fn measuring(self) -> String {
        listed([self.setting("rigid", Field::Rigid), self.setting("capture", Field::CaptureMethod)])
    }

    fn plan_of(self, iterations: &[i64]) -> String {
        listed([format!("iters {}", joined(iterations, ">")), self.setting("phases", Field::PhaseIters)])
    }

    fn setting(self, name: &str, field: Field) -> String {
        if self.has(field) { format!("{name} {}", joined(self.wholes(field), "|")) } else { String::new() }
    }
}

fn joined(counts: &[i64], separator: &str) -> String {
    counts.iter().map(i64::to_string).collect::<Vec<_>>().join(separator)
}

fn listed(parts: [String; 2]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

/// Splitting the data into SDR and ADR rounds, so one campaign's DR can differ in its last digits.
fn six_digits(number: i64) -> i128 {
    let unit = 10_i128.pow(number.unsigned_abs().checked_ilog10().unwrap_or(0).saturating_sub(5));
    (number as f64 / unit as f64).round_ties_even() as i128 * unit
}
