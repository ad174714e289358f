//! What this API lacks, from the operating system. `in_browser.rs` has the same for DuckDB-Wasm.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use duckdb::Connection;
use libduckdb_sys::duckdb_library_version;

use super::calls::borrowed_string;
use crate::api::{Scalar, quote};
pub use crate::files::local::{list, stat};
use crate::hosts::duckdb::PINNED_RELEASE;

pub fn scalars() -> Vec<Scalar> {
    Vec::new()
}

/// The name by which DuckDB opens a path.
pub fn name_to_open(path: &str) -> Result<String> {
    Ok(path.to_owned())
}

/// Loads the pinned file from beside this one, or says why not. The release is checked here too, as a setting can turn
/// off DuckDB's own check of the stamp.
pub fn load_pinned_file(connection: &Connection) -> Result<()> {
    // SAFETY: the string ends in NUL.
    let release = unsafe { borrowed_string(duckdb_library_version()) };
    ensure!(release == PINNED_RELEASE, "the pinned file is for DuckDB {PINNED_RELEASE}, and this is {release}");
    ensure!(std::env::var_os("ITER_EXPAND_API").is_none_or(|api| api != "v1"), "ITER_EXPAND_API is set to v1");
    let own_path = process_path::get_dylib_path().context("the system does not say where the extension lies")?;
    let path = own_path.with_file_name("iter_expand_v2.duckdb_extension");
    let shown = path.to_string_lossy();
    ensure!(stat(&shown).is_some(), "iter_expand_v2.duckdb_extension is not beside the portable file");
    let Err(by_path) = connection.execute_batch(&format!("LOAD {}", quote::text(&shown))) else { return Ok(()) };
    // From a signed repository, both files are installed in a folder of its name, and are trusted only by that name.
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let by_name = connection.execute_batch(&format!("LOAD iter_expand_v2 FROM {}", quote::name(&folder)));
    by_name.map_err(|_| anyhow!("the pinned file did not load: {by_path}"))
}
