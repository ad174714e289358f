//! `bench_runs`: a row for each result, also for those without values.

use anyhow::Result;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::harnesses::Keys;
use super::outcome::Moments;
use super::pass::BenchRun;
use super::source::{BenchSource, OPTIONS};
use crate::api::rows::{RowColumn, column};
use crate::api::{Arguments, Function, Parameter, Type, Type::*, Value, rows};
use crate::stats::median;

pub const FUNCTION: Function = Function {
    name: "bench_runs",
    help: "A row for each benchmark and set of parameters in each result file, also for those that failed or hold no values.",
    example: "FROM bench_runs('examples/benchmarks/old')",
    options: OPTIONS,
    headings: |arguments| Ok(rows::headings(&columns(arguments)?)),
    bind: |files, arguments| {
        let source = BenchSource::bind(files, arguments)?.with_facts();
        let each = |runs: Result<Vec<BenchRun>>| {
            runs.map_or_else(|error| vec![Err(error)], |runs| runs.into_iter().map(Ok).collect())
        };
        Ok(rows::table(columns(arguments)?, move |statement| {
            Ok(Box::new(source.read(statement, &[])?.in_turn().flat_map(each)))
        }))
    },
    fixed_shapes: &[None],
};

/// What both tables begin with.
pub fn keys() -> Vec<RowColumn<BenchRun>> {
    vec![
        column("run_id", BigInt, "The result's position in the source, from 0", |run: &BenchRun| run.id.into()),
        column(
            "harness",
            Text,
            "jmh, pyperf, google_benchmark, go, hyperfine, pytest_benchmark or criterion",
            |run: &BenchRun| run.harness.name.into(),
        ),
        column("benchmark", Text, "Its name", |run: &BenchRun| (&run.outcome.benchmark).into()),
        column("params", Text, "Its parameters as one text; empty if it has none", |run: &BenchRun| {
            (&run.outcome.params).into()
        }),
    ]
}

pub fn file(name: &str) -> RowColumn<BenchRun> {
    column(name, Text, "The result file", |run: &BenchRun| (*run.file).into())
}

fn columns(arguments: &Arguments) -> Result<Vec<RowColumn<BenchRun>>> {
    let stored = |name, meaning, key: fn(&Keys) -> &str| {
        column(name, Text, meaning, move |run: &BenchRun| run.fact(key(&run.harness.keys)).into())
    };
    let mut all = keys();
    all.extend([
        file("file"),
        column("status", Text, "ok, summary_only, error or skipped", |run: &BenchRun| run.outcome.status().into()),
        column("message", Text, "What went wrong, or is missing", |run: &BenchRun| run.message().into()),
        column("n_processes", BigInt, "Processes that measured a time", |run: &BenchRun| {
            let mut processes: Vec<usize> = run.outcome.measured().map(|series| series.process).collect();
            processes.dedup();
            processes.len().into()
        }),
        column("n_values", BigInt, "Measured times", |run: &BenchRun| {
            run.outcome.measured().map(|series| series.values.len()).sum::<usize>().into()
        }),
        column(
            "median_seconds",
            Double,
            "Their median; if summary_only, the harness's own figure",
            |run: &BenchRun| Value::figure(run.median()),
        ),
        column(
            "started_at",
            Timestamp,
            "When it ran: in UTC if the file gives an offset, and else as written",
            |run: &BenchRun| run.started_at().map(Value::Timestamp).into(),
        ),
        stored("host", "The machine's name", |keys| keys.host),
        stored("cpu", "The processor's model", |keys| keys.cpu),
        stored("commit", "The commit that was measured", |keys| keys.commit),
        stored("harness_version", "The harness's version", |keys| keys.version),
        column("metadata", Type::text_map(), "All else that the file says of the run", BenchRun::metadata),
    ]);
    if arguments.flag(Parameter::FILENAME)? {
        all.push(file("filename"));
    }
    all.push(column(
        "n_failed",
        BigInt,
        "Runs of a command that exited with an error. They give no times",
        |run: &BenchRun| run.outcome.failed.into(),
    ));
    let moments =
        |run: &BenchRun| if run.outcome.status() == "summary_only" { run.outcome.moments } else { Moments::default() };
    all.extend([
        column(
            "summary_mean",
            Double,
            "If summary_only, the mean seconds that the harness gives",
            move |run: &BenchRun| moments(run).mean.into(),
        ),
        column("summary_stddev", Double, "Their standard deviation", move |run: &BenchRun| moments(run).stddev.into()),
        column("summary_n", BigInt, "How many values those are of", move |run: &BenchRun| moments(run).count.into()),
    ]);
    Ok(all)
}

impl BenchRun {
    fn fact(&self, key: &str) -> Option<&String> {
        self.outcome.own.get(key).or(self.outcome.shared.get(key)).filter(|text| !key.is_empty() && !text.is_empty())
    }

    fn message(&self) -> Option<String> {
        let is_unexplained = self.outcome.status() == "error" && self.outcome.failure.is_none();
        (!self.outcome.messages.is_empty())
            .then(|| self.outcome.messages.join("; "))
            .or(is_unexplained.then(|| "it holds no values".into()))
    }

    fn median(&self) -> f64 {
        let seconds =
            self.outcome.measured().flat_map(|series| series.values.iter().map(|&value| series.scale.seconds(value)));
        self.outcome
            .summary
            .filter(|_| self.outcome.status() == "summary_only")
            .unwrap_or_else(|| median(&seconds.collect::<Vec<_>>()))
    }

    fn started_at(&self) -> Option<i64> {
        let text = self.fact(self.harness.keys.started_at)?;
        let moment = text.parse::<jiff::Timestamp>().or_else(|_| Offset::UTC.to_timestamp(text.parse::<DateTime>()?));
        moment.ok().map(jiff::Timestamp::as_microsecond)
    }

    /// A date in a form that is not understood stays here.
    fn metadata(&self) -> Value<'_> {
        let Keys { started_at, host, cpu, commit, version } = self.harness.keys;
        let has_column = |key: &str| {
            [host, cpu, commit, version].contains(&key) || (key == started_at && self.started_at().is_some())
        };
        let own = &self.outcome.own;
        let shared = &self.outcome.shared;
        let facts =
            shared.iter().filter(|(key, _)| !own.contains_key(*key)).chain(own).filter(|(key, _)| !has_column(key));
        Value::list(
            facts.map(|(key, text)| Value::Struct(vec![("key".into(), key.into()), ("value".into(), text.into())])),
        )
    }
}
