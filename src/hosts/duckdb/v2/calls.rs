//! Calls, strings and errors across the v2 API, whose functions all end in an error slot and return a code.

use std::ffi::c_void;
use std::fmt;

use anyhow::Result;
use libduckdb_sys::v2::*;

use crate::api::contain;
use crate::hosts::duckdb::handle::{boxed, drop_boxed};

pub type ErrorSlot = *mut duckdb_v2_error_info_handle;

/// An error of DuckDB's. Passed back, it keeps its kind.
#[derive(Debug)]
pub struct DuckError {
    pub code: DUCKDB_V2_ERROR,
    pub message: String,
}

impl fmt::Display for DuckError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for DuckError {}

/// Calls a function without its error slot.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {{
        let mut error = std::ptr::null_mut();
        let code = $function($($argument,)* &mut error);
        $crate::hosts::duckdb::v2::calls::outcome(code, error)
    }};
}

/// Calls a function without its error slot and the argument before that, and gives what it wrote there.
macro_rules! get {
    ($function:ident($($argument:expr),*)) => {{
        let mut result = std::mem::zeroed();
        call!($function($($argument,)* &mut result)).map(|()| result)
    }};
}

/// As `get`, for a handle that is ours to destroy.
macro_rules! own {
    ($function:ident($($argument:expr),*), $destroy:ident) => {
        get!($function($($argument),*)).map(|raw| $crate::hosts::duckdb::handle::Owned::new(raw, |raw| _ = $destroy(raw)))
    };
}

/// As `get`, for a state that we gave DuckDB to keep.
macro_rules! state {
    ($function:ident($info:expr) as $ty:ty) => {
        get!($function($info))?.cast::<$ty>()
    };
}

pub(super) use {call, get, own, state};

/// # Safety
/// The arguments must be what one call gave.
pub unsafe fn outcome(code: DUCKDB_V2_ERROR, mut error: duckdb_v2_error_info_handle) -> Result<(), DuckError> {
    if code == DUCKDB_V2_ERROR::DUCKDB_V2_ERROR_NONE {
        return Ok(());
    }
    // SAFETY: the error is ours, and its text is copied before it is destroyed.
    unsafe {
        let mut text = duckdb_v2_str::default();
        duckdb_v2_error_info_get_raw_text(error, &mut text);
        if text.len == 0 {
            duckdb_v2_error_info_get_text(error, &mut text);
        }
        let message = string(text);
        duckdb_v2_error_info_destroy(&mut error);
        Err(DuckError { code, message })
    }
}

/// Runs a callback's work. An error or a panic goes to `slot`, and no further. Ours are of the kind `code`.
///
/// # Safety
/// `slot` must be the callback's error slot.
pub unsafe fn guard(slot: ErrorSlot, code: DUCKDB_V2_ERROR, work: impl FnOnce() -> Result<()>) {
    let Err(error) = contain(work) else { return };
    // SAFETY: by the contract. DuckDB copies the text.
    unsafe {
        duckdb_v2_error_info_set_code(*slot, error.downcast_ref::<DuckError>().map_or(code, |error| error.code));
        duckdb_v2_error_info_set_text(*slot, &text(&format!("{error:#}")));
    }
}

/// Good while `text` is.
pub fn text(text: &str) -> duckdb_v2_str {
    text.into()
}

/// # Safety
/// `text` must be empty or point at that many bytes.
pub unsafe fn string(text: duckdb_v2_str) -> String {
    if text.len == 0 {
        return String::new();
    }
    // SAFETY: by the contract.
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(text.ptr.cast(), text.len as usize) }).into_owned()
}

/// Gives DuckDB a value to keep.
pub fn opaque<T: Send>(value: T) -> duckdb_v2_opaque {
    duckdb_v2_opaque {
        ptr: boxed(value),
        destroy: Some(drop_boxed::<T> as unsafe extern "C" fn(*mut c_void)),
        equals: None,
    }
}
