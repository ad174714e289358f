//! Which statement a scan belongs to. SQLite does not tell a virtual table, and several may be under way at once.
//!
//! It does list the statements that are under way. A scan that starts while one of them is new belongs to that one.

use std::ffi::CStr;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, Weak};

use rusqlite::ffi;

use crate::api::{Statement, locked};

/// One execution of a prepared statement: its address, how often it has run, and a hash of its text.
type Execution = (usize, i32, u64);

pub struct Statements {
    /// The address of the connection, which outlives its virtual tables.
    database: usize,
    under_way: Mutex<Vec<UnderWay>>,
}

struct UnderWay {
    /// Its cursors hold it, and SQLite closes those when it ends.
    statement: Weak<Statement>,
    /// All executions that were under way when its first scan started, its own among them.
    known: Vec<Execution>,
    /// The plans that it has scanned by. Each is part of one prepared statement.
    plans: Vec<u64>,
}

impl Statements {
    /// # Safety
    /// `database` must stay open for as long as `of_scan` is called.
    pub unsafe fn new(database: *mut ffi::sqlite3) -> Self {
        Statements { database: database.expose_provenance(), under_way: Mutex::default() }
    }

    pub fn connection(&self) -> usize {
        self.database
    }

    /// The statement of a scan that is starting by this plan.
    pub fn of_scan(&self, plan: u64) -> Arc<Statement> {
        let mut under_way = locked(&self.under_way);
        under_way.retain(|other| other.statement.strong_count() > 0);
        let by_plan = under_way.iter().find(|other| other.plans.contains(&plan));
        if let Some(statement) = by_plan.and_then(|own| own.statement.upgrade()) {
            return statement;
        }
        let now = self.executions();
        if let Some(own) =
            under_way.iter_mut().rfind(|other| now.iter().all(|execution| other.known.contains(execution)))
            && let Some(statement) = own.statement.upgrade()
        {
            own.plans.push(plan);
            return statement;
        }
        let statement = Statement::start();
        under_way.push(UnderWay { statement: Arc::downgrade(&statement), known: now, plans: vec![plan] });
        statement
    }

    fn executions(&self) -> Vec<Execution> {
        let database = std::ptr::with_exposed_provenance_mut(self.database);
        let mut executions = Vec::new();
        // SAFETY: the connection is open, and is running this callback, so its statements stay as they are.
        unsafe {
            let mut prepared = ffi::sqlite3_next_stmt(database, std::ptr::null_mut());
            while !prepared.is_null() {
                let sql = ffi::sqlite3_sql(prepared);
                if ffi::sqlite3_stmt_busy(prepared) != 0 && !sql.is_null() {
                    let runs = ffi::sqlite3_stmt_status(prepared, ffi::SQLITE_STMTSTATUS_RUN, 0);
                    let text = foldhash::fast::FixedState::default().hash_one(CStr::from_ptr(sql));
                    executions.push((prepared.addr(), runs, text));
                }
                prepared = ffi::sqlite3_next_stmt(database, prepared);
            }
        }
        executions
    }
}
