//! `check_runs`: a row for everything that is wrong or doubtful in a campaign.

use std::sync::Arc;

use anyhow::Result;

use crate::api::rows::{RowColumn, column};
use crate::api::{Arguments, Files, Function, Parameter, Table, Type::*, Value, rows};
use crate::proteo::campaign::Campaign;
use crate::proteo::formats::format::Request;
use crate::proteo::model::{Fault, Fields, Pairing, Rejection, Run, warnings::warnings};

pub const FUNCTION: Function = Function {
    name: "check_runs",
    help: "A row for each error or warning. Errors mark the runs that ignore_errors skips.",
    example: "FROM check_runs('examples/sample', repetitions := 20)",
    options: &[Parameter::IgnoreErrors, Parameter::Runs, Parameter::Shard, Parameter::Repetitions, Parameter::MaxTIter],
    headings: |_| Ok(rows::headings(&columns())),
    bind,
};

struct Finding {
    severity: &'static str,
    filename: Arc<str>,
    run_id: Option<i64>,
    fault: Fault,
}

fn columns() -> Vec<RowColumn<Finding>> {
    vec![
        column("severity", Text, "error if the run cannot be expanded, else warning", |row: &Finding| {
            row.severity.into()
        }),
        column("check_name", Text, "Which check found it", |row: &Finding| row.fault.check.into()),
        column("filename", Text, "The table or Global file", |row: &Finding| (*row.filename).into()),
        column("run_id", BigInt, "The run; NULL if the finding concerns the whole file", |row: &Finding| {
            row.run_id.into()
        }),
        column("group_idx", Integer, "The group, if it concerns one", |row: &Finding| row.fault.group.into()),
        column("detail", Text, "What was found, with its values", |row: &Finding| (&row.fault.detail).into()),
    ]
}

fn bind(files: &Files, arguments: &Arguments) -> Result<Box<dyn Table>> {
    let (files, source, selection) = (files.clone(), arguments.source.clone(), arguments.selection()?);
    let repetitions = arguments.get(Parameter::Repetitions, Value::integer)?;
    let max_t_iter = arguments.get(Parameter::MaxTIter, Value::number)?;
    Campaign::find(&files, &source)?;
    Ok(rows::table(columns(), move || {
        let plan =
            Campaign::find(&files, &source)?.plan(Request { fields: Fields::all(), extras: Vec::new() }, &selection);
        let mut checker = Checker { repetitions, max_t_iter, file: None };
        let runs_then_end = plan.runs().map(Some).chain([None]);
        Ok(Box::new(runs_then_end.flat_map(move |run| checker.check(run)).map(Ok)))
    }))
}

struct Checker {
    repetitions: Option<i64>,
    max_t_iter: Option<f64>,
    file: Option<FileSoFar>,
}

struct FileSoFar {
    name: Arc<str>,
    sound_runs: i64,
    pairing: Pairing,
}

impl Checker {
    /// The findings of a run, after those of the file before it if that has ended.
    fn check(&mut self, run: Option<Result<Run, Rejection>>) -> Vec<Finding> {
        let name = run.as_ref().map(|run| run.as_ref().map_or_else(|bad| &bad.filename, |run| &run.filename).clone());
        let ended = self.file.take_if(|file| !name.as_ref().is_some_and(|name| Arc::ptr_eq(name, &file.name)));
        let mut found = ended.map_or_else(Vec::new, |file| self.conclude(file));
        let (Some(run), Some(name)) = (run, name) else { return found };
        let file = self.file.get_or_insert_with(|| FileSoFar { name, sound_runs: 0, pairing: Pairing::default() });
        let (severity, run_id, faults) = match run {
            Ok(run) => {
                file.sound_runs += 1;
                file.pairing.add(&run);
                ("warning", Some(run.id), warnings(&run, self.max_t_iter))
            }
            Err(rejection) => ("error", rejection.run_id, rejection.faults),
        };
        found.extend(faults.into_iter().map(|fault| Finding { severity, filename: file.name.clone(), run_id, fault }));
        found
    }

    fn conclude(&self, file: FileSoFar) -> Vec<Finding> {
        let mispaired = file.pairing.verdict().map(|(run_id, fault)| (Some(run_id), fault));
        let too_few = self.repetitions.filter(|&expected| file.sound_runs < expected).map(|expected| {
            (
                None,
                Fault::new(
                    "few_repetitions",
                    format!("{} readable runs where {expected} are expected", file.sound_runs),
                ),
            )
        });
        let warning = |(run_id, fault)| Finding { severity: "warning", filename: file.name.clone(), run_id, fault };
        mispaired.into_iter().chain(too_few).map(warning).collect()
    }
}
