//! The states of a job, and which may follow which.

/// In the order of DCworms's numbers.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum State {
    Created,
    Submitted,
    Ready,
    Queued,
    InExec,
    Success,
    Failed,
    Canceled,
    Paused,
    Resumed,
    ResourceFailed,
    /// An event only: the job goes on running, in its next phase.
    NewPhase,
}

use State::*;

const NAMES: [(State, &str); 12] = [
    (Created, "CREATED"),
    (Submitted, "SUBMITTED"),
    (Ready, "READY"),
    (Queued, "QUEUED"),
    (InExec, "INEXEC"),
    (Success, "SUCCESS"),
    (Failed, "FAILED"),
    (Canceled, "CANCELED"),
    (Paused, "PAUSED"),
    (Resumed, "RESUMED"),
    (ResourceFailed, "FAILED_RESOURCE_UNAVAILABLE"),
    (NewPhase, "NEW_EXEC_PHASE"),
];

impl State {
    /// From a name in any letter case, or a number.
    pub fn parse(text: &str) -> Option<State> {
        let text = text.trim();
        let by_name = || NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text));
        text.parse().map_or_else(|_| by_name(), |number: usize| NAMES.get(number)).map(|&(state, _)| state)
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    pub fn is_waiting(self) -> bool {
        self <= Queued
    }

    pub fn is_running(self) -> bool {
        matches!(self, InExec | Resumed)
    }

    pub fn is_end(self) -> bool {
        matches!(self, Success | Failed | Canceled | ResourceFailed)
    }

    pub fn may_follow(self, previous: Option<State>) -> bool {
        let Some(previous) = previous else { return self <= InExec };
        match self {
            NewPhase | Success => previous.is_running() || self == previous,
            _ if self == previous => true,
            Created | Submitted | Ready => previous < self,
            // A job that failed may be tried again.
            Queued => !matches!(previous, Success | Canceled),
            InExec => previous.is_waiting() || previous.is_running(),
            Paused => previous.is_running(),
            Resumed => previous == Paused,
            Failed | Canceled | ResourceFailed => !previous.is_end(),
        }
    }
}
