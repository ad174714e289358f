//! Everything below a folder: its files, and what stands in the way of a search.

use crate::files::archive::is_archive;
use crate::files::paths::{is_hidden, sort_naturally};
use crate::files::storage::Storage;

/// Why something in a folder is not read, whatever the subject.
#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    Hidden,
    Archive,
    LinkedFolder,
    Pipe,
    Unlistable,
    TooDeep,
}

impl Obstacle {
    /// `None` for a file that can be read, and for a folder that a search enters.
    fn at(storage: &Storage, path: &str) -> Option<Obstacle> {
        if is_hidden(path) {
            Some(Obstacle::Hidden)
        } else if storage.is_subfolder(path).unwrap_or(false) {
            None
        } else if is_archive(path) {
            Some(Obstacle::Archive)
        } else if storage.is_directory(path).unwrap_or(false) {
            Some(Obstacle::LinkedFolder)
        } else {
            storage.is_pipe(path).then_some(Obstacle::Pipe)
        }
    }

    pub fn reason(self) -> &'static str {
        match self {
            Obstacle::Hidden => "it is hidden, as its name starts with . or _",
            Obstacle::Archive => "an archive is read only when it is named, and never within another",
            Obstacle::LinkedFolder => "it is a link to a folder, which is followed when it is named",
            Obstacle::Pipe => "a pipe is read only when it is named",
            Obstacle::Unlistable => "it cannot be listed",
            Obstacle::TooDeep => "it lies too deep to be searched",
        }
    }

    /// What it is, if it may have files in it.
    pub fn container(self) -> Option<&'static str> {
        match self {
            Obstacle::Archive => Some("archive"),
            Obstacle::LinkedFolder | Obstacle::Unlistable => Some("folder"),
            Obstacle::Hidden | Obstacle::Pipe | Obstacle::TooDeep => None,
        }
    }
}

/// A file, or something that was not entered.
pub struct Met {
    pub path: String,
    pub obstacle: Option<Obstacle>,
}

/// These paths in natural order, each folder among them replaced by all that is below it, down to `most_levels`.
/// A folder is listed only when its turn comes.
pub fn walk(storage: &Storage, mut paths: Vec<String>, most_levels: usize) -> impl Iterator<Item = Met> + '_ {
    sort_naturally(&mut paths);
    let mut pending: Vec<(String, usize)> = paths.into_iter().rev().map(|path| (path, 0)).collect();
    std::iter::from_fn(move || {
        loop {
            let (path, depth) = pending.pop()?;
            let obstacle = Obstacle::at(storage, &path);
            if obstacle.is_some() || !storage.is_directory(&path).unwrap_or(false) {
                return Some(Met { path, obstacle });
            }
            if depth > most_levels {
                return Some(Met { path, obstacle: Some(Obstacle::TooDeep) });
            }
            let Ok(mut entries) = storage.entries(&path) else {
                return Some(Met { path, obstacle: Some(Obstacle::Unlistable) });
            };
            sort_naturally(&mut entries);
            pending.extend(entries.into_iter().rev().map(|entry| (entry, depth + 1)));
        }
    })
}
