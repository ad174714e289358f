//! Any table of a campaign as an eponymous virtual table. The source and the options are its hidden columns.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use rusqlite::types::{Value as Sql, ValueRef};
use rusqlite::vtab::{
    Context, Filters, IndexConstraintOp as Op, IndexInfo, Module, VTab, VTabConfig, VTabConnection, VTabCursor,
};
use rusqlite::{Connection, ffi};
use serde::{Deserialize, Serialize};

use super::{guard, values};
use crate::api::{Arguments, Cells, Cursor, Files, Function, Heading, Parameter, quote};
use crate::files::LocalFiles;

const STRETCH_ROWS: usize = 1024;

/// A virtual table's columns are fixed, so the options that change them are chosen when it is registered.
#[derive(Clone)]
struct Definition {
    function: &'static Function,
    fixed: Arguments,
}

pub fn register(connection: &Connection, catalog: crate::catalog::Catalog) -> rusqlite::Result<()> {
    const MODULE: Module<VirtualTable> = Module::eponymous_only_module();
    for function in catalog.relations().filter_map(|relation| relation.function) {
        let mut fixed = Arguments { options: vec![(Parameter::Filename, true.into())], ..Arguments::default() };
        connection.create_module(function.name, &MODULE, Some(Definition { function, fixed: fixed.clone() }))?;
        if function.options.contains(&Parameter::Layout) {
            fixed.options.push((Parameter::Layout, "proteo".into()));
            connection.create_module(
                format!("{}_proteo", function.name).as_str(),
                &MODULE,
                Some(Definition { function, fixed }),
            )?;
        }
    }
    Ok(())
}

/// Its columns are the source, `options` and then `headings`: a call's arguments go to the first hidden columns.
#[repr(C)]
struct VirtualTable {
    base: ffi::sqlite3_vtab,
    definition: Definition,
    headings: Vec<Heading>,
    options: Vec<Parameter>,
}

/// What `best_index` tells `filter`.
#[derive(Default, Serialize, Deserialize)]
struct QueryPlan {
    /// SQLite's mask of the columns in use.
    columns: u64,
    /// What each value passed to `filter` is.
    values: Vec<Role>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Role {
    /// The source is argument 0.
    Argument(usize),
    /// A bound on `run_id`, which lies this far from the value.
    LowestRun(i64),
    HighestRun(i64),
    OnlyRun,
}

// SAFETY: the struct is `repr(C)` and starts with `sqlite3_vtab`.
unsafe impl<'a> VTab<'a> for VirtualTable {
    type Aux = Definition;
    type Cursor = VirtualCursor<'a>;

    fn connect(
        connection: &mut VTabConnection,
        definition: Option<&Definition>,
        _module: &[u8],
        _database: &[u8],
        _table: &[u8],
        _arguments: &[&[u8]],
    ) -> rusqlite::Result<(Cow<'static, CStr>, Self)> {
        // These tables read files, so the views and triggers of an untrusted database may not use them.
        connection.config(VTabConfig::DirectOnly)?;
        guard(|| {
            let definition = definition.context("the table has no definition")?.clone();
            let headings = (definition.function.headings)(&definition.fixed)?;
            let has_filename_option = definition.function.options.contains(&Parameter::Filename);
            let options: Vec<Parameter> =
                definition.function.options.iter().copied().filter(|&option| option != Parameter::Filename).collect();
            let declare = |heading: &Heading| {
                let hidden =
                    if has_filename_option && heading.name == Parameter::Filename.name() { " HIDDEN" } else { "" };
                format!("{} {}{hidden}", quote::name(&heading.name), values::declared_type(&heading.ty))
            };
            let arguments = ["source"].into_iter().chain(options.iter().map(|option| option.name()));
            let columns: Vec<String> =
                arguments.map(|name| format!("{name} HIDDEN")).chain(headings.iter().map(declare)).collect();
            let schema = CString::new(format!("CREATE TABLE x({})", columns.join(", ")))?;
            Ok((schema.into(), VirtualTable { base: ffi::sqlite3_vtab::default(), definition, headings, options }))
        })
    }

    fn best_index(&self, info: &mut IndexInfo) -> rusqlite::Result<bool> {
        let mut plan = QueryPlan { columns: info.col_used(), values: Vec::new() };
        let mut unusable = Vec::new();
        for (constraint, mut usage) in info.constraints_and_usages() {
            let Ok(column) = usize::try_from(constraint.column()) else { continue };
            let role = match (column.checked_sub(1 + self.options.len()), constraint.operator()) {
                (None, Op::SQLITE_INDEX_CONSTRAINT_EQ) => Role::Argument(column),
                // Only where `run_id` leads the key. In `check_runs`, skipping runs would change what is found of a file.
                (Some(0), operator) if self.headings[0].name == "run_id" => match operator {
                    Op::SQLITE_INDEX_CONSTRAINT_EQ => Role::OnlyRun,
                    Op::SQLITE_INDEX_CONSTRAINT_GE => Role::LowestRun(0),
                    Op::SQLITE_INDEX_CONSTRAINT_GT => Role::LowestRun(1),
                    Op::SQLITE_INDEX_CONSTRAINT_LE => Role::HighestRun(0),
                    Op::SQLITE_INDEX_CONSTRAINT_LT => Role::HighestRun(-1),
                    _ => continue,
                },
                _ => continue,
            };
            if !constraint.is_usable() {
                unusable.push(role);
            } else if !plan.values.contains(&role) {
                plan.values.push(role);
                usage.set_argv_index(plan.values.len() as c_int);
                usage.set_omit(matches!(role, Role::Argument(_)));
            }
        }
        let runs = plan.values.iter().filter(|role| !matches!(role, Role::Argument(_)));
        let rows = runs.fold(1_000_000, |rows, &role| rows / if role == Role::OnlyRun { 1000 } else { 2 });
        info.set_estimated_rows(rows);
        info.set_estimated_cost(1000.0 + rows as f64);
        info.set_idx_str(&guard(|| Ok(serde_json::to_string(&plan)?))?);
        Ok(unusable.iter().all(|role| !matches!(role, Role::Argument(_)) || plan.values.contains(role)))
    }

    fn open(&'a mut self) -> rusqlite::Result<VirtualCursor<'a>> {
        Ok(VirtualCursor { base: ffi::sqlite3_vtab_cursor::default(), table: self, state: Position::default() })
    }
}

#[repr(C)]
struct VirtualCursor<'a> {
    base: ffi::sqlite3_vtab_cursor,
    table: &'a VirtualTable,
    state: Position,
}

#[derive(Default)]
struct Position {
    cursor: Option<Box<dyn Cursor>>,
    /// The columns in use: where each is among ours, and among the bound table's.
    used: Vec<(usize, usize)>,
    /// The current stretch of every column. A single value stands for all rows.
    cells: Vec<Vec<Sql>>,
    rows: std::ops::Range<usize>,
    row_id: i64,
}

impl VirtualCursor<'_> {
    fn start(&mut self, plan: &QueryPlan, given: &Filters) -> Result<()> {
        let VirtualTable { definition, headings, options, .. } = self.table;
        let mut cells = vec![vec![Sql::Null]; headings.len() + 1 + options.len()];
        let mut arguments = definition.fixed.clone();
        let (mut lowest, mut highest) = (0, i64::MAX);
        for (&role, value) in plan.values.iter().zip(given.iter()) {
            match (role, value) {
                (Role::Argument(index), _) => {
                    match index.checked_sub(1).map(|option| options[option]) {
                        None => arguments.source = crate::api::paths(&values::source(value)?)?,
                        Some(option) => arguments.options.push((option, values::option(value, &option.ty())?)),
                    }
                    cells[index] = vec![value.try_into()?];
                }
                // SQLite checks these constraints again, so bounds of other types can be left to it.
                (Role::LowestRun(step), ValueRef::Integer(id)) => lowest = lowest.max(id.saturating_add(step)),
                (Role::HighestRun(step), ValueRef::Integer(id)) => highest = highest.min(id.saturating_add(step)),
                (Role::OnlyRun, ValueRef::Integer(id)) => (lowest, highest) = (lowest.max(id), highest.min(id)),
                _ => {}
            }
        }
        let name = definition.function.name;
        ensure!(!arguments.source.is_empty(), "{name} needs a source, as in {name}('runs.parquet')");
        arguments.run_bounds = Some((lowest, highest));
        let files: Files = Arc::new(LocalFiles);
        let table = (definition.function.bind)(&files, &arguments)?;
        let bound = table.headings();
        let position = |heading: &Heading| bound.iter().position(|other| other.name == heading.name);
        let positions = headings.iter().map(position).collect::<Option<Vec<usize>>>();
        let positions = positions.with_context(|| format!("in SQLite, that layout is the function {name}_proteo"))?;
        // The mask's last bit stands for all columns from there on.
        let used: Vec<_> = (1 + options.len()..)
            .zip(positions)
            .filter(|(column, _)| (plan.columns >> column.min(&63)) & 1 == 1)
            .collect();
        let scan = table.scan(&used.iter().map(|&(_, position)| position).collect::<Vec<_>>())?;
        self.state = Position { cursor: Some((scan.cursor)()), used, cells, ..Position::default() };
        self.state.next_stretch()
    }
}

impl Position {
    fn next_stretch(&mut self) -> Result<()> {
        let cursor = self.cursor.as_mut().context("the scan has not started")?;
        self.rows = 0..cursor.advance(STRETCH_ROWS)?;
        for &(column, position) in self.used.iter().filter(|_| !self.rows.is_empty()) {
            self.cells[column] = match cursor.cells(position) {
                Cells::Same(value) => vec![values::to_sql(value)],
                cells => self.rows.clone().map(|row| values::to_sql(cells.get(row))).collect(),
            };
        }
        Ok(())
    }
}

// SAFETY: the struct is `repr(C)` and starts with `sqlite3_vtab_cursor`.
unsafe impl VTabCursor for VirtualCursor<'_> {
    fn filter(&mut self, _: c_int, plan: Option<&str>, given: &Filters) -> rusqlite::Result<()> {
        guard(|| self.start(&serde_json::from_str(plan.unwrap_or_default())?, given))
    }

    fn next(&mut self) -> rusqlite::Result<()> {
        self.state.rows.start += 1;
        self.state.row_id += 1;
        if self.eof() { guard(|| self.state.next_stretch()) } else { Ok(()) }
    }

    fn eof(&self) -> bool {
        self.state.rows.is_empty()
    }

    fn column(&self, result: &mut Context, column: c_int) -> rusqlite::Result<()> {
        let cells = self.state.cells.get(column as usize);
        result.set_result(
            cells.and_then(|cells| cells.get(self.state.rows.start).or(cells.first())).unwrap_or(&Sql::Null),
        )
    }

    fn rowid(&self) -> rusqlite::Result<i64> {
        Ok(self.state.row_id)
    }
}
