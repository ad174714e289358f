//! DuckDB's file system, through which `enable_external_access` and `allowed_directories` hold for us too.

use std::io;
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow, bail};
use libduckdb_sys as ffi;

use super::handle::{Owned, c_string, take_error};
use crate::api::{File, FileSystem, MISSING};

/// The files of one connection. A query plan holds this, and DuckDB runs no plan after its connection has closed.
pub struct DuckFiles(pub Owned<ffi::duckdb_client_context>);

// SAFETY: the context is only asked for its file system, which DuckDB's own scans use from all threads.
unsafe impl Send for DuckFiles {}
// SAFETY: as above.
unsafe impl Sync for DuckFiles {}

impl DuckFiles {
    fn try_open(&self, path: &str) -> Result<Owned<ffi::duckdb_file_handle>, (ffi::duckdb_error_type, String)> {
        // SAFETY: each handle is created here and owned. The file system's wrapper stores the last error, so every
        // call gets its own; a file does not depend on the wrapper that opened it.
        unsafe {
            let system =
                Owned::new(ffi::duckdb_client_context_get_file_system(self.0.raw), ffi::duckdb_destroy_file_system);
            let options = Owned::new(ffi::duckdb_create_file_open_options(), ffi::duckdb_destroy_file_open_options);
            ffi::duckdb_file_open_options_set_flag(options.raw, ffi::duckdb_file_flag_DUCKDB_FILE_FLAG_READ, true);
            let mut file = Owned::new(std::ptr::null_mut(), ffi::duckdb_destroy_file_handle);
            match ffi::duckdb_file_system_open(system.raw, c_string(path).as_ptr(), options.raw, &mut file.raw) {
                ffi::DuckDBSuccess => Ok(file),
                _ => Err(take_error(ffi::duckdb_file_system_error_data(system.raw)).unwrap_or_default()),
            }
        }
    }
}

impl FileSystem for DuckFiles {
    fn open(&self, path: &str) -> Result<Arc<dyn File>> {
        let handle = self.try_open(path).map_err(|(_, message)| {
            // Said as every host says it, without the path that the caller adds.
            anyhow!(if message.ends_with(MISSING) { MISSING.into() } else { message })
        })?;
        // SAFETY: the handle is open.
        let size = unsafe { ffi::duckdb_file_handle_size(handle.raw) };
        Ok(Arc::new(DuckFile {
            size: size.try_into().map_err(|_| anyhow!("its size is unknown"))?,
            handle: Mutex::new(handle),
        }))
    }

    /// Opening a name in the directory tells "forbidden" from "missing".
    fn permit_listing(&self, directory: &str) -> Result<()> {
        match self.try_open(&format!("{}/.iter_expand_probe", directory.trim_end_matches('/'))) {
            Err((ffi::duckdb_error_type_DUCKDB_ERROR_PERMISSION, _)) => {
                bail!("cannot list {directory}: file system operations are disabled by configuration")
            }
            _ => Ok(()),
        }
    }
}

struct DuckFile {
    /// The API has no positional read, so a seek and its read are done under one lock.
    handle: Mutex<Owned<ffi::duckdb_file_handle>>,
    size: u64,
}

// SAFETY: the handle is used under its mutex only, and is not tied to a thread.
unsafe impl Send for DuckFile {}
// SAFETY: as above.
unsafe impl Sync for DuckFile {}

impl File for DuckFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let handle = self.handle.lock().map_err(|_| io::Error::other("an earlier read failed"))?;
        // SAFETY: the handle is open, and DuckDB writes at most `buffer.len()` bytes.
        unsafe {
            let read = match ffi::duckdb_file_handle_seek(handle.raw, offset as i64) {
                ffi::DuckDBSuccess => {
                    ffi::duckdb_file_handle_read(handle.raw, buffer.as_mut_ptr().cast(), buffer.len() as i64)
                }
                _ => -1,
            };
            let failure =
                |_| io::Error::other(take_error(ffi::duckdb_file_handle_error_data(handle.raw)).unwrap_or_default().1);
            read.try_into().map_err(failure)
        }
    }
}
