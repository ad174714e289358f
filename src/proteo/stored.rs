//! Runs that are already in the database. A scalar function makes a table's rows from each, by the table's own columns.

use anyhow::{Result, bail, ensure};

use super::formats::format::Request;
use super::formats::recognise::has_format_ending;
use super::formats::row::NamedRows;
use super::model::{Batch, Fields, codes, validate};
use super::tables::options;
use super::tables::structs::{AsStructs, RELATIONS};
use crate::api::{Arguments, Parameter, Scalar, Stored, Type::*, Value, quote};

pub const STORED: Stored =
    Stored { may_be_named: |name| !has_format_ending(name), rows, relation, lacks: &["findings"] };

/// A subset keeps the ids of its runs, if they still tell them apart. Otherwise runs are numbered as they come.
fn rows(table: &str, options: &Value) -> Result<String> {
    ensure!(
        options.field(Parameter::SHARD.name).is_null(),
        "shard is for files; take a part of the table {table} with WHERE"
    );
    let runs = Arguments {
        options: vec![(Parameter::RUNS, options.field(Parameter::RUNS.name).clone().into_owned())],
        ..Arguments::default()
    }
    .selection()?
    .runs;
    Ok(format!(
        "SELECT CASE WHEN count(DISTINCT own_id) OVER () = count(*) OVER () THEN own_id ELSE position END AS run_id, run
        FROM (SELECT row_number() OVER () - 1 AS position, iter_own_id(__iter_run) AS own_id, __iter_run AS run FROM query_table({}) AS __iter_run)
        QUALIFY run_id >= {} AND run_id < {}",
        quote::text(table),
        runs.start,
        runs.end
    ))
}

fn relation(table: &str, options: &Value, relation: &str) -> String {
    let [skip, dialect] = [Parameter::IGNORE_ERRORS, options::DIALECT].map(|option| options.field(option.name).sql());
    format!(
        "SELECT unnest(iter_{relation}_of_run({}, run_id, run, {skip}, {dialect}), max_depth := 2) FROM {}",
        quote::text(table),
        Stored::ROWS
    )
}

pub fn scalars() -> Vec<Scalar> {
    let own_id = Scalar::new("iter_own_id", [Any], BigInt, |[run]| Ok(run.field("run_id").as_integer().into()));
    let table_name = Scalar::new("iter_table_name", [Text], Text, |[name]| Ok(quoted_table(name.text()?).into()));
    RELATIONS.iter().map(|&(name, structs)| rows_of_run(name, structs())).chain([own_id, table_name]).collect()
}

/// The name with its last part in double quotes, by which a source means a table whatever files there are. DuckDB
/// also reads a file as a table, and there the dot belongs to the name.
fn quoted_table(name: &str) -> String {
    match name.rsplit_once('.') {
        _ if name.ends_with('"') => name.to_owned(),
        Some((schema, table)) if !has_format_ending(name) => format!("{schema}.{}", quote::name(table)),
        _ => quote::name(name),
    }
}

fn rows_of_run(name: &'static str, structs: AsStructs) -> Scalar {
    Scalar::new(
        name,
        [Text, BigInt, Any, Boolean, Text],
        structs.ty(),
        move |[table, id, run, ignore_errors, dialect]| {
            let reading = options::reading(&Arguments {
                options: vec![(options::DIALECT, dialect.clone().into_owned())],
                ..Arguments::default()
            })?;
            let origin = run.field("filename").text().or(table.text().map(|name| name.trim_matches('"')))?;
            let mut batch = Batch::new(origin.into(), id.integer()?, Fields::all());
            batch.add_runs(1);
            NamedRows::new(Request { fields: Fields::all(), ..reading.request }).add(&mut batch, 0, run.borrowed());
            validate(&mut batch);
            codes::settle_dialects(&mut batch, reading.dialect);
            match batch.rejections.first() {
                None => Ok(structs.rows(&batch)),
                Some(_) if *ignore_errors == Value::Boolean(true) => Ok(Value::Null),
                Some(rejection) => bail!("{rejection}\nSkip such runs with ignore_errors := true."),
            }
        },
    )
}
