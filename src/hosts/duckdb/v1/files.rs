//! DuckDB's file system, through which `enable_external_access` and `allowed_directories` hold for us too.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use libduckdb_sys::*;

use super::calls::{c_string, filled, take_error};
use super::platform;
use super::types::take_value;
use crate::api::{Caller, File, FileSystem, Files, Stat};
use crate::hosts::duckdb::file::{OpenFile, Refusal, as_file, permit_listing};
use crate::hosts::duckdb::handle::Owned;

/// The files of one connection. A query plan holds this, and DuckDB runs no plan after its connection has closed.
pub struct ContextFiles {
    pub context: Owned<_duckdb_client_context>,
    pub database: Database,
}

/// Tells the databases of one process apart, as each numbers its connections from 1.
#[derive(Clone, Copy)]
pub struct Database(usize);

impl Database {
    pub fn next() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        Database(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

// SAFETY: the context is only asked for its settings and its file system, as by DuckDB's own scans from all threads.
unsafe impl Send for ContextFiles {}
// SAFETY: as above.
unsafe impl Sync for ContextFiles {}

impl ContextFiles {
    fn try_open(&self, path: &str) -> Result<FileHandle, Refusal> {
        // SAFETY: each handle is created here and owned. The file system's wrapper stores the last error, so every
        // call gets its own; a file does not depend on the wrapper that opened it.
        unsafe {
            let system =
                Owned::new(duckdb_client_context_get_file_system(self.context.raw()), duckdb_destroy_file_system);
            let options = Owned::new(duckdb_create_file_open_options(), duckdb_destroy_file_open_options);
            duckdb_file_open_options_set_flag(options.raw(), duckdb_file_flag_DUCKDB_FILE_FLAG_READ, true);
            let open = |file| _ = duckdb_file_system_open(system.raw(), c_string(path).as_ptr(), options.raw(), file);
            let file = filled(open, duckdb_destroy_file_handle);
            if file.raw().is_null() {
                let (kind, message) = take_error(duckdb_file_system_error_data(system.raw())).unwrap_or_default();
                return Err(Refusal { is_forbidden: kind == duckdb_error_type_DUCKDB_ERROR_PERMISSION, message });
            }
            Ok(FileHandle(file))
        }
    }
}

impl FileSystem for ContextFiles {
    fn connection(&self) -> usize {
        // SAFETY: the context is alive.
        let within_database = unsafe { duckdb_client_context_get_connection_id(self.context.raw()) } as usize;
        self.database.0.rotate_right(16) ^ within_database
    }

    fn open(&self, path: &str) -> Result<Arc<dyn File>> {
        as_file(path, self.try_open(&platform::name_to_open(path)?))
    }

    fn permit_listing(&self, directory: &str) -> Result<()> {
        let unknown = |error: anyhow::Error| Refusal { is_forbidden: false, message: error.to_string() };
        permit_listing(directory, |path| self.try_open(&platform::name_to_open(path).map_err(unknown)?))
    }

    /// This API can neither list nor stat, so the platform does.
    fn list(&self, directory: &str) -> std::io::Result<Vec<String>> {
        platform::list(directory)
    }

    fn stat(&self, path: &str) -> Option<Stat> {
        platform::stat(path)
    }

    fn setting(&self, name: &str) -> Option<String> {
        // SAFETY: the context is alive, and the value is ours.
        let value = unsafe {
            take_value(duckdb_client_context_get_config_option(self.context.raw(), c_string(name).as_ptr(), &mut 0))
        };
        value.ok()?.as_text().filter(|text| !text.is_empty()).map(String::from)
    }
}

impl Caller for Arc<ContextFiles> {
    fn files(&self) -> Files {
        self.clone()
    }

    fn has_table(&self, database: &str, schema: &str, name: &str) -> bool {
        let context = self.context.raw();
        // SAFETY: the context is alive and in a transaction. The catalog and its entry are ours to destroy.
        unsafe {
            let catalog = duckdb_client_context_get_catalog(context, c_string(database).as_ptr());
            let catalog = Owned::new(catalog, duckdb_destroy_catalog);
            if catalog.raw().is_null() {
                return false;
            }
            // DuckDB keeps tables and views in one set, so this finds either.
            let kind = duckdb_catalog_entry_type_DUCKDB_CATALOG_ENTRY_TYPE_TABLE;
            let [schema, name] = [schema, name].map(c_string);
            let entry = duckdb_catalog_get_entry(catalog.raw(), context, kind, schema.as_ptr(), name.as_ptr());
            !Owned::new(entry, duckdb_destroy_catalog_entry).raw().is_null()
        }
    }
}

struct FileHandle(Owned<_duckdb_file_handle>);

// SAFETY: a file is not tied to a thread.
unsafe impl Send for FileHandle {}

impl FileHandle {
    /// A count that is negative after a failure.
    fn checked(&self, count: i64) -> Result<u64, String> {
        // SAFETY: the file is open, and the error data is ours.
        count
            .try_into()
            .map_err(|_| unsafe { take_error(duckdb_file_handle_error_data(self.0.raw())) }.unwrap_or_default().1)
    }
}

impl OpenFile for FileHandle {
    fn size(&self) -> Result<u64, String> {
        // SAFETY: the file is open.
        self.checked(unsafe { duckdb_file_handle_size(self.0.raw()) })
    }

    fn seek(&self, offset: u64) -> Result<(), String> {
        // SAFETY: the file is open.
        let state = unsafe { duckdb_file_handle_seek(self.0.raw(), offset as i64) };
        self.checked(if state == DuckDBSuccess { 0 } else { -1 }).map(drop)
    }

    fn read(&self, buffer: &mut [u8]) -> Result<usize, String> {
        // SAFETY: the file is open, and DuckDB writes at most `buffer.len()` bytes.
        let read = unsafe { duckdb_file_handle_read(self.0.raw(), buffer.as_mut_ptr().cast(), buffer.len() as i64) };
        self.checked(read).map(|read| read as usize)
    }
}
