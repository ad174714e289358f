//! A grain and some columns, bound to a source.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::column::Column;
use super::cursor::{Feed, Pieces, Query, refusal};
use super::grain::Grain;
use super::{common, options};
use crate::api::{
    Arguments, Condition, Files, Heading, Parameter, Scan, Selection, Statement, Table, Type, Value, locked,
};
use crate::files::Storage;
use crate::proteo::formats::format::Reading;
use crate::proteo::model::{Field, Fields};
use crate::proteo::source::{Recent, Schedule, Sharing, Source};

/// The user's stored columns and `filename` stand between the two.
pub struct Columns {
    pub first: Vec<Column>,
    pub last: Vec<Column>,
}

impl From<Vec<Column>> for Columns {
    fn from(first: Vec<Column>) -> Self {
        Columns { first, last: Vec::new() }
    }
}

/// `stored` of the extras are the files' own, and the rest their folders'.
fn arranged(
    Columns { mut first, mut last }: Columns,
    arguments: &Arguments,
    extras: &[(String, Type)],
    stored: usize,
) -> Result<Vec<Column>> {
    let mut extras_left = extras.iter().enumerate().map(|(index, (name, ty))| extra(index, name, ty));
    last.retain(|ours| extras.iter().all(|(name, _)| !name.eq_ignore_ascii_case(&ours.heading.name)));
    first.extend(extras_left.by_ref().take(stored));
    if arguments.flag(Parameter::FILENAME)? {
        first.push(common::filename());
    }
    Ok(first.into_iter().chain(last).chain(extras_left).collect())
}

/// One that is named like a field of a run's identity has that field's value in the files that lack it.
fn extra(index: usize, name: &str, ty: &Type) -> Column {
    let field = Field::named(name).filter(|field| field.ty().unify(ty.clone()) == *ty || *ty == Type::Any);
    let widened = ty.clone();
    Column::values(name, ty.clone(), "", field.as_slice(), move |at| {
        let run = at.run();
        let stored = at.batch.extras.get(index).and_then(|cells| cells.get(run.index)?.present()).map(Value::borrowed);
        stored
            .or_else(|| {
                field
                    .filter(|&field| run.has(field))
                    .map(|field| at.batch[field].item(field, run.index).widen(&widened))
            })
            .into()
    })
}

pub fn headings(columns: impl Into<Columns>, arguments: &Arguments) -> Result<Vec<Heading>> {
    Ok(arranged(columns.into(), arguments, &[], 0)?.into_iter().map(|column| column.heading).collect())
}

pub fn bind(files: &Files, arguments: &Arguments, grain: Grain, columns: impl Into<Columns>) -> Result<Box<dyn Table>> {
    let selection = arguments.selection()?;
    let mut reading = options::reading(arguments)?;
    let source = Source::find(Storage::for_planning(files), &arguments.source)?;
    let paths = arguments.source.clone();
    let ignore_errors = arguments.flag(Parameter::IGNORE_ERRORS)?;
    // Left to the scan, this would come after "column not found".
    let if_unreadable = |bad| if ignore_errors { Ok(()) } else { Err(refusal(&bad, &paths)) };
    let (extras, stored) = if grain == Grain::Run { source.extras(if_unreadable)? } else { Default::default() };
    let columns = arranged(columns.into(), arguments, &extras, stored)?.into();
    reading.request.extras = extras.into_iter().map(Some).collect();
    reading.request.spares_runs = ignore_errors;
    Ok(Box::new(RunTable {
        twins: source.storage.token(&paths.join("\0"))?,
        paths,
        source,
        selection,
        reading,
        ignore_errors,
        grain,
        columns,
        recent: Mutex::default(),
    }))
}

struct RunTable {
    paths: Vec<String>,
    /// The files as they were when the query was planned.
    source: Source,
    /// Each table that this connection has planned over the same paths holds it.
    twins: Arc<()>,
    selection: Selection,
    reading: Reading,
    ignore_errors: bool,
    grain: Grain,
    columns: Arc<[Column]>,
    recent: Mutex<Option<Arc<Recent>>>,
}

impl RunTable {
    /// What a scan must read, and what its cursors share.
    fn plan(&self, columns: &[usize], conditions: &[Condition]) -> (Reading, Arc<Query>) {
        // A column that needs the times would cost as much to test as to give.
        let is_cheap =
            |column: &Column| column.is_piecewise && Field::TIMES.iter().all(|&time| !column.needs.has(time));
        let position =
            |name: &str| self.columns.iter().position(|column| column.heading.name == name && is_cheap(column));
        let tests: Vec<_> =
            conditions.iter().filter_map(|test| Some((position(&test.column)?, test.admitted.clone()))).collect();
        let used = || columns.iter().chain(tests.iter().map(|(column, _)| column)).map(|&column| &self.columns[column]);
        let mut reading = self.reading.clone();
        // Skipping must not depend on the columns, or two queries would see different runs.
        let least = if self.ignore_errors { Fields::all() } else { self.grain.fields() };
        reading.request.fields = used().fold(least, |fields, column| fields.union(column.needs));
        for extra in &mut reading.request.extras {
            extra.take_if(|(name, _)| !used().any(|column| column.heading.name == *name));
        }
        let query = Query {
            grain: self.grain,
            columns: self.columns.clone(),
            tests,
            ignore_errors: self.ignore_errors,
            pairing: reading.request.pairing.clone(),
            paths: self.paths.clone(),
        };
        (reading, Arc::new(query))
    }

    /// By another scan of the query, or by a later query of a command. `convert` reads the runs and nothing else.
    fn will_be_read_again(&self, statement: &Statement) -> Result<bool> {
        let has_scanned = statement.once(&self.paths.join("\0"), || Ok(AtomicBool::new(false)))?;
        let may_be_converting = !has_scanned.swap(true, Ordering::Relaxed) && self.grain == Grain::Run;
        Ok(Arc::strong_count(&self.twins) > 1 || (statement.is_held() && !may_be_converting))
    }

    fn source_during(&self, statement: &Arc<Statement>) -> Result<Source> {
        Source::find(self.source.storage.during(statement), &self.paths)
    }
}

impl Table for RunTable {
    fn headings(&self) -> Vec<Heading> {
        self.columns.iter().map(|column| column.heading.clone()).collect()
    }

    fn estimate(&self) -> Option<u64> {
        let size = self.source.size();
        let selected: i64 = self.selection.ids(size.runs.try_into().ok()?).iter().map(|ids| ids.end - ids.start).sum();
        Some((self.grain.estimate(size) as f64 * selected as f64 / size.runs.max(1) as f64).round() as u64)
    }

    fn scan(&self, statement: &Arc<Statement>, columns: &[usize], conditions: &[Condition]) -> Result<Scan> {
        let (reading, query) = self.plan(columns, conditions);
        let selection = self.selection.clone().with(conditions);
        // A share is one of the total, and a file can be skipped only before its first row.
        let number = if selection.shard.1 > 1 || self.ignore_errors { Source::number } else { Source::number_loosely };
        let numbering = number(self.source_during(statement)?, selection.horizon())?;
        let ids = selection.ids(numbering.total());
        let is_whole = matches!(&ids[..], [only] if *only == (0..numbering.total()));
        let mut sharing = None;
        if self.will_be_read_again(statement)? && is_whole && reading.request.extras.iter().all(Option::is_none) {
            sharing = Some(Sharing::of(statement, &self.paths, &reading, self.ignore_errors)?);
        }
        let schedule = Schedule::new(Arc::new(numbering), reading, &ids);
        if self.ignore_errors {
            schedule.ensure_readable()?;
        }
        Ok(Scan {
            parts: schedule.claim_count(),
            cursor: Box::new(move || {
                Box::new(Pieces::new(query.clone(), Feed::Files(schedule.batches(), sharing.clone())))
            }),
        })
    }

    fn probe(&self, statement: &Arc<Statement>, columns: &[usize], conditions: &[Condition]) -> Result<Scan> {
        let (mut reading, query) = self.plan(columns, conditions);
        let mut held = locked(&self.recent);
        if !held.as_ref().is_some_and(|recent| recent.reading.request.covers(&reading.request)) {
            if let Some(recent) = &*held {
                reading.request.fields = reading.request.fields.union(recent.reading.request.fields);
            }
            *held = Some(Arc::new(Recent::new(Arc::new(self.source_during(statement)?.number(i64::MAX)?), reading)));
        }
        let recent = held.clone().context("nothing is held")?;
        let ids = self.selection.clone().with(conditions).ids(recent.numbering.total());
        let cursor =
            move || Box::new(Pieces::new(query.clone(), Feed::Recent(Box::new(recent.clone().batches(&ids))))) as _;
        Ok(Scan { parts: 1, cursor: Box::new(cursor) })
    }
}
