//! A resize: its cell, its variant and its timers.

use std::cmp::Ordering;

use super::record::{Dialect, Field};
use super::run::Run;
use super::strategy::Strategy;

/// Resize `index` replaces group `index` with the next, on which Proteo stores the resize's methods.
#[derive(Clone, Copy)]
pub struct Resize<'a> {
    pub run: &'a Run,
    pub index: usize,
}

impl Resize<'_> {
    pub const VARIANT_FIELDS: &'static [Field] = &[
        Field::SpawnMethod,
        Field::SpawnStrategy,
        Field::RedistributionMethod,
        Field::RedistributionStrategy,
        Field::Dist,
        Field::Sdr,
        Field::Adr,
        Field::Dialect,
    ];
    pub const DURATION_FIELDS: &'static [Field] = &[Field::TMalleability, Field::TSpawn, Field::TSr, Field::TAr];

    /// The group that the resize makes.
    pub fn target(self) -> usize {
        self.index + 1
    }

    pub fn direction(self) -> &'static str {
        match self.run.groups[self.target()].cmp(&self.run.groups[self.index]) {
            Ordering::Greater => "expand",
            Ordering::Less => "shrink",
            Ordering::Equal => "same",
        }
    }

    /// The share of the data that moves in the background, in percent to one decimal, halves to even.
    pub fn adr_pct(self) -> f64 {
        let (adr, all) = (self.run.adr as f64, self.run.sdr as f64 + self.run.adr as f64);
        if all == 0.0 { 0.0 } else { (100.0 * adr / all * 10.0).round_ties_even() / 10.0 }
    }

    /// What competes within a cell. Two resizes are of one variant exactly when these labels are equal.
    ///
    /// Strategies stay codes because their names depend on the dialect. Those of C are marked, so that they are
    /// never pooled with later codes that look the same.
    pub fn variant(self) -> String {
        let (run, target) = (self.run, self.target());
        let name = |names: &[&str], key: &str, code: i32| match names.get(code as usize) {
            Some(name) if !name.is_empty() => name.to_string(),
            _ => format!("{key}={code}"),
        };
        let placement = |group: usize| name(&["", "spread", "compact"], "Dist", run.dist[group]);
        format!(
            "{} SS={}, {} RS={}, ADR {}%, {}>{}{}",
            name(&["Baseline", "Merge"], "SM", run.spawn_method[target]),
            run.spawn_strategy[target].as_str(),
            name(&["all-to-all", "p2p", "RMA-lock", "RMA-lock-all"], "RM", run.redistribution_method[target]),
            run.redistribution_strategy[target].as_str(),
            self.adr_pct(),
            placement(self.index),
            placement(target),
            if run.dialect == Some(Dialect::C) { ", dialect C" } else { "" },
        )
    }

    /// The spawn strategy without its thread. `None` where neither the dialect nor the codes tell the coding.
    pub fn blocking_spawn_strategy(self) -> Option<String> {
        let (run, strategy) = (self.run, &self.run.spawn_strategy[self.target()]);
        let is_listed =
            || run.spawn_strategy.iter().chain(&run.redistribution_strategy).any(Strategy::proves_list_coding);
        match run.dialect {
            Some(Dialect::C) => Some(strategy.without_prime_thread()),
            Some(Dialect::D | Dialect::E) => Some(strategy.without_listed_thread()),
            None => is_listed().then(|| strategy.without_listed_thread()),
        }
    }

    /// This resize's entry of one of the run's timers; NaN if it is missing.
    pub fn timer(self, timer: &Option<Vec<f64>>) -> f64 {
        timer.as_ref().map_or(f64::NAN, |seconds| seconds[self.index])
    }

    pub fn t_redistribution(self) -> f64 {
        self.timer(&self.run.t_sr) + self.timer(&self.run.t_ar)
    }

    pub fn t_sum(self) -> f64 {
        self.timer(&self.run.t_spawn) + self.timer(&self.run.t_sr) + self.timer(&self.run.t_ar)
    }

    pub fn is_measured(self) -> bool {
        !self.timer(&self.run.t_malleability).is_nan()
    }

    /// The measured duration, or the sum of its parts where the record has none.
    pub fn t_malleability(self) -> f64 {
        if self.is_measured() { self.timer(&self.run.t_malleability) } else { self.t_sum() }
    }
}
