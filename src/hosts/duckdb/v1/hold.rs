//! `PREPARE held AS SELECT iter_hold_sources()`: this API's form of `hosts::duckdb::hold`. Later releases of DuckDB
//! drop the plan of a prepared statement that calls one of this API's table functions, so it is a scalar function.

use std::ffi::c_void;
use std::sync::Arc;

use anyhow::{Result, ensure};
use libduckdb_sys::*;

use super::calls::{c_string, filled, guard};
use super::files::{ContextFiles, Database};
use super::types::result_type;
use crate::api::{FileSystem, Statement, Type, contain};
use crate::hosts::duckdb::handle::{Owned, boxed, drop_boxed};
use crate::hosts::duckdb::hold::HOLD;

pub fn register(connection: &Owned<_duckdb_connection>, database: Database) -> Result<()> {
    // SAFETY: DuckDB copies names and types, and owns the extra info, which `bind` reads back as what it is.
    unsafe {
        let handle = Owned::new(duckdb_create_scalar_function(), duckdb_destroy_scalar_function);
        duckdb_scalar_function_set_name(handle.raw(), c_string(HOLD.name).as_ptr());
        duckdb_scalar_function_set_return_type(handle.raw(), result_type(&Type::Boolean).raw());
        // Otherwise the plan would keep only its result.
        duckdb_scalar_function_set_volatile(handle.raw());
        duckdb_scalar_function_set_bind(handle.raw(), Some(bind));
        duckdb_scalar_function_set_function(handle.raw(), Some(refuse));
        duckdb_scalar_function_set_extra_info(handle.raw(), boxed(database), Some(drop_boxed::<Database>));
        let state = duckdb_register_scalar_function(connection.raw(), handle.raw());
        ensure!(state == DuckDBSuccess, "cannot register {}", HOLD.name);
    }
    Ok(())
}

unsafe extern "C" fn bind(info: duckdb_bind_info) {
    // SAFETY: `info` is valid during the callback, and the context is ours to destroy.
    unsafe {
        let work = || {
            let database = *duckdb_scalar_function_bind_get_extra_info(info).cast();
            let context =
                filled(|raw| duckdb_scalar_function_get_client_context(info, raw), duckdb_destroy_client_context);
            let held = Statement::of_connection(ContextFiles { context, database }.connection()).hold();
            duckdb_scalar_function_set_bind_data(info, boxed(held), Some(drop_boxed::<Arc<Statement>>));
            duckdb_scalar_function_set_bind_data_copy(info, Some(copy));
            Ok(())
        };
        guard(work, |message| duckdb_scalar_function_bind_set_error(info, message));
    }
}

unsafe extern "C" fn copy(held: *mut c_void) -> *mut c_void {
    // SAFETY: this is the bind data that `bind` set.
    let held = unsafe { &*held.cast::<Arc<Statement>>() };
    contain(|| Ok(boxed(held.clone()))).unwrap_or_default()
}

unsafe extern "C" fn refuse(info: duckdb_function_info, _: duckdb_data_chunk, _: duckdb_vector) {
    // SAFETY: `info` is valid during the callback, and DuckDB copies the message.
    unsafe { duckdb_scalar_function_set_error(info, c"this function is to be prepared, and never run".as_ptr()) }
}
