//! What a path, a directory or a glob stands for.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glob::Pattern;

use super::compression::extension;
use super::paths::{Places, file_name, is_hidden, is_pattern, is_remote, join, sort_naturally};
use super::storage::Storage;
use super::system;
use crate::api::{Missing, PathKind};

pub enum Match {
    /// One file, which could be opened.
    File(String),
    /// A directory, an archive, or a folder in an archive.
    Directory(String),
    /// What a glob matches, in natural order: at least one file or directory.
    Glob(Vec<String>),
}

#[derive(Debug)]
struct NoMatch;

impl fmt::Display for NoMatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("no file matches")
    }
}

/// As DuckDB's own readers do, this looks for a relative path in the working directory, then along `file_search_path`.
pub fn resolve(storage: &Storage, path: &str) -> Result<Match> {
    ensure!(!path.is_empty(), "the path is empty");
    let mut first_absence = None;
    let mut matches = Vec::new();
    for (position, path) in Places::of(&storage.host).candidates(path).into_iter().enumerate() {
        match resolve_here(storage, &path).context(path) {
            Err(error) if error.is::<Missing>() || error.is::<NoMatch>() => _ = first_absence.get_or_insert(error),
            // A glob gathers its matches from all of the search path.
            Ok(Match::Glob(more)) if position > 0 => matches.extend(more),
            Ok(_) if !matches.is_empty() => {}
            found => return found,
        }
    }
    match first_absence {
        Some(error) if matches.is_empty() => Err(error),
        _ => Ok(Match::Glob(matches)),
    }
}

fn resolve_here(storage: &Storage, path: &str) -> Result<Match> {
    let literal = || {
        if storage.is_directory(path)? {
            return Ok(Match::Directory(path.into()));
        }
        storage.size(path).map(|_| Match::File(path.into()))
    };
    let mut matches = if is_remote(path) && path.contains('*') {
        storage.host.remote_glob(path)?
    } else {
        match literal() {
            Err(error) if is_remote(path) && extension(path).1.is_empty() => bail!(
                "{error:#}. If this is a folder: a remote one cannot be listed. Give its files by a glob, such as {} \
                 or {}, or give one archive of it",
                join(path, "*_Global.out"),
                join(path, "*.parquet")
            ),
            Err(_) if is_pattern(path) && !is_remote(path) => glob(storage, path)?,
            found => return found,
        }
    };
    ensure!(!matches.is_empty(), NoMatch);
    sort_naturally(&mut matches);
    matches.dedup();
    Ok(Match::Glob(matches))
}

/// The first place where a path leads to something that the user may see. It opens no archive and reads no pipe.
pub fn existing(storage: &Storage, path: &str) -> Option<String> {
    Places::of(&storage.host).candidates(path).into_iter().find(|candidate| {
        let mut ancestors = Path::new(candidate).ancestors().filter_map(Path::to_str);
        let leads_into_archive = ancestors.clone().any(|part| storage.visible_kind(part) == Some(PathKind::File));
        leads_into_archive
            || match ancestors.find(|part| !is_pattern(part)) {
                // A glob such as `*.parquet` has no folder whose presence would tell.
                Some("") | None => glob(storage, candidate).is_ok_and(|matches| !matches.is_empty()),
                Some(plain_start) => storage.visible_kind(plain_start).is_some(),
            }
    })
}

/// The path as it reads from any working directory, and under any settings. One that the user may not look at stays
/// as it is written.
pub fn absolute(storage: &Storage, path: &str) -> Result<String> {
    let found = existing(storage, path);
    if is_remote(path) || (found.is_none() && storage.host.permit_listing(".").is_err()) {
        return Ok(path.to_owned());
    }
    let plain = found.unwrap_or_else(|| Places::of(&storage.host).plain(path));
    Ok(system::with_slashes(&std::path::absolute(plain)?.to_string_lossy()))
}

fn visible_entries(storage: &Storage, directory: &str) -> Result<Vec<String>> {
    let mut entries = storage.entries(directory)?;
    entries.retain(|path| !is_hidden(path));
    Ok(entries)
}

fn glob(storage: &Storage, pattern: &str) -> Result<Vec<String>> {
    // It is `/`, a drive or a network share, or else empty.
    let root = Path::new(pattern).ancestors().last().and_then(Path::to_str).unwrap_or_default();
    let components: Vec<&str> = pattern[root.len()..].split('/').filter(|component| !component.is_empty()).collect();
    let mut paths = vec![root.to_owned()];
    for (depth, component) in components.iter().enumerate() {
        let is_last = depth + 1 == components.len();
        let mut matches = Vec::new();
        for directory in &paths {
            let literal = join(directory, component);
            // A directory may really be called `results [old]`.
            if !is_last && (!is_pattern(component) || storage.is_directory(&literal).unwrap_or(false)) {
                matches.push(literal);
                continue;
            }
            // Asked first, so that the error does not show what exists where the user may not look.
            storage.host.permit_listing(if directory.is_empty() { "." } else { directory })?;
            if !storage.is_directory(directory)? {
                continue;
            }
            if *component == "**" {
                matches.extend(folders_from(storage, directory)?);
            } else {
                let pattern = Pattern::new(component)?;
                // A pattern such as `_*.json` asks for hidden names.
                let list = if is_hidden(component) { Storage::entries } else { visible_entries };
                let entries = list(storage, directory)?;
                matches.extend(entries.into_iter().filter(|path| pattern.matches(file_name(path))));
            }
        }
        paths = matches;
    }
    Ok(paths)
}

/// `directory` and all those below it.
fn folders_from(storage: &Storage, directory: &str) -> Result<Vec<String>> {
    let mut pending = vec![directory.to_owned()];
    let mut found = Vec::new();
    while let Some(directory) = pending.pop() {
        for path in visible_entries(storage, &directory)? {
            if storage.is_subfolder(&path)? {
                pending.push(path);
            }
        }
        found.push(directory);
    }
    Ok(found)
}
