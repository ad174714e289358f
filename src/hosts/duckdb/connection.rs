//! The connection that `LOAD` uses to register functions and create macros.

use anyhow::{Result, ensure};
use libduckdb_sys as ffi;

use super::handle::{Owned, borrowed_string, c_string};

pub struct Connection(pub Owned<ffi::duckdb_connection>);

impl Connection {
    /// # Safety
    /// `database` must be open.
    pub unsafe fn open(database: ffi::duckdb_database) -> Result<Self> {
        // SAFETY: by the contract; the new connection is ours to close.
        unsafe {
            let mut connection = Owned::new(std::ptr::null_mut(), ffi::duckdb_disconnect);
            ensure!(
                ffi::duckdb_connect(database, &mut connection.raw) == ffi::DuckDBSuccess,
                "cannot connect to the database"
            );
            Ok(Connection(connection))
        }
    }

    pub fn execute(&self, sql: &str) -> Result<()> {
        self.query(sql).map(drop)
    }

    /// The result of a query that gives one BIGINT.
    pub fn count(&self, sql: &str) -> Result<i64> {
        let result = self.query(sql)?;
        // SAFETY: the chunk is ours to destroy, and is read only if it exists, which means that it has a row.
        unsafe {
            let chunk = Owned::new(ffi::duckdb_fetch_chunk(result.raw), ffi::duckdb_destroy_data_chunk);
            ensure!(!chunk.raw.is_null(), "no result from: {sql}");
            super::read::InputVector::new(ffi::duckdb_data_chunk_get_vector(chunk.raw, 0)).get(0)?.integer()
        }
    }

    fn query(&self, sql: &str) -> Result<Owned<ffi::duckdb_result>> {
        // SAFETY: a result is a plain C struct that DuckDB fills in, and that must be destroyed even after a failure.
        unsafe {
            let mut result = Owned::new(std::mem::zeroed(), ffi::duckdb_destroy_result);
            let state = ffi::duckdb_query(self.0.raw, c_string(sql).as_ptr(), &mut result.raw);
            ensure!(state == ffi::DuckDBSuccess, "{}", borrowed_string(ffi::duckdb_result_error(&mut result.raw)));
            Ok(result)
        }
    }
}
