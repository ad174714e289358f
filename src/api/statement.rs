//! What the scans of one statement share, so that all of them see the same files and runs.
//!
//! A host makes a `Statement` when a statement starts its first scan, and drops it when the statement ends.

use std::any::{Any, TypeId};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use anyhow::Result;

type Slot = Arc<Mutex<Option<Arc<dyn Any + Send + Sync>>>>;

/// The statement that each DuckDB connection is running.
static RUNNING: Mutex<Vec<(usize, Weak<Statement>)>> = Mutex::new(Vec::new());

pub struct Statement {
    /// No other statement of this process has it, and it is never 0.
    pub id: u64,
    is_held: AtomicBool,
    slots: Mutex<foldhash::HashMap<(TypeId, String), Slot>>,
}

impl Statement {
    pub fn start() -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Arc::new(Statement {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            is_held: AtomicBool::new(false),
            slots: Mutex::default(),
        })
    }

    /// A DuckDB connection runs one statement at a time, and keeps each scan until that statement has ended. So the
    /// scans of a connection that are alive together are those of one statement.
    pub fn of_connection(connection: usize) -> Arc<Self> {
        let mut running = locked(&RUNNING);
        running.retain(|(_, statement)| statement.strong_count() > 0);
        find(&running, connection).unwrap_or_else(|| {
            let statement = Statement::start();
            running.push((connection, Arc::downgrade(&statement)));
            statement
        })
    }

    /// A connection plans a statement only when the last has ended. A prepared recursive query keeps its scans
    /// beyond that, and later statements must not be taken for it.
    pub fn end_on(connection: usize) {
        let is_held = |statement: &Weak<Statement>| statement.upgrade().is_some_and(|statement| statement.is_held());
        locked(&RUNNING).retain(|(other, statement)| *other != connection || is_held(statement));
    }

    pub fn held_by(connection: usize) -> Option<Arc<Self>> {
        let running = find(&locked(&RUNNING), connection);
        running.filter(|statement| statement.is_held())
    }

    /// Notes that it will stand for several statements of one job, as a command's do.
    pub fn hold(self: Arc<Self>) -> Arc<Self> {
        self.is_held.store(true, Ordering::Relaxed);
        self
    }

    pub fn is_held(&self) -> bool {
        self.is_held.load(Ordering::Relaxed)
    }

    /// The statement's value of this type and key. The first caller makes it, and the others wait for that.
    /// The value must not hold the statement, or neither would ever be freed.
    pub fn once<T: Any + Send + Sync>(&self, key: &str, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let slot = locked(&self.slots).entry((TypeId::of::<T>(), key.to_owned())).or_default().clone();
        let mut slot = locked(&slot);
        if let Some(value) = slot.clone().and_then(|value| value.downcast().ok()) {
            return Ok(value);
        }
        let value = Arc::new(make()?);
        *slot = Some(value.clone());
        Ok(value)
    }
}

fn find(running: &[(usize, Weak<Statement>)], connection: usize) -> Option<Arc<Statement>> {
    running.iter().filter(|(other, _)| *other == connection).find_map(|(_, statement)| statement.upgrade())
}

/// A panic ends its query, and leaves what a lock guards fit for the next one.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
