//! A cache of what is costly to make of a whole file: an archive's members, a pickle's objects, all that a pipe gave.
//!
//! A statement is planned before it runs, and both need these. So whoever still holds one lends it to others of the
//! same connection, provided that the file is as it was. Nothing is kept for later.

use std::any::{Any, TypeId};
use std::sync::{Arc, LazyLock, Mutex, Weak};

use anyhow::Result;

use crate::api::{FileVersion, locked};

/// What tells a file's content from any other, without reading it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity {
    pub connection: usize,
    pub path: String,
    pub size: u64,
    pub age: Age,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Age {
    Local(FileVersion),
    /// Nothing shows that a remote file is still the same, so only one statement may rely on that.
    Remote {
        statement: u64,
    },
}

type Slot = Arc<Mutex<Option<Weak<dyn Any + Send + Sync>>>>;

static LENT: LazyLock<Mutex<foldhash::HashMap<(Identity, TypeId), Slot>>> = LazyLock::new(Mutex::default);

/// Threads that ask at once wait for the one that makes it.
pub fn borrow_or_make<T: Any + Send + Sync>(identity: Identity, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    let slot = {
        let mut lent = locked(&LENT);
        let is_held = |slot: &Slot| locked(slot).as_ref().is_some_and(|digest| digest.strong_count() > 0);
        lent.retain(|_, slot| Arc::strong_count(slot) > 1 || is_held(slot));
        lent.entry((identity, TypeId::of::<T>())).or_default().clone()
    };
    let mut slot = locked(&slot);
    if let Some(digest) = slot.as_ref().and_then(Weak::upgrade).and_then(|digest| digest.downcast().ok()) {
        return Ok(digest);
    }
    let digest = Arc::new(make()?);
    *slot = Some(Arc::downgrade(&digest) as _);
    Ok(digest)
}
