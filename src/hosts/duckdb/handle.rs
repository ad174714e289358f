//! Ownership across the C APIs: DuckDB's handles, and our boxes.

use std::ffi::c_void;

use crate::api::contain;

/// A handle that is destroyed when this is dropped.
pub struct Owned<T> {
    raw: *mut T,
    destroy: unsafe fn(*mut *mut T),
}

impl<T> Owned<T> {
    /// # Safety
    /// `raw` must be null or a handle that nothing else destroys, and `destroy` the function for its kind.
    pub unsafe fn new(raw: *mut T, destroy: unsafe fn(*mut *mut T)) -> Self {
        Owned { raw, destroy }
    }

    /// The handle, which stays ours.
    pub fn raw(&self) -> *mut T {
        self.raw
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: by the contract of `new`. DuckDB's destroy functions accept null.
        unsafe { (self.destroy)(&mut self.raw) }
    }
}

/// Gives DuckDB a value to keep. It must be passed together with `drop_boxed::<T>`.
pub fn boxed<T: Send>(value: T) -> *mut c_void {
    Box::into_raw(Box::new(value)).cast()
}

/// # Safety
/// `value` must come from `boxed::<T>`, and not be used again.
pub unsafe extern "C" fn drop_boxed<T>(value: *mut c_void) {
    // SAFETY: by the contract.
    let value = unsafe { Box::from_raw(value.cast::<T>()) };
    // There is no one left to tell of a panic.
    _ = contain(|| {
        drop(value);
        Ok(())
    });
}
