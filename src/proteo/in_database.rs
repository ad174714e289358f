//! Runs that are already in the database. The table is read once. A scalar function checks each run, and gives its
//! pieces of every relation that the query needs.
//!
//! DuckDB passes 2,048 rows at a time, and that many long runs take hundreds of megabytes. So the function is given
//! fewer, and what is kept for the rest of the query has a row for each piece, not for each run.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use super::formats::format::Request;
use super::formats::recognise::has_format_ending;
use super::formats::row::NamedRows;
use super::model::{Batch, Fields, Rejection, codes, validate};
use super::tables::structs::{Cut, RELATIONS};
use super::tables::{options, runs};
use crate::api::expression::{bracketed, stand_ins};
use crate::api::{ArgumentRows, Arguments, Body, Cells, Parameter, Results, Scalar, Stored, Type::*, Value, quote};

pub const STORED: Stored =
    Stored { may_be_named: |name| !has_format_ending(name), rows, relation, lacks: &["findings"] };

/// Each run is repeated this often and the copies are dropped, which leaves so many times fewer runs in a chunk.
const THINNING: usize = 16;

/// A subset keeps the ids of its runs, if they still tell them apart. Otherwise runs are numbered as they come.
fn rows(table: &str, options: &Value, relations: &[&str]) -> Result<String> {
    ensure!(
        options.field(Parameter::SHARD.name).is_null(),
        "shard is for files; take a part of the table {table} with WHERE"
    );
    let Range { start, end } = only(Parameter::RUNS, options.field(Parameter::RUNS.name)).selection()?.runs;
    let skips =
        only(Parameter::IGNORE_ERRORS, options.field(Parameter::IGNORE_ERRORS.name)).flag(Parameter::IGNORE_ERRORS)?;
    let checked = if skips { "0, 0".into() } else { format!("{start}, {end}") };
    let dialect = options.field(options::DIALECT.name).sql();
    let table = quote::text(table);
    let wanted = quote::text(&relations.join(" "));
    let pieces: String = relations.iter().map(|name| format!(", unnest(made.{name}) AS {name}")).collect();
    let condition = options.field(options::CONDITION.name).as_text().unwrap_or("true");
    let stand_ins = stand_ins(options::CONDITION.name, condition, &runs::FUNCTION.column_names()?, " and your own");
    Ok(format!(
        "WITH __iter_numbered AS (
            SELECT __iter_position AS position, __iter_whole AS run, {} AS is_wanted
            FROM (
                SELECT row_number() OVER () - 1 AS __iter_position, __iter_run AS __iter_whole, *{stand_ins}
                FROM query_table({table}) AS __iter_run
            )
        ), __iter_made AS (
            SELECT position, is_wanted, iter_pieces_of_run({table}, {wanted}, {dialect}, {checked}, position, run) AS made
            FROM (SELECT *, unnest(range({THINNING})) AS nth FROM __iter_numbered) WHERE nth = 0
        )
        SELECT position, is_wanted, made.own_id, unnest([true]) AS is_first{pieces} FROM __iter_made",
        bracketed(condition)
    ))
}

fn relation(name: &str, options: &Value) -> Result<String> {
    let relation = RELATIONS.iter().find(|relation| relation.name == name);
    let Range { start, end } = only(Parameter::RUNS, options.field(Parameter::RUNS.name)).selection()?.runs;
    let rows = Stored::ROWS;
    let identified = format!(
        "(FROM (
            SELECT *, if((SELECT count(DISTINCT own_id) = count(*) FROM {rows} WHERE is_first), own_id, position) AS run_id
            FROM {rows} WHERE is_wanted
        ) WHERE run_id >= {start} AND run_id < {end})"
    );
    Ok(relation.with_context(|| format!("only files have {name}"))?.query(&identified))
}

fn only(option: Parameter, value: &Value) -> Arguments {
    Arguments { options: vec![(option, value.clone().into_owned())], ..Arguments::default() }
}

pub fn scalars() -> Vec<Scalar> {
    let mut made = vec![("own_id".into(), BigInt)];
    made.extend(RELATIONS.iter().map(|relation| (relation.name.into(), relation.ty())));
    vec![
        Scalar {
            name: "iter_pieces_of_run",
            parameters: vec![Text, Text, Text, BigInt, BigInt, BigInt, Any],
            returns: Struct(made),
            body: Body::Batched(read_runs),
            usage: None,
        },
        Scalar::new("iter_table_name", [Text], Text, |[name]| Ok(quoted_table(name.text()?).into())),
    ]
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

/// Some consecutive rows of the table.
struct StoredRuns {
    /// Its ids are the rows' positions.
    batch: Batch,
    positions: Range<i64>,
    own_ids: Vec<Option<i64>>,
    /// For each of `RELATIONS`, if it is wanted.
    cuts: Vec<Option<Cut>>,
}

/// Takes rows until the batch is full, or a run comes from another file.
fn read_runs(rows: &mut ArgumentRows) -> Result<Box<dyn Results>> {
    let first = rows.next().context("there is no row")??;
    let [table, wanted, dialect, first_checked, end_checked, position, mut run] =
        first.try_into().ok().context("it takes seven arguments")?;
    let reading = options::reading(&only(options::DIALECT, &dialect))?;
    let table = table.text()?.trim_matches('"');
    let mut batch = Batch::new(origin(&run, table).into(), position.integer()?, Fields::all());
    let mut named_rows = NamedRows::new(Request { fields: Fields::all(), ..reading.request });
    let mut own_ids = Vec::new();
    loop {
        batch.add_runs(1);
        own_ids.push(run.field("run_id").as_integer());
        named_rows.add(&mut batch, own_ids.len() - 1, run);
        if batch.is_full() {
            break;
        }
        match rows.next().transpose()?.and_then(|mut arguments| arguments.pop()) {
            Some(next) if origin(&next, table) == &*batch.filename => run = next,
            _ => break,
        }
    }
    let positions = position.integer()?..batch.next_id();
    validate(&mut batch);
    let checked = first_checked.integer()?..end_checked.integer()?;
    for rejection in &batch.rejections {
        refuse_if_checked(rejection, &checked, positions.start, &own_ids)?;
    }
    codes::settle_dialects(&mut batch, reading.dialect);
    let wanted: Vec<&str> = wanted.text()?.split(' ').collect();
    let cuts = RELATIONS.iter().map(|relation| wanted.contains(&relation.name).then(|| relation.cut(&batch))).collect();
    Ok(Box::new(StoredRuns { batch, positions, own_ids, cuts }))
}

/// Which of its two ids a run gets is not known yet, so a bad run is an error if either is asked for.
fn refuse_if_checked(bad: &Rejection, checked: &Range<i64>, first: i64, own_ids: &[Option<i64>]) -> Result<()> {
    let position = bad.run_id.unwrap_or(first);
    let own_id = own_ids[(position - first) as usize];
    let is_shared = own_ids.iter().filter(|&&other| other == own_id).count() > 1;
    let id = own_id.filter(|_| !is_shared).unwrap_or(position);
    if checked.contains(&id) || checked.contains(&position) {
        let named = Rejection { run_id: Some(id), ..bad.clone() };
        bail!("{named}\nSkip such runs with ignore_errors := true.");
    }
    Ok(())
}

fn origin<'a>(run: &'a Value, table: &'a str) -> &'a str {
    run.field("filename").as_text().unwrap_or(table)
}

impl Results for StoredRuns {
    fn cells(&self) -> Cells<'_> {
        let mut fields = vec![Cells::Wholes(self.own_ids.clone())];
        for (relation, cut) in RELATIONS.iter().zip(&self.cuts) {
            fields.push(match cut {
                Some(cut) => relation.lists(&self.batch, cut, self.positions.clone()),
                None => Cells::Each(vec![Value::Null; self.own_ids.len()]),
            });
        }
        Cells::Structs(fields)
    }
}
