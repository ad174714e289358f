//! Which files a source stands for, and the format of each.

use std::io::Read;

use anyhow::{Result, bail, ensure};

use super::csv::CSV;
use super::format::{Format, OTHER_HARNESSES};
use super::ipc::{self, Ipc};
use super::json::JSON;
use super::parquet::Parquet;
use super::pickle::Pickle;
use super::raw::{Raw, names};
use super::records::mentions_runs;
use crate::files::{Match, Storage, extension, file_name, resolve, sort_naturally};

/// How far below a folder without results they are looked for.
const SEARCH_DEPTH: usize = 4;

/// The endings of each table format. A folder's pickles and CSV files count only if it has none of the formats before
/// them, since they are what those were converted from.
const TABLES: [&[(&[&str], &dyn Format)]; 3] = [
    &[
        (&["parquet", "parq", "pq"], &Parquet),
        (&["arrow", "arrows", "feather", "ipc"], &Ipc),
        (&["json", "jsonl", "ndjson"], &JSON),
    ],
    &[(&["pkl", "pickle"], &Pickle)],
    &[(&["csv", "tsv"], &CSV)],
];

/// By its name. Where that says nothing, as for a pipe, by its first bytes.
pub fn format_of(storage: &Storage, path: &str) -> &'static dyn Format {
    let by_content = || -> Option<&'static dyn Format> {
        let mut start = Vec::new();
        storage.read(path).ok()?.0.take(8).read_to_end(&mut start).ok()?;
        match start[..] {
            _ if start.starts_with(ipc::FILE_MAGIC) || start.starts_with(ipc::CONTINUATION) => Some(&Ipc),
            [0x80, 2..=5, ..] => Some(&Pickle),
            [b'[' | b'{', ..] => Some(&JSON),
            [b'P', b'A', b'R', ..] => None,
            _ => mentions_runs(storage, path).ok()?.then_some(&CSV as _),
        }
    };
    if names::is_global(path) {
        &Raw
    } else {
        by_ending(path).map(|(_, format)| format).or_else(by_content).unwrap_or(&Parquet)
    }
}

pub fn config_id(path: &str) -> Option<i64> {
    names::SetName::of(path).filter(|_| names::is_global(path))?.id()
}

pub fn has_format_ending(path: &str) -> bool {
    by_ending(path).is_some()
        || ["out", "tar", "zip"].contains(&extension(path).1.as_str())
        || extension(path).0 != path
}

/// With its rank in `TABLES`.
fn by_ending(path: &str) -> Option<(usize, &'static dyn Format)> {
    let ending = extension(path).1;
    let mut formats =
        TABLES.iter().enumerate().flat_map(|(rank, formats)| formats.iter().map(move |format| (rank, format)));
    formats.find(|(_, (endings, _))| endings.contains(&ending.as_str())).map(|(rank, (_, format))| (rank, *format))
}

/// The tables and Global files of a source: its paths in the order given, what each matches in natural order.
pub fn run_files(storage: &Storage, paths: &[String]) -> Result<Vec<String>> {
    let mut inputs = Vec::new();
    for path in paths {
        let found = match resolve(storage, path)? {
            Match::File(path) => vec![path],
            Match::Directory(path) => at_or_below(storage, &path)?,
            Match::Glob(matches) => among(storage, matches)?,
        };
        ensure!(
            !found.is_empty(),
            "{path}: found no R*_Global.out, Parquet, Arrow or JSON files, and no pickle or CSV file of runs. {OTHER_HARNESSES}"
        );
        inputs.extend(found);
    }
    if let Some(path) = inputs.iter().find(|path| extension(path).1 == "out" && !names::is_global(path)) {
        bail!("{path}: name the R*_Global.out file of a result set, or its directory. {OTHER_HARNESSES}");
    }
    Ok(inputs)
}

/// A folder without results of its own stands for the one below it that has some.
fn at_or_below(storage: &Storage, directory: &str) -> Result<Vec<String>> {
    let (mut pending, mut qualified) = (vec![(directory.to_owned(), 0)], Vec::new());
    while let Some((folder, depth)) = pending.pop() {
        let found = in_directory(storage, &folder)?;
        if !found.is_empty() {
            qualified.push((folder, found));
        } else if depth < SEARCH_DEPTH {
            pending.extend(
                subfolders(storage, &storage.entries(&folder)?, |_| true)?.into_iter().map(|path| (path, depth + 1)),
            );
        }
    }
    if qualified.len() > 1 {
        let mut folders: Vec<String> = qualified.into_iter().map(|(folder, _)| folder).collect();
        sort_naturally(&mut folders);
        bail!(
            "{directory}: several folders below it hold results: {}. Name one, or list those to be pooled",
            folders.join(", ")
        );
    }
    Ok(qualified.pop().map(|(_, found)| found).unwrap_or_default())
}

fn subfolders(storage: &Storage, entries: &[String], has_name: fn(&str) -> bool) -> Result<Vec<String>> {
    let named = entries.iter().filter(|path| has_name(file_name(path)));
    named
        .filter_map(|path| storage.is_subfolder(path).map(|is_folder| is_folder.then(|| path.clone())).transpose())
        .collect()
}

/// Proteo's own `Run0`, `Run_12` or `Run0-41`, but not `runs_old` or `Run1.bak`.
fn is_run_folder(name: &str) -> bool {
    let rest = name.get(..3).filter(|start| start.eq_ignore_ascii_case("run")).map(|_| &name[3..]);
    rest.is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit() || b"_- ".contains(&byte)))
}

/// Raw results, here and in `Run*/`, or else tables; and the same of each partition folder. Beside raw results, a
/// table is a copy and JSON a configuration.
fn in_directory(storage: &Storage, directory: &str) -> Result<Vec<String>> {
    let own = storage.entries(directory)?;
    let mut found = names::globals_of(&own);
    for path in own.iter().filter(|path| is_run_folder(file_name(path))) {
        if storage.is_directory(path)? {
            found.extend(names::globals_of(&storage.entries(path)?));
        }
    }
    if found.is_empty() {
        found = tables(storage, &own)?;
    }
    if found.is_empty() {
        for path in subfolders(storage, &own, |name| name.contains('='))? {
            found.extend(at_or_below(storage, &path)?);
        }
    }
    sort_naturally(&mut found);
    Ok(found)
}

fn tables(storage: &Storage, paths: &[String]) -> Result<Vec<String>> {
    for wanted in 0..TABLES.len() {
        let is_table = |path: &&String| {
            by_ending(path).is_some_and(|(rank, format)| rank == wanted && !format.is_stray(storage, path))
        };
        let mut found = Vec::new();
        for path in paths.iter().filter(is_table) {
            // Dask and Spark call a folder of parts `runs.parquet`.
            found.extend((!storage.is_directory(path)?).then(|| path.clone()));
        }
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Ok(Vec::new())
}

/// A glob such as `*.out` also matches group files and scheduler logs, which are not inputs.
fn among(storage: &Storage, matches: Vec<String>) -> Result<Vec<String>> {
    let (mut found, mut files) = (Vec::new(), Vec::new());
    for path in matches {
        match storage.is_directory(&path)? {
            true => found.extend(in_directory(storage, &path)?),
            false if names::is_global(&path) => found.push(path),
            false => files.push(path),
        }
    }
    let is_copy = |path: &String| !found.is_empty() && by_ending(path).is_some_and(|(rank, _)| rank > 0);
    found.extend(tables(storage, &files.iter().filter(|path| !is_copy(path)).cloned().collect::<Vec<_>>())?);
    if found.is_empty() {
        return Ok(files);
    }
    // `**` matches a directory and its `Run*/` folders, which that directory has brought already.
    sort_naturally(&mut found);
    found.dedup();
    Ok(found)
}
