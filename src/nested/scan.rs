//! One scan of an expanded table: which routes are read, and how their strands fill the columns.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Context, Result};
use arrow::array::ArrayRef;
use foldhash::HashSet;

use super::files::NestedSource;
use super::names::Filling;
use super::plan::ColumnPlan;
use super::reading::{Part, RecordScan, Wanted};
use super::route::{RecordSlice, Route};
use super::rows::{ColumnTest, ItemRows, Layout};
use super::sweep::SharedColumns;
use crate::api::{Cells, Condition, Cursor, Heading, Scan, Statement, Table, quote};
use crate::files::Storage;

pub struct NestedTable {
    pub storage: Storage,
    pub source: Arc<NestedSource>,
    pub path: Arc<str>,
    pub plan: Arc<ColumnPlan>,
    /// These three are as in `Outline`.
    pub stamps: Arc<HashSet<u64>>,
    pub parts: usize,
    pub rows: u64,
    pub keeps_empty: bool,
    pub pads: bool,
}

/// What the cursors of one scan share.
struct Expansion {
    plan: Arc<ColumnPlan>,
    path: Arc<str>,
    reading: RecordScan,
    shared: SharedColumns,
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
        let files = self.source.files_to_read(&storage)?;
        let all = &self.plan.columns;
        let depth = Route::to_lengths(&self.plan.branches[0].steps).depth();
        let tested = |condition: &Condition| {
            let column = all.iter().position(|own| own.name == condition.column && ColumnTest::can_judge(&own.ty))?;
            Some((column, condition.admitted.clone()))
        };
        let mut tested: Vec<_> = conditions.iter().filter_map(tested).collect();
        tested.sort_by_key(|(column, _)| *column);

        let mut wanted = Wanted::all_of(Vec::new(), self.stamps.clone(), self.source.ignores_errors);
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
                wanted.routes.push(Route::to_lengths(&branch.steps));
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
            shared: SharedColumns {
                storage: storage.clone(),
                source: self.source.clone(),
                stamps: self.stamps.clone(),
                used: columns.to_vec(),
            },
            reading: RecordScan::new(storage, files, wanted),
            early: tests.iter().filter(|test| test.level == 0).map(|test| test.strand + 1).max().unwrap_or(0),
            layout: Layout { depth, branches, tests, keeps_empty: self.keeps_empty, pads: self.pads },
            strands,
        });
        let cursor = move || {
            let scan = expansion.clone();
            Box::new(NestedCursor { scan, parts: Ok(VecDeque::new()), batch: None, file: None, zeros: Vec::new() }) as _
        };
        Ok(Scan { parts: self.parts, cursor: Box::new(cursor) })
    }
}

struct NestedCursor {
    scan: Arc<Expansion>,
    /// What is left of its claim.
    parts: Result<VecDeque<Part>>,
    batch: Option<Current>,
    /// The file of the batch, with the one value of each column that all its rows share.
    file: Option<(Arc<str>, ValuesByColumn)>,
    /// Picks such a value for each row of a window.
    zeros: Vec<u32>,
}

type ValuesByColumn = Vec<(usize, ArrayRef)>;

struct Current {
    rows: ItemRows,
    /// The `record_idx` of its first record.
    first_record: usize,
}

impl NestedCursor {
    fn next_batch(&mut self) -> Result<Option<Current>> {
        let Expansion { reading, layout, early, path, shared, plan, .. } = &*self.scan;
        let is_wanted = |records: &RecordSlice| {
            let of_records = || layout.tests.iter().filter(|test| test.level == 0);
            (0..records.count as u32).any(|record| of_records().all(|test| test.may_pass(records, record)))
        };
        let mut parts = std::mem::replace(&mut self.parts, Ok(VecDeque::new()))?;
        while let Some(part) = parts.front_mut() {
            let records = part.next(&reading.wanted.routes, *early, &is_wanted);
            let rows = records.and_then(|records| records.map(|records| ItemRows::new(records, layout)).transpose());
            if let Some(rows) = rows.with_context(|| format!("{}, path {}", part.file, quote::text(path)))? {
                if self.file.as_ref().is_none_or(|(file, _)| *file != part.file) {
                    self.file = Some((part.file.clone(), shared.of_file(&part.file, &plan.columns)?));
                }
                let batch = Current { first_record: part.records_before + rows.records.first, rows };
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
                self.zeros.resize(rows, 0);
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
        let Some(Current { rows, first_record }) = &self.batch else { return Cells::Each(Vec::new()) };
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
            _ => match self.file.iter().flat_map(|(_, values)| values).find(|(own, _)| *own == column) {
                Some((_, value)) => Cells::Picked(value.as_ref(), &self.zeros),
                None => Cells::Each(Vec::new()),
            },
        }
    }

    /// Only SQLite asks for keys, and it lacks this table.
    fn key(&self, row: usize) -> u64 {
        row as u64
    }
}
