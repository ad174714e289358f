//! `check_runs`: a row for everything that is wrong or doubtful in a source.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use serde::Deserialize;

use super::options;
use crate::api::rows::{RowColumn, column};
use crate::api::{Arguments, Doubt, Fatal, Files, Function, Parameter, Table, Type::*, Value, rows};
use crate::files::Storage;
use crate::files::scan::PassedOver;
use crate::proteo::formats::format::{OTHER_READERS, Pairing, Repair};
use crate::proteo::formats::recognise::names::is_global;
use crate::proteo::model::tallies::{Codings, Mispaired, Overwritten, Repetitions, Verdict, too_few};
use crate::proteo::model::{Batch, Fault, Fields, warnings};
use crate::proteo::source::{Batches, RunFile, Schedule, Source, Unfinished, files_with_other_runs};

const REPETITIONS: Parameter = Parameter { name: "repetitions", ty: || BigInt };
const MAX_T_ITER: Parameter = Parameter { name: "max_t_iter", ty: || Double };

pub const FUNCTION: Function = Function {
    name: "check_runs",
    help: "A row for each error or warning. Errors mark the runs that ignore_errors skips.",
    example: "FROM check_runs('examples/sample', repetitions := 20)",
    options: &[
        Parameter::IGNORE_ERRORS,
        Parameter::RUNS,
        Parameter::SHARD,
        REPETITIONS,
        MAX_T_ITER,
        options::REPAIR,
        options::DIALECT,
        options::RUNNING,
        options::DEAD,
        Parameter::ACCEPT,
    ],
    headings: |_| Ok(rows::headings(&columns())),
    bind,
    fixed_shapes: &[None],
};

struct Finding {
    is_error: bool,
    filename: Arc<str>,
    run_id: Option<i64>,
    fault: Fault,
}

/// A finding, and whether it stops queries that the user has given these options.
struct Row {
    finding: Finding,
    stops: bool,
}

impl Finding {
    fn row(self, accepted: &[Doubt]) -> Row {
        let is_open = |doubt: Doubt| self.fault.check == doubt.name() && !accepted.contains(&doubt);
        // Stored runs were not paired here, so theirs stops nothing.
        let is_open_doubt =
            is_open(Doubt::SkippedFile) || (is_open(Doubt::MispairedRepetitions) && is_global(&self.filename));
        Row { stops: is_open_doubt || (self.is_error && self.fault.check != Fault::WITHHELD), finding: self }
    }
}

fn columns() -> Vec<RowColumn<Row>> {
    let of_finding =
        |name, ty, meaning, get: fn(&Finding) -> Value| column(name, ty, meaning, move |row: &Row| get(&row.finding));
    vec![
        of_finding("severity", Text, "error if the run cannot be expanded, else warning", |own| {
            if own.is_error { "error" } else { "warning" }.into()
        }),
        of_finding("check_name", Text, "Which check found it", |own| own.fault.check.into()),
        of_finding("filename", Text, "The table or Global file", |own| (*own.filename).into()),
        of_finding("run_id", BigInt, "The run; NULL if the finding concerns a whole file or configuration", |own| {
            own.run_id.into()
        }),
        of_finding("group_idx", Integer, "The group, if it concerns one", |own| own.fault.group.into()),
        of_finding("detail", Text, "What was found, with its values", |own| (&own.fault.detail).into()),
        column("stops", Boolean, "It fails queries: an error, or a doubt that is not accepted", |row: &Row| {
            row.stops.into()
        }),
    ]
}

fn bind(files: &Files, arguments: &Arguments) -> Result<Box<dyn Table>> {
    let paths = arguments.source.clone();
    let selection = arguments.selection()?;
    let expected = arguments.get(REPETITIONS, Value::integer)?;
    let max_t_iter = arguments.get(MAX_T_ITER, Value::number)?;
    let mut reading = options::reading(arguments)?;
    reading.request.fields = Fields::all();
    reading.request.spares_runs = true;
    if reading.request.pairing.repair == Repair::Never {
        reading.request.pairing.repair = Repair::Preview;
    }
    let accepted = arguments.accepted()?;
    let planned = Source::find(Storage::for_planning(files), &paths)?;
    Ok(rows::table(columns(), move |statement| {
        let source = Source::find(planned.storage.during(statement), &paths)?;
        // These concern no run, so of several shards only the first reports them.
        let is_first = selection.runs.start == 0 && selection.shard.0 == 0;
        let passed_over = if is_first { files_with_other_runs(&source)? } else { Arc::default() };
        let mut reading = reading.clone();
        reading.request.extras = source.extras(|_| Ok(()))?.0.into_iter().map(Some).collect();
        // A configuration's repetitions may lie outside the selection, so counting them takes all runs.
        let numbering = source.number(if expected.is_some() { i64::MAX } else { selection.horizon() })?;
        let selected = selection.ids(numbering.total()).pop().unwrap_or(0..0);
        let read = if expected.is_some() { 0..numbering.total() } else { selected.clone() };
        let histories = numbering.files.iter().filter(|_| is_first).flat_map(left_out_earlier);
        let of_files: Vec<Finding> = passed_over.iter().map(not_read).chain(histories).collect();
        let pairing = reading.request.pairing.clone();
        let batches = Schedule::new(Arc::new(numbering), reading, &[read]).batches();
        let mut checker =
            Checker { batches, pairing, selected, expected, max_t_iter, file: None, tallies: Some(Default::default()) };
        let steps = std::iter::from_fn(move || checker.step().transpose());
        let of_runs = steps.flat_map(|step| match step {
            Ok(found) => found.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        });
        let accepted = accepted.clone();
        Ok(Box::new(of_files.into_iter().map(Ok).chain(of_runs).map(move |found| Ok(found?.row(&accepted)))))
    }))
}

fn not_read(file: &PassedOver) -> Finding {
    let fault = Fault::new(Doubt::SkippedFile.name(), file.doubt("runs"));
    Finding { is_error: false, filename: file.path.as_str().into(), run_id: None, fault }
}

/// What `convert` left out, or warned of, on the way to a stored file.
fn left_out_earlier(file: &RunFile) -> Vec<Finding> {
    #[derive(Deserialize)]
    struct Step {
        sources: String,
        losses: Vec<String>,
    }
    let details = match file.history.as_deref().map(serde_json::from_str::<Vec<Step>>) {
        None => Vec::new(),
        Some(Err(error)) => vec![format!("the history that is stored with the runs cannot be read: {error}")],
        Some(Ok(steps)) => {
            let detail = |step: &Step, loss| format!("when the runs of {} were stored: {loss}", step.sources);
            steps.iter().flat_map(|step| step.losses.iter().map(move |loss| detail(step, loss))).collect()
        }
    };
    let finding = |detail| Finding {
        is_error: false,
        filename: file.path.clone(),
        run_id: None,
        fault: Fault::new("history", detail),
    };
    details.into_iter().map(finding).collect()
}

struct Checker {
    batches: Batches,
    pairing: Pairing,
    selected: Range<i64>,
    expected: Option<i64>,
    max_t_iter: Option<f64>,
    file: Option<FileSoFar>,
    /// Over the whole source. `None` once they have been reported.
    tallies: Option<(Codings, Repetitions)>,
}

struct FileSoFar {
    name: Arc<str>,
    /// Its first bad run, as long as it has no sound one.
    only_bad: Option<i64>,
    mispaired: Mispaired,
    overwritten: Overwritten,
}

impl Checker {
    /// The findings of the next batch, after those of the file before it if that has ended. Last come the source's.
    fn step(&mut self) -> Result<Option<Vec<Finding>>> {
        let Some(batch) = self.next_batch()? else {
            let mut found = self.end_file();
            found.extend(self.end_source());
            return Ok((!found.is_empty()).then_some(found));
        };
        let is_new_file = self.file.as_ref().is_none_or(|file| !Arc::ptr_eq(&file.name, &batch.filename));
        let mut found = if is_new_file { self.end_file() } else { Vec::new() };
        self.tally(&batch);
        found.extend(self.of_runs(batch));
        Ok(Some(found))
    }

    /// Damage that ends a part is one more finding here.
    fn next_batch(&mut self) -> Result<Option<Batch>> {
        loop {
            match self.batches.next(&|_| {}) {
                Ok(None) if self.batches.claim().is_some() => {}
                Err(error) if !Fatal::caused(&error) => {
                    let Some(Unfinished { filename, run_id }) = error.downcast_ref() else { return Err(error) };
                    let mut batch = Batch::new(filename.clone(), *run_id, Fields::default());
                    batch.add_runs(1);
                    let causes: Vec<String> = error.chain().skip(1).map(ToString::to_string).collect();
                    batch.reject(
                        0,
                        Fault::new(
                            "damaged_file",
                            format!("it cannot be read from this run on: {}", causes.join(": ")),
                        ),
                    );
                    batch.take_out_rejected();
                    return Ok(Some(batch));
                }
                outcome => return outcome,
            }
        }
    }

    fn tally(&mut self, batch: &Batch) {
        let only_bad = batch.rejections.first().map(|bad| bad.run_id.unwrap_or(self.selected.start));
        let file = self.file.get_or_insert_with(|| FileSoFar {
            name: batch.filename.clone(),
            only_bad,
            mispaired: Mispaired::default(),
            overwritten: Overwritten::default(),
        });
        for run in batch.runs() {
            file.only_bad = None;
            file.mispaired.add(run);
            file.overwritten.add(run);
            if let Some((codings, repetitions)) = &mut self.tallies {
                codings.add(run);
                if self.expected.is_some() {
                    repetitions.add(run);
                }
            }
        }
    }

    fn of_runs(&self, batch: Batch) -> Vec<Finding> {
        let filename = batch.filename.clone();
        let finding = |is_error, run_id, fault| Finding { is_error, filename: filename.clone(), run_id, fault };
        let own =
            batch.runs().flat_map(|run| warnings(run, self.max_t_iter).into_iter().map(move |fault| (run.id(), fault)));
        let mut found: Vec<_> =
            batch.notes.iter().cloned().chain(own).map(|(id, fault)| finding(false, Some(id), fault)).collect();
        for bad in batch.rejections {
            // A run that a repair withholds is lost for good, so that stays an error.
            let first = &bad.faults[0];
            let is_error = !self.pairing.excuses(first) || first.check == Fault::WITHHELD;
            for mut fault in bad.faults {
                if fault.check == Fault::NO_RUNS {
                    fault.detail += &format!(". {OTHER_READERS}");
                }
                found.push(finding(is_error, bad.run_id, fault));
            }
        }
        found.retain(|finding| finding.run_id.is_none_or(|id| self.selected.contains(&id)));
        found.sort_by_key(|finding| (finding.run_id, !finding.is_error));
        found
    }

    fn end_file(&mut self) -> Vec<Finding> {
        let Some(FileSoFar { name, only_bad, mispaired, overwritten }) = self.file.take() else { return Vec::new() };
        let none_sound =
            only_bad.zip(self.expected).map(|(id, expected)| (name, id, too_few(0, expected, "this file")));
        self.selected_among(mispaired.verdict().into_iter().chain(overwritten.verdict()).chain(none_sound))
    }

    fn end_source(&mut self) -> Vec<Finding> {
        let Some((codings, repetitions)) = self.tallies.take() else { return Vec::new() };
        self.selected_among(repetitions.verdicts(self.expected.unwrap_or(0)).into_iter().chain(codings.verdict()))
    }

    /// The shard that holds a verdict's run reports it, so that all shards together report it once.
    fn selected_among(&self, verdicts: impl Iterator<Item = Verdict>) -> Vec<Finding> {
        let finding = |(filename, id, fault): Verdict| Finding {
            is_error: false,
            filename,
            run_id: (fault.check != "few_repetitions").then_some(id),
            fault,
        };
        verdicts.filter(|(_, id, _)| self.selected.contains(id)).map(finding).collect()
    }
}
