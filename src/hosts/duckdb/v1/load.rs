//! What `LOAD` does.

use std::path::Path;
use std::thread;

use anyhow::{Context, Result, ensure};
use duckdb::Connection;
use libduckdb_sys::*;

use super::calls::{borrowed_string, filled, guard};
use super::files::Database;
use super::{hold, releases, scalar, table, vector};
use crate::api::{panics, quote};
use crate::catalog::{self, Catalog};
use crate::hosts::duckdb::PINNED_RELEASE;
use crate::hosts::duckdb::v2::behind_macro;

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
    let is_pinned = load_pinned_file(&connection);
    // SAFETY: as above. Functions are registered on a raw connection, which the `duckdb` crate does not lend.
    let raw = unsafe { filled(|raw| _ = duckdb_connect(database, raw), duckdb_disconnect) };
    ensure!(!raw.raw().is_null(), "cannot connect to the database");
    if is_pinned {
        catalog.api = "v2";
    } else {
        let database = Database::next();
        catalog.functions().try_for_each(|function| table::register(&raw, function, database))?;
        hold::register(&raw, database)?;
    }
    for function in catalog::scalars(catalog) {
        let name =
            if is_pinned && function.usage.is_some() { behind_macro(function.name) } else { function.name.into() };
        scalar::register(&raw, &name, function)?;
    }
    // This API can put macros only into a database. They get one in memory, so that the user's is never written to.
    let name = free_database_name(&connection)?;
    connection.execute_batch(&format!("ATTACH ':memory:' AS {name} (READ_WRITE)"))?;
    create_macros(&connection, catalog, &name)
}

/// This is most of the time that `LOAD` takes, so a second thread does half of it.
fn create_macros(connection: &Connection, catalog: Catalog, database: &str) -> Result<()> {
    let others = catalog::other_macros(catalog, database);
    let others = others.as_str();
    let second = connection.try_clone()?;
    thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, move || second.execute_batch(others));
        connection.execute_batch(&catalog::macros_over_views(catalog, database))?;
        match helper {
            Ok(helper) => Ok(helper.join().ok().context("creating the macros panicked")??),
            // A login node may allow no further thread.
            Err(_) => Ok(connection.execute_batch(others)?),
        }
    })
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

/// Whether the pinned file is beside this one and has loaded. The release is checked here too, as a setting can turn
/// off DuckDB's own check of the stamp.
fn load_pinned_file(connection: &Connection) -> bool {
    // SAFETY: the string ends in NUL.
    let release = unsafe { borrowed_string(duckdb_library_version()) };
    if release != PINNED_RELEASE || std::env::var_os("ITER_EXPAND_API").is_some_and(|api| api == "v1") {
        return false;
    }
    let Some(own_path) = process_path::get_dylib_path() else { return false };
    let path = own_path.with_file_name("iter_expand_v2.duckdb_extension");
    // From a signed repository, both files are installed in a folder of its name, and are trusted only by that name.
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let origins = [quote::text(&path.to_string_lossy()), format!("iter_expand_v2 FROM {}", quote::name(&folder))];
    path.is_file() && origins.iter().any(|origin| connection.execute_batch(&format!("LOAD {origin}")).is_ok())
}
