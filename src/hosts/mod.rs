//! The databases. Each adapts the catalog to its C API, names no subject, and holds no rule of its own.

pub mod duckdb;
#[cfg(not(target_family = "wasm"))]
pub mod sqlite;

/// The symbols that the databases look for. Each may be called only by its database, with the arguments that it passes.
macro_rules! entry_points {
    ($subjects:expr) => {
        #[allow(unsafe_code)]
        const _: () = {
            use libduckdb_sys as ffi;
            use $crate::catalog::Catalog;

            #[unsafe(no_mangle)]
            unsafe extern "C" fn iter_expand_init_c_api(
                info: ffi::duckdb_extension_info,
                access: *const ffi::duckdb_extension_access,
            ) -> bool {
                // SAFETY: DuckDB calls this at `LOAD`.
                unsafe { $crate::hosts::duckdb::v1::load(info, access, Catalog::new($subjects)) }
            }

            #[cfg(not(target_family = "wasm"))]
            #[unsafe(no_mangle)]
            unsafe extern "C" fn iter_expand_v2_init_c_api_v2(input: *mut ffi::v2::duckdb_v2_extension_input) {
                // SAFETY: DuckDB calls this at the `LOAD` of the pinned file.
                unsafe { $crate::hosts::duckdb::v2::load(input, Catalog::new($subjects)) }
            }

            #[cfg(not(target_family = "wasm"))]
            #[unsafe(no_mangle)]
            unsafe extern "C" fn sqlite3_iterexpand_init(
                database: *mut rusqlite::ffi::sqlite3,
                error: *mut *mut std::ffi::c_char,
                api: *mut rusqlite::ffi::sqlite3_api_routines,
            ) -> std::ffi::c_int {
                let register = |connection| $crate::hosts::sqlite::register(connection, Catalog::new($subjects));
                // SAFETY: SQLite calls this at `.load`, and `register` only registers.
                unsafe { rusqlite::Connection::extension_init2(database, error, api, register) }
            }
        };
    };
}

pub(crate) use entry_points;
