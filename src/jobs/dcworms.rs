//! The wait and completion time that DCworms itself would print, quirks included, for comparing with its output.

use super::state::{State, State::*};

pub struct Dcworms {
    state: State,
    submission: f64,
    /// The latest start, and 0 if there was none.
    start: f64,
    /// What DCworms calls the completion time: the stretches of running that it does not lose.
    pub total: f64,
}

impl Dcworms {
    pub fn created(time: f64) -> Self {
        Dcworms { state: Created, submission: time.floor(), start: 0.0, total: 0.0 }
    }

    pub fn apply(&mut self, time: f64, next: State) {
        let time = time.floor();
        match (self.state, next) {
            (InExec, NewPhase | InExec) => return,
            (InExec, Paused | Success | Canceled) | (Resumed, Success) => self.total += time - self.start,
            (_, InExec) | (Paused, Resumed) => self.start = time,
            _ => {}
        }
        self.state = next;
    }

    pub fn wait(&self) -> f64 {
        self.start - self.submission
    }
}
