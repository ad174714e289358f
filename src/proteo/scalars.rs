//! The functions behind `iter.expand_table` and `iter.labels`.

use anyhow::bail;

use super::formats::format::Request;
use super::formats::row::NamedRows;
use super::model::{Batch, Fields, codes, validate};
use super::tables::iterations::AsStructs;
use crate::api::{Scalar, Type::*, Value};

pub fn scalars() -> Vec<Scalar> {
    let labels = Struct(["dialect", "field", "code", "label"].map(|name| (name.into(), Text)).into()).list();
    vec![
        expand_row(),
        Scalar::new("iter_labels", [], labels, |[]| {
            Ok(Value::list(codes::labels().into_iter().map(|row| Value::tuple(row.map(Value::from)))))
        }),
    ]
}

fn expand_row() -> Scalar {
    let structs = AsStructs::new();
    Scalar::new(
        "iter_expand_row",
        [Text, BigInt, Any, Boolean],
        structs.ty(),
        move |[table, id, row, ignore_errors]| {
            let mut batch = Batch::new(table.text()?.into(), id.integer()?, Fields::all());
            batch.add_runs(1);
            NamedRows::new(Request { fields: Fields::all(), ..Request::default() }).add(&mut batch, 0, row.borrowed());
            validate(&mut batch);
            match batch.rejections.first() {
                None => Ok(structs.rows(&batch)),
                Some(_) if *ignore_errors == Value::Boolean(true) => Ok(Value::Null),
                Some(rejection) => bail!("{rejection}\nSkip such runs with ignore_errors := true."),
            }
        },
    )
}
