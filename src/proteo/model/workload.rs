//! The workload: what must be equal before two runs may be compared.

use super::record::Field;
use super::run::Run;

impl Run {
    pub const WORKLOAD_FIELDS: &[Field] = &[
        Field::Granularity,
        Field::StageGranularity,
        Field::Dr,
        Field::StageTypes,
        Field::StageTimes,
        Field::StageBytes,
    ];

    /// Reads as `granularity 1000, DR 400, stages 0:0.2s:0B 8:0s:8B`, each stage being `type:time:bytes`.
    /// Phases are separated by `|`, and their stages end in their own granularity.
    pub fn workload(&self) -> String {
        let stage = |index: usize| {
            let own = self.stage_granularity.as_ref().map_or(String::new(), |sizes| format!(":g{}", sizes[index]));
            format!("{}:{}s:{}B{own}", self.stage_types[index], self.stage_times[index], self.stage_bytes[index])
        };
        let phases: Vec<String> =
            self.phase_ranges().into_iter().map(|stages| stages.map(stage).collect::<Vec<_>>().join(" ")).collect();
        let granularity = self.granularity.map_or(String::new(), |size| format!("granularity {size}, "));
        format!("{granularity}DR {}, stages {}", six_digits(self.dr), phases.join(" | "))
    }
}

/// Splitting the data into SDR and ADR rounds, so one campaign's DR can differ in its last digits.
fn six_digits(number: i64) -> i128 {
    let unit = 10_i128.pow(number.unsigned_abs().checked_ilog10().unwrap_or(0).saturating_sub(5));
    (number as f64 / unit as f64).round_ties_even() as i128 * unit
}
