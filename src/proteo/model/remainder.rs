//! A run's remainder, `T_total` less its resizes and iterations, which tests whether its parts belong together.

use super::batch::Run;
use super::field::Field;

/// Sound runs leave 0.001 to 0.097 s; rounding to six decimals explains far less than this.
pub const LOWEST_S: f64 = -0.001;
pub const HIGHEST_S: f64 = 0.15;

/// What a run leaves for its iterations. `None` where its remainder is no test: without barriers (`Rigid=0`) ranks
/// drift apart and each iteration keeps its slowest, a summed resize time lacks parts, and a negative timer shows
/// clocks that differ. Async iterations spoil it too, as they overlap their resize.
pub fn time_for_iterations(is_rigid: bool, t_total: f64, resizes: &[f64], has_negative_timer: bool) -> Option<f64> {
    Some(t_total - resizes.iter().sum::<f64>()).filter(|seconds| is_rigid && !has_negative_timer && seconds.is_finite())
}

impl Run<'_> {
    pub fn timer_fields() -> Vec<Field> {
        [Field::TIMERS, &[Field::TTotal]].concat()
    }

    /// The clocks of spawned processes can differ. Proteo's authors discard such runs.
    pub fn has_negative_timer(self) -> bool {
        self.t_total() < 0.0
            || Field::TIMERS.iter().any(|&timer| self.reals(timer).iter().any(|&seconds| seconds < 0.0))
    }

    pub fn remainder_fields() -> Vec<Field> {
        [&Run::timer_fields()[..], &[Field::Rigid, Field::TIter]].concat()
    }

    /// Whether its parts take longer than it does, which shows that it has the iterations of another run.
    pub fn is_mispaired(self) -> bool {
        self.remainder().is_some_and(|remainder| remainder < LOWEST_S)
    }

    /// Proteo's own table drops `Rigid`. There the test is made all the same.
    pub fn remainder(self) -> Option<f64> {
        let resizes = self.reals(Field::TMalleability);
        let is_blocking = self.wholes(Field::AsynchIters).iter().all(|&count| count == 0);
        let is_rigid = self.whole(Field::Rigid) != Some(0);
        let left = time_for_iterations(is_rigid, self.t_total(), resizes, self.has_negative_timer())?;
        (is_blocking && resizes.len() + 1 == self.group_count())
            .then(|| left - self.reals(Field::TIter).iter().sum::<f64>())
    }
}
