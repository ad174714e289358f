//! All that is particular to DuckDB-Wasm.
//!
//! A page registers its files with DuckDB by name, in a flat map that no extension can list. So the page announces the
//! same names to `iter_announce`, and their slashes make the folders.

use std::collections::BTreeMap;
use std::io;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use duckdb::Connection;

use crate::api::{FileVersion, Missing, PathKind, Scalar, Stat, Type, Value, locked};

struct Announced {
    /// As it was registered.
    name: String,
    version: FileVersion,
}

/// By their paths without a root. Each call of `iter_announce` replaces them all, and is counted.
static FILES: Mutex<(u64, BTreeMap<String, Announced>)> = Mutex::new((0, BTreeMap::new()));

pub fn scalars() -> Vec<Scalar> {
    vec![Scalar::new("iter_announce", [Type::Any], Type::BigInt, |[files]| announce(files))]
}

/// Each file is its name, or a struct of its `name` and of when it was `written`, in milliseconds since 1970.
fn announce(files: &Value) -> Result<Value<'static>> {
    let mut known = locked(&FILES);
    known.0 += 1;
    let mut announced = BTreeMap::new();
    for (position, file) in (0..).zip(files.items()?.iter()) {
        let name = file.text().or_else(|_| file.field("name").text())?.to_owned();
        let since = file.field("written").as_integer().and_then(|milliseconds| milliseconds.try_into().ok());
        let written = since.and_then(|since| SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(since)));
        announced
            .insert(key(&name), Announced { name, version: FileVersion { identity: [known.0, position], written } });
    }
    known.1 = announced;
    Ok(known.1.len().into())
}

fn key(path: &str) -> String {
    path.split('/').filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>().join("/")
}

/// What the keys of a folder's files start with.
fn prefix(folder: &str) -> String {
    let key = key(folder);
    if key.is_empty() { key } else { key + "/" }
}

pub fn list(directory: &str) -> io::Result<Vec<String>> {
    let prefix = prefix(directory);
    let known = locked(&FILES);
    let below = known.1.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix));
    let mut names: Vec<String> = below.filter_map(|rest| rest.split('/').next()).map(String::from).collect();
    names.sort_unstable();
    names.dedup();
    if names.is_empty() { Err(io::ErrorKind::NotFound.into()) } else { Ok(names) }
}

pub fn stat(path: &str) -> Option<Stat> {
    let known = locked(&FILES);
    if let Some(file) = known.1.get(&key(path)) {
        return Some(Stat { kind: PathKind::File, is_link: false, version: file.version });
    }
    let prefix = prefix(path);
    let (_, first) = known.1.range(prefix.clone()..).next().filter(|(first, _)| first.starts_with(&prefix))?;
    // A folder is told from all others by its first file and its depth.
    let [announcement, position] = first.version.identity;
    let version =
        FileVersion { identity: [announcement << 16 | prefix.split('/').count() as u64, position], written: None };
    Some(Stat { kind: PathKind::Folder, is_link: false, version })
}

/// DuckDB-Wasm would open any name: one that was never registered becomes a new file.
pub fn name_to_open(path: &str) -> Result<String> {
    if crate::files::is_remote(path) {
        return Ok(path.to_owned());
    }
    Ok(locked(&FILES).1.get(&key(path)).ok_or(Missing)?.name.clone())
}

pub fn load_pinned_file(_: &Connection) -> Result<()> {
    bail!("DuckDB-Wasm has no pinned file")
}

// Releases before DuckDB 2.0 export these two with each 64-bit argument split in two, so to import them would fail the
// `LOAD`. Nothing here reads through the C library.
#[unsafe(no_mangle)]
extern "C" fn lseek(_file: i32, _offset: i64, _whence: i32) -> i64 {
    -1
}

#[unsafe(no_mangle)]
extern "C" fn pread(_file: i32, _buffer: *mut u8, _bytes: usize, _offset: i64) -> isize {
    -1
}
