//! A grain and some columns, bound to a source.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::column::Column;
use super::cursor::{Feed, Pieces, Query, refusal};
use super::grain::Grain;
use super::{common, options};
use crate::api::{
    Arguments, Condition, Doubt, Files, Heading, Parameter, Scan, Selection, Statement, Table, Type, Value, locked,
};
use crate::files::Storage;
use crate::proteo::formats::format::Reading;
use crate::proteo::model::{Field, Fields};
use crate::proteo::source::{Recent, Schedule, Sharing, Source, refuse_other_runs};

/// The user's stored columns stand before `filename`, and those of their folders last. `stored` counts the former.
/// A table that does not place `filename` itself has it after its other columns.
fn arranged(
    mut columns: Vec<Column>,
    arguments: &Arguments,
    extras: &[(String, Type)],
    stored: usize,
) -> Result<Vec<Column>> {
    let has_filename = arguments.flag(Parameter::FILENAME)?;
    let mut users: Vec<Column> = Vec::new();
    for (index, (name, ty)) in extras.iter().enumerate() {
        let is_ours = |ours: &str| name.eq_ignore_ascii_case(ours);
        let is_taken = is_ours(Selection::RUN_ID) || (has_filename && is_ours(Parameter::FILENAME.name));
        users.push(extra(index, &if is_taken { format!("stored_{name}") } else { name.clone() }, ty));
    }
    let is_filename = |column: &Column| column.heading.name == Parameter::FILENAME.name;
    columns.retain(|ours| {
        is_filename(ours) || users.iter().all(|own| !own.heading.name.eq_ignore_ascii_case(&ours.heading.name))
    });
    let place = columns.iter().position(is_filename).unwrap_or(columns.len());
    columns.retain(|ours| !is_filename(ours));
    columns.splice(place..place, users.drain(..stored).chain(has_filename.then(common::filename)));
    columns.extend(users);
    Ok(columns)
}

/// One that is named like a field of a run's identity has that field's value in the files that lack it.
fn extra(index: usize, name: &str, ty: &Type) -> Column {
    let field = Field::named(name).filter(|field| field.ty().unify(ty.clone()) == *ty || *ty == Type::Any);
    let widened = ty.clone();
    let column = Column::values(name, ty.clone(), "", field.as_slice(), move |at| {
        let run = at.run();
        let stored = at.batch.extras.get(index).and_then(|cells| cells.get(run.index)?.present());
        match (stored, field) {
            (Some(cell), _) => cell.borrowed(),
            (None, Some(field)) if run.has(field) => at.batch[field].item(field, run.index).widen(&widened),
            _ => Value::Null,
        }
    });
    Column { extra: Some(index), ..column }
}

pub fn headings(columns: Vec<Column>, arguments: &Arguments) -> Result<Vec<Heading>> {
    Ok(arranged(columns, arguments, &[], 0)?.into_iter().map(|column| column.heading).collect())
}

pub fn bind(files: &Files, arguments: &Arguments, grain: Grain, columns: Vec<Column>) -> Result<Box<dyn Table>> {
    let selection = arguments.selection()?;
    let mut reading = options::reading(arguments)?;
    let source = Source::find(Storage::for_planning(files), &arguments.source)?;
    let paths = arguments.source.clone();
    let ignore_errors = arguments.flag(Parameter::IGNORE_ERRORS)?;
    // Left to the scan, this would come after "column not found".
    let if_unreadable = |bad| if ignore_errors { Ok(()) } else { Err(refusal(&bad, &paths)) };
    let (extras, stored) = if grain == Grain::Run { source.extras(if_unreadable)? } else { Default::default() };
    let columns = arranged(columns, arguments, &extras, stored)?.into();
    reading.request.extras = extras.into_iter().map(Some).collect();
    reading.request.spares_runs = ignore_errors;
    Ok(Box::new(RunTable {
        twins: source.storage.token(&paths.join("\0"))?,
        paths,
        source,
        selection,
        reading,
        ignore_errors,
        accepted: arguments.accepted()?,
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
    accepted: Vec<Doubt>,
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
        for (index, extra) in reading.request.extras.iter_mut().enumerate() {
            extra.take_if(|_| !used().any(|column| column.extra == Some(index)));
        }
        let query = Query {
            grain: self.grain,
            columns: self.columns.clone(),
            needs_sound_pairs: !self.grain.is_coarse() || used().any(Column::needs_sound_pairs),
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
        let source = Source::find(self.source.storage.during(statement), &self.paths)?;
        refuse_other_runs(&source, &self.accepted)?;
        Ok(source)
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
