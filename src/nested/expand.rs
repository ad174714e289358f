//! `nested_expand`: a row for each item of the lists that a path names.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::files::{BESIDE, NestedSource};
use super::outline::outline;
use super::path;
use super::place::NoSuchPath;
use super::plan::{ColumnChoices, plan};
use super::scan::NestedTable;
use super::shape::Shape;
use super::suggest::suggestions;
use super::sweep::{outline_beside, partition_columns};
use crate::api::{Arguments, Files, Function, Heading, Parameter, Table, Type, Value, quote};
use crate::files::Storage;

const KEEP_EMPTY: Parameter = Parameter { name: "keep_empty", ty: || Type::Boolean };
const PAD: Parameter = Parameter { name: "pad", ty: || Type::Boolean };
const KEEP: Parameter = Parameter { name: "keep", ty: || Type::Text.list() };
const FULL_NAMES: Parameter = Parameter { name: "full_names", ty: || Type::Boolean };
const MOST_LISTED_PATHS: usize = 30;

pub const FUNCTION: Function = Function {
    name: "nested_expand",
    help: "A row for each item of the lists along a path, in any nested records of Parquet, Arrow or JSON, with the fields of its parents.",
    example: "FROM nested_expand('examples/training.jsonl', 'epochs.steps')",
    options: &[
        Parameter::PATH,
        KEEP_EMPTY,
        PAD,
        Parameter::FILENAME,
        Parameter::ACCEPT,
        Parameter::IGNORE_ERRORS,
        BESIDE,
        KEEP,
        FULL_NAMES,
    ],
    headings: |_| Ok(vec![Heading::new("record_idx", Type::BigInt, "The record's position in the source, from 0")]),
    bind,
    fixed_shapes: &[],
};

fn bind(host: &Files, arguments: &Arguments) -> Result<Box<dyn Table>> {
    let storage = Storage::for_planning(host);
    let source = NestedSource::of(arguments)?;
    let files = source.files_to_read(&storage)?;
    let named = source.paths.join(", ");
    let Some(path) = arguments.get(Parameter::PATH, Value::text)? else {
        let shape = outline(&storage, &files, &[], source.ignores_errors)?.shape;
        bail!("{named}: name a path to expand. {}", offer(shape));
    };
    let place = || format!("{named}, path {}", quote::text(path));
    let steps = path::parse(path).with_context(place)?;
    let mut records = outline(&storage, &files, &steps, source.ignores_errors)?;
    let mut choices = ColumnChoices {
        keep: arguments.get(KEEP, Value::texts)?.unwrap_or_default(),
        has_full_names: arguments.flag(FULL_NAMES)?,
        has_filename: arguments.flag(Parameter::FILENAME)?,
        beside: None,
        partitions: partition_columns(&files),
    };
    if let Some((name, beside)) = outline_beside(&storage, &source, &files)? {
        choices.beside = Some((name, beside.shape));
        records.stamps.extend(beside.stamps);
    }
    let plan = match plan(&records.shape, &steps, &choices) {
        Err(error) if error.is::<NoSuchPath>() => Err(anyhow!("{error}. {}", offer(records.shape))),
        planned => planned,
    };
    Ok(Box::new(NestedTable {
        plan: Arc::new(plan.with_context(place)?),
        path: path.into(),
        keeps_empty: arguments.flag(KEEP_EMPTY)?,
        pads: arguments.flag(PAD)?,
        storage,
        source: Arc::new(source),
        stamps: Arc::new(records.stamps),
        parts: records.parts,
        rows: records.rows,
    }))
}

fn offer(shape: Shape) -> String {
    let all = suggestions(shape);
    if all.is_empty() {
        return "The records hold no lists; the empty path '' gives the records themselves".into();
    }
    let first: Vec<String> = all.iter().take(MOST_LISTED_PATHS).map(|own| quote::text(&own.items.path)).collect();
    let rest = if all.len() > first.len() { format!(" and {} more", all.len() - first.len()) } else { String::new() };
    format!("The paths are {}{rest}. nested_paths describes them", first.join(", "))
}
