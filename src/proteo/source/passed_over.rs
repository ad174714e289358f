//! What a source's folders and globs hold beside the files that are read, and why each is not read.

use std::collections::HashSet;

use super::snapshot::{SEARCH_DEPTH, Snapshot};
use crate::files::Storage;
use crate::files::scan::{Met, PassedOver, walk};
use crate::proteo::formats::recognise::{by_content, by_name, holds_no_runs, names, table_format};

const IN_OTHER_FOLDER: &str = "its folder lies beside the results, and is neither a Run folder nor a partition";

/// In natural order. Each file is looked at only when its turn comes.
pub fn passed_over<'a>(storage: &'a Storage, snapshot: &'a Snapshot) -> impl Iterator<Item = PassedOver> + 'a {
    let read: HashSet<&str> = snapshot.files.iter().map(|(path, _)| &**path).collect();
    let globals = read.iter().filter(|path| names::is_global(path));
    let sets: HashSet<&str> = globals.filter_map(|path| Some(names::SetName::of(path)?.prefix)).collect();
    let is_read = move |path: &str| {
        read.contains(path)
            || names::SetName::of(path).is_some_and(|name| name.is_of_group() && sets.contains(name.prefix))
    };
    let beside: HashSet<&String> =
        snapshot.met.iter().filter(|path| !is_read(path) && !snapshot.searched.contains(*path)).collect();
    let met = walk(storage, beside.iter().copied().cloned().collect(), SEARCH_DEPTH);
    met.filter(move |met| !is_read(&met.path)).map(move |met| {
        let is_in_other_folder = met.obstacle.is_none() && !beside.contains(&met.path);
        let file = judge(storage, met);
        if is_in_other_folder && file.format.is_some() { PassedOver { reason: IN_OTHER_FOLDER, ..file } } else { file }
    })
}

pub fn judge(storage: &Storage, Met { path, obstacle }: Met) -> PassedOver {
    if let Some(obstacle) = obstacle {
        return PassedOver::behind(path, obstacle);
    }
    let (format, reason) = if names::is_global(&path) {
        (Some("raw"), "another copy of this Global file is read")
    } else if names::SetName::of(&path).is_some_and(|name| name.is_of_group()) {
        (Some("raw"), "it is a group's file, and the Global file of its set is not among those that are read")
    } else if matches!(storage.size(&path), Ok(0)) {
        (None, "it is empty")
    } else {
        match by_name(&path).or_else(|| by_content(storage, &path)) {
            Some(format) if holds_no_runs(storage, &path, format) => (None, "it holds no runs"),
            Some(format) if table_format(&path).is_some() => {
                (Some(format.name()), "results in another format are read in its place")
            }
            Some(format) => (Some(format.name()), "its name does not end like that of a file of runs"),
            None if storage.read(&path).is_err() => (None, "it cannot be opened"),
            None => (None, "it holds no runs"),
        }
    };
    PassedOver { path, format, reason }
}
