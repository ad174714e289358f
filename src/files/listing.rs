//! What a path, a directory or a glob stands for.

use anyhow::{Context, Result, bail, ensure};
use glob::Pattern;

use super::archive::is_archive;
use super::paths::{file_name, is_remote, join, plain, sort_naturally};
use super::storage::Storage;
use crate::api::{MISSING, SETTINGS};

const NO_MATCH: &str = "no file matches";

pub enum Match {
    /// One file, which could be opened.
    File(String),
    /// A directory, an archive, or a folder in an archive.
    Directory(String),
    /// What a glob matches, in natural order: at least one file or directory.
    Glob(Vec<String>),
}

/// As DuckDB's own readers do, this looks for a relative path in the working directory, then along `file_search_path`.
pub fn resolve(storage: &Storage, path: &str) -> Result<Match> {
    ensure!(!path.is_empty(), "the path is empty");
    let [home, search_path] = SETTINGS.map(|name| storage.host.setting(name));
    let path = plain(path, home.clone());
    let is_absent = |found: &Result<Match>| {
        found.as_ref().is_err_and(|error| [MISSING, NO_MATCH].contains(&error.root_cause().to_string().as_str()))
    };
    let found = resolve_here(storage, &path).context(path.clone());
    if !is_absent(&found) || path.starts_with('/') || is_remote(&path) {
        return found;
    }
    let folders = search_path.iter().flat_map(|folders| folders.split(','));
    let elsewhere = folders.map(|folder| join(&plain(folder.trim(), home.clone()), &path));
    let mut others = elsewhere.map(|path| resolve_here(storage, &path).context(path)).filter(|found| !is_absent(found));
    match others.next().unwrap_or(found)? {
        Match::Glob(mut matches) => {
            for more in others {
                matches.extend(if let Match::Glob(more) = more? { more } else { Vec::new() });
            }
            Ok(Match::Glob(matches))
        }
        first => Ok(first),
    }
}

fn resolve_here(storage: &Storage, path: &str) -> Result<Match> {
    let literal = || match storage.is_directory(path)? {
        true => Ok(Match::Directory(path.into())),
        false => storage.size(path).map(|_| Match::File(path.into())),
    };
    let mut matches = if is_remote(path) && path.contains('*') {
        storage.host.remote_glob(path)?
    } else {
        match literal() {
            Err(_) if is_pattern(path) && !is_remote(path) => glob(storage, path)?,
            found => return found,
        }
    };
    ensure!(!matches.is_empty(), NO_MATCH);
    sort_naturally(&mut matches);
    Ok(Match::Glob(matches))
}

/// The files that these paths and globs stand for, whatever they are called. An archive stands for all that it holds.
pub fn text_files(storage: &Storage, paths: &[String]) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for path in paths {
        let matches = match resolve(storage, path)? {
            Match::Glob(matches) => matches,
            Match::Directory(path) if !is_archive(&path) => bail!("{path} is a directory; name a file or a glob"),
            Match::File(path) | Match::Directory(path) => vec![path],
        };
        for path in matches {
            found.extend(if is_archive(&path) { files_below(storage, &path)? } else { vec![path] });
        }
    }
    Ok(found)
}

/// At any depth, in natural order.
pub fn files_below(storage: &Storage, directory: &str) -> Result<Vec<String>> {
    let (mut pending, mut found) = (vec![directory.to_owned()], Vec::new());
    while let Some(directory) = pending.pop() {
        for path in storage.entries(&directory)? {
            match storage.is_directory(&path) {
                Ok(false) => found.push(path),
                _ => pending.extend(storage.is_subfolder(&path)?.then_some(path)),
            }
        }
    }
    sort_naturally(&mut found);
    Ok(found)
}

fn glob(storage: &Storage, pattern: &str) -> Result<Vec<String>> {
    let components: Vec<&str> = pattern.split('/').filter(|component| !component.is_empty()).collect();
    let mut paths = vec![String::from(if pattern.starts_with('/') { "/" } else { "" })];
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
            } else if *component == "**" {
                descend(storage, directory, &mut matches)?;
            } else {
                let pattern = Pattern::new(component)?;
                matches.extend(storage.entries(directory)?.into_iter().filter(|path| pattern.matches(file_name(path))));
            }
        }
        paths = matches;
    }
    Ok(paths)
}

/// Adds `directory` and all those below it.
fn descend(storage: &Storage, directory: &str, found: &mut Vec<String>) -> Result<()> {
    let mut pending = vec![directory.to_owned()];
    while let Some(directory) = pending.pop() {
        for path in storage.entries(&directory)? {
            pending.extend(storage.is_subfolder(&path)?.then_some(path));
        }
        found.push(directory);
    }
    Ok(())
}

fn is_pattern(path: &str) -> bool {
    path.contains(['*', '?', '['])
}
