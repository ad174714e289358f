//! A scan within a query plan, and the conditions by which it may prune.
//!
//! DuckDB's `common_subplan` optimizer takes two scans with equal arguments for one, whatever filters each was shown.
//! It keeps one for both readers, and destroys the other there and then. So **a scan that is destroyed before it has
//! started takes from its waiting twins every condition that it did not have itself.** Without that, rows are lost.
//! Where it was destroyed for another reason, the twins only prune less.

use std::sync::{Arc, Mutex};

use anyhow::Result;

use crate::api::{Condition, locked};
use crate::hosts::duckdb::scan::{Bound, Running};

/// What is known of the scans that have not started yet.
static WAITING: Mutex<Vec<Arc<Noted>>> = Mutex::new(Vec::new());

struct Noted {
    /// The connection, the function and the source. Twins have the same.
    call: (usize, &'static str, Vec<String>),
    conditions: Mutex<Vec<Condition>>,
}

pub struct Planned {
    pub bound: Bound,
    pub estimated_rows: u64,
    noted: Arc<Noted>,
}

impl Planned {
    pub fn new(bound: Bound, function: &'static str, source: Vec<String>, estimated_rows: u64) -> Self {
        let noted = Arc::new(Noted { call: (bound.connection, function, source), conditions: Mutex::default() });
        locked(&WAITING).push(noted.clone());
        Planned { bound, estimated_rows, noted }
    }

    pub fn note(&self, condition: Condition) {
        locked(&self.noted.conditions).push(condition);
    }

    pub fn start(&self, columns: Vec<usize>) -> Result<Running> {
        self.stop_waiting();
        self.bound.start(columns, &self.conditions())
    }

    fn conditions(&self) -> Vec<Condition> {
        locked(&self.noted.conditions).clone()
    }

    /// Whether it was waiting.
    fn stop_waiting(&self) -> bool {
        let mut waiting = locked(&WAITING);
        let position = waiting.iter().rposition(|noted| Arc::ptr_eq(noted, &self.noted));
        position.map(|position| waiting.swap_remove(position)).is_some()
    }
}

impl Drop for Planned {
    fn drop(&mut self) {
        if self.stop_waiting() {
            let own = self.conditions();
            for twin in locked(&WAITING).iter().filter(|other| other.call == self.noted.call) {
                locked(&twin.conditions).retain(|condition| own.contains(condition));
            }
        }
    }
}
