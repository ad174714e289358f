//! The DuckDB host, on the stable C API of version 1.5.6, which 2.0 also serves.

mod connection;
mod files;
mod handle;
mod read;
mod scalar;
mod table;
mod types;
mod write;

use anyhow::{Context, Result, anyhow};
use libduckdb_sys as ffi;

use self::connection::Connection;
use self::handle::guard;
use crate::api::{panics, quote};
use crate::catalog::Catalog;

/// The first version whose file system is open to extensions. An older DuckDB refuses the extension by it.
const API_VERSION: &str = "v1.5.6";

/// What `LOAD` calls.
///
/// # Safety
/// The arguments must be those that DuckDB passes to an extension's entry point.
pub unsafe fn load(
    info: ffi::duckdb_extension_info,
    access: *const ffi::duckdb_extension_access,
    catalog: Catalog,
) -> bool {
    panics::install_hook();
    // SAFETY: DuckDB keeps `info`, `access` and the database valid until this function returns, and the connection
    // is closed by then. Keeping it would keep the user's database locked after they close it.
    unsafe {
        let load = || {
            if !ffi::duckdb_rs_extension_api_init(info, access, API_VERSION).map_err(|error| anyhow!(error))? {
                return Ok(false);
            }
            let database = (*access).get_database.context("DuckDB offers no database")?(info);
            register(&Connection::open(*database.as_ref().context("DuckDB offers no database")?)?, catalog)?;
            Ok(true)
        };
        guard(load, |message| (*access).set_error.into_iter().for_each(|set_error| set_error(info, message)))
            .unwrap_or(false)
    }
}

fn register(connection: &Connection, catalog: Catalog) -> Result<()> {
    for function in catalog.functions() {
        table::register(connection, function)?;
    }
    for function in crate::catalog::scalars(catalog) {
        scalar::register(connection, function)?;
    }
    // This API can put macros only into a database. They get one in memory, so that the user's is never written to.
    let name = free_catalog_name(connection)?;
    connection.execute(&format!(
        "ATTACH ':memory:' AS {name} (READ_WRITE);\n{}",
        crate::catalog::macro_definitions(catalog, &name)
    ))
}

/// `iter`, unless the user has a database of that name.
fn free_catalog_name(connection: &Connection) -> Result<String> {
    let mut name = String::from("iter");
    while connection.count(&format!(
        "SELECT count(*) FROM duckdb_databases() WHERE lower(database_name) = {}",
        quote::text(&name)
    ))? > 0
    {
        name += "_expand";
    }
    Ok(name)
}
