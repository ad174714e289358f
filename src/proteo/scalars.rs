//! The expansion of a run that is already in the database, for `iter.expand_table`.

use anyhow::bail;

use super::formats::row::record_of_struct;
use super::model::{Fields, Rejection, Run};
use super::tables::iterations;
use crate::api::{Scalar, Type::*, Value};

pub fn scalars() -> Vec<Scalar> {
    let parameters = [Text, BigInt, Any, Boolean];
    vec![Scalar::new("iter_expand_row", parameters, iterations::struct_list(), |[table, id, row, ignore_errors]| {
        let (filename, id) = (table.text()?.into(), id.integer()?);
        let run = match record_of_struct(row, Fields::all(), &[]) {
            Ok(record) => Run::new(id, filename, record, Fields::all()),
            Err(fault) => Err(Rejection { filename, run_id: Some(id), faults: vec![fault] }),
        };
        match run {
            Ok(run) => Ok(iterations::as_structs(&run)),
            Err(_) if *ignore_errors == Value::Boolean(true) => Ok(Value::Null),
            Err(rejection) => bail!("{rejection}\nSkip such runs with ignore_errors := true."),
        }
    })]
}
