//! The DuckDB host. One library serves two of its C APIs, and is shipped as two files with different stamps.
//!
//! ```text
//! iter_expand.duckdb_extension      v1, loads in 1.5.0 and later   scalar functions, the `iter` macros
//!   `- iter_expand_v2.duckdb_extension   v2, loads in one release   table functions, bare names
//! ```
//!
//! Where the second does not fit, the first registers the table functions itself.

mod file;
mod handle;
mod hold;
mod output;
mod scan;
pub mod v1;
#[cfg(not(target_family = "wasm"))]
pub mod v2;

/// The name of the function that does the work, where the one that users call is a macro of the pinned file's.
fn behind_macro(name: &str) -> String {
    format!("iter_behind_{name}")
}

/// The one release whose v2 API is that of our `libduckdb-sys`. `tools/build_extension.py` reads it here.
const PINNED_RELEASE: &str = "v2.0.1";
