//! Strings and errors across the v1 API.

use std::ffi::{CStr, CString, c_char};

use anyhow::Result;
use libduckdb_sys::*;

use crate::api::contain;
use crate::hosts::duckdb::handle::Owned;

/// Runs a callback's work. An error or a panic goes to `report`, and no further.
pub fn guard<T>(work: impl FnOnce() -> Result<T>, report: impl FnOnce(*const c_char)) -> Option<T> {
    reported(contain(work), report)
}

pub fn reported<T>(outcome: Result<T>, report: impl FnOnce(*const c_char)) -> Option<T> {
    outcome.map_err(|error| report(c_string(&format!("{error:#}")).as_ptr())).ok()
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
        duckdb_free(text.cast());
        string
    }
}

/// The handle that `fill` writes to its argument.
///
/// # Safety
/// As for `Owned::new`.
pub unsafe fn filled<T>(fill: impl FnOnce(*mut *mut T), destroy: unsafe fn(*mut *mut T)) -> Owned<T> {
    let mut raw = std::ptr::null_mut();
    fill(&mut raw);
    // SAFETY: by the contract.
    unsafe { Owned::new(raw, destroy) }
}

/// The kind and the message of an error.
///
/// # Safety
/// `error` must be null or error data that the caller owns.
pub unsafe fn take_error(error: duckdb_error_data) -> Option<(duckdb_error_type, String)> {
    // SAFETY: by the contract; the message is copied before the data is destroyed.
    unsafe {
        let _owner = Owned::new(error, duckdb_destroy_error_data);
        let is_error = !error.is_null() && duckdb_error_data_has_error(error);
        is_error.then(|| (duckdb_error_data_error_type(error), borrowed_string(duckdb_error_data_message(error))))
    }
}
