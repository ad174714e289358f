//! What a path, a directory or a glob stands for.
//!
//! DuckDB's extension API cannot list directories. They are listed with `std::fs`, each only after the host permits it.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glob::{MatchOptions, Pattern};

use crate::api::FileSystem;

pub enum Match {
    /// One file, which could be opened.
    File(String),
    Directory(String),
    /// What a glob matches, in natural order: at least one file or directory.
    Glob(Vec<String>),
}

pub fn resolve(files: &dyn FileSystem, path: &str) -> Result<Match> {
    ensure!(!path.is_empty(), "the path is empty");
    let path = expand_home(path);
    if is_remote(&path) {
        ensure!(!path.contains('*'), "{path}: remote globs are not supported; pass a list of paths");
    } else if files.permit_listing(&path).is_ok() && Path::new(&path).is_dir() {
        return Ok(Match::Directory(path));
    }
    match files.open(&path) {
        Ok(_) => Ok(Match::File(path)),
        Err(_) if is_pattern(&path) && !is_remote(&path) => glob(files, &path).context(path).map(Match::Glob),
        Err(error) => Err(error.context(path)),
    }
}

/// The paths in a directory, in no order, without hidden ones.
pub fn entries(files: &dyn FileSystem, directory: &str) -> Result<Vec<String>> {
    let listed = if directory.is_empty() { "." } else { directory };
    files.permit_listing(listed)?;
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(listed).with_context(|| format!("cannot list {listed}"))? {
        let name = entry?.file_name();
        if !name.as_encoded_bytes().starts_with(b".") {
            paths.push(join(directory, &name.to_string_lossy()));
        }
    }
    Ok(paths)
}

/// Puts `R2` before `R10`.
pub fn sort_naturally(paths: &mut [String]) {
    paths.sort_unstable_by(|a, b| natord::compare(a, b).then_with(|| a.cmp(b)));
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The path as it reads from any working directory.
pub fn absolute(path: &str) -> Result<String> {
    if is_remote(path) {
        return Ok(path.into());
    }
    Ok(std::path::absolute(expand_home(path))?.to_string_lossy().into_owned())
}

fn glob(files: &dyn FileSystem, pattern: &str) -> Result<Vec<String>> {
    let components: Vec<&str> = pattern.split('/').filter(|component| !component.is_empty()).collect();
    let mut paths = vec![String::from(if pattern.starts_with('/') { "/" } else { "" })];
    for (depth, component) in components.iter().enumerate() {
        let is_last = depth + 1 == components.len();
        let mut matches = Vec::new();
        for directory in &paths {
            let literal = join(directory, component);
            // A directory may really be called `results [old]`.
            let exists = || files.permit_listing(&literal).is_ok() && Path::new(&literal).is_dir();
            if !is_last && (!is_pattern(component) || exists()) {
                matches.push(literal);
            } else if *component == "**" {
                descend(files, directory, &mut matches)?;
            } else if is_directory(files, directory)? {
                let pattern = Pattern::new(component)?;
                let is_match = |path: &String| pattern.matches_with(file_name(path), MatchOptions::new());
                matches.extend(entries(files, directory)?.into_iter().filter(is_match));
            }
        }
        paths = matches;
    }
    ensure!(!paths.is_empty(), "no file matches");
    sort_naturally(&mut paths);
    Ok(paths)
}

/// Adds `directory` and all those below it. Links are not followed, as they can form a cycle.
fn descend(files: &dyn FileSystem, directory: &str, found: &mut Vec<String>) -> Result<()> {
    if is_directory(files, directory)? {
        found.push(directory.into());
        for path in entries(files, directory)? {
            if Path::new(&path).symlink_metadata().is_ok_and(|entry| entry.is_dir()) {
                descend(files, &path, found)?;
            }
        }
    }
    Ok(())
}

fn is_directory(files: &dyn FileSystem, path: &str) -> Result<bool> {
    let path = if path.is_empty() { "." } else { path };
    files.permit_listing(path)?;
    Ok(Path::new(path).is_dir())
}

fn join(directory: &str, name: &str) -> String {
    let separator = if directory.is_empty() || directory.ends_with('/') { "" } else { "/" };
    [directory, separator, name].concat()
}

fn expand_home(path: &str) -> String {
    match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => join(&home.to_string_lossy(), rest),
        _ => path.into(),
    }
}

fn is_pattern(path: &str) -> bool {
    path.contains(['*', '?', '['])
}

fn is_remote(path: &str) -> bool {
    path.contains("://")
}

/// The files that these paths and globs stand for, whatever they are called.
pub fn text_files(files: &dyn FileSystem, paths: &[String]) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for path in paths {
        match resolve(files, path)? {
            Match::File(path) => found.push(path),
            Match::Glob(matches) => found.extend(matches),
            Match::Directory(path) => bail!("{path} is a directory; name a file or a glob"),
        }
    }
    Ok(found)
}
