//! DuckDB's file system under the v2 API, which can also match remote globs.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use libduckdb_sys::v2::DUCKDB_V2_ERROR::*;
use libduckdb_sys::v2::*;

use super::calls::{DuckError, ErrorSlot, call, get, guard, own, string, text};
use super::types::value_of;
use crate::api::{Fatal, File, FileSystem, SETTINGS, Stat};
use crate::files::{local, system};
use crate::hosts::duckdb::file::{OpenFile, Refusal, as_file, permit_listing};
use crate::hosts::duckdb::handle::Owned;

thread_local! {
    /// The context of the callback that this thread is in. Its file system's handle ends with it. An open file does
    /// not: in the pinned release it refers only to the connection.
    static CONTEXT: Cell<duckdb_v2_context_handle> = const { Cell::new(std::ptr::null_mut()) };
    /// When this thread last asked whether the query was interrupted.
    static LAST_ASKED: Cell<Instant> = Cell::new(Instant::now());
}

const INTERRUPT_INTERVAL: Duration = Duration::from_millis(50);

/// As `guard`, for work that may open files.
///
/// # Safety
/// `context` and `slot` must be those of the callback in progress.
pub unsafe fn with_files(
    context: duckdb_v2_context_handle,
    slot: ErrorSlot,
    code: DUCKDB_V2_ERROR,
    work: impl FnOnce() -> Result<()>,
) {
    let outer = CONTEXT.replace(context);
    // What an interrupt made fail on its way up is not the cause.
    let work = || work().map_err(|error| check_interrupt().err().map_or(error, Into::into));
    // SAFETY: by the contract. No panic leaves the guard, so the context is always taken back.
    unsafe { guard(slot, code, work) };
    CONTEXT.set(outer);
}

/// Good until the callback returns. Outside of one, DuckDB refuses the null context.
fn system() -> Result<duckdb_v2_file_system_handle, DuckError> {
    // SAFETY: the context is alive or null.
    unsafe { get!(duckdb_v2_context_get_file_system(CONTEXT.get())) }
}

fn glob(pattern: &str) -> Result<Vec<String>, DuckError> {
    unsafe extern "C" fn add(path: *const duckdb_v2_str, paths: *mut c_void, error: ErrorSlot) {
        // SAFETY: DuckDB passes a path, and the vector below.
        unsafe {
            guard(error, DUCKDB_V2_ERROR_INPUT_INVALID, || {
                (*paths.cast::<Vec<String>>()).push(string(*path));
                Ok(())
            })
        }
    }
    let mut paths: Vec<String> = Vec::new();
    // SAFETY: the file system is alive, and `paths` outlives the call.
    unsafe { call!(duckdb_v2_file_system_path_glob(system()?, &text(pattern), Some(add), (&raw mut paths).cast()))? };
    Ok(paths)
}

/// The API has no call for this, but a glob fails once its query is interrupted.
fn check_interrupt() -> Result<(), DuckError> {
    glob(system::GLOB_OF_NOTHING)
        .err()
        .filter(|error| error.code == DUCKDB_V2_ERROR_RUNTIME_INTERRUPT)
        .map_or(Ok(()), Err)
}

/// This API has no number for a connection. In the pinned release, a context is a C++ object whose first member, after
/// the pointer to its virtual functions, is the address of the connection's own state. It is compared, never followed.
///
/// # Safety
/// `context` must be that of a callback in progress.
unsafe fn connection_of(context: duckdb_v2_context_handle) -> usize {
    // SAFETY: by the contract, and `CV2Context` is longer than two pointers.
    unsafe { context.cast::<usize>().add(1).read() }
}

pub struct SystemFiles {
    connection: usize,
    /// As they were at binding.
    settings: Vec<(&'static str, String)>,
}

impl SystemFiles {
    /// # Safety
    /// `context` must be that of a callback in progress.
    pub unsafe fn of(context: duckdb_v2_context_handle) -> Result<Self> {
        // SAFETY: by the contract. Each value is ours.
        unsafe {
            let config = get!(duckdb_v2_context_get_config(context))?;
            let mut settings = Vec::new();
            for name in SETTINGS {
                let mut raw = std::ptr::null_mut();
                get!(duckdb_v2_config_get_option_value(config, &text(name), &mut raw))?;
                let value = value_of(&Owned::new(raw, |raw| _ = duckdb_v2_value_destroy(raw)))?;
                settings.extend(value.as_text().filter(|text| !text.is_empty()).map(|text| (name, text.into())));
            }
            Ok(SystemFiles { connection: connection_of(context), settings })
        }
    }

    fn try_open(&self, path: &str) -> Result<OpenHandle, Refusal> {
        // SAFETY: the file system is alive, and each handle is created here and owned.
        let open = || unsafe {
            let options = own!(duckdb_v2_file_open_options_create(system()?), duckdb_v2_file_open_options_destroy)?;
            call!(duckdb_v2_file_open_options_set_flag(options.raw(), DUCKDB_V2_FILE_FLAG::DUCKDB_V2_FILE_FLAG_READ))?;
            own!(duckdb_v2_file_system_open(system()?, &text(path), options.raw()), duckdb_v2_file_destroy)
        };
        open().map(OpenHandle).map_err(|DuckError { code, message }| Refusal {
            is_forbidden: code == DUCKDB_V2_ERROR_CONFIGURATION_PERMISSION,
            message,
        })
    }
}

impl FileSystem for SystemFiles {
    fn connection(&self) -> usize {
        self.connection
    }

    fn open(&self, path: &str) -> Result<Arc<dyn File>> {
        as_file(path, self.try_open(path))
    }

    fn permit_listing(&self, directory: &str) -> Result<()> {
        permit_listing(directory, |path| self.try_open(path))
    }

    fn list(&self, directory: &str) -> std::io::Result<Vec<String>> {
        local::list(directory)
    }

    fn stat(&self, path: &str) -> Option<Stat> {
        local::stat(path)
    }

    fn setting(&self, name: &str) -> Option<String> {
        self.settings.iter().find(|(known, _)| *known == name).map(|(_, value)| value.clone())
    }

    fn remote_glob(&self, pattern: &str) -> Result<Vec<String>> {
        Ok(glob(pattern).map_err(|error| Fatal::Access(error.message))?)
    }
}

struct OpenHandle(Owned<_duckdb_v2_file>);

// SAFETY: a file is not tied to a thread.
unsafe impl Send for OpenHandle {}

impl OpenFile for OpenHandle {
    fn size(&self) -> Result<u64, String> {
        // SAFETY: the file is open.
        unsafe { get!(duckdb_v2_file_size(self.0.raw())) }.map_err(|error| error.message)
    }

    fn seek(&self, offset: u64) -> Result<(), String> {
        // SAFETY: the file is open.
        unsafe { call!(duckdb_v2_file_seek(self.0.raw(), offset)) }.map_err(|error| error.message)
    }

    fn read(&self, buffer: &mut [u8]) -> Result<usize, String> {
        // Work that gives no rows for long, such as counting runs, still reads.
        if LAST_ASKED.get().elapsed() > INTERRUPT_INTERVAL {
            check_interrupt().map_err(|error| error.message)?;
            LAST_ASKED.set(Instant::now());
        }
        // SAFETY: the file is open, and DuckDB writes at most `buffer.len()` bytes.
        let read =
            unsafe { get!(duckdb_v2_file_read(self.0.raw(), buffer.as_mut_ptr().cast(), buffer.len() as idx_t)) };
        read.map(|read| read as usize).map_err(|error| error.message)
    }
}
