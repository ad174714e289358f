//! What tells a run from every other: its measured times. Proteo prints microseconds, so every copy agrees on those.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

use super::batch::Run;
use super::field::Field;

impl Run<'_> {
    /// They all come from the Global file.
    pub const TIMER_PRINT_FIELDS: &'static [Field] =
        &[Field::Groups, Field::TSpawn, Field::TSr, Field::TAr, Field::TTotal];

    pub fn timer_print(self) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        self.wholes(Field::Groups).hash(&mut hasher);
        for &timer in &Run::TIMER_PRINT_FIELDS[1..] {
            add_times(self.reals(timer), &mut hasher);
        }
        hasher.finish()
    }

    /// What `fingerprint` takes in besides.
    pub const FURTHER_PRINT_FIELDS: &'static [Field] = &[Field::TMalleability, Field::TUs, Field::TIter];

    /// Of its timers and its iterations.
    pub fn fingerprint(self) -> u64 {
        let mut hasher = FixedState::with_seed(self.timer_print()).build_hasher();
        for &field in Run::FURTHER_PRINT_FIELDS {
            add_times(self.reals(field), &mut hasher);
        }
        hasher.finish()
    }
}

/// A time that is missing counts as none, since writers differ in whether they keep its place.
fn add_times(times: &[f64], hasher: &mut impl Hasher) {
    for time in times.iter().filter(|time| !time.is_nan()) {
        hasher.write_i64((time * 1e6 + 0.5) as i64);
    }
    hasher.write_u8(0);
}
