//! The result files of a source.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::harnesses;
use super::pass::Pass;
use crate::api::{Arguments, Condition, Doubt, Files, Parameter, Selection, Statement, contain};
use crate::files::scan::{Claim, Inventory, Listed, PassedOver};
use crate::files::{Storage, TableKind, file_name, resolve};

pub const OPTIONS: &[Parameter] =
    &[Parameter::IGNORE_ERRORS, Parameter::RUNS, Parameter::SHARD, Parameter::FILENAME, Parameter::ACCEPT];

/// Only reading a file tells whether it is a harness's, so `candidates` has other files too.
pub struct ResultFiles {
    pub candidates: Arc<Vec<Listed>>,
    pub passed_over: Vec<PassedOver>,
    /// The first of those that holds other results.
    doubtful: Option<PassedOver>,
}

impl ResultFiles {
    pub fn of(storage: &Storage, paths: &[String]) -> Result<Arc<Self>> {
        storage.once(&paths.join("\0"), || {
            let claim = |file: &Listed| {
                // A broken link whose name says that it holds results is left to fail when it is read.
                let is_nameless = file.directory.is_some() && TableKind::by_name(&file.path).is_none();
                Ok(if is_earlier_sample(storage, file) {
                    Claim::Other("it is an earlier sample of criterion's, and only those in `new` are read")
                } else if is_nameless && storage.size(&file.path).is_err() {
                    Claim::Other("it cannot be opened")
                } else {
                    Claim::Own(())
                })
            };
            let inventory = Inventory::take(storage, paths, claim)?;
            let may_hold_results = |file: &Listed| {
                !is_earlier_sample(storage, file)
                    && !matches!(contain(|| harnesses::read(storage, &file.path, false)), Ok(None))
            };
            let doubtful = inventory.doubtful(storage, may_hold_results).first().copied().cloned();
            let candidates = Arc::new(inventory.read.into_iter().map(|(file, ())| file).collect());
            Ok(ResultFiles { candidates, passed_over: inventory.passed_over, doubtful })
        })
    }
}

#[derive(Clone)]
pub struct BenchSource {
    storage: Storage,
    paths: Vec<String>,
    selection: Selection,
    ignore_errors: bool,
    accepted: Vec<Doubt>,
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
            accepted: arguments.accepted()?,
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
        let files = ResultFiles::of(&storage, &self.paths)?;
        if let Some(file) = files.doubtful.as_ref().filter(|_| !self.accepted.contains(&Doubt::SkippedFile)) {
            bail!("{}: {}.", file.path, file.doubt("results"));
        }
        Pass::new(&self.paths.join(", "), storage, files.candidates.clone(), ids, self.ignore_errors, self.needs_facts)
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
