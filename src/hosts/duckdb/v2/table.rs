//! Any table function of ours as one of DuckDB's.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::Result;
use libduckdb_sys::v2::DUCKDB_V2_ERROR::{
    DUCKDB_V2_ERROR_INPUT_INVALID as INVALID, DUCKDB_V2_ERROR_QUERY_BINDER as UNBOUND,
};
use libduckdb_sys::v2::*;

use super::calls::{ErrorSlot, call, get, guard, opaque, own, state, text};
use super::files::{SystemFiles, with_files};
use super::filters::Expression;
use super::plan::Planned;
use super::types::{Factory, value_of};
use super::vector::SizedVector;
use crate::api::{Arguments, Condition, Cursor, Files, Function, Type, paths};
use crate::hosts::duckdb::handle::Owned;
use crate::hosts::duckdb::output::Output;
use crate::hosts::duckdb::scan::{Bound, Running};

type Context = duckdb_v2_context_handle;

/// A thread's state.
struct Worker {
    cursor: Box<dyn Cursor>,
    /// Its position is the batch index, by which DuckDB puts the rows of all threads in order.
    part: Option<usize>,
}

/// Gives a new table function the callbacks that serve `function`. Its parameters must be the source, then the options.
pub fn implement(handle: &Owned<_duckdb_v2_table_function>, function: &'static Function) -> Result<()> {
    let raw = handle.raw();
    // SAFETY: the handle is alive, and `bind` reads the user data back as what it is.
    unsafe {
        call!(duckdb_v2_table_function_set_user_data(raw, &mut opaque(function)))?;
        call!(duckdb_v2_table_function_set_projection_pushdown(raw, true))?;
        call!(duckdb_v2_table_function_set_bind_callback(raw, Some(bind)))?;
        call!(duckdb_v2_table_function_set_filter_pushdown_callback(raw, Some(note_filters)))?;
        call!(duckdb_v2_table_function_set_init_global_callback(raw, Some(start)))?;
        call!(duckdb_v2_table_function_set_init_local_callback(raw, Some(start_thread)))?;
        call!(duckdb_v2_table_function_set_claim_batch_callback(raw, Some(claim)))?;
        call!(duckdb_v2_table_function_set_exec_callback(raw, Some(next_chunk)))?;
        call!(duckdb_v2_table_function_set_partition_data_callback(raw, Some(batch_index)))?;
        Ok(call!(duckdb_v2_table_function_set_progress_callback(raw, Some(progress)))?)
    }
}

unsafe extern "C" fn bind(
    info: duckdb_v2_function_bind_info_handle,
    result: duckdb_v2_table_function_bind_info_handle,
    context: Context,
    error: ErrorSlot,
) {
    // SAFETY: the handles are valid during the callback. DuckDB runs no plan after its connection has closed.
    unsafe {
        with_files(context, error, UNBOUND, || {
            let function = *state!(duckdb_v2_function_bind_get_user_data(info) as &Function);
            let argument =
                |index| value_of(&own!(duckdb_v2_function_bind_get_arg_value(info, index), duckdb_v2_value_destroy)?);
            let options = function.options.iter().zip(1..).map(|(&option, index)| Ok((option, argument(index)?)));
            let arguments = Arguments { source: paths(&argument(0)?)?, options: options.collect::<Result<_>>()? };
            let files: Files = Arc::new(SystemFiles::of(context)?);
            let bound = Bound::new(function, &files, &arguments)?;
            let factory = Factory::of(&context)?;
            for heading in &bound.headings {
                let ty = factory.logical_type(if heading.ty == Type::Any { &Type::Text } else { &heading.ty })?;
                call!(duckdb_v2_table_function_bind_add_result_column(result, &text(&heading.name), ty.raw()))?;
            }
            let estimate = bound.table.estimate();
            if let Some(rows) = estimate {
                call!(duckdb_v2_table_function_bind_set_cardinality(result, rows, false))?;
            }
            let planned = Planned::new(bound, function.name, arguments.source, estimate.unwrap_or(0));
            Ok(call!(duckdb_v2_function_bind_set_bind_data(info, &mut opaque(planned)))?)
        })
    }
}

unsafe extern "C" fn note_filters(
    info: duckdb_v2_table_function_filter_pushdown_info_handle,
    _: Context,
    error: ErrorSlot,
) {
    // SAFETY: `info` and its filters are valid during the callback, and the bind data is what `bind` set.
    unsafe {
        guard(error, INVALID, || {
            let planned = &*state!(duckdb_v2_table_function_filter_pushdown_get_bind_data(info) as Planned);
            for index in 0..get!(duckdb_v2_table_function_filter_pushdown_get_filter_count(info))? {
                let raw = get!(duckdb_v2_table_function_filter_pushdown_get_filter(info, index))?;
                let filter = Expression::new(raw, &info, planned.estimated_rows);
                for (place, admitted) in filter.tests() {
                    let column = get!(duckdb_v2_table_function_filter_pushdown_get_column_index(info, place))?;
                    if let Some(heading) = planned.bound.headings.get(column as usize) {
                        planned.note(Condition { column: heading.name.clone(), admitted });
                    }
                }
            }
            Ok(())
        })
    }
}

unsafe extern "C" fn start(info: duckdb_v2_table_function_init_global_info_handle, context: Context, error: ErrorSlot) {
    // SAFETY: `info` is valid during the callback, and the bind data is what `bind` set.
    unsafe {
        with_files(context, error, INVALID, || {
            let planned = &*state!(duckdb_v2_table_function_init_global_get_bind_data(info) as Planned);
            let column = |index| Ok(get!(duckdb_v2_table_function_init_global_get_column_index(info, index))? as usize);
            let count = get!(duckdb_v2_table_function_init_global_get_column_count(info))?;
            let running = planned.start((0..count).map(column).collect::<Result<_>>()?)?;
            call!(duckdb_v2_table_function_init_global_set_max_threads(info, running.scan.parts.max(1) as idx_t))?;
            Ok(call!(duckdb_v2_table_function_init_global_set_global_state(info, &mut opaque(running)))?)
        })
    }
}

unsafe extern "C" fn start_thread(info: duckdb_v2_table_function_init_local_info_handle, _: Context, error: ErrorSlot) {
    // SAFETY: `info` is valid during the callback, and the global state is what `start` set.
    unsafe {
        guard(error, INVALID, || {
            let running = &*state!(duckdb_v2_table_function_init_local_get_global_state(info) as Running);
            let worker = Worker { cursor: (running.scan.cursor)(), part: None };
            Ok(call!(duckdb_v2_table_function_init_local_set_local_state(info, &mut opaque(worker)))?)
        })
    }
}

unsafe extern "C" fn claim(info: duckdb_v2_table_function_claim_batch_info_handle, context: Context, error: ErrorSlot) {
    // SAFETY: the states are what the callbacks above set, and only this thread has the local one.
    unsafe {
        with_files(context, error, INVALID, || {
            let running = &*state!(duckdb_v2_table_function_claim_batch_get_global_state(info) as Running);
            let worker = &mut *state!(duckdb_v2_table_function_claim_batch_get_local_state(info) as Worker);
            running.parts_done.fetch_add(worker.part.is_some().into(), Ordering::Relaxed);
            let claimed = worker.cursor.claim();
            worker.part = claimed.or(worker.part);
            Ok(call!(duckdb_v2_table_function_claim_batch_set_claimed(info, claimed.is_some()))?)
        })
    }
}

unsafe extern "C" fn next_chunk(info: duckdb_v2_table_function_exec_info_handle, context: Context, error: ErrorSlot) {
    // SAFETY: as for `claim`. The chunk has a flat vector of the declared type for each projected column.
    unsafe {
        with_files(context, error, INVALID, || {
            let bound = &(*state!(duckdb_v2_table_function_exec_get_bind_data(info) as Planned)).bound;
            let running = &*state!(duckdb_v2_table_function_exec_get_global_state(info) as Running);
            let worker = &mut *state!(duckdb_v2_table_function_exec_get_local_state(info) as Worker);
            let chunk = get!(duckdb_v2_table_function_exec_get_output_chunk(info))?;
            let capacity = get!(duckdb_v2_data_chunk_get_capacity(chunk))? as usize;
            let sized =
                |index, rows| SizedVector::new(get!(duckdb_v2_data_chunk_get_vector(chunk, index as idx_t))?, rows);
            let output = |(index, &column): (usize, &usize)| {
                Output::new(sized(index, capacity)?, &bound.headings[column].ty, capacity)
            };
            let mut outputs = running.columns.iter().enumerate().map(output).collect::<Result<Vec<_>>>()?;
            let rows =
                running.fill(worker.cursor.as_mut(), |cursor, limit| cursor.advance(limit), &mut outputs, capacity)?;
            (0..outputs.len()).try_for_each(|index| sized(index, rows).map(drop))
        })
    }
}

unsafe extern "C" fn batch_index(
    info: duckdb_v2_table_function_partition_data_info_handle,
    _: Context,
    error: ErrorSlot,
) {
    // SAFETY: the local state is what `start_thread` set.
    unsafe {
        guard(error, INVALID, || {
            let worker = &*state!(duckdb_v2_table_function_partition_data_get_local_state(info) as Worker);
            Ok(call!(duckdb_v2_table_function_partition_data_set_batch_index(info, worker.part.unwrap_or(0) as idx_t))?)
        })
    }
}

unsafe extern "C" fn progress(info: duckdb_v2_table_function_progress_info_handle, _: Context, error: ErrorSlot) {
    // SAFETY: the global state is what `start` set.
    unsafe {
        guard(error, INVALID, || {
            let running = &*state!(duckdb_v2_table_function_progress_get_global_state(info) as Running);
            Ok(call!(duckdb_v2_table_function_progress_set_progress(info, running.progress()))?)
        })
    }
}
