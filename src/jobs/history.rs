//! All that one job's events tell: its lifecycle, its stretches, and the resources that it visited.

use std::collections::HashSet;
use std::rc::Rc;

use super::dcworms::Dcworms;
use super::lifecycle::Lifecycle;
use super::state::State;

pub struct Event {
    pub time: f64,
    pub state: State,
    /// The allocation from now on. `None` leaves it as it was.
    pub resources: Option<Rc<[String]>>,
    /// The time as the user wrote it.
    pub label: String,
}

/// A time in which the job's phase, state and allocation did not change.
pub struct Stretch {
    /// The events that begin and end it.
    pub first: usize,
    pub last: Option<usize>,
    pub seconds: Option<f64>,
    pub state: State,
    /// From 0; `None` before the first start.
    pub phase: Option<usize>,
    /// `None` while the job holds none.
    pub resources: Option<Rc<[String]>>,
}

pub struct History {
    pub lifecycle: Lifecycle,
    pub dcworms: Dcworms,
    pub stretches: Vec<Stretch>,
    /// The first resource of each start.
    pub started_on: Vec<String>,
    pub invalid: Vec<String>,
}

impl History {
    /// `events` are in order, and their times count from `origin`.
    pub fn new(events: &[Event], origin: f64) -> Self {
        let dcworms = Dcworms::created(origin + events.first().map_or(0.0, |event| event.time));
        let mut history = History {
            lifecycle: Lifecycle::default(),
            dcworms,
            stretches: vec![],
            started_on: vec![],
            invalid: vec![],
        };
        let mut allocation = None;
        for (index, event) in events.iter().enumerate() {
            let previous = history.lifecycle.state;
            if !history.lifecycle.apply(event.time, event.state) {
                let previous = previous.map_or("nothing", State::name);
                history.invalid.push(format!("{previous} -> {} at {}", event.state.name(), event.label));
            }
            history.dcworms.apply(origin + event.time, event.state);
            allocation = event.resources.clone().or(allocation);
            if event.state == State::InExec && !previous.is_some_and(State::is_running) {
                history.started_on.extend(allocation.as_ref().and_then(|resources| resources.first().cloned()));
            }
            history.note(events, index, &allocation);
        }
        history
    }

    fn note(&mut self, events: &[Event], index: usize, allocation: &Option<Rc<[String]>>) {
        let Some(state) = self.lifecycle.state else { return };
        let phase = self.lifecycle.phases.checked_sub(1);
        let resources = allocation.clone().filter(|_| state.is_running() || state == State::Paused);
        if let Some(open) = self.stretches.last_mut().filter(|stretch| stretch.last.is_none()) {
            if (open.state, open.phase, &open.resources) == (state, phase, &resources) {
                return;
            }
            open.last = Some(index);
            open.seconds = Some(events[index].time - events[open.first].time);
        }
        if !state.is_end() {
            self.stretches.push(Stretch { first: index, last: None, seconds: None, state, phase, resources });
        }
    }

    /// Each resource that the job ran on, followed by those of its ancestors that are new: `r/n1/c0`, `r/n1`, `r`.
    pub fn visited(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let mut visited = Vec::new();
        let running = self.stretches.iter().filter(|stretch| stretch.state.is_running());
        for resource in running.flat_map(|stretch| stretch.resources.as_deref().unwrap_or_default()) {
            let lineage = std::iter::successors(Some(resource.as_str()), |name| Some(name.rsplit_once('/')?.0));
            visited.extend(lineage.take_while(|name| !name.is_empty() && seen.insert(*name)));
        }
        visited
    }
}
