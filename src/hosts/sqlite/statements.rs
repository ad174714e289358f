//! Which statement a scan belongs to. SQLite does not tell a virtual table, and several may be under way at once.
//!
//! It does plan every scan while it compiles the statement, and it lists the statement that it is compiling first. So
//! each plan notes its compilation, and the scans of one compilation that are alive together share a statement.

use std::sync::{Arc, Mutex, Weak};

use rusqlite::ffi;

use crate::api::{Statement, locked};

pub struct Statements {
    /// The address of the connection, which outlives its virtual tables.
    database: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The number of the latest compilation.
    compilations: u64,
    /// The address of what it compiled. `None` once a scan has started, as the address may then be used again.
    compiling: Option<usize>,
    /// By compilation. Its cursors hold a statement, and SQLite closes those when it ends.
    under_way: Vec<(u64, Weak<Statement>)>,
}

impl Statements {
    /// # Safety
    /// `database` must stay open for as long as `compilation` is called.
    pub unsafe fn new(database: *mut ffi::sqlite3) -> Self {
        Statements { database: database.expose_provenance(), state: Mutex::default() }
    }

    pub fn connection(&self) -> usize {
        self.database
    }

    /// The number of the compilation that is asking for a plan.
    pub fn compilation(&self) -> u64 {
        let database = std::ptr::with_exposed_provenance_mut(self.database);
        // SAFETY: the connection is open, and is running this callback. The statement is only compared.
        let newest = unsafe { ffi::sqlite3_next_stmt(database, std::ptr::null_mut()) }.addr();
        let mut state = locked(&self.state);
        if state.compiling.replace(newest) != Some(newest) {
            state.compilations += 1;
        }
        state.compilations
    }

    /// The statement of a scan that is starting by a plan of this compilation.
    pub fn of_scan(&self, compilation: u64) -> Arc<Statement> {
        let mut state = locked(&self.state);
        state.compiling = None;
        state.under_way.retain(|(_, statement)| statement.strong_count() > 0);
        let running = state.under_way.iter().find(|(other, _)| *other == compilation);
        if let Some(statement) = running.and_then(|(_, statement)| statement.upgrade()) {
            return statement;
        }
        let statement = Statement::start();
        state.under_way.push((compilation, Arc::downgrade(&statement)));
        statement
    }
}
