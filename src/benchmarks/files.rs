//! `bench_files`: every file of a source, with its harness or with the reason why it is not read.

use anyhow::Result;

use super::harnesses;
use super::pass::UNKNOWN;
use super::source::ResultFiles;
use crate::api::rows::{RowColumn, column};
use crate::api::{Arguments, Files, Function, Table, Type::*, contain, rows};
use crate::files::Storage;

pub const FUNCTION: Function = Function {
    name: "bench_files",
    help: "A row for each file of a source of benchmark results: its harness, or why it is not read.",
    example: "FROM bench_files('examples/benchmarks')",
    options: &[],
    headings: |_| Ok(rows::headings(&columns())),
    bind,
    fixed_shapes: &[None],
};

#[derive(Default)]
struct Row {
    path: String,
    harness: Option<&'static str>,
    reason: Option<String>,
    is_damaged: bool,
}

fn columns() -> Vec<RowColumn<Row>> {
    vec![
        column("filename", Text, "The file, or a folder or an archive that is not entered", |row: &Row| {
            (&row.path).into()
        }),
        column("harness", Text, "The harness that wrote it; NULL if it is not read", |row: &Row| row.harness.into()),
        column("reason", Text, "Why it is not read; NULL if it is", |row: &Row| row.reason.as_ref().into()),
        column("is_damaged", Boolean, "It fails a query, unless ignore_errors skips it", |row: &Row| {
            row.is_damaged.into()
        }),
    ]
}

fn bind(files: &Files, arguments: &Arguments) -> Result<Box<dyn Table>> {
    let planning = Storage::for_planning(files);
    let paths = arguments.source.clone();
    Ok(rows::table(columns(), move |statement| {
        let storage = planning.during(statement);
        let files = ResultFiles::of(&storage, &paths)?;
        let mut rows: Vec<Row> = files.candidates.iter().map(|file| examined(&storage, &file.path)).collect();
        for file in &files.passed_over {
            rows.push(Row { path: file.path.clone(), reason: Some(file.reason.into()), ..Row::default() });
        }
        Ok(Box::new(rows.into_iter().map(Ok)))
    }))
}

fn examined(storage: &Storage, path: &str) -> Row {
    let row = Row { path: path.to_owned(), ..Row::default() };
    match contain(|| harnesses::read(storage, path, false)) {
        Ok(Some((harness, _))) => Row { harness: Some(harness.name), ..row },
        Ok(None) => Row { reason: Some(UNKNOWN.into()), ..row },
        Err(error) => Row { reason: Some(format!("{error:#}")), is_damaged: true, ..row },
    }
}
