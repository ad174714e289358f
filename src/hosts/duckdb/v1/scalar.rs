//! Any scalar function of ours as one of DuckDB's.

use std::ffi::c_void;
use std::mem::transmute;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use libduckdb_sys::*;

use super::calls::{c_string, filled, guard, reported, take_error};
use super::files::{ContextFiles, Database};
use super::read::InputVector;
use super::types::{parameter_type, result_type, take_value};
use super::vector::FlatVector;
use crate::api::{Body, Prepared, Scalar, Value, contain};
use crate::hosts::duckdb::handle::{Owned, boxed, drop_boxed};
use crate::hosts::duckdb::output::Output;

type Evaluate = unsafe extern "C" fn(duckdb_function_info, duckdb_data_chunk, duckdb_vector);

/// What DuckDB keeps with a function.
struct Registered {
    scalar: Scalar,
    database: Database,
}

/// What it keeps with one call of a function that is not plain.
#[derive(Clone)]
enum BoundCall {
    Prepared(Prepared),
    Caller(Arc<ContextFiles>),
}

pub fn register(connection: &Owned<_duckdb_connection>, name: &str, scalar: Scalar, database: Database) -> Result<()> {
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
        if matches!(scalar.body, Body::Prepared(_) | Body::OfCaller(_)) {
            duckdb_scalar_function_set_bind(handle.raw(), Some(bind));
        }
        duckdb_scalar_function_set_function(
            handle.raw(),
            Some(transmute::<*const (), Evaluate>(evaluate as *const ())),
        );
        let registered = boxed(Registered { scalar, database });
        duckdb_scalar_function_set_extra_info(handle.raw(), registered, Some(drop_boxed::<Registered>));
        ensure!(
            duckdb_register_scalar_function(connection.raw(), handle.raw()) == DuckDBSuccess,
            "cannot register {name}"
        );
    }
    Ok(())
}

unsafe extern "C" fn bind(info: duckdb_bind_info) {
    // SAFETY: `info` is valid during the callback, and the context is ours to destroy.
    unsafe {
        let work = || {
            let Registered { scalar, database } = &*duckdb_scalar_function_bind_get_extra_info(info).cast();
            let context =
                filled(|raw| duckdb_scalar_function_get_client_context(info, raw), duckdb_destroy_client_context);
            let bound = match scalar.body {
                Body::Prepared(prepare) => BoundCall::Prepared(prepare(first_argument(info, &context)?.text()?)?),
                _ => BoundCall::Caller(Arc::new(ContextFiles { context, database: *database })),
            };
            duckdb_scalar_function_set_bind_data(info, boxed(bound), Some(drop_boxed::<BoundCall>));
            duckdb_scalar_function_set_bind_data_copy(info, Some(copy));
            Ok(())
        };
        guard(work, |message| duckdb_scalar_function_bind_set_error(info, message));
    }
}

/// # Safety
/// `info` must be that of a bind in progress.
unsafe fn first_argument(info: duckdb_bind_info, context: &Owned<_duckdb_client_context>) -> Result<Value<'static>> {
    // SAFETY: by the contract. The expression and the value are ours to destroy.
    unsafe {
        let argument = Owned::new(duckdb_scalar_function_bind_get_argument(info, 0), duckdb_destroy_expression);
        let is_constant = !argument.raw().is_null() && duckdb_expression_is_foldable(argument.raw());
        ensure!(is_constant, "the first argument must be a constant");
        let mut value = std::ptr::null_mut();
        if let Some((_, message)) = take_error(duckdb_expression_fold(context.raw(), argument.raw(), &mut value)) {
            bail!(message);
        }
        take_value(value)
    }
}

unsafe extern "C" fn copy(bound: *mut c_void) -> *mut c_void {
    // SAFETY: this is the bind data that `bind` set.
    let bound = unsafe { &*bound.cast::<BoundCall>() };
    contain(|| Ok(boxed(bound.clone()))).unwrap_or_default()
}

/// DuckDB's own exceptions pass through this, so panics are contained step by step, around all but the writing.
unsafe extern "C-unwind" fn evaluate(info: duckdb_function_info, chunk: duckdb_data_chunk, result: duckdb_vector) {
    // SAFETY: the chunk has a flat vector of `rows` rows for each parameter, and the result has room for as many.
    unsafe {
        let work = || {
            let scalar = &(*duckdb_scalar_function_get_extra_info(info).cast::<Registered>()).scalar;
            let rows = duckdb_data_chunk_get_size(chunk) as usize;
            let input = |index| InputVector::argument(&chunk, index);
            let inputs: Vec<_> = contain(|| Ok((0..duckdb_data_chunk_get_column_count(chunk)).map(input).collect()))?;
            let mut output = Output::new(FlatVector::new(result), &scalar.returns, rows)?;
            let bound = || duckdb_scalar_function_get_bind_data(info).cast::<BoundCall>().as_ref();
            let mut row_by_row = |body: &dyn Fn(&[Value]) -> Result<Value<'static>>| {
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
                anyhow::Ok(())
            };
            match &scalar.body {
                Body::Plain(body) => row_by_row(body)?,
                Body::OfCaller(body) => {
                    let Some(BoundCall::Caller(caller)) = bound() else { bail!("not bound") };
                    row_by_row(&|arguments| body(caller, arguments))?;
                }
                Body::Prepared(_) => {
                    let Some(BoundCall::Prepared(body)) = bound() else { bail!("not prepared") };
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
