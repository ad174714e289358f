//! What a source's folders and globs hold beside the files that are read, and why each is not read.

use std::collections::HashSet;

use anyhow::Result;

use super::snapshot::{SEARCH_DEPTH, Snapshot};
use crate::files::{Storage, is_archive, is_hidden, sort_naturally};
use crate::proteo::formats::recognise::{by_content, by_name, holds_no_runs, names, table_format};

const IN_OTHER_FOLDER: &str = "its folder lies beside the results, and is neither a Run folder nor a partition";

#[derive(Clone)]
pub struct PassedOver {
    pub path: String,
    /// What it seems to be, if it may hold runs.
    pub format: Option<&'static str>,
    pub reason: &'static str,
}

/// A file, or a folder that was not searched with all that is in it.
pub struct Leftover {
    pub path: String,
    is_folder: bool,
}

/// In natural order.
pub fn leftovers(storage: &Storage, snapshot: &Snapshot) -> Result<Vec<Leftover>> {
    let read: HashSet<&str> = snapshot.files.iter().map(|(path, _)| &**path).collect();
    let globals = read.iter().filter(|path| names::is_global(path));
    let sets: HashSet<&str> = globals.filter_map(|path| Some(names::SetName::of(path)?.prefix)).collect();
    let is_of_set =
        |path: &str| names::SetName::of(path).is_some_and(|name| name.is_of_group() && sets.contains(name.prefix));
    let is_left =
        |path: &&String| !read.contains(path.as_str()) && !snapshot.searched.contains(*path) && !is_of_set(path);
    let mut paths: Vec<String> = snapshot.met.iter().filter(is_left).cloned().collect();
    sort_naturally(&mut paths);
    paths.dedup();
    let leftover = |path: String| Ok(Leftover { is_folder: !is_hidden(&path) && storage.is_subfolder(&path)?, path });
    paths.into_iter().map(leftover).collect()
}

impl Leftover {
    /// The file itself, or each one below the folder. Each is looked at only when its turn comes.
    pub fn files<'a>(&self, storage: &'a Storage) -> impl Iterator<Item = PassedOver> + use<'a> {
        let is_in_folder = self.is_folder;
        let mut pending = vec![(self.path.clone(), 0)];
        std::iter::from_fn(move || {
            loop {
                let (path, depth) = pending.pop()?;
                if is_hidden(&path) || !storage.is_subfolder(&path).unwrap_or(false) {
                    let file = judge(storage, path);
                    let reason = if is_in_folder && file.format.is_some() { IN_OTHER_FOLDER } else { file.reason };
                    return Some(PassedOver { reason, ..file });
                }
                let mut entries = match storage.entries(&path) {
                    Ok(entries) if depth <= SEARCH_DEPTH => entries,
                    Ok(_) => return Some(PassedOver { path, format: None, reason: "it lies too deep to be searched" }),
                    Err(_) => return Some(PassedOver { path, format: Some("folder"), reason: "it cannot be listed" }),
                };
                sort_naturally(&mut entries);
                pending.extend(entries.into_iter().rev().map(|entry| (entry, depth + 1)));
            }
        })
    }
}

fn judge(storage: &Storage, path: String) -> PassedOver {
    let (format, reason) = if is_hidden(&path) {
        (None, "it is hidden")
    } else if is_archive(&path) {
        (Some("archive"), "an archive is read only when it is named, and never within another")
    } else if storage.is_directory(&path).unwrap_or(false) {
        (Some("folder"), "it is a link to a folder, which is followed only if it is a Run folder or a partition")
    } else if names::is_global(&path) {
        (Some("raw"), "another copy of this Global file is read")
    } else if names::SetName::of(&path).is_some_and(|name| name.is_of_group()) {
        (Some("raw"), "it is a group's file, and the Global file of its set is not among those that are read")
    } else if storage.is_pipe(&path) {
        (by_name(&path).map(|format| format.name()), "a pipe is read only when it is named")
    } else {
        match by_name(&path).or_else(|| by_content(storage, &path)) {
            Some(format) if holds_no_runs(storage, &path, format) => (None, "it holds no runs"),
            Some(format) if table_format(&path).is_some() => {
                (Some(format.name()), "results in another format are read in its place")
            }
            Some(format) => (Some(format.name()), "its name does not end like that of a file of runs"),
            None => (None, "it holds no runs"),
        }
    };
    PassedOver { path, format, reason }
}
