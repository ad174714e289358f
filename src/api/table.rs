//! Table functions, and the interface through which hosts read them.
//!
//! ```text
//! Function --bind--> Table --scan--> Scan --cursor--> Cursor --claim, advance--> Cells
//! ```

use std::sync::Arc;

use anyhow::Result;

use super::arguments::{Arguments, Parameter};
use super::cells::Cells;
use super::file_system::Files;
use super::selection::Condition;
use super::statement::Statement;
use super::types::Type;

/// A table function. Its first argument is the source.
pub struct Function {
    pub name: &'static str,
    pub help: &'static str,
    pub example: &'static str,
    /// New ones come last, as SQLite also takes them by position.
    pub options: &'static [Parameter],
    /// The columns that it has whatever the source.
    pub headings: fn(&Arguments) -> Result<Vec<Heading>>,
    pub bind: fn(&Files, &Arguments) -> Result<Box<dyn Table>>,
    /// Its tables in a host whose tables have fixed columns: the plain one, and one for each choice that changes them.
    pub fixed_shapes: &'static [Option<(Parameter, &'static str)>],
}

#[derive(Clone)]
pub struct Heading {
    pub name: String,
    pub ty: Type,
    pub meaning: &'static str,
}

impl Heading {
    pub fn new(name: impl Into<String>, ty: Type, meaning: &'static str) -> Self {
        Heading { name: name.into(), ty, meaning }
    }
}

/// A function with its arguments. It can be scanned any number of times.
pub trait Table: Send + Sync {
    fn headings(&self) -> Vec<Heading>;

    /// Roughly how many rows there are.
    fn estimate(&self) -> Option<u64>;

    /// Starts to read the files as this statement first saw them. Cursors give only `columns`.
    fn scan(&self, statement: &Arc<Statement>, columns: &[usize], conditions: &[Condition]) -> Result<Scan>;

    /// A scan among many of one statement, as for each row of a join. They may all share what was read.
    fn probe(&self, statement: &Arc<Statement>, columns: &[usize], conditions: &[Condition]) -> Result<Scan> {
        self.scan(statement, columns, conditions)
    }
}

pub struct Scan {
    /// How many parts the rows come in. A part is read by one cursor, and the parts in order are the rows in order.
    pub parts: usize,
    pub cursor: Box<dyn Fn() -> Box<dyn Cursor> + Send + Sync>,
}

pub trait Cursor: Send {
    /// Takes the first part that no cursor has taken, and gives its position. A host may leave it unread, so only
    /// what is done here may be waited for by other cursors.
    fn claim(&mut self) -> Option<usize>;

    /// Moves to the part's next window of at most `limit` rows and gives its length, which is 0 only at its end.
    fn advance(&mut self, limit: usize) -> Result<usize>;

    /// The current window of one of the table's columns.
    fn cells(&self, column: usize) -> Cells<'_>;

    /// What tells a row of the window from all others of the table, whatever the conditions of the scan.
    fn key(&self, row: usize) -> u64;

    /// As `advance`, going on from part to part.
    fn advance_over_parts(&mut self, limit: usize) -> Result<usize> {
        loop {
            match self.advance(limit)? {
                0 if self.claim().is_some() => {}
                rows => return Ok(rows),
            }
        }
    }
}

/// A `Cursor::key` from a run's id and a row's position in that run. No run has more rows than fit below its id.
pub fn row_key(run_id: i64, position: usize) -> u64 {
    ((run_id as u64) << 28) + position as u64
}

impl Function {
    /// As they are without options.
    pub fn column_names(&self) -> Result<Vec<String>> {
        Ok((self.headings)(&Arguments::default())?.into_iter().map(|heading| heading.name).collect())
    }
}
