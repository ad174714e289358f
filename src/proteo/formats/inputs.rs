//! Which files a source stands for, and the format of each.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::format::Format;
use super::ipc::Ipc;
use super::json::Json;
use super::parquet::reader::Parquet;
use super::raw::set;
use crate::api::FileSystem;
use crate::files::{Match, entries, file_name, resolve, sort_naturally};

pub fn format_of(path: &str) -> &'static dyn Format {
    if set::is_global(path) { &set::Raw } else { table_format(path).unwrap_or(&Parquet) }
}

fn table_format(path: &str) -> Option<&'static dyn Format> {
    match extension(path).as_str() {
        "parquet" | "parq" | "pq" => Some(&Parquet),
        "arrow" | "feather" | "ipc" => Some(&Ipc),
        "json" | "jsonl" | "ndjson" => Some(&Json),
        _ => None,
    }
}

fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

/// The tables and Global files of a source: its paths in the order given, what each matches in natural order.
pub fn run_files(files: &dyn FileSystem, paths: &[String]) -> Result<Vec<String>> {
    let mut inputs = Vec::new();
    for path in paths {
        let found = match resolve(files, path)? {
            Match::File(path) => vec![path],
            Match::Directory(path) => in_directory(files, &path)?,
            Match::Glob(matches) => among(files, matches)?,
        };
        ensure!(!found.is_empty(), "{path}: found no R*_Global.out, Parquet, Arrow or JSON files");
        inputs.extend(found);
    }
    for path in &inputs {
        match extension(path).as_str() {
            "pkl" | "pickle" => {
                bail!("{path} is a pandas pickle. Convert it first: iter-expand convert {path} runs.parquet")
            }
            "out" if !set::is_global(path) => {
                bail!("{path}: name the R*_Global.out file of a result set, or its directory")
            }
            _ => {}
        }
    }
    Ok(inputs)
}

/// Raw results, here and in `Run*/`, or else tables. Beside raw results, a table is a copy and JSON a configuration.
fn in_directory(files: &dyn FileSystem, directory: &str) -> Result<Vec<String>> {
    let own = entries(files, directory)?;
    let mut sets = set::globals_of(&own);
    for path in &own {
        if file_name(path).to_ascii_lowercase().starts_with("run") && Path::new(path).is_dir() {
            sets.extend(set::globals_of(&entries(files, path)?));
        }
    }
    let mut found =
        if sets.is_empty() { own.into_iter().filter(|path| table_format(path).is_some()).collect() } else { sets };
    sort_naturally(&mut found);
    Ok(found)
}

/// A glob such as `*.out` also matches group files and scheduler logs, which are not inputs.
fn among(files: &dyn FileSystem, matches: Vec<String>) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for path in &matches {
        if Path::new(path).is_dir() {
            found.extend(in_directory(files, path)?);
        } else if set::is_global(path) || table_format(path).is_some() || extension(path) == "pkl" {
            found.push(path.clone());
        }
    }
    if found.is_empty() {
        return Ok(matches.into_iter().filter(|path| Path::new(path).is_file()).collect());
    }
    // `**` matches a directory and its `Run*/` folders, which that directory has brought already.
    sort_naturally(&mut found);
    found.dedup();
    Ok(found)
}
