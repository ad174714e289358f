//! Ownership across the C API: DuckDB's handles, our boxes, strings, and errors.

use std::ffi::{CStr, CString, c_char, c_void};

use anyhow::Result;
use libduckdb_sys as ffi;

use crate::api::contain;

/// A handle that is destroyed when this is dropped.
pub struct Owned<T: Copy> {
    pub raw: T,
    destroy: unsafe fn(*mut T),
}

impl<T: Copy> Owned<T> {
    /// # Safety
    /// `raw` must be null or a handle that nothing else destroys, and `destroy` the function for its kind.
    pub unsafe fn new(raw: T, destroy: unsafe fn(*mut T)) -> Self {
        Owned { raw, destroy }
    }
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: by the contract of `new`. DuckDB's destroy functions accept null.
        unsafe { (self.destroy)(&mut self.raw) }
    }
}

/// Runs a callback's work. An error or a panic goes to `report`, and no further.
pub fn guard<T>(work: impl FnOnce() -> Result<T>, report: impl FnOnce(*const c_char)) -> Option<T> {
    contain(work).map_err(|error| report(c_string(&format!("{error:#}")).as_ptr())).ok()
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// # Safety
/// `text` must be null or end in NUL.
pub unsafe fn borrowed_string(text: *const c_char) -> String {
    // SAFETY: by the contract.
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned() }
}

/// # Safety
/// As for `borrowed_string`, and DuckDB must have given `text` to the caller to free.
pub unsafe fn owned_string(text: *mut c_char) -> String {
    // SAFETY: by the contract.
    unsafe {
        let string = borrowed_string(text);
        ffi::duckdb_free(text.cast());
        string
    }
}

/// Gives DuckDB a value to keep. It must be passed together with `drop_boxed::<T>`.
pub fn boxed<T>(value: T) -> *mut c_void {
    Box::into_raw(Box::new(value)).cast()
}

/// # Safety
/// `value` must come from `boxed::<T>`, and not be used again.
pub unsafe extern "C" fn drop_boxed<T>(value: *mut c_void) {
    // SAFETY: by the contract.
    drop(unsafe { Box::from_raw(value.cast::<T>()) });
}

/// The kind and the message of an error.
///
/// # Safety
/// `error` must be null or error data that the caller owns.
pub unsafe fn take_error(error: ffi::duckdb_error_data) -> Option<(ffi::duckdb_error_type, String)> {
    // SAFETY: by the contract; the message is copied before the data is destroyed.
    unsafe {
        let error = Owned::new(error, ffi::duckdb_destroy_error_data);
        let is_error = !error.raw.is_null() && ffi::duckdb_error_data_has_error(error.raw);
        is_error.then(|| {
            (ffi::duckdb_error_data_error_type(error.raw), borrowed_string(ffi::duckdb_error_data_message(error.raw)))
        })
    }
}
