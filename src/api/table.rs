//! Table functions, and the interface through which hosts read them.

use std::borrow::Cow;

use anyhow::Result;

use super::arguments::{Arguments, Parameter};
use super::file_system::Files;
use super::value::{Type, Value};

/// A table function. Its one positional argument is the source.
pub struct Function {
    pub name: &'static str,
    pub help: &'static str,
    pub example: &'static str,
    pub options: &'static [Parameter],
    /// The columns that it has whatever the source.
    pub headings: fn(&Arguments) -> Result<Vec<Heading>>,
    pub bind: fn(&Files, &Arguments) -> Result<Box<dyn Table>>,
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

/// A function with its arguments. It holds nothing open, and can be scanned any number of times.
pub trait Table: Send + Sync {
    fn headings(&self) -> Vec<Heading>;

    /// Roughly how many rows there are.
    fn estimate(&self) -> Option<u64>;

    /// Starts to read the files as they are now. Cursors give only `columns`.
    fn scan(&self, columns: &[usize]) -> Result<Scan>;
}

pub struct Scan {
    /// How many cursors can share the work. A lone cursor gives all rows, in order.
    pub threads: usize,
    pub cursor: Box<dyn Fn() -> Box<dyn Cursor> + Send + Sync>,
}

pub trait Cursor: Send {
    /// Moves to the next stretch of at most `limit` rows and gives its length, which is 0 only at the end.
    fn advance(&mut self, limit: usize) -> Result<usize>;

    /// The current stretch of one of the table's columns.
    fn cells(&self, column: usize) -> Cells<'_>;
}

/// One column of a stretch of rows, in the form that is cheapest to write.
pub enum Cells<'a> {
    /// One value for all rows.
    Same(Value<'a>),
    /// Integers that count up from this one.
    Counting(usize),
    Integers(Vec<i32>),
    /// For BIGINT and INTEGER columns, and as microseconds for TIMESTAMP.
    Wholes(Vec<Option<i64>>),
    /// NaN stands for NULL.
    Doubles(Cow<'a, [f64]>),
    /// A list of `width` doubles for each row, end to end. NaN stands for NULL.
    DoubleLists {
        values: &'a [f64],
        width: usize,
    },
    Each(Vec<Value<'a>>),
}

impl Cells<'_> {
    pub fn get(&self, row: usize) -> Value<'_> {
        match self {
            Cells::Same(value) => value.clone(),
            Cells::Counting(first) => (first + row).into(),
            Cells::Integers(integers) => integers[row].into(),
            Cells::Wholes(integers) => integers[row].into(),
            Cells::Doubles(numbers) => Value::figure(numbers[row]),
            Cells::DoubleLists { values, width } => values[row * width..][..*width].into(),
            Cells::Each(values) => values[row].clone(),
        }
    }
}
