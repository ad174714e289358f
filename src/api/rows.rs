//! Tables whose rows come one by one from an iterator, on one thread.

use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::cells::Cells;
use super::selection::Condition;
use super::statement::Statement;
use super::table::{Cursor, Heading, Scan, Table};
use super::types::Type;
use super::value::Value;

type Get<R> = Box<dyn for<'a> Fn(&'a R) -> Value<'a> + Send + Sync>;
type FillRows<R> = Box<dyn for<'a> Fn(&'a [R]) -> Cells<'a> + Send + Sync>;

/// A column of a table of `R`, or a field of a struct made from one.
pub struct RowColumn<R> {
    heading: Heading,
    get: Get<R>,
    /// `get` for many rows. It is compiled into the loop, so that numbers never take the form of a `Value`.
    fill: FillRows<R>,
}

pub fn column<R>(
    name: &str,
    ty: Type,
    meaning: &'static str,
    get: impl for<'a> Fn(&'a R) -> Value<'a> + Clone + Send + Sync + 'static,
) -> RowColumn<R> {
    let each = get.clone();
    let fill: FillRows<R> = match ty {
        Type::Double => Box::new(move |rows| {
            Cells::Doubles(rows.iter().map(|row| each(row).into_double().unwrap_or(f64::NAN)).collect())
        }),
        Type::Integer | Type::BigInt | Type::Timestamp => {
            Box::new(move |rows| Cells::Wholes(rows.iter().map(|row| each(row).into_whole()).collect()))
        }
        _ => Box::new(move |rows| Cells::Each(rows.iter().map(&each).collect())),
    };
    RowColumn { heading: Heading::new(name, ty, meaning), get: Box::new(get), fill }
}

impl<R> RowColumn<R> {
    pub fn heading(&self) -> Heading {
        self.heading.clone()
    }

    pub fn get<'a>(&self, row: &'a R) -> Value<'a> {
        (self.get)(row)
    }
}

pub fn headings<R>(columns: &[RowColumn<R>]) -> Vec<Heading> {
    columns.iter().map(RowColumn::heading).collect()
}

pub fn struct_type<R>(columns: &[RowColumn<R>]) -> Type {
    Type::Struct(headings(columns).into_iter().map(|heading| (heading.name, heading.ty)).collect())
}

pub fn to_struct<R>(columns: &[RowColumn<R>], row: &R) -> Value<'static> {
    Value::tuple(columns.iter().map(|column| (column.get)(row).into_owned()))
}

pub type Rows<R> = Box<dyn Iterator<Item = Result<R>> + Send>;

type Open<R> = Box<dyn Fn(&Arc<Statement>, &[&str]) -> Result<Rows<R>> + Send + Sync>;

pub fn table<R: Send + 'static>(
    columns: Vec<RowColumn<R>>,
    open: impl Fn(&Arc<Statement>) -> Result<Rows<R>> + Send + Sync + 'static,
) -> Box<dyn Table> {
    table_of_used(columns, move |statement, _| open(statement))
}

/// The same, where `open` is also told the names of the columns that the query uses.
pub fn table_of_used<R: Send + 'static>(
    columns: Vec<RowColumn<R>>,
    open: impl Fn(&Arc<Statement>, &[&str]) -> Result<Rows<R>> + Send + Sync + 'static,
) -> Box<dyn Table> {
    Box::new(RowTable { columns: columns.into(), open: Box::new(open) })
}

struct RowTable<R> {
    columns: Arc<[RowColumn<R>]>,
    open: Open<R>,
}

impl<R: Send + 'static> Table for RowTable<R> {
    fn headings(&self) -> Vec<Heading> {
        headings(&self.columns)
    }

    fn estimate(&self) -> Option<u64> {
        None
    }

    fn scan(&self, statement: &Arc<Statement>, used: &[usize], _: &[Condition]) -> Result<Scan> {
        let used: Vec<&str> = used.iter().map(|&column| self.columns[column].heading.name.as_str()).collect();
        let unclaimed = Arc::new(Mutex::new(Some((self.open)(statement, &used)?)));
        let columns = self.columns.clone();
        let cursor = move || -> Box<dyn Cursor> {
            let columns = columns.clone();
            let unclaimed = unclaimed.clone();
            Box::new(RowCursor { columns, unclaimed, rest: None, rows: Vec::new(), given: 0 })
        };
        Ok(Scan { parts: 1, cursor: Box::new(cursor) })
    }
}

struct RowCursor<R> {
    columns: Arc<[RowColumn<R>]>,
    /// The scan's one part.
    unclaimed: Arc<Mutex<Option<Rows<R>>>>,
    rest: Option<Rows<R>>,
    rows: Vec<R>,
    /// How many rows came before `rows`.
    given: usize,
}

impl<R: Send> Cursor for RowCursor<R> {
    fn claim(&mut self) -> Option<usize> {
        self.rest = self.unclaimed.lock().ok()?.take();
        self.rest.as_ref().map(|_| 0)
    }

    fn advance(&mut self, limit: usize) -> Result<usize> {
        // Few enough to stay in the cache while one column after another is taken from them.
        const MOST: usize = 256;
        self.given += self.rows.len();
        self.rows.clear();
        for row in self.rest.iter_mut().flatten().take(limit.min(MOST)) {
            self.rows.push(row?);
        }
        if self.rows.is_empty() {
            self.rest = None;
        }
        Ok(self.rows.len())
    }

    fn cells(&self, column: usize) -> Cells<'_> {
        (self.columns[column].fill)(&self.rows)
    }

    fn key(&self, row: usize) -> u64 {
        (self.given + row) as u64
    }
}
