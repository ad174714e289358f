//! What `.load` does.

use std::sync::Arc;

use anyhow::ensure;
use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags};

use super::statements::Statements;
use super::table;
use super::values::{self, guard};
use crate::api::{Files, panics, paths};
use crate::catalog::{Catalog, sqlite_views};
use crate::files::LocalFiles;

pub fn register(connection: Connection, catalog: Catalog) -> rusqlite::Result<bool> {
    guard(|| {
        panics::install_hook();
        // SAFETY: only the connection's own virtual tables ask for its statements.
        let statements = Arc::new(unsafe { Statements::new(connection.handle()) });
        for function in catalog.functions() {
            table::register(&connection, function, &statements)?;
        }
        // DIRECTONLY keeps the views and triggers of an untrusted database from calling it.
        let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DIRECTONLY;
        connection.create_scalar_function("iter_create_views", -1, flags, move |call| {
            guard(|| create_views(catalog, call))
        })?;
        Ok(false)
    })
}

fn create_views(catalog: Catalog, call: &Context) -> anyhow::Result<String> {
    const FLAGS: [&str; 3] = ["ignore_errors", "repair", "running"];
    ensure!(
        (1..=1 + FLAGS.len()).contains(&call.len()),
        "iter_create_views takes a source and, optionally, {}",
        FLAGS.join(", ")
    );
    let source = paths(&values::source(call.get_raw(0))?)?;
    let flags = FLAGS.into_iter().zip(1..call.len()).map(|(name, index)| Ok((name, call.get(index)?)));
    let files: Files = Arc::new(LocalFiles { connection: 0 });
    let (script, names) = sqlite_views(catalog, &files, &source, &flags.collect::<rusqlite::Result<Vec<_>>>()?)?;
    // SAFETY: the connection is only borrowed, on the thread that is running this statement.
    unsafe { call.get_connection() }?.execute_batch(&script)?;
    Ok(names.join(", "))
}
