//! All files of a source: those that are read, and those that are passed over, each with its reason.

use std::collections::HashSet;
use std::io::Read;

use anyhow::{Context, Result, ensure};

use super::walk::{Met, Obstacle, walk};
use crate::api::Doubt;
use crate::files::kind::TableKind;
use crate::files::listing::{Match, resolve};
use crate::files::storage::Storage;

/// A file that a subject is asked about.
pub struct Listed {
    pub path: String,
    /// The directory that brought it, unless a path or a glob names the file itself.
    pub directory: Option<String>,
}

/// What a subject says of a file.
pub enum Claim<T> {
    Own(T),
    /// With the reason why it is not read.
    Other(&'static str),
}

#[derive(Clone)]
pub struct PassedOver {
    pub path: String,
    /// What it seems to be, if it may hold runs or records.
    pub format: Option<&'static str>,
    pub reason: &'static str,
}

impl PassedOver {
    pub fn behind(path: String, obstacle: Obstacle) -> Self {
        let is_named_as_table = obstacle == Obstacle::Pipe && TableKind::by_name(&path).is_some();
        let format = obstacle.container().or(is_named_as_table.then_some("pipe"));
        PassedOver { path, format, reason: obstacle.reason() }
    }

    /// What an archive or a linked folder has in it. `None` for a file, and for what cannot be looked into.
    pub fn contents<'a>(&self, storage: &'a Storage) -> Option<impl Iterator<Item = Met> + use<'a>> {
        storage.is_directory(&self.path).ok().filter(|&is_directory| is_directory)?;
        Some(walk(storage, storage.entries(&self.path).ok()?, usize::MAX))
    }

    /// The doubt `skipped_file` in words, with its ways out. `things` are runs, records or results.
    pub fn doubt(&self, things: &str) -> String {
        format!(
            "it may hold {things} that are not among those read, and is passed over: {}. \
             Name the files to read, or go on without it with {}",
            self.reason,
            Doubt::SkippedFile.option()
        )
    }
}

pub struct Inventory<T> {
    /// The source's paths in the order given, and what each stands for in natural order.
    pub read: Vec<(Listed, T)>,
    pub passed_over: Vec<PassedOver>,
}

impl<T> Inventory<T> {
    /// A directory or an archive stands for all files below it. `claim` says which of them are the subject's.
    pub fn take(storage: &Storage, paths: &[String], claim: impl Fn(&Listed) -> Result<Claim<T>>) -> Result<Self> {
        let mut all = Inventory { read: Vec::new(), passed_over: Vec::new() };
        for path in paths {
            for (file, obstacle) in everything_in(storage, path)? {
                if let Some(obstacle) = obstacle {
                    all.passed_over.push(PassedOver::behind(file.path, obstacle));
                    continue;
                }
                match claim(&file).with_context(|| file.path.clone())? {
                    Claim::Own(own) => all.read.push((file, own)),
                    Claim::Other(reason) => all.passed_over.push(PassedOver { path: file.path, format: None, reason }),
                }
            }
        }
        // Another path of the source may name what one of them passes over.
        let read = all.read.iter().flat_map(|(file, _)| file.directory.iter().chain([&file.path]));
        let mut accounted: HashSet<String> = read.cloned().collect();
        all.passed_over.retain(|file| accounted.insert(file.path.clone()));
        Ok(all)
    }

    /// Those passed over that have a file in them which `is_own`, and which is no copy of one that is read.
    pub fn doubtful(&self, storage: &Storage, is_own: impl Fn(&Listed) -> bool) -> Vec<&PassedOver> {
        let checksums = std::cell::LazyCell::new(|| {
            self.read.iter().filter_map(|(file, _)| checksum(storage, &file.path)).collect::<HashSet<_>>()
        });
        let holds_more = |container: &&PassedOver| {
            let Some(mut contents) = container.contents(storage) else { return true };
            contents.any(|Met { path, obstacle }| match obstacle {
                Some(obstacle) => obstacle.container().is_some(),
                None => {
                    let file = Listed { path, directory: Some(container.path.clone()) };
                    is_own(&file) && checksum(storage, &file.path).is_none_or(|sum| !checksums.contains(&sum))
                }
            })
        };
        self.passed_over.iter().filter(|file| file.format.is_some()).filter(holds_more).collect()
    }
}

/// The size and the CRC of what a file holds.
fn checksum(storage: &Storage, path: &str) -> Option<(usize, u32)> {
    let mut input = storage.read(path).ok()?.0;
    let mut hasher = crc32fast::Hasher::new();
    let mut buffer = vec![0; 1 << 16];
    let mut size = 0;
    while let read @ 1.. = input.read(&mut buffer).ok()? {
        hasher.update(&buffer[..read]);
        size += read;
    }
    Some((size, hasher.finalize()))
}

/// All that a path or a glob stands for, once.
fn everything_in(storage: &Storage, path: &str) -> Result<Vec<(Listed, Option<Obstacle>)>> {
    let matches = match resolve(storage, path)? {
        Match::File(path) => return Ok(vec![(Listed { path, directory: None }, None)]),
        Match::Directory(path) => vec![path],
        Match::Glob(matches) => matches,
    };
    let mut found = Vec::new();
    for path in matches {
        if !storage.is_directory(&path).with_context(|| path.clone())? {
            found.push((Listed { path, directory: None }, None));
            continue;
        }
        for met in walk(storage, storage.entries(&path)?, usize::MAX) {
            found.push((Listed { path: met.path, directory: Some(path.clone()) }, met.obstacle));
        }
    }
    // `**` matches a folder and also each one below it.
    let mut seen = HashSet::new();
    found.retain(|(file, _)| seen.insert(file.path.clone()));
    Ok(found)
}

/// The files that these paths and globs stand for, whatever they are called. The statement lists them once.
pub fn text_files(storage: &Storage, paths: &[String]) -> Result<Vec<String>> {
    struct TextFiles(Vec<String>);
    let list = || {
        for path in paths {
            if let Match::Directory(directory) = resolve(storage, path)? {
                ensure!(storage.is_archive(&directory), "{directory} is a directory; name a file or a glob");
            }
        }
        let inventory = Inventory::take(storage, paths, |_| Ok(Claim::Own(())))?;
        if let Some(file) = inventory.doubtful(storage, |_| true).first() {
            anyhow::bail!("{}: it would be passed over: {}. Name the files to read", file.path, file.reason);
        }
        Ok(TextFiles(inventory.read.into_iter().map(|(file, ())| file.path).collect()))
    };
    Ok(storage.once(&paths.join("\0"), list)?.0.clone())
}
