//! A resize: its cell, its variant and its timers.

use std::cmp::Ordering;

use super::batch::Run;
use super::field::Field;
use super::variant::Variant;

/// Resize `index` replaces group `index` with the next, on which Proteo stores the resize's methods.
#[derive(Clone, Copy)]
pub struct Resize<'a> {
    pub run: Run<'a>,
    pub index: usize,
}

impl<'a> Run<'a> {
    pub fn resizes(self) -> impl Iterator<Item = Resize<'a>> {
        (0..self.group_count() - 1).map(move |index| Resize { run: self, index })
    }
}

impl Resize<'_> {
    pub const VARIANT_FIELDS: &'static [Field] = &[
        Field::SpawnMethod,
        Field::RedistributionMethod,
        Field::Groups,
        Field::Dist,
        Field::Sdr,
        Field::Adr,
        Field::Dialect,
        Field::TSpawnReal,
    ];
    pub const DURATION_FIELDS: &'static [Field] = &[Field::TMalleability, Field::TSpawn, Field::TSr, Field::TAr];

    /// The new group's size against the old one's.
    pub fn size(self) -> Ordering {
        let sizes = self.run.wholes(Field::Groups);
        sizes[self.index + 1].cmp(&sizes[self.index])
    }

    /// The share of the data that moves in the background, in percent to one decimal, halves to even.
    pub fn adr_pct(self) -> f64 {
        let [sdr, adr] = [Field::Sdr, Field::Adr].map(|field| self.run.whole(field).unwrap_or(0) as f64);
        if sdr + adr == 0.0 { 0.0 } else { (100.0 * adr / (sdr + adr) * 10.0).round_ties_even() / 10.0 }
    }

    fn setting(self, field: Field) -> i64 {
        self.run.wholes(field)[self.index + 1]
    }

    /// `T_US` is the one sign in a run that its Proteo is late enough to check the strategies against the methods.
    fn is_checked(self) -> bool {
        self.run.has_measured(Field::TUs) || self.run.dialect() == Some("E")
    }

    /// Adds numbers that are equal for two resizes of a batch only if their variants are.
    pub fn variant_key(self, key: &mut Vec<i64>) {
        let settings = [
            Field::SpawnMethod,
            Field::SpawnStrategy,
            Field::RedistributionMethod,
            Field::RedistributionStrategy,
            Field::Dist,
        ];
        key.extend(settings.map(|field| self.setting(field)));
        key.extend([self.run.wholes(Field::Dist)[self.index], self.adr_pct().to_bits() as i64]);
        key.extend([self.run.coding() as i64, self.size() as i64, self.is_checked().into()]);
    }

    pub fn requested_variant(self) -> Variant {
        let strategy = |field| self.run.batch[field].words[self.setting(field) as usize].clone();
        Variant {
            spawn_method: self.setting(Field::SpawnMethod),
            spawn_strategy: strategy(Field::SpawnStrategy),
            redistribution_method: self.setting(Field::RedistributionMethod),
            redistribution_strategy: strategy(Field::RedistributionStrategy),
            adr_pct: self.adr_pct(),
            dist: [self.run.wholes(Field::Dist)[self.index], self.setting(Field::Dist)],
            coding: self.run.coding(),
        }
    }

    pub fn variant(self) -> Variant {
        self.requested_variant().once_applied(self.size(), self.is_checked())
    }

    pub fn is_first_visit(self) -> bool {
        let cell = |index: usize| &self.run.wholes(Field::Groups)[index..index + 2];
        let mut earlier = self.run.resizes().take(self.index);
        !earlier.any(|other| cell(other.index) == cell(self.index) && other.variant() == self.variant())
    }

    /// The phase in which the new group starts. A resize changes the speed of that one phase only: the parent never
    /// runs a later one, and the child never an earlier one.
    pub fn phase(self) -> i64 {
        if !self.run.has(Field::PhaseStages) {
            return 0;
        }
        let reached = |group| {
            let [phases, counts] = self.run.sections(group);
            phases.iter().zip(counts).filter(|(_, count)| **count > 0).map(|(phase, _)| *phase)
        };
        reached(self.index + 1).next().or(reached(self.index).next_back()).unwrap_or(0)
    }

    /// NaN if it is missing.
    #[inline]
    pub fn timer(self, timer: Field) -> f64 {
        let store = &self.run.batch[timer];
        let run = self.run.index;
        if store.is_null(run) { f64::NAN } else { store.reals[store.offsets[0][run] as usize + self.index] }
    }

    pub fn t_redistribution(self) -> f64 {
        self.timer(Field::TSr) + self.timer(Field::TAr)
    }

    pub fn t_sum(self) -> f64 {
        self.timer(Field::TSpawn) + self.timer(Field::TSr) + self.timer(Field::TAr)
    }

    pub fn is_measured(self) -> bool {
        !self.timer(Field::TMalleability).is_nan()
    }

    /// The measured duration, or the sum of its parts where the run has none.
    pub fn t_malleability(self) -> f64 {
        if self.is_measured() { self.timer(Field::TMalleability) } else { self.t_sum() }
    }
}
