//! Any table function of ours as an eponymous virtual table.

use std::borrow::Cow;
use std::ffi::{CStr, CString};
use std::sync::Arc;

use anyhow::{Context, Result};
use rusqlite::vtab::{IndexInfo, Module, VTab, VTabConfig, VTabConnection};
use rusqlite::{Connection, ffi};

use super::cursor::VirtualCursor;
use super::plan::QueryPlan;
use super::shape::TableShape;
use super::statements::Statements;
use super::values::guard;
use crate::api::Function;

pub fn register(connection: &Connection, function: &'static Function, statements: &Arc<Statements>) -> Result<()> {
    const MODULE: Module<VirtualTable> = Module::eponymous_only_module();
    for &choice in function.fixed_shapes {
        let name = choice.map_or(function.name.into(), |(_, choice)| format!("{}_{choice}", function.name));
        connection.create_module(
            name.as_str(),
            &MODULE,
            Some(Arc::new(TableShape::new(function, choice, statements.clone())?)),
        )?;
    }
    Ok(())
}

/// SQLite writes to `base` while cursors are open, so they share the shape and hold no reference to this.
#[repr(C)]
struct VirtualTable {
    base: ffi::sqlite3_vtab,
    shape: Arc<TableShape>,
}

// SAFETY: the struct is `repr(C)` and starts with `sqlite3_vtab`.
unsafe impl VTab<'_> for VirtualTable {
    type Aux = Arc<TableShape>;
    type Cursor = VirtualCursor;

    fn connect(
        connection: &mut VTabConnection,
        shape: Option<&Arc<TableShape>>,
        _module: &[u8],
        _database: &[u8],
        _table: &[u8],
        _arguments: &[&[u8]],
    ) -> rusqlite::Result<(Cow<'static, CStr>, Self)> {
        guard(|| {
            // These tables read files, so the views and triggers of an untrusted database may not use them.
            connection.config(VTabConfig::DirectOnly)?;
            let shape = shape.context("the table has no shape")?.clone();
            Ok((CString::new(shape.declaration())?.into(), VirtualTable { base: ffi::sqlite3_vtab::default(), shape }))
        })
    }

    fn best_index(&self, info: &mut IndexInfo) -> rusqlite::Result<bool> {
        guard(|| {
            let Some(plan) = QueryPlan::choose(&self.shape, info) else { return Ok(false) };
            info.set_idx_str(&serde_json::to_string(&plan)?);
            Ok(true)
        })
    }

    fn open(&mut self) -> rusqlite::Result<VirtualCursor> {
        guard(|| Ok(VirtualCursor::new(self.shape.clone())))
    }
}
