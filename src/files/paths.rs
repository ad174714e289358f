//! Paths: their parts, their order, and where they lead.

use std::path::Path;

use percent_encoding::percent_decode_str;

use super::system;
use crate::api::{Files, SETTINGS, Value};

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

pub fn folder_of(path: &str) -> &str {
    match path.rsplit_once('/') {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None => ".",
    }
}

pub fn join(directory: &str, name: &str) -> String {
    let separator = if directory.is_empty() || directory.ends_with('/') { "" } else { "/" };
    [directory, separator, name].concat()
}

pub fn is_remote(path: &str) -> bool {
    path.contains("://")
}

/// Such a name is no part of its folder, as in pyarrow and Spark. A partition such as `_site=north` is.
pub fn is_hidden(path: &str) -> bool {
    let name = file_name(path);
    name.starts_with('.') || (name.starts_with('_') && !name.contains('='))
}

pub fn is_pattern(path: &str) -> bool {
    path.contains(['*', '?', '['])
}

/// DuckDB's settings `home_directory` and `file_search_path`, which say where a path leads.
pub struct Places {
    home: Option<String>,
    search_path: Option<String>,
}

impl Places {
    pub fn of(host: &Files) -> Self {
        let [home, search_path] = SETTINGS.map(|name| host.setting(name));
        Places { home, search_path }
    }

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

    /// Without `file://`, and with `~` spelt out.
    pub fn plain(&self, path: &str) -> String {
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

/// A whole number, or else text. `007` stays text, as its zeros would be lost.
pub fn partition_value(text: String) -> Value<'static> {
    text.parse().ok().filter(|whole: &i64| whole.to_string() == text).map_or(text.into(), Value::Int)
}
