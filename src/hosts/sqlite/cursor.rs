//! A scan as SQLite takes it: a row at a time.

use std::ffi::c_int;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use rusqlite::ffi;
use rusqlite::types::{Value as Sql, ValueRef};
use rusqlite::vtab::{Context, Filters, VTabCursor};

use super::plan::{QueryPlan, Role};
use super::shape::{Binding, TableShape};
use super::values::{guard, to_sql};
use crate::api::{Cells, Cursor, Type};

const WINDOW_ROWS: usize = 1024;

#[repr(C)]
pub struct VirtualCursor {
    base: ffi::sqlite3_vtab_cursor,
    shape: Arc<TableShape>,
    /// Held from scan to scan, so that those of a join share what was read.
    binding: Option<Arc<Binding>>,
    cursor: Option<Box<dyn Cursor>>,
    /// The values of the hidden columns, or `None` for those that were not given; and the same as one text.
    arguments: Vec<Option<Sql>>,
    identity: String,
    /// The current window of each heading that is in use.
    windows: Vec<Option<Converted>>,
    /// What is left of the window. The first is the current row.
    rows: Range<usize>,
}

#[derive(Default)]
struct Converted {
    /// Where the column is among the bound table's.
    position: usize,
    cells: Vec<Sql>,
    /// Each row's cell, if cells are repeated.
    owners: Vec<u32>,
}

impl VirtualCursor {
    pub fn new(shape: Arc<TableShape>) -> Self {
        VirtualCursor {
            base: ffi::sqlite3_vtab_cursor::default(),
            binding: shape.held(),
            shape,
            cursor: None,
            arguments: Vec::new(),
            identity: String::new(),
            windows: Vec::new(),
            rows: 0..0,
        }
    }

    fn start(&mut self, plan: &QueryPlan, given: &[ValueRef]) -> Result<()> {
        self.cursor = None;
        self.rows = 0..0;
        self.arguments = vec![None; self.shape.arguments()];
        for (role, &value) in plan.roles.iter().zip(given) {
            if let Role::Argument(index) = *role {
                self.arguments[index] = Some(value.try_into()?);
            }
        }
        self.identity = format!("{:?}", self.arguments);
        let (arguments, conditions) = plan.read(&self.shape, given)?;
        let (binding, is_repeated) = self.shape.bind(plan.compilation, arguments)?;
        let window = |(column, &position)| plan.uses(column).then(|| Converted { position, ..Converted::default() });
        self.windows = (self.shape.arguments()..).zip(&binding.positions).map(window).collect();
        let columns: Vec<usize> = self.windows.iter().flatten().map(|window| window.position).collect();
        let Binding { table, statement, .. } = &**self.binding.insert(binding);
        let scan = if is_repeated {
            table.probe(statement, &columns, &conditions)?
        } else {
            table.scan(statement, &columns, &conditions)?
        };
        self.cursor = Some((scan.cursor)());
        self.next_window()
    }

    fn next_window(&mut self) -> Result<()> {
        let cursor = self.cursor.as_mut().context("the scan has not started")?;
        self.rows = 0..cursor.advance_over_parts(WINDOW_ROWS)?;
        for (window, heading) in self.windows.iter_mut().zip(&self.shape.headings).filter(|_| !self.rows.is_empty()) {
            let Some(window) = window else { continue };
            let (cells, owners) = match cursor.cells(window.position) {
                Cells::Repeated(cells, repeats) => (*cells, repeats.owners().to_vec()),
                cells => (cells, Vec::new()),
            };
            window.cells = (0..cells.rows()).map(|row| to_sql(cells.get(row, &heading.ty), &heading.ty)).collect();
            window.owners = owners;
        }
        Ok(())
    }

    fn cell(&self, column: usize) -> Result<&Sql> {
        let Some(heading) = column.checked_sub(self.arguments.len()) else { return self.argument(column) };
        let Some(Some(window)) = self.windows.get(heading) else { return Ok(&Sql::Null) };
        let row = self.rows.start;
        let cell = window.owners.get(row).map_or(row, |&owner| owner as usize);
        Ok(window.cells.get(cell).unwrap_or(&Sql::Null))
    }

    /// SQLite shows a table only its comparisons. It tests a bare `WHERE repair` itself, and NULL would drop every row.
    fn argument(&self, index: usize) -> Result<&Sql> {
        match (&self.arguments[index], index.checked_sub(1).map(|option| self.shape.options[option])) {
            (Some(given), _) => Ok(given),
            (None, Some(option)) if (option.ty)() == Type::Boolean => {
                bail!("{0} is an option, which SQLite passes on only with a value: write {0} = 1", option.name)
            }
            (None, _) => Ok(&Sql::Null),
        }
    }
}

// SAFETY: the struct is `repr(C)` and starts with `sqlite3_vtab_cursor`.
unsafe impl VTabCursor for VirtualCursor {
    fn filter(&mut self, _: c_int, plan: Option<&str>, given: &Filters) -> rusqlite::Result<()> {
        guard(|| self.start(&serde_json::from_str(plan.unwrap_or_default())?, &given.iter().collect::<Vec<_>>()))
    }

    fn next(&mut self) -> rusqlite::Result<()> {
        self.rows.next();
        if self.eof() { guard(|| self.next_window()) } else { Ok(()) }
    }

    fn eof(&self) -> bool {
        self.rows.is_empty()
    }

    fn column(&self, result: &mut Context, column: c_int) -> rusqlite::Result<()> {
        guard(|| Ok(result.set_result(self.cell(column as usize)?)?))
    }

    fn rowid(&self) -> rusqlite::Result<i64> {
        let key = || Ok(self.cursor.as_ref().context("the scan has not started")?.key(self.rows.start));
        guard(|| key().map(|key| self.shape.rowid(&self.identity, key)))
    }
}
