//! Which files a source stands for. A statement decides that once, and all of its scans share the answer.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::files::{Match, Storage, extension, file_name, is_hidden, resolve, sort_naturally};
use crate::proteo::formats::format::{Format, OTHER_READERS};
use crate::proteo::formats::recognise::{format_of, is_configuration, names, table_format};

/// How far below a folder without results they are looked for.
pub const SEARCH_DEPTH: usize = 4;

#[derive(Default)]
pub struct Snapshot {
    /// The tables and Global files: the source's paths in the order given, and what each matches in natural order.
    pub files: Vec<(Arc<str>, &'static dyn Format)>,
    /// Every path that was met on the way, and the folders that were looked into. What is neither read nor looked
    /// into has been passed over.
    pub met: Vec<String>,
    pub searched: HashSet<String>,
}

impl Snapshot {
    pub fn of(storage: &Storage, paths: &[String]) -> Result<Arc<Self>> {
        storage.once(&paths.join("\0"), || {
            let mut search = Search { storage, met: Vec::new(), searched: HashSet::new(), above: Vec::new() };
            let mut files = Vec::new();
            for path in paths {
                for file in search.source(path)? {
                    files.push((file.as_str().into(), format_of(storage, &file)));
                }
            }
            Ok(Snapshot { files, met: search.met, searched: search.searched })
        })
    }
}

struct Search<'a> {
    storage: &'a Storage,
    met: Vec<String>,
    searched: HashSet<String>,
    /// The identities of the folders whose partitions are being searched, which a link may lead back to.
    above: Vec<String>,
}

impl Search<'_> {
    fn source(&mut self, path: &str) -> Result<Vec<String>> {
        let found = match resolve(self.storage, path)? {
            Match::File(path) => vec![path],
            Match::Directory(path) => self.at_or_below(&path)?,
            Match::Glob(matches) => self.among(matches)?,
        };
        ensure!(
            !found.is_empty(),
            "{path}: found no R*_Global.out, Parquet, Arrow or JSON files, and no pickle or CSV file of runs. {OTHER_READERS}"
        );
        if let Some(path) = found.iter().find(|path| extension(path).1 == "out" && !names::is_global(path)) {
            bail!("{path}: name the R*_Global.out file of a result set, or its directory. {OTHER_READERS}");
        }
        if is_configuration(self.storage, &found[0]) {
            bail!(
                "{}: this is a configuration file of Proteo, and holds no results. Name the folder with the R*_Global.out files that its runs wrote",
                found[0]
            );
        }
        Ok(found)
    }

    /// The entries of a folder that are not hidden.
    fn look_into(&mut self, folder: &str) -> Result<Vec<String>> {
        let mut entries = self.storage.entries(folder)?;
        if self.searched.insert(folder.to_owned()) {
            self.met.extend_from_slice(&entries);
        }
        entries.retain(|path| !is_hidden(path));
        Ok(entries)
    }

    /// A folder without results of its own stands for the one below it that has some.
    fn at_or_below(&mut self, directory: &str) -> Result<Vec<String>> {
        let mut pending = vec![(directory.to_owned(), 0)];
        let mut qualified = Vec::new();
        while let Some((folder, depth)) = pending.pop() {
            let entries = self.look_into(&folder)?;
            let found = self.in_folder(&folder, &entries)?;
            if !found.is_empty() {
                qualified.push((folder, found));
            } else if depth < SEARCH_DEPTH {
                for path in entries {
                    if !is_partition(&path) && self.storage.is_subfolder(&path)? {
                        pending.push((path, depth + 1));
                    }
                }
            }
        }
        if qualified.len() > 1 {
            let mut folders: Vec<String> = qualified.into_iter().map(|(folder, _)| folder).collect();
            sort_naturally(&mut folders);
            bail!(
                "{directory}: several folders below it hold results: {}. Name one, or list those to be pooled",
                folders.join(", ")
            );
        }
        Ok(qualified.pop().map(|(_, found)| found).unwrap_or_default())
    }

    /// Raw results, here and in `Run*/`, or else tables; and then those of each partition folder. Beside raw results,
    /// a table is a copy and JSON a configuration.
    fn in_folder(&mut self, folder: &str, entries: &[String]) -> Result<Vec<String>> {
        let mut found = names::globals_of(entries);
        for path in entries.iter().filter(|path| is_run_folder(file_name(path))) {
            if self.storage.is_directory(path)? {
                found.extend(names::globals_of(&self.look_into(path)?));
            }
        }
        if found.is_empty() {
            found = self.tables(entries)?;
        }
        for path in entries.iter().filter(|path| is_partition(path) && !self.storage.is_archive(path)) {
            if self.storage.is_directory(path)? {
                self.above.push(self.storage.unique_name(folder)?);
                let leads_back = self.storage.is_link(path)? && self.above.contains(&self.storage.unique_name(path)?);
                if !leads_back {
                    found.extend(self.at_or_below(path)?);
                }
                self.above.pop();
            }
        }
        sort_naturally(&mut found);
        Ok(found)
    }

    /// Those of the lowest rank that any has.
    fn tables(&self, paths: &[String]) -> Result<Vec<String>> {
        let mut named: Vec<_> = paths.iter().filter_map(|path| Some((table_format(path)?, path))).collect();
        named.sort_by_key(|(table, _)| table.rank);
        for of_one_rank in named.chunk_by(|(a, _), (b, _)| a.rank == b.rank) {
            let mut found = Vec::new();
            for &(table, path) in of_one_rank {
                // Dask and Spark call a folder of parts `runs.parquet`.
                if !self.storage.is_directory(path)? && !table.format.is_stray(self.storage, path) {
                    found.push(path.clone());
                }
            }
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    /// A glob such as `*.out` also matches group files and scheduler logs, which are not inputs.
    fn among(&mut self, matches: Vec<String>) -> Result<Vec<String>> {
        self.met.extend_from_slice(&matches);
        let mut found = Vec::new();
        let mut globals = Vec::new();
        let mut others = Vec::new();
        for path in matches {
            if self.storage.is_directory(&path).with_context(|| path.clone())? {
                let entries = self.look_into(&path)?;
                found.extend(self.in_folder(&path, &entries)?);
            } else if names::is_global(&path) {
                globals.push(path);
            } else {
                others.push(path);
            }
        }
        found.extend(names::globals_of(&globals));
        if !found.is_empty() {
            others.retain(|path| table_format(path).is_some_and(|table| table.rank == 0));
        }
        found.extend(self.tables(&others)?);
        if found.is_empty() {
            return Ok(others);
        }
        // `**` matches a directory and its `Run*/` folders, which that directory has brought already.
        sort_naturally(&mut found);
        found.dedup();
        Ok(found)
    }
}

fn is_partition(path: &str) -> bool {
    file_name(path).contains('=')
}

/// Proteo's own `Run0`, `Run_12` or `Run0-41`, but not `runs_old` or `Run1.bak`.
fn is_run_folder(name: &str) -> bool {
    let rest = name.get(..3).filter(|start| start.eq_ignore_ascii_case("run")).map(|_| &name[3..]);
    rest.is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit() || b"_- ".contains(&byte)))
}
