//! Paths: their parts, their order, and where they lead.

use std::path::Path;

use anyhow::Result;
use percent_encoding::percent_decode_str;

use super::system;

/// Puts `R2` before `R10`.
pub fn sort_naturally(paths: &mut [String]) {
    let folder = |path: &str| path.len() - file_name(path).len();
    let first = paths.first().map(|path| &path[..folder(path)]);
    let shared = first.filter(|first| paths.iter().all(|path| path.starts_with(first))).map_or(0, str::len);
    paths.sort_unstable_by(|a, b| natord::compare(&a[shared..], &b[shared..]).then_with(|| a.cmp(b)));
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn join(directory: &str, name: &str) -> String {
    let separator = if directory.is_empty() || directory.ends_with('/') { "" } else { "/" };
    [directory, separator, name].concat()
}

pub fn is_remote(path: &str) -> bool {
    path.contains("://")
}

pub fn is_hidden(path: &str) -> bool {
    file_name(path).starts_with('.')
}

pub fn is_pattern(path: &str) -> bool {
    path.contains(['*', '?', '['])
}

/// DuckDB's settings `home_directory` and `file_search_path`, which say where a path leads.
#[derive(Default)]
pub struct Places {
    pub home: Option<String>,
    pub search_path: Option<String>,
}

impl Places {
    /// Where to look for a path, in order: as it is written and, if it is relative, in each folder of the search path.
    pub fn candidates(&self, path: &str) -> Vec<String> {
        let path = self.plain(path);
        if is_remote(&path) || Path::new(&path).has_root() {
            return vec![path];
        }
        let folders = self.search_path.iter().flat_map(|folders| folders.split(','));
        let elsewhere: Vec<String> = folders.map(|folder| join(&self.plain(folder.trim()), &path)).collect();
        [vec![path], elsewhere].concat()
    }

    /// The first candidate that is there. For a glob, what comes before its first wildcard must be.
    pub fn existing(&self, path: &str) -> Option<String> {
        self.candidates(path).into_iter().find(|candidate| {
            let is_plain = |part: &&Path| part.to_str().is_some_and(|part| !is_pattern(part));
            let plain_start = Path::new(candidate).ancestors().find(is_plain);
            // A path may also lead into an archive.
            Path::new(candidate).ancestors().any(Path::is_file)
                || plain_start.is_some_and(|start| start.exists() || glob_matches_here(candidate, start))
        })
    }

    /// The path as it reads from any working directory, and under any settings.
    pub fn absolute(&self, path: &str) -> Result<String> {
        let path = self.existing(path).unwrap_or_else(|| self.plain(path));
        if is_remote(&path) {
            return Ok(path);
        }
        Ok(system::with_slashes(&std::path::absolute(path)?.to_string_lossy()))
    }

    /// Without `file://`, and with `~` spelt out.
    fn plain(&self, path: &str) -> String {
        let url = ["file://localhost/", "file:///", "file:/"].iter().find_map(|scheme| path.strip_prefix(scheme));
        if let Some(rest) = url.filter(|rest| !rest.starts_with('/')) {
            return system::path_of_url(&system::with_slashes(rest));
        }
        if is_remote(path) {
            return path.to_owned();
        }
        let path = system::with_slashes(path);
        let below_home = if path == "~" { Some("") } else { path.strip_prefix("~/") };
        let home = || self.home.clone().or_else(|| Some(std::env::home_dir()?.to_string_lossy().into_owned()));
        match below_home.and_then(|rest| Some((home()?, rest))) {
            Some((home, rest)) => join(&system::with_slashes(&home), rest),
            None => path,
        }
    }
}

/// A glob such as `*.parquet` has no folder whose presence would tell.
fn glob_matches_here(pattern: &str, plain_start: &Path) -> bool {
    plain_start.as_os_str().is_empty() && glob::glob(pattern).is_ok_and(|mut matches| matches.next().is_some())
}

/// The name and value of each folder such as `site=north` on the way to a file, outermost first.
pub fn partitions(path: &str) -> impl Iterator<Item = (&str, Option<String>)> {
    let folders = path[..path.len() - file_name(path).len()].split('/');
    let pairs = folders.filter_map(|folder| folder.split_once('='));
    pairs.filter(|(name, value)| !name.is_empty() && !name.contains('?') && !value.contains('=')).map(
        |(name, value)| {
            let is_null = ["NULL", "__HIVE_DEFAULT_PARTITION__"].contains(&value);
            (name, (!is_null).then(|| percent_decode_str(value).decode_utf8_lossy().into_owned()))
        },
    )
}
