//! The state machine. For a job that started and ended, wait + run + paused + requeued = turnaround.

use super::state::State;

/// Times are seconds on any one clock.
#[derive(Clone, Copy, Default)]
pub struct Lifecycle {
    pub state: Option<State>,
    /// Unknown if the job is first seen after it left the queue.
    pub submit: Option<f64>,
    /// The first start.
    pub start: Option<f64>,
    pub end: Option<f64>,
    pub run: f64,
    pub paused: f64,
    /// Time after the first start in which the job neither ran nor was paused.
    pub requeued: f64,
    /// The phases begun.
    pub phases: usize,
    since: f64,
}

impl Lifecycle {
    /// Moves to `next`, and says whether that was a valid transition. An invalid one is followed all the same,
    /// since the log is the only evidence, except that a job that is not running cannot begin a phase.
    pub fn apply(&mut self, time: f64, next: State) -> bool {
        let previous = self.state;
        let elapsed = time - self.since;
        match previous {
            None => self.submit = next.is_waiting().then_some(time),
            Some(state) if state.is_end() && (next == state || next == State::NewPhase) => return next == state,
            Some(state) if state.is_running() => self.run += elapsed,
            Some(_) if self.start.is_none() => {}
            Some(State::Paused) => self.paused += elapsed,
            Some(_) => self.requeued += elapsed,
        }
        self.since = time;
        if next == State::NewPhase {
            self.phases += usize::from(previous.is_some_and(State::is_running));
        } else {
            self.state = Some(next);
            self.end = next.is_end().then_some(time);
        }
        if next.is_running() && self.start.is_none() {
            self.start = Some(time);
            self.phases = 1;
        }
        next.may_follow(previous)
    }

    /// Counts some of the running time as paused, for a log that gives the total of its pauses but not their times.
    pub fn count_as_paused(&mut self, seconds: f64) {
        self.run -= seconds;
        self.paused += seconds;
    }

    pub fn wait(&self) -> Option<f64> {
        Some(self.start? - self.submit?)
    }

    pub fn turnaround(&self) -> Option<f64> {
        Some(self.end? - self.submit?)
    }
}
