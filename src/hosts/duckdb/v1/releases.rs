//! Which releases of DuckDB can serve the extension, and where each keeps the functions of its C API.
//!
//! The extension needs DuckDB's file system, since only through that do the access settings hold. That became part
//! of the stable API in 1.5.6, but the functions have been there since 1.5.0, in a table that is known for each of
//! those releases. So the file is stamped with the first stable API, which every release loads, and asks for more here.

use std::ffi::{c_char, c_void};
use std::mem::offset_of;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};
use libduckdb_sys::*;

use super::calls::{borrowed_string, c_string};

/// `tools/build_extension.py` reads it here.
const STAMPED_API: &str = "v1.2.0";
const NEEDED_API: &str = "v1.5.6";

const SLOT_BYTES: usize = size_of::<usize>();
/// The table as `libduckdb-sys` reads it, which is longer than that of `NEEDED_API`.
const ALL_SLOTS: usize = size_of::<duckdb_ext_api_v1>() / SLOT_BYTES;
const NEEDED_SLOTS: usize = offset_of!(duckdb_ext_api_v1, duckdb_create_timestamp_tz_ns) / SLOT_BYTES;
/// Release 1.5.2 put this function into the middle of the table. We never call it.
const INSERTED_SLOT: usize = offset_of!(duckdb_ext_api_v1, duckdb_geometry_type_get_crs) / SLOT_BYTES;

/// Our copy of the table. A slot that the host lacks stays empty, so that a call to it panics instead of crashing.
static TABLE: OnceLock<[usize; ALL_SLOTS]> = OnceLock::new();

/// Makes DuckDB's functions callable through `libduckdb-sys`, and gives their table.
///
/// # Safety
/// The arguments must be those that DuckDB passes to an extension's entry point.
pub unsafe fn adopt_api(
    info: duckdb_extension_info,
    access: &duckdb_extension_access,
) -> Result<*const duckdb_ext_api_v1> {
    let get_api = access.get_api.context("DuckDB offers no API")?;
    // SAFETY: by the contract. No more slots are read than the release has, and every release tells its version.
    unsafe {
        let api = |version| get_api(info, c_string(version).as_ptr()).cast::<usize>();
        let stamped = api(STAMPED_API);
        ensure!(!stamped.is_null(), "DuckDB does not offer its C API {STAMPED_API}");
        let version = (*stamped.cast::<duckdb_ext_api_v1>()).duckdb_library_version.context("no version")?;
        let release = borrowed_string(version());
        let slots = match release.as_str() {
            "v1.5.0" | "v1.5.1" => {
                let mut slots = std::slice::from_raw_parts(stamped, NEEDED_SLOTS - 1).to_vec();
                slots.insert(INSERTED_SLOT, 0);
                slots
            }
            "v1.5.2" | "v1.5.3" | "v1.5.4" | "v1.5.5" => std::slice::from_raw_parts(stamped, NEEDED_SLOTS).to_vec(),
            // Any other release or development build must say itself that it has what we need.
            _ => {
                let needed = api(NEEDED_API);
                ensure!(
                    !needed.is_null(),
                    "iter_expand needs a release of DuckDB from 1.5.0 on, and this is {release}. Upgrade DuckDB, or \
                     open a file from `iter-expand publish`, which needs no extension"
                );
                std::slice::from_raw_parts(needed, NEEDED_SLOTS).to_vec()
            }
        };
        let table = std::array::from_fn(|slot| slots.get(slot).copied().unwrap_or(0));
        // A library is loaded once for each process, and has one table. With another build's, it would crash.
        ensure!(
            *TABLE.get_or_init(|| table) == table,
            "another build of DuckDB in this process has loaded this file already. \
             Copy the extension to another folder, and let each build load its own copy"
        );
        let ours = duckdb_extension_access { set_error: None, get_database: None, get_api: Some(our_table) };
        duckdb_rs_extension_api_init(info, &ours, NEEDED_API).map_err(|error| anyhow!(error))?;
        Ok(our_table(info, std::ptr::null()).cast())
    }
}

/// Stands in for DuckDB's `get_api`.
unsafe extern "C" fn our_table(_: duckdb_extension_info, _: *const c_char) -> *const c_void {
    TABLE.get().map_or(std::ptr::null(), |table| table.as_ptr().cast())
}
