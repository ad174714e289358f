//! The SQLite host: the tables of a campaign as table-valued functions, and the core views.

mod table;
mod values;

use rusqlite::Connection;
use rusqlite::functions::FunctionFlags;

use crate::api::{contain, paths};
use crate::catalog::Catalog;

pub fn register(connection: Connection, catalog: Catalog) -> rusqlite::Result<bool> {
    table::register(&connection, catalog)?;
    // DIRECTONLY keeps the views and triggers of an untrusted database from calling it.
    connection.create_scalar_function(
        "iter_create_views",
        -1,
        FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DIRECTONLY,
        move |call| {
            guard(|| {
                anyhow::ensure!(
                    matches!(call.len(), 1 | 2),
                    "iter_create_views takes a source and, optionally, ignore_errors"
                );
                let source = paths(&values::source(call.get_raw(0))?)?;
                let ignore_errors = call.len() == 2 && call.get::<bool>(1)?;
                // SAFETY: the connection is only borrowed, on the thread that is running this statement.
                let connection = unsafe { call.get_connection() }?;
                let (script, names) = crate::catalog::sqlite_views(catalog, &source, ignore_errors)?;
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
