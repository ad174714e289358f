//! `run_files`: which files a source stands for, and where each one's runs are among all.

use anyhow::Result;

use crate::api::rows::{RowColumn, column};
use crate::api::{Arguments, Files, Function, Parameter, Table, Type::*, Value, rows};
use crate::files::Storage;
use crate::files::scan::PassedOver;
use crate::proteo::source::{RunFile, Source};

const SKIPPED: Parameter = Parameter { name: "skipped", ty: || Boolean };

pub const FUNCTION: Function = Function {
    name: "run_files",
    help: "A row for each file that a source's runs are read from, in order. skipped := true adds the files that are not read.",
    example: "FROM run_files('examples/sample', skipped := true)",
    options: &[SKIPPED],
    headings: |_| Ok(rows::headings(&columns())),
    bind,
    fixed_shapes: &[None],
};

enum SourceFile {
    Read(RunFile),
    Skipped(PassedOver),
}

fn columns() -> Vec<RowColumn<SourceFile>> {
    let if_read = |name, ty, meaning, get: fn(&RunFile) -> Value<'static>| {
        column(name, ty, meaning, move |file: &SourceFile| match file {
            SourceFile::Read(file) => get(file),
            SourceFile::Skipped(_) => Value::Null,
        })
    };
    vec![
        column(
            "filename",
            Text,
            "The table or Global file, or a file that is not read",
            |file: &SourceFile| match file {
                SourceFile::Read(file) => (*file.path).into(),
                SourceFile::Skipped(file) => (&file.path).into(),
            },
        ),
        if_read("first_run_id", BigInt, "The run_id of its first run", |file| file.ids.start.into()),
        if_read("n_runs", BigInt, "Its runs, bad ones too; NULL if they cannot be counted", |file| {
            file.stamp.is_ok().then_some(file.ids.end - file.ids.start).into()
        }),
        if_read("campaign", Text, "The campaign that a folder named campaign=NAME gives it", |file| {
            file.campaign().into()
        }),
        if_read("config_id", BigInt, "The number in R<id> of a Global file", |file| file.config_id().into()),
        column(
            "format",
            Text,
            "raw, parquet, arrow, json, pickle or csv. A file that is not read may also be an archive or a folder, and has NULL if it holds no runs",
            |file: &SourceFile| match file {
                SourceFile::Read(file) => file.format.name().into(),
                SourceFile::Skipped(file) => file.format.into(),
            },
        ),
        column("reason", Text, "Why the file is not read; NULL if it is", |file: &SourceFile| match file {
            SourceFile::Read(_) => Value::Null,
            SourceFile::Skipped(file) => file.reason.into(),
        }),
        if_read(
            "history",
            Text,
            "For a file that convert wrote, a JSON list of the steps that made it: their sources, options and losses",
            |file| file.history.clone().into(),
        ),
    ]
}

fn bind(files: &Files, arguments: &Arguments) -> Result<Box<dyn Table>> {
    let paths = arguments.source.clone();
    let lists_skipped = arguments.flag(SKIPPED)?;
    let planned = Source::find(Storage::for_planning(files), &paths)?;
    Ok(rows::table(columns(), move |statement| {
        let source = Source::find(planned.storage.during(statement), &paths)?;
        let skipped = if lists_skipped { source.passed_over().collect() } else { Vec::new() };
        let read = source.number(i64::MAX)?.files.into_iter().map(SourceFile::Read);
        Ok(Box::new(read.chain(skipped.into_iter().map(SourceFile::Skipped)).map(Ok)))
    }))
}
