//! `bench_expand`: a row for each measured value. A window is some stretches of the series of one part.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::direction::is_higher_better;
use super::outcome::{Measurements, finite};
use super::pass::{BenchRun, Pass};
use super::runs;
use super::source::{BenchSource, OPTIONS};
use crate::api::rows::RowColumn;
use crate::api::{
    Arguments, Cells, Condition, Cursor, Function, Heading, Parameter, Repeats, Scan, Statement, Table, Type, Type::*,
    Value, row_key,
};

pub const FUNCTION: Function = Function {
    name: "bench_expand",
    help: "A row for each value measured by JMH, pyperf, Google Benchmark, Go, hyperfine, pytest-benchmark or criterion.",
    example: "FROM bench_expand('examples/benchmarks/old')",
    options: OPTIONS,
    headings: |arguments| Ok(columns(arguments)?.into_iter().map(|column| column.0).collect()),
    bind: |files, arguments| {
        Ok(Box::new(ValueTable { source: BenchSource::bind(files, arguments)?, columns: columns(arguments)?.into() }))
    },
    fixed_shapes: &[None],
};

/// Some values of one series.
struct Stretch {
    run: usize,
    series: usize,
    values: Range<usize>,
}

type Fill = Box<dyn for<'a> Fn(&'a ValueCursor) -> Cells<'a> + Send + Sync>;
type ValueColumn = (Heading, Fill);

fn columns(arguments: &Arguments) -> Result<Vec<ValueColumn>> {
    let mut all: Vec<ValueColumn> = runs::keys().into_iter().map(of_run).collect();
    all.extend([
        of_series("process_idx", Integer, "The process within the run, from 0", |series| series.process.into()),
        of_values("iter_idx", Integer, "The value's position in its process, from 0, warm-ups first", |cursor| {
            Cells::Integers(cursor.each(|series, index| series.positions.get(index).copied().unwrap_or(index) as i32))
        }),
        of_series("is_warmup", Boolean, "The harness does not count the value", |series| series.is_warmup.into()),
        of_series(
            "metric",
            Text,
            "time for the primary one, even if written as a rate; others keep their names",
            |series| (*series.metric).into(),
        ),
        of_values("value", Double, "As written, for one loop; NULL if it is not finite", |cursor| {
            Cells::Doubles(cursor.each(|series, index| finite(series.values[index])).into())
        }),
        of_series("unit", Text, "As written", |series| series.unit.as_deref().into()),
        of_values("seconds", Double, "For one operation; NULL unless the value is such a time or a rate", |cursor| {
            Cells::Doubles(cursor.each(|series, index| series.scale.seconds(series.values[index])).into())
        }),
        of_values("loops", BigInt, "Operations behind the value; NULL if unknown", |cursor| {
            Cells::Wholes(cursor.each(|series, index| series.loops.get(index).copied().flatten()))
        }),
    ]);
    if arguments.flag(Parameter::FILENAME)? {
        all.push(of_run(runs::file("filename")));
    }
    let meaning = "Whether a higher value is better, as the file or the harness says; NULL if neither does";
    all.push(of_values("higher_is_better", Boolean, meaning, |cursor| {
        cursor.repeated(|run, series| is_higher_better(run.harness.name, series).into())
    }));
    Ok(all)
}

fn of_values(
    name: &str,
    ty: Type,
    meaning: &'static str,
    fill: for<'a> fn(&'a ValueCursor) -> Cells<'a>,
) -> ValueColumn {
    (Heading::new(name, ty, meaning), Box::new(fill))
}

fn of_run(column: RowColumn<BenchRun>) -> ValueColumn {
    (column.heading(), Box::new(move |cursor| cursor.repeated(|run, _| column.get(run))))
}

fn of_series(
    name: &str,
    ty: Type,
    meaning: &'static str,
    get: for<'a> fn(&'a Measurements) -> Value<'a>,
) -> ValueColumn {
    (Heading::new(name, ty, meaning), Box::new(move |cursor| cursor.repeated(|_, series| get(series))))
}

struct ValueTable {
    source: BenchSource,
    columns: Arc<[ValueColumn]>,
}

impl Table for ValueTable {
    fn headings(&self) -> Vec<Heading> {
        self.columns.iter().map(|column| column.0.clone()).collect()
    }

    fn estimate(&self) -> Option<u64> {
        None
    }

    fn scan(&self, statement: &Arc<Statement>, _: &[usize], conditions: &[Condition]) -> Result<Scan> {
        let pass = Arc::new(self.source.read(statement, conditions)?);
        let columns = self.columns.clone();
        let parts = pass.parts();
        let cursor = move || {
            Box::new(ValueCursor {
                columns: columns.clone(),
                pass: pass.clone(),
                claimed: None,
                runs: Vec::new(),
                pending: Vec::new(),
                window: Vec::new(),
                repeats: Repeats::default(),
            }) as _
        };
        Ok(Scan { parts, cursor: Box::new(cursor) })
    }
}

struct ValueCursor {
    columns: Arc<[ValueColumn]>,
    pass: Arc<Pass>,
    /// A part that `advance` has not begun.
    claimed: Option<Result<Vec<BenchRun>>>,
    runs: Vec<BenchRun>,
    /// What is left of the part, last first.
    pending: Vec<Stretch>,
    window: Vec<Stretch>,
    repeats: Repeats,
}

impl ValueCursor {
    fn series(&self, stretch: &Stretch) -> &Measurements {
        &self.runs[stretch.run].outcome.series[stretch.series]
    }

    fn each<T>(&self, cell: impl Fn(&Measurements, usize) -> T) -> Vec<T> {
        let mut cells = Vec::with_capacity(self.repeats.rows());
        for (series, values) in self.window.iter().map(|stretch| (self.series(stretch), stretch.values.clone())) {
            cells.extend(values.map(|index| cell(series, index)));
        }
        cells
    }

    fn repeated<'a>(&'a self, cell: impl Fn(&'a BenchRun, &'a Measurements) -> Value<'a>) -> Cells<'a> {
        let cells = self.window.iter().map(|stretch| cell(&self.runs[stretch.run], self.series(stretch)));
        Cells::Repeated(Box::new(Cells::Each(cells.collect())), &self.repeats)
    }
}

impl Cursor for ValueCursor {
    fn claim(&mut self) -> Option<usize> {
        let (position, runs) = self.pass.claim()?;
        self.claimed = Some(runs);
        Some(position)
    }

    fn advance(&mut self, limit: usize) -> Result<usize> {
        if let Some(runs) = self.claimed.take() {
            self.pending.clear();
            self.runs = runs?;
            for (run, BenchRun { outcome, .. }) in self.runs.iter().enumerate().rev() {
                let filled = outcome.series.iter().enumerate().rev().filter(|(_, series)| !series.values.is_empty());
                self.pending.extend(filled.map(|(series, own)| Stretch { run, series, values: 0..own.values.len() }));
            }
        }
        self.window.clear();
        self.repeats.clear();
        while let Some(next) = self.pending.last_mut().filter(|_| self.repeats.rows() < limit) {
            let count = next.values.len().min(limit - self.repeats.rows());
            self.window.push(Stretch { values: next.values.start..next.values.start + count, ..*next });
            self.repeats.push(count);
            next.values.start += count;
            self.pending.pop_if(|next| next.values.is_empty());
        }
        Ok(self.repeats.rows())
    }

    fn cells(&self, column: usize) -> Cells<'_> {
        self.columns[column].1(self)
    }

    fn key(&self, row: usize) -> u64 {
        let (stretch, row) = self.repeats.locate(row);
        let Stretch { run, series, ref values } = self.window[stretch];
        let before: usize = self.runs[run].outcome.series[..series].iter().map(|series| series.values.len()).sum();
        row_key(self.runs[run].id, before + values.start + row)
    }
}
