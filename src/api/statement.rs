//! What the scans of one statement share, so that all of them see the same files and runs.
//!
//! A host makes a `Statement` when a statement starts its first scan, and drops it when the statement ends.

use std::any::{Any, TypeId};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

type Slot = Arc<Mutex<Option<Arc<dyn Any + Send + Sync>>>>;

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

/// A panic ends its query, and leaves what a lock guards fit for the next one.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
