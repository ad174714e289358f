//! Any table function of ours as one of DuckDB's.

use std::mem::transmute;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use libduckdb_sys::*;

use super::calls::{c_string, filled, guard, reported};
use super::files::{ContextFiles, Database};
use super::types::{parameter_type, result_type, take_value};
use super::vector::FlatVector;
use crate::api::{Arguments, Cursor, Files, Function, Parameter, Type, contain, paths};
use crate::hosts::duckdb::handle::{Owned, boxed, drop_boxed};
use crate::hosts::duckdb::output::Output;
use crate::hosts::duckdb::scan::{Bound, Running};

/// A thread's state.
type Local = Option<Box<dyn Cursor>>;
type NextChunk = unsafe extern "C" fn(duckdb_function_info, duckdb_data_chunk);

/// What DuckDB keeps with a function.
#[derive(Clone, Copy)]
struct Registered {
    function: &'static Function,
    database: Database,
}

pub fn register(connection: &Owned<_duckdb_connection>, function: &'static Function, database: Database) -> Result<()> {
    // This API has no optional arguments by position, so a function with a path gets a second form.
    // DuckDB 1.5 keeps only the first.
    if function.options.contains(&Parameter::PATH) {
        register_form(connection, Registered { function, database }, true)?;
    }
    register_form(connection, Registered { function, database }, false)
}

fn register_form(connection: &Owned<_duckdb_connection>, registered: Registered, has_path: bool) -> Result<()> {
    let function = registered.function;
    // SAFETY: DuckDB copies names and types, and owns the extra info, which `bind` reads back as what it is.
    // DuckDB is C++, so it can call a function that unwinds.
    unsafe {
        let handle = Owned::new(duckdb_create_table_function(), duckdb_destroy_table_function);
        duckdb_table_function_set_name(handle.raw(), c_string(function.name).as_ptr());
        duckdb_table_function_add_parameter(handle.raw(), parameter_type(&Type::Any).raw());
        if has_path {
            duckdb_table_function_add_parameter(handle.raw(), parameter_type(&Type::Text).raw());
        }
        for option in function.options {
            duckdb_table_function_add_named_parameter(
                handle.raw(),
                c_string(option.name).as_ptr(),
                parameter_type(&(option.ty)()).raw(),
            );
        }
        duckdb_table_function_set_extra_info(handle.raw(), boxed(registered), Some(drop_boxed::<Registered>));
        duckdb_table_function_supports_projection_pushdown(handle.raw(), true);
        duckdb_table_function_set_bind(handle.raw(), Some(bind));
        duckdb_table_function_set_init(handle.raw(), Some(init));
        duckdb_table_function_set_local_init(handle.raw(), Some(init_thread));
        duckdb_table_function_set_function(
            handle.raw(),
            Some(transmute::<*const (), NextChunk>(next_chunk as *const ())),
        );
        ensure!(
            duckdb_register_table_function(connection.raw(), handle.raw()) == DuckDBSuccess,
            "cannot register {}",
            function.name
        );
    }
    Ok(())
}

unsafe extern "C" fn bind(info: duckdb_bind_info) {
    // SAFETY: `info` is valid during the callback. Parameters and the context are ours to destroy.
    unsafe {
        let work = || {
            let Registered { function, database } = *duckdb_bind_get_extra_info(info).cast();
            let mut arguments =
                Arguments { source: paths(&take_value(duckdb_bind_get_parameter(info, 0))?)?, ..Arguments::default() };
            for &option in function.options {
                let value = if option == Parameter::PATH && duckdb_bind_get_parameter_count(info) > 1 {
                    duckdb_bind_get_parameter(info, 1)
                } else {
                    duckdb_bind_get_named_parameter(info, c_string(option.name).as_ptr())
                };
                arguments.options.push((option, take_value(value)?));
            }
            let context =
                filled(|raw| duckdb_table_function_get_client_context(info, raw), duckdb_destroy_client_context);
            let files: Files = Arc::new(ContextFiles { context, database });
            let bound = Bound::new(function, &files, &arguments)?;
            for heading in &bound.headings {
                duckdb_bind_add_result_column(info, c_string(&heading.name).as_ptr(), result_type(&heading.ty).raw());
            }
            if let Some(rows) = bound.table.estimate() {
                duckdb_bind_set_cardinality(info, rows, false);
            }
            duckdb_bind_set_bind_data(info, boxed(bound), Some(drop_boxed::<Bound>));
            Ok(())
        };
        guard(work, |message| duckdb_bind_set_error(info, message));
    }
}

unsafe extern "C" fn init(info: duckdb_init_info) {
    // SAFETY: `info` is valid during the callback, and the bind data is what `bind` set.
    unsafe {
        let work = || {
            let bound = &*duckdb_init_get_bind_data(info).cast::<Bound>();
            let column = |index| duckdb_init_get_column_index(info, index) as usize;
            let running = bound.start((0..duckdb_init_get_column_count(info)).map(column).collect(), &[])?;
            duckdb_init_set_max_threads(info, running.scan.parts.max(1) as idx_t);
            duckdb_init_set_init_data(info, boxed(running), Some(drop_boxed::<Running>));
            Ok(())
        };
        guard(work, |message| duckdb_init_set_error(info, message));
    }
}

/// This callback cannot see the scan, so a thread gets its cursor with its first chunk.
unsafe extern "C" fn init_thread(info: duckdb_init_info) {
    // SAFETY: `info` is valid during the callback.
    unsafe {
        let work = || {
            duckdb_init_set_init_data(info, boxed::<Local>(None), Some(drop_boxed::<Local>));
            Ok(())
        };
        guard(work, |message| duckdb_init_set_error(info, message));
    }
}

/// DuckDB's own exceptions pass through this, so it has no guard as a whole.
unsafe extern "C-unwind" fn next_chunk(info: duckdb_function_info, chunk: duckdb_data_chunk) {
    // SAFETY: the three states are what the callbacks above set, and only this thread has the local one. The chunk
    // arrives reset, with a flat vector of the declared type for each projected column.
    unsafe {
        let work = || {
            let bound = &*duckdb_function_get_bind_data(info).cast::<Bound>();
            let running = &*duckdb_function_get_init_data(info).cast::<Running>();
            let local = &mut *duckdb_function_get_local_init_data(info).cast::<Local>();
            let cursor = contain(|| Ok(local.get_or_insert_with(&running.scan.cursor)))?;
            let capacity = duckdb_vector_size() as usize;
            let output = |(index, &column): (idx_t, &usize)| {
                let ty = &bound.headings.get(column).context("no such column")?.ty;
                Output::new(FlatVector::new(duckdb_data_chunk_get_vector(chunk, index)), ty, capacity)
            };
            let mut outputs = (0..).zip(&running.columns).map(output).collect::<Result<Vec<_>>>()?;
            let rows = running.fill(
                cursor.as_mut(),
                |cursor, limit| cursor.advance_over_parts(limit),
                &mut outputs,
                capacity,
            )?;
            duckdb_data_chunk_set_size(chunk, rows as idx_t);
            Ok(())
        };
        reported(work(), |message| duckdb_function_set_error(info, message));
    }
}
