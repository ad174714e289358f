//! The result files of a source.

use std::ops::Range;

use anyhow::Result;

use super::pass::{Listed, Pass};
use crate::api::{Arguments, Condition, Files, Parameter, Selection};
use crate::files::{Match, Storage, file_name, files_below, resolve};

pub const OPTIONS: &[Parameter] = &[Parameter::IGNORE_ERRORS, Parameter::RUNS, Parameter::SHARD, Parameter::FILENAME];

#[derive(Clone)]
pub struct BenchSource {
    storage: Storage,
    paths: Vec<String>,
    selection: Selection,
    ignore_errors: bool,
    needs_facts: bool,
}

impl BenchSource {
    pub fn bind(files: &Files, arguments: &Arguments) -> Result<Self> {
        let (storage, paths) = (Storage::new(files), arguments.source.clone());
        paths.iter().try_for_each(|path| resolve(&storage, path).map(drop))?;
        Ok(BenchSource {
            storage,
            paths,
            selection: arguments.selection()?,
            ignore_errors: arguments.flag(Parameter::IGNORE_ERRORS)?,
            needs_facts: false,
        })
    }

    pub fn with_facts(self) -> Self {
        BenchSource { needs_facts: true, ..self }
    }

    pub fn read(&self, conditions: &[Condition]) -> Result<Pass> {
        let selection = self.selection.clone().with(conditions);
        // A share is of all runs, so they are counted first.
        let total = if selection.shard.1 == 1 {
            i64::MAX
        } else {
            let mut files = self.pass(Vec::from([0..i64::MAX; 1]))?.in_turn();
            files.try_fold(0, |total, runs| anyhow::Ok(total + runs?.len() as i64))?
        };
        self.pass(selection.ids(total))
    }

    fn pass(&self, ids: Vec<Range<i64>>) -> Result<Pass> {
        let (storage, mut files) = (self.storage.renewed(), Vec::new());
        for path in &self.paths {
            let matches = match resolve(&storage, path)? {
                Match::File(path) | Match::Directory(path) => vec![path],
                Match::Glob(matches) => matches,
            };
            for path in matches {
                if storage.is_directory(&path)? {
                    let current = files_below(&storage, &path)?.into_iter().filter(|file| is_current(&path, file));
                    files.extend(current.map(|path| Listed { path, is_named: false }));
                } else {
                    files.push(Listed { path, is_named: true });
                }
            }
        }
        Pass::new(&self.paths.join(", "), storage, files, ids, self.ignore_errors, self.needs_facts)
    }
}

/// A criterion tree stands for its `new` folders alone: after an ordinary run, `base` is a copy of `new`.
fn is_current(directory: &str, file: &str) -> bool {
    let inside = file[directory.len()..].trim_start_matches('/');
    file_name(file) != "sample.json" || inside == "sample.json" || inside.rsplit('/').nth(1) == Some("new")
}
