//! `nested_check`: the files and records of a source that are not read, and why.

use anyhow::Result;

use super::files::{BESIDE, NestedFile, NestedSource};
use super::open::NestedReader;
use super::sweep::files_beside;
use crate::api::rows::{RowColumn, column};
use crate::api::{Arguments, Doubt, Fatal, Files, Function, Table, Type::*, rows};
use crate::files::Storage;

pub const FUNCTION: Function = Function {
    name: "nested_check",
    help: "A row for each file or record of a source that nested_expand passes over, or that ignore_errors would skip.",
    example: "FROM nested_check('examples/sweep')",
    options: &[BESIDE],
    headings: |_| Ok(rows::headings(&columns())),
    bind,
    fixed_shapes: &[],
};

struct Row {
    severity: &'static str,
    check_name: &'static str,
    path: String,
    line: Option<usize>,
    detail: String,
}

fn columns() -> Vec<RowColumn<Row>> {
    vec![
        column("severity", Text, "error if it stops a query, and otherwise info", |row: &Row| row.severity.into()),
        column("check_name", Text, "damaged_record, damaged_file, skipped_file or passed_over", |row: &Row| {
            row.check_name.into()
        }),
        column("filename", Text, "The file, or a folder or an archive that is not entered", |row: &Row| {
            (&row.path).into()
        }),
        column("line", BigInt, "Where a damaged record starts", |row: &Row| row.line.map(|line| line as i64).into()),
        column("detail", Text, "The cause", |row: &Row| (&row.detail).into()),
    ]
}

fn bind(host: &Files, arguments: &Arguments) -> Result<Box<dyn Table>> {
    let planning = Storage::for_planning(host);
    let source = NestedSource::of(arguments)?;
    Ok(rows::table(columns(), move |statement| {
        let storage = planning.during(statement);
        let files = source.files(&storage)?;
        let beside = files_beside(&source, &files.read);
        let mut rows = Vec::new();
        for file in files.read.iter().chain(&beside) {
            rows.extend(damage_in(&storage, file)?);
        }
        for file in files.passed_over.iter().filter(|file| beside.iter().all(|read| *read.path != file.path)) {
            let is_doubtful = files.doubtful.iter().any(|doubtful| doubtful.path == file.path);
            let (severity, check_name) =
                if is_doubtful { ("error", Doubt::SkippedFile.name()) } else { ("info", "passed_over") };
            rows.push(Row { severity, check_name, path: file.path.clone(), line: None, detail: file.reason.into() });
        }
        Ok(Box::new(rows.into_iter().map(Ok)))
    }))
}

fn damage_in(storage: &Storage, file: &NestedFile) -> Result<Vec<Row>> {
    let row = |line: Option<usize>, detail: String| {
        let check_name = if line.is_some() { "damaged_record" } else { "damaged_file" };
        Row { severity: "error", check_name, path: file.path.to_string(), line, detail }
    };
    match NestedReader::of(storage, file, true) {
        Err(error) if error.is::<Fatal>() => Err(error.context(file.path.clone())),
        Err(error) => Ok(vec![row(None, format!("{error:#}"))]),
        Ok(NestedReader::Json(mut records)) => {
            while records.next()?.is_some() {}
            Ok(records.damage.into_iter().map(|damage| row(damage.line, damage.cause)).collect())
        }
        Ok(_) => Ok(Vec::new()),
    }
}
