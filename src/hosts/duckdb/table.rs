//! Any table function of ours as one of DuckDB's.

use std::sync::Arc;

use anyhow::{Result, ensure};
use libduckdb_sys::*;

use super::connection::Connection;
use super::files::DuckFiles;
use super::handle::{Owned, boxed, c_string, drop_boxed, guard};
use super::types::{parameter_type, result_type, take_value};
use super::write::Output;
use crate::api::{Arguments, Cursor, Files, Function, Scan, Table, Type};

/// A chunk is handed over early once its lists hold this many elements, so that long lists do not add up.
const CHUNK_ELEMENTS: usize = 1 << 20;

struct Bound {
    table: Box<dyn Table>,
    types: Vec<Type>,
}

struct Running {
    scan: Scan,
    /// For each vector of a chunk, which of the table's columns it is.
    columns: Vec<usize>,
}

type Local = Option<Box<dyn Cursor>>;

pub fn register(connection: &Connection, function: &'static Function) -> Result<()> {
    // SAFETY: DuckDB copies names and types. The extra info is static, and `bind` reads it back as what it is.
    unsafe {
        let handle = Owned::new(duckdb_create_table_function(), duckdb_destroy_table_function);
        duckdb_table_function_set_name(handle.raw, c_string(function.name).as_ptr());
        duckdb_table_function_add_parameter(handle.raw, parameter_type(&Type::Any).raw);
        for option in function.options {
            duckdb_table_function_add_named_parameter(
                handle.raw,
                c_string(option.name()).as_ptr(),
                parameter_type(&option.ty()).raw,
            );
        }
        duckdb_table_function_set_extra_info(handle.raw, std::ptr::from_ref(function).cast_mut().cast(), None);
        duckdb_table_function_supports_projection_pushdown(handle.raw, true);
        duckdb_table_function_set_bind(handle.raw, Some(bind));
        duckdb_table_function_set_init(handle.raw, Some(init));
        duckdb_table_function_set_local_init(handle.raw, Some(init_thread));
        duckdb_table_function_set_function(handle.raw, Some(next_chunk));
        ensure!(
            duckdb_register_table_function(connection.0.raw, handle.raw) == DuckDBSuccess,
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
            let function = &*duckdb_bind_get_extra_info(info).cast::<Function>();
            let mut arguments = Arguments {
                source: crate::api::paths(&take_value(duckdb_bind_get_parameter(info, 0))?)?,
                ..Arguments::default()
            };
            for &option in function.options {
                arguments.options.push((
                    option,
                    take_value(duckdb_bind_get_named_parameter(info, c_string(option.name()).as_ptr()))?,
                ));
            }
            let mut context = Owned::new(std::ptr::null_mut(), duckdb_destroy_client_context);
            duckdb_table_function_get_client_context(info, &mut context.raw);
            let files: Files = Arc::new(DuckFiles(context));
            let table = (function.bind)(&files, &arguments)?;
            let headings = table.headings();
            for heading in &headings {
                duckdb_bind_add_result_column(info, c_string(&heading.name).as_ptr(), result_type(&heading.ty).raw);
            }
            if let Some(rows) = table.estimate() {
                duckdb_bind_set_cardinality(info, rows, false);
            }
            let types = headings.into_iter().map(|heading| heading.ty).collect();
            duckdb_bind_set_bind_data(info, boxed(Bound { table, types }), Some(drop_boxed::<Bound>));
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
            let columns: Vec<usize> = (0..duckdb_init_get_column_count(info))
                .map(|index| duckdb_init_get_column_index(info, index) as usize)
                .collect();
            let scan = bound.table.scan(&columns)?;
            duckdb_init_set_max_threads(info, scan.threads.max(1) as idx_t);
            duckdb_init_set_init_data(info, boxed(Running { scan, columns }), Some(drop_boxed::<Running>));
            Ok(())
        };
        guard(work, |message| duckdb_init_set_error(info, message));
    }
}

/// This callback cannot see the scan, so a thread gets its cursor with its first chunk.
unsafe extern "C" fn init_thread(info: duckdb_init_info) {
    // SAFETY: `info` is valid during the callback.
    unsafe { duckdb_init_set_init_data(info, boxed::<Local>(None), Some(drop_boxed::<Local>)) }
}

unsafe extern "C" fn next_chunk(info: duckdb_function_info, chunk: duckdb_data_chunk) {
    // SAFETY: the three states are what the callbacks above set, and only this thread has the local one. The chunk
    // arrives reset, with a flat vector of the declared type for each projected column.
    unsafe {
        let work = || {
            let bound = &*duckdb_function_get_bind_data(info).cast::<Bound>();
            let running = &*duckdb_function_get_init_data(info).cast::<Running>();
            let cursor =
                (*duckdb_function_get_local_init_data(info).cast::<Local>()).get_or_insert_with(&running.scan.cursor);
            let capacity = duckdb_vector_size() as usize;
            let output = |(index, &column): (usize, &usize)| {
                (
                    column,
                    Output::new(duckdb_data_chunk_get_vector(chunk, index as idx_t), &bound.types[column], capacity),
                )
            };
            let mut outputs: Vec<_> = running.columns.iter().enumerate().map(output).collect();
            duckdb_data_chunk_set_size(chunk, fill(cursor.as_mut(), &mut outputs, capacity)? as idx_t);
            Ok(())
        };
        guard(work, |message| duckdb_function_set_error(info, message));
    }
}

fn fill(cursor: &mut dyn Cursor, outputs: &mut [(usize, Output)], capacity: usize) -> Result<usize> {
    let mut filled = 0;
    while filled < capacity && outputs.iter().all(|(_, output)| output.elements < CHUNK_ELEMENTS) {
        let rows = cursor.advance(capacity - filled)?;
        if rows == 0 {
            break;
        }
        for (column, output) in outputs.iter_mut() {
            output.fill(filled..filled + rows, &cursor.cells(*column))?;
        }
        filled += rows;
    }
    Ok(filled)
}
