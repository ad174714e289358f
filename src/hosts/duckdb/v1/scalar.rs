//! Any scalar function of ours as one of DuckDB's.

use std::ffi::c_void;
use std::mem::transmute;

use anyhow::{Context, Result, bail, ensure};
use libduckdb_sys::*;

use super::calls::{c_string, filled, guard, reported, take_error};
use super::read::InputVector;
use super::types::{parameter_type, result_type, take_value};
use super::vector::FlatVector;
use crate::api::{Body, Prepared, Scalar, contain};
use crate::hosts::duckdb::handle::{Owned, boxed, drop_boxed};
use crate::hosts::duckdb::output::Output;

type Evaluate = unsafe extern "C" fn(duckdb_function_info, duckdb_data_chunk, duckdb_vector);

pub fn register(connection: &Owned<_duckdb_connection>, name: &str, scalar: Scalar) -> Result<()> {
    // SAFETY: DuckDB copies names and types, and owns the extra info, which the callbacks read back as what it is.
    // DuckDB is C++, so it can call a function that unwinds.
    unsafe {
        let handle = Owned::new(duckdb_create_scalar_function(), duckdb_destroy_scalar_function);
        duckdb_scalar_function_set_name(handle.raw(), c_string(name).as_ptr());
        for parameter in &scalar.parameters {
            duckdb_scalar_function_add_parameter(handle.raw(), parameter_type(parameter).raw());
        }
        duckdb_scalar_function_set_return_type(handle.raw(), result_type(&scalar.returns).raw());
        duckdb_scalar_function_set_special_handling(handle.raw());
        if matches!(scalar.body, Body::Prepared(_)) {
            duckdb_scalar_function_set_bind(handle.raw(), Some(bind));
        }
        duckdb_scalar_function_set_function(
            handle.raw(),
            Some(transmute::<*const (), Evaluate>(evaluate as *const ())),
        );
        duckdb_scalar_function_set_extra_info(handle.raw(), boxed(scalar), Some(drop_boxed::<Scalar>));
        ensure!(
            duckdb_register_scalar_function(connection.raw(), handle.raw()) == DuckDBSuccess,
            "cannot register {name}"
        );
    }
    Ok(())
}

/// Prepares the function from its first argument, once for the whole query.
unsafe extern "C" fn bind(info: duckdb_bind_info) {
    // SAFETY: `info` is valid during the callback. The expression, the context and the value are ours to destroy.
    unsafe {
        let work = || {
            let scalar = &*duckdb_scalar_function_bind_get_extra_info(info).cast::<Scalar>();
            let Body::Prepared(prepare) = scalar.body else { return Ok(()) };
            let argument = Owned::new(duckdb_scalar_function_bind_get_argument(info, 0), duckdb_destroy_expression);
            ensure!(
                !argument.raw().is_null() && duckdb_expression_is_foldable(argument.raw()),
                "the first argument must be a constant"
            );
            let context =
                filled(|raw| duckdb_scalar_function_get_client_context(info, raw), duckdb_destroy_client_context);
            let mut value = std::ptr::null_mut();
            if let Some((_, message)) = take_error(duckdb_expression_fold(context.raw(), argument.raw(), &mut value)) {
                bail!(message);
            }
            let prepared = prepare(take_value(value)?.text()?)?;
            duckdb_scalar_function_set_bind_data(info, boxed(prepared), Some(drop_boxed::<Prepared>));
            duckdb_scalar_function_set_bind_data_copy(info, Some(copy));
            Ok(())
        };
        guard(work, |message| duckdb_scalar_function_bind_set_error(info, message));
    }
}

unsafe extern "C" fn copy(prepared: *mut c_void) -> *mut c_void {
    // SAFETY: this is the bind data that `bind` set.
    let prepared = unsafe { &*prepared.cast::<Prepared>() };
    contain(|| Ok(boxed(prepared.clone()))).unwrap_or_default()
}

/// DuckDB's own exceptions pass through this, so panics are contained step by step, around all but the writing.
unsafe extern "C-unwind" fn evaluate(info: duckdb_function_info, chunk: duckdb_data_chunk, result: duckdb_vector) {
    // SAFETY: the chunk has a flat vector of `rows` rows for each parameter, and the result has room for as many.
    unsafe {
        let work = || {
            let scalar = &*duckdb_scalar_function_get_extra_info(info).cast::<Scalar>();
            let rows = duckdb_data_chunk_get_size(chunk) as usize;
            let input = |index| InputVector::argument(&chunk, index);
            let inputs: Vec<_> = contain(|| Ok((0..duckdb_data_chunk_get_column_count(chunk)).map(input).collect()))?;
            let mut output = Output::new(FlatVector::new(result), &scalar.returns, rows)?;
            match &scalar.body {
                Body::Plain(body) => {
                    let mut arguments = Vec::new();
                    for row in 0..rows {
                        let value = contain(|| {
                            arguments.clear();
                            for input in &inputs {
                                arguments.push(input.get(row)?);
                            }
                            body(&arguments)
                        })?;
                        output.set(row, &value)?;
                    }
                }
                Body::Prepared(_) => {
                    let prepared = duckdb_scalar_function_get_bind_data(info).cast::<Prepared>();
                    let body = prepared.as_ref().context("not prepared")?;
                    output.write(0, &contain(|| body(&inputs[1].all(rows)?))?)?;
                }
                Body::Batched(body) => {
                    let arguments = |row| inputs.iter().map(|input| input.get(row)).collect();
                    let mut done = 0;
                    while done < rows {
                        let results = contain(|| body(&mut (done..rows).map(arguments)))?;
                        let cells = contain(|| Ok(results.cells()))?;
                        output.write(done, &cells)?;
                        done += cells.rows();
                    }
                }
            }
            Ok(())
        };
        reported(work(), |message| duckdb_scalar_function_set_error(info, message));
    }
}
