//! What can be told from a path's text.

use anyhow::Result;
use percent_encoding::percent_decode_str;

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

/// Without `file://`, and with `~` spelt out: as `home`, or else as the user's home directory.
pub fn plain(path: &str, home: Option<String>) -> String {
    let schemes = ["file://localhost/", "file:///", "file:/"];
    if let Some(rest) =
        schemes.iter().find_map(|scheme| path.strip_prefix(scheme)).filter(|rest| !rest.starts_with('/'))
    {
        return join("/", rest);
    }
    let home = || home.or_else(|| Some(std::env::home_dir()?.to_string_lossy().into_owned()));
    let below_home = path.strip_prefix("~/").or((path == "~").then_some(""));
    below_home.and_then(|rest| Some(join(&home()?, rest))).unwrap_or_else(|| path.into())
}

/// The path as it reads from any working directory.
pub fn absolute(path: &str) -> Result<String> {
    let path = plain(path, None);
    Ok(if is_remote(&path) { path } else { std::path::absolute(path)?.to_string_lossy().into_owned() })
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
