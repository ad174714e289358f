//! What `LOAD` does.

use anyhow::{Context, Result, ensure};
use duckdb::Connection;
use libduckdb_sys::*;

use super::calls::{filled, guard};
use super::files::Database;
use super::{hold, platform, releases, scalar, table, vector};
use crate::api::panics;
use crate::catalog::{self, Catalog};
use crate::hosts::duckdb::behind_macro;

/// # Safety
/// The first two arguments must be those that DuckDB passes to an extension's entry point.
pub unsafe fn load(info: duckdb_extension_info, access: *const duckdb_extension_access, catalog: Catalog) -> bool {
    // SAFETY: DuckDB keeps `info`, `access` and the database valid until this function returns.
    unsafe {
        let work = || {
            panics::install_hook();
            vector::take_functions(releases::adopt_api(info, &*access)?)?;
            let database = (*access).get_database.and_then(|get_database| get_database(info).as_ref());
            register(*database.context("DuckDB offers no database")?, catalog).map(|()| true)
        };
        guard(work, |message| (*access).set_error.into_iter().for_each(|set_error| set_error(info, message)))
            .unwrap_or(false)
    }
}

/// No connection outlives this. It would keep the user's database locked after they close it.
unsafe fn register(database: duckdb_database, mut catalog: Catalog) -> Result<()> {
    // SAFETY: the caller's database is open, and is only borrowed.
    let connection = unsafe { Connection::open_from_raw(database) }?;
    let unpinned = platform::load_pinned_file(&connection).err().map(|reason| format!("{reason:#}"));
    let is_pinned = unpinned.is_none();
    // This API can put macros only into a database. They get one in memory, so that the user's is never written to.
    let name = free_database_name(&connection)?;
    // The functions keep the catalog for as long as the process lives.
    catalog.database = name.clone().leak();
    catalog.unpinned = unpinned.map(|reason| &*reason.leak());
    // SAFETY: as above. Functions are registered on a raw connection, which the `duckdb` crate does not lend.
    let raw = unsafe { filled(|raw| _ = duckdb_connect(database, raw), duckdb_disconnect) };
    ensure!(!raw.raw().is_null(), "cannot connect to the database");
    let database = Database::next();
    if !is_pinned {
        let mut functions = catalog.functions().chain(catalog.helper_functions());
        functions.try_for_each(|function| table::register(&raw, function, database))?;
        hold::register(&raw, database)?;
    }
    for function in catalog::scalars(catalog).into_iter().chain(platform::scalars()) {
        let name =
            if is_pinned && function.usage.is_some() { behind_macro(function.name) } else { function.name.into() };
        scalar::register(&raw, &name, function, database)?;
    }
    connection.execute_batch(&format!("ATTACH ':memory:' AS {name} (READ_WRITE)"))?;
    Ok(connection.execute_batch(&catalog::macro_creation(catalog))?)
}

/// `iter`, unless the user has a database of that name.
fn free_database_name(connection: &Connection) -> Result<String> {
    const IS_TAKEN: &str = "SELECT count(*) > 0 FROM duckdb_databases() WHERE lower(database_name) = ?";
    let mut name = String::from("iter");
    while connection.query_row(IS_TAKEN, [&name], |row| row.get(0))? {
        name += "_expand";
    }
    Ok(name)
}
