//! The result files of a source.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::pass::Pass;
use crate::api::{Arguments, Condition, Files, Parameter, Selection, Statement};
use crate::files::{Listed, Storage, file_name, files_of, resolve};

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
        let storage = Storage::for_planning(files);
        let paths = arguments.source.clone();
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

    pub fn read(&self, statement: &Arc<Statement>, conditions: &[Condition]) -> Result<Pass> {
        let selection = self.selection.clone().with(conditions);
        // A share is of all runs, so they are counted first.
        let total = if selection.shard.1 == 1 {
            i64::MAX
        } else {
            let mut files = self.pass(statement, Vec::from([0..i64::MAX; 1]))?.in_turn();
            files.try_fold(0, |total, runs| anyhow::Ok(total + runs?.len() as i64))?
        };
        self.pass(statement, selection.ids(total))
    }

    fn pass(&self, statement: &Arc<Statement>, ids: Vec<Range<i64>>) -> Result<Pass> {
        let storage = self.storage.during(statement);
        let files = storage.once(&self.paths.join("\0"), || {
            let mut files = Vec::new();
            for path in &self.paths {
                files.extend(files_of(&storage, path)?.into_iter().filter(|file| !is_earlier_sample(&storage, file)));
            }
            Ok(files)
        })?;
        Pass::new(&self.paths.join(", "), storage, files, ids, self.ignore_errors, self.needs_facts)
    }
}

/// A criterion tree stands for its `new` folders alone: after an ordinary run, `base` is a copy of `new`.
/// criterion writes its estimates beside each sample, which tells its files from any other `sample.json`.
fn is_earlier_sample(storage: &Storage, file: &Listed) -> bool {
    let Some(directory) = &file.directory else { return false };
    let Some(folder) = file.path.strip_suffix("/sample.json") else { return false };
    let is_criterions =
        || ["estimates.json", "benchmark.json"].iter().any(|name| storage.size(&format!("{folder}/{name}")).is_ok());
    folder != directory.trim_end_matches('/')
        && file_name(folder) != "new"
        && (file_name(folder) == "base" || is_criterions())
}
