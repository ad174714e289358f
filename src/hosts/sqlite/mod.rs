//! The SQLite host: the tables of a campaign as table-valued functions, and the core views.

mod table;
mod values;

use std::ffi::{c_char, c_int};

use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, ffi};

use crate::panics::{self, contain};
use crate::{catalog, tables};

/// What `.load` calls. SQLite derives the name from the file's.
///
/// # Safety
/// The arguments must be those that SQLite passes to an extension's entry point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sqlite3_iterexpand_init(
    db: *mut ffi::sqlite3,
    error: *mut *mut c_char,
    api: *mut ffi::sqlite3_api_routines,
) -> c_int {
    panics::silence();
    // SAFETY: by the contract, and `register` only registers.
    unsafe { Connection::extension_init2(db, error, api, register) }
}

fn register(connection: Connection) -> rusqlite::Result<bool> {
    table::register(&connection)?;
    // DIRECTONLY keeps the views and triggers of an untrusted database from calling it.
    connection.create_scalar_function(
        "iter_create_views",
        -1,
        FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DIRECTONLY,
        |call| {
            guard(|| {
                anyhow::ensure!(
                    matches!(call.len(), 1 | 2),
                    "iter_create_views takes a source and, optionally, ignore_errors"
                );
                let source = tables::paths(&values::source(call.get_raw(0))?)?;
                let ignore_errors = call.len() == 2 && call.get::<bool>(1)?;
                // SAFETY: the connection is only borrowed, on the thread that is running this statement.
                let connection = unsafe { call.get_connection() }?;
                let (script, names) = catalog::sqlite_views(&source, ignore_errors)?;
                connection.execute_batch(&script)?;
                Ok(names.join(", "))
            })
        },
    )?;
    Ok(false)
}

/// Runs a callback's work. An error or a panic becomes SQLite's error, and goes no further.
fn guard<T>(work: impl FnOnce() -> anyhow::Result<T>) -> rusqlite::Result<T> {
    contain(work).map_err(|error| rusqlite::Error::ModuleError(format!("{error:#}")))
}
