//! `nested_expand`: a row for each item of the lists that a path names.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::files::NestedFiles;
use super::path;
use super::plan::{ColumnPlan, Filling, NoSuchPath, plan};
use super::reading::{Part, RecordScan, Wanted};
use super::route::{RecordSlice, Route};
use super::rows::{ColumnTest, ItemRows, Layout};
use super::shape::Shape;
use super::source::{Outline, outline};
use super::suggest::suggestions;
use crate::api::{
    Arguments, Cells, Condition, Cursor, Files, Function, Heading, Parameter, Scan, Statement, Table, Type, Value,
    quote,
};
use crate::files::Storage;

const KEEP_EMPTY: Parameter = Parameter { name: "keep_empty", ty: || Type::Boolean };
const PAD: Parameter = Parameter { name: "pad", ty: || Type::Boolean };
const MOST_LISTED_PATHS: usize = 30;

pub const FUNCTION: Function = Function {
    name: "nested_expand",
    help: "A row for each item of the lists along a path, in any nested records of Parquet, Arrow or JSON, with the fields of its parents.",
    example: "FROM nested_expand('examples/training.jsonl', 'epochs.steps')",
    options: &[Parameter::PATH, KEEP_EMPTY, PAD, Parameter::FILENAME, Parameter::ACCEPT],
    headings: |_| Ok(vec![Heading::new("record_idx", Type::BigInt, "The record's position in the source, from 0")]),
    bind,
    fixed_shapes: &[],
};

struct NestedTable {
    storage: Storage,
    source: Vec<String>,
    path: Arc<str>,
    plan: Arc<ColumnPlan>,
    parts: usize,
    rows: u64,
    keeps_empty: bool,
    pads: bool,
    accepted: Vec<crate::api::Doubt>,
}

fn bind(host: &Files, arguments: &Arguments) -> Result<Box<dyn Table>> {
    let storage = Storage::for_planning(host);
    let source = arguments.source.clone();
    let Outline { shape, parts, rows } =
        outline(&storage, &NestedFiles::to_read(&storage, &source, &arguments.accepted()?)?.read)?;
    let named = source.join(", ");
    let Some(path) = arguments.get(Parameter::PATH, Value::text)? else {
        return Err(anyhow!("{named}: name a path to expand. {}", offer(shape)));
    };
    let has_filename = arguments.flag(Parameter::FILENAME)?;
    let planned = path::parse(path).and_then(|steps| plan(shape.clone(), &steps, has_filename));
    let plan =
        planned.map_err(|error| if error.is::<NoSuchPath>() { anyhow!("{error}. {}", offer(shape)) } else { error });
    Ok(Box::new(NestedTable {
        plan: Arc::new(plan.with_context(|| format!("{named}, path {}", quote::text(path)))?),
        path: path.into(),
        keeps_empty: arguments.flag(KEEP_EMPTY)?,
        pads: arguments.flag(PAD)?,
        accepted: arguments.accepted()?,
        storage,
        source,
        parts,
        rows,
    }))
}

fn offer(shape: Shape) -> String {
    let all = suggestions(shape).unwrap_or_default();
    if all.is_empty() {
        return "The records hold no lists; the empty path '' gives the records themselves".into();
    }
    let first: Vec<String> = all.iter().take(MOST_LISTED_PATHS).map(|own| quote::text(&own.items.path)).collect();
    let rest = if all.len() > first.len() { format!(" and {} more", all.len() - first.len()) } else { String::new() };
    format!("The paths are {}{rest}. nested_paths describes them", first.join(", "))
}

/// What the cursors of one scan share.
struct Expansion {
    plan: Arc<ColumnPlan>,
    path: Arc<str>,
    reading: RecordScan,
    layout: Layout,
    /// For each column that is read, the position of its strand.
    strands: Vec<Option<usize>>,
    /// How many of the first strands are those of tests on whole records.
    early: usize,
}

impl Table for NestedTable {
    fn headings(&self) -> Vec<Heading> {
        self.plan.columns.iter().map(|column| Heading::new(&column.name, column.ty.clone(), "")).collect()
    }

    fn estimate(&self) -> Option<u64> {
        Some(self.rows)
    }

    fn scan(&self, statement: &Arc<Statement>, columns: &[usize], conditions: &[Condition]) -> Result<Scan> {
        let storage = self.storage.during(statement);
        let files = NestedFiles::to_read(&storage, &self.source, &self.accepted)?;
        let all = &self.plan.columns;
        let depth = Route { steps: self.plan.branches[0].steps.clone(), ty: None }.depth();
        let tested = |condition: &Condition| {
            let column = all.iter().position(|own| own.name == condition.column && ColumnTest::can_judge(&own.ty))?;
            Some((column, condition.admitted.clone()))
        };
        let mut tested: Vec<_> = conditions.iter().filter_map(tested).collect();
        tested.sort_by_key(|(column, _)| *column);

        let mut wanted = Wanted { routes: Vec::new(), tests: Vec::new(), positions: Vec::new() };
        let mut strands = vec![None; all.len()];
        let mut spines = vec![None; self.plan.branches.len()];
        for column in tested.iter().map(|(column, _)| *column).chain(columns.iter().copied()) {
            if let (Filling::Found(route, branch), None) = (&all[column].content, strands[column]) {
                strands[column] = Some(wanted.routes.len());
                if all[column].level == depth {
                    spines[*branch] = strands[column];
                }
                wanted.routes.push(route.clone());
            }
        }
        // Every branch is read, if only for its lengths, so that the rows do not depend on the columns.
        let mut branches = Vec::new();
        for (branch, spine) in self.plan.branches.iter().zip(spines) {
            branches.push((branch.name.clone(), spine.unwrap_or(wanted.routes.len())));
            if spine.is_none() && depth > 0 {
                wanted.routes.push(Route { steps: branch.steps.clone(), ty: None });
            }
        }
        let mut tests = Vec::new();
        for (column, admitted) in tested {
            let level = all[column].level;
            match strands[column] {
                None if column == 0 => wanted.positions.push(admitted),
                None => {}
                Some(strand) => {
                    wanted.tests.push((strand, admitted.clone()));
                    if level < depth {
                        tests.push(ColumnTest { level, strand, ty: all[column].ty.clone(), admitted });
                    }
                }
            }
        }
        let expansion = Arc::new(Expansion {
            plan: self.plan.clone(),
            path: self.path.clone(),
            reading: RecordScan::new(storage, files, wanted),
            early: tests.iter().filter(|test| test.level == 0).map(|test| test.strand + 1).max().unwrap_or(0),
            layout: Layout { depth, branches, tests, keeps_empty: self.keeps_empty, pads: self.pads },
            strands,
        });
        let cursor =
            move || Box::new(NestedCursor { scan: expansion.clone(), parts: Ok(VecDeque::new()), batch: None }) as _;
        Ok(Scan { parts: self.parts, cursor: Box::new(cursor) })
    }
}

struct NestedCursor {
    scan: Arc<Expansion>,
    /// What is left of its claim.
    parts: Result<VecDeque<Part>>,
    batch: Option<Current>,
}

struct Current {
    rows: ItemRows,
    file: Arc<str>,
    /// The `record_idx` of its first record.
    first_record: usize,
}

impl NestedCursor {
    fn next_batch(&mut self) -> Result<Option<Current>> {
        let Expansion { reading, layout, early, path, .. } = &*self.scan;
        let is_wanted = |records: &RecordSlice| {
            let of_records = || layout.tests.iter().filter(|test| test.level == 0);
            (0..records.count as u32).any(|record| of_records().all(|test| test.may_pass(records, record)))
        };
        let mut parts = std::mem::replace(&mut self.parts, Ok(VecDeque::new()))?;
        while let Some(part) = parts.front_mut() {
            let records = part.next(&reading.wanted.routes, *early, &is_wanted);
            let rows = records.and_then(|records| records.map(|records| ItemRows::new(records, layout)).transpose());
            if let Some(rows) = rows.with_context(|| format!("{}, path {}", part.file, quote::text(path)))? {
                let batch =
                    Current { file: part.file.clone(), first_record: part.records_before + rows.records.first, rows };
                self.parts = Ok(parts);
                return Ok(Some(batch));
            }
            parts.pop_front();
        }
        Ok(None)
    }
}

impl Cursor for NestedCursor {
    fn claim(&mut self) -> Option<usize> {
        let (position, parts) = self.scan.reading.claim()?;
        self.parts = parts;
        self.batch = None;
        Some(position)
    }

    fn advance(&mut self, limit: usize) -> Result<usize> {
        loop {
            if let Some(rows @ 1..) = self.batch.as_mut().map(|batch| batch.rows.advance(limit)) {
                return Ok(rows);
            }
            // The last batch is freed before the next is read.
            self.batch = None;
            self.batch = self.next_batch()?;
            if self.batch.is_none() {
                return Ok(0);
            }
        }
    }

    fn cells(&self, column: usize) -> Cells<'_> {
        let Some(Current { rows, file, first_record }) = &self.batch else { return Cells::Each(Vec::new()) };
        let Expansion { plan, layout, strands, .. } = &*self.scan;
        let level = plan.columns[column].level;
        let is_last = level == layout.depth;
        let repeated = |cells| Cells::Repeated(Box::new(cells), &rows.repeats);
        match (&plan.columns[column].content, strands[column]) {
            (Filling::Found(_, branch), Some(strand)) => {
                let items = rows.records.strands[strand].items.as_ref();
                if is_last {
                    Cells::Stretches(items, &rows.stretches[*branch])
                } else {
                    repeated(Cells::Picked(items, rows.picks(level)))
                }
            }
            (Filling::Index, _) if is_last => {
                Cells::Wholes(rows.last_indexes(if level == 0 { *first_record } else { 0 }))
            }
            (Filling::Index, _) => repeated(Cells::Wholes(rows.indexes(level, layout, *first_record))),
            _ => Cells::Words { words: vec![file.to_string()].into(), picks: vec![Some(0); rows.repeats.rows()] },
        }
    }

    /// Only SQLite asks for keys, and it lacks this table.
    fn key(&self, row: usize) -> u64 {
        row as u64
    }
}
