//! A table's way from binding to chunks, under either API.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

use super::hold::HOLD;
use super::output::{Output, Vector};
use crate::api::{Arguments, Condition, Cursor, Files, Function, Heading, Scan, Statement, Table, contain};

/// A chunk is handed over early once its lists hold this many elements, so that long lists do not add up.
const CHUNK_ELEMENTS: usize = 1 << 20;

/// What DuckDB keeps with a query's plan. It holds nothing of any one execution.
pub struct Bound {
    pub table: Box<dyn Table>,
    pub headings: Vec<Heading>,
    pub connection: usize,
    /// Only `HOLD` has one.
    _held: Option<Arc<Statement>>,
}

/// What the threads of one execution share.
pub struct Running {
    pub scan: Scan,
    /// For each vector of a chunk, which of the table's columns it is.
    pub columns: Vec<usize>,
    pub parts_done: AtomicUsize,
    /// Held for the scans that start later.
    _statement: Arc<Statement>,
}

impl Bound {
    pub fn new(function: &Function, files: &Files, arguments: &Arguments) -> Result<Self> {
        let connection = files.connection();
        Statement::end_on(connection);
        let table = (function.bind)(files, arguments)?;
        let held = (function.name == HOLD.name).then(|| Statement::of_connection(connection).hold());
        Ok(Bound { headings: table.headings(), table, connection, _held: held })
    }

    pub fn start(&self, columns: Vec<usize>, conditions: &[Condition]) -> Result<Running> {
        let statement = Statement::of_connection(self.connection);
        let scan = self.table.scan(&statement, &columns, conditions)?;
        Ok(Running { scan, columns, parts_done: AtomicUsize::new(0), _statement: statement })
    }
}

impl Running {
    pub fn progress(&self) -> f64 {
        self.parts_done.load(Ordering::Relaxed) as f64 / self.scan.parts.max(1) as f64
    }

    /// Fills a chunk and gives its number of rows. Panics are contained step by step, around all but the writing.
    pub fn fill<V: Vector>(
        &self,
        cursor: &mut dyn Cursor,
        advance: fn(&mut dyn Cursor, usize) -> Result<usize>,
        outputs: &mut [Output<V>],
        capacity: usize,
    ) -> Result<usize> {
        let mut filled = 0;
        while filled < capacity && outputs.iter().all(|output| output.elements() < CHUNK_ELEMENTS) {
            let rows = contain(|| advance(cursor, capacity - filled))?;
            if rows == 0 {
                break;
            }
            for (&column, output) in self.columns.iter().zip(&mut *outputs) {
                output.write(filled, &contain(|| Ok(cursor.cells(column)))?)?;
            }
            filled += rows;
        }
        Ok(filled)
    }
}
