//! `run_files`: which files a source stands for, and where each one's runs are among all.

use anyhow::Result;

use crate::api::rows::{RowColumn, column};
use crate::api::{Arguments, Files, Function, Table, Type::*, rows};
use crate::files::Storage;
use crate::proteo::source::{RunFile, Source};

pub const FUNCTION: Function = Function {
    name: "run_files",
    help: "A row for each table or Global file of a source, in the order in which its runs are numbered.",
    example: "FROM run_files('examples/sample')",
    options: &[],
    headings: |_| Ok(rows::headings(&columns())),
    bind,
    fixed_shapes: &[None],
};

fn columns() -> Vec<RowColumn<RunFile>> {
    vec![
        column("filename", Text, "The table or Global file", |file: &RunFile| (*file.path).into()),
        column("first_run_id", BigInt, "The run_id of its first run", |file: &RunFile| file.ids.start.into()),
        column("n_runs", BigInt, "Its runs, bad ones too; NULL if they cannot be counted", |file: &RunFile| {
            file.stamp.is_ok().then_some(file.ids.end - file.ids.start).into()
        }),
        column("campaign", Text, "That of its partition folder", |file: &RunFile| file.campaign().into()),
        column("config_id", BigInt, "The number in R<id> of a Global file", |file: &RunFile| file.config_id().into()),
    ]
}

fn bind(files: &Files, arguments: &Arguments) -> Result<Box<dyn Table>> {
    let (source, paths) = (Source::find(Storage::new(files), &arguments.source)?, arguments.source.clone());
    Ok(rows::table(columns(), move || {
        Ok(Box::new(Source::find(source.storage.renewed(), &paths)?.number(i64::MAX)?.files.into_iter().map(Ok)))
    }))
}
