//! What must be equal before two runs may be compared: their workload and their setup.

use std::fmt::Write;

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
    /// Phases are separated by `|`, and their stages end in their own granularity. Stored summaries hold this text.
    pub fn workload(self) -> String {
        let (types, times, bytes) =
            (self.wholes(Field::StageTypes), self.reals(Field::StageTimes), self.wholes(Field::StageBytes));
        let mut label = self.whole(Field::Granularity).map_or(String::new(), |size| format!("granularity {size}, "));
        _ = write!(label, "DR {}, stages ", six_digits(self.wholes(Field::Dr)[0]));
        for (phase, stages) in self.phases().enumerate() {
            label += if phase > 0 { " | " } else { "" };
            for stage in stages.clone() {
                label += if stage > stages.start { " " } else { "" };
                _ = write!(label, "{}:{}s:{}B", types[stage], times[stage], bytes[stage]);
                _ = self.wholes(Field::StageGranularity).get(stage).map(|size| write!(label, ":g{size}"));
            }
        }
        label
    }

    /// Reads as `iters 5>10, rigid 1, capture 0, factors 2:1 8:0.25`, each factor after its number of processes.
    pub fn setup(self) -> String {
        let mut factors: Vec<_> = self.wholes(Field::Groups).iter().zip(self.reals(Field::FactorS)).collect();
        factors.sort_by_key(|(size, _)| **size);
        factors.dedup();
        let factors: Vec<String> = factors.iter().map(|(size, factor)| format!("{size}:{factor}")).collect();
        format!("{}, factors {}", self.plan(self.wholes(Field::Iters)), factors.join(" "))
    }

    /// What the cells of one campaign have in common: the setup without its factors, which follow the number of
    /// processes, and with iterations that are planned again for the next group said once.
    pub fn series(self) -> String {
        let mut iterations = self.wholes(Field::Iters).to_vec();
        iterations.dedup();
        self.plan(&iterations)
    }

    fn plan(self, iterations: &[i64]) -> String {
        let joined = |counts: &[i64], by| counts.iter().map(i64::to_string).collect::<Vec<_>>().join(by);
        let mut label = format!("iters {}", joined(iterations, ">"));
        for (name, field) in [("phases", Field::PhaseIters), ("rigid", Field::Rigid), ("capture", Field::CaptureMethod)]
        {
            _ = self.has(field).then(|| write!(label, ", {name} {}", joined(self.wholes(field), "|")));
        }
        label
    }
}

/// Splitting the data into SDR and ADR rounds, so one campaign's DR can differ in its last digits.
fn six_digits(number: i64) -> i128 {
    let unit = 10_i128.pow(number.unsigned_abs().checked_ilog10().unwrap_or(0).saturating_sub(5));
    (number as f64 / unit as f64).round_ties_even() as i128 * unit
}
