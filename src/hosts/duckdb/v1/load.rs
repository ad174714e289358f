//! What `LOAD` does.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use duckdb::Connection;
use libduckdb_sys::*;

use super::calls::{borrowed_string, filled, guard};
use super::files::Database;
use super::{hold, releases, scalar, table, vector};
use crate::api::{panics, quote};
use crate::catalog::{self, Catalog};
use crate::files::local;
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
    let unpinned = load_pinned_file(&connection).err().map(|reason| format!("{reason:#}"));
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
    for function in catalog::scalars(catalog) {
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

/// Loads the pinned file from beside this one, or says why not. The release is checked here too, as a setting can turn
/// off DuckDB's own check of the stamp.
fn load_pinned_file(connection: &Connection) -> Result<()> {
    // SAFETY: the string ends in NUL.
    let release = unsafe { borrowed_string(duckdb_library_version()) };
    ensure!(release == PINNED_RELEASE, "the pinned file is for DuckDB {PINNED_RELEASE}, and this is {release}");
    ensure!(std::env::var_os("ITER_EXPAND_API").is_none_or(|api| api != "v1"), "ITER_EXPAND_API is set to v1");
    let own_path = process_path::get_dylib_path().context("the system does not say where the extension lies")?;
    let path = own_path.with_file_name("iter_expand_v2.duckdb_extension");
    let shown = path.to_string_lossy();
    ensure!(local::stat(&shown).is_some(), "iter_expand_v2.duckdb_extension is not beside the portable file");
    let Err(by_path) = connection.execute_batch(&format!("LOAD {}", quote::text(&shown))) else { return Ok(()) };
    // From a signed repository, both files are installed in a folder of its name, and are trusted only by that name.
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let by_name = connection.execute_batch(&format!("LOAD iter_expand_v2 FROM {}", quote::name(&folder)));
    by_name.map_err(|_| anyhow!("the pinned file did not load: {by_path}"))
}
