//! The runs of a source, numbered across its files. One file is in memory at a time.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::harnesses::{self, Harness};
use super::outcome::Outcome;
use crate::api::{Arguments, Condition, Fatal, Files, Parameter, Selection, contain};
use crate::files::{Match, Storage, file_name, files_below, resolve};

pub const OPTIONS: &[Parameter] = &[Parameter::IGNORE_ERRORS, Parameter::RUNS, Parameter::SHARD, Parameter::FILENAME];

const UNKNOWN: &str =
    "it holds no results of JMH, pyperf, Google Benchmark, Go, hyperfine, pytest-benchmark or criterion, in UTF-8";

pub struct BenchRun {
    pub id: i64,
    pub file: Arc<str>,
    pub harness: &'static Harness,
    pub outcome: Outcome,
}

#[derive(Clone)]
pub struct BenchSource {
    storage: Storage,
    paths: Vec<String>,
    selection: Selection,
    ignore_errors: bool,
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
        })
    }

    /// The selected runs of each file in turn.
    pub fn read(&self, conditions: &[Condition]) -> Result<impl Iterator<Item = Result<Vec<BenchRun>>> + Send + use<>> {
        let selection = self.selection.clone().with(conditions);
        // A share is of all runs, so they are counted first.
        let total = if selection.shard.1 == 1 {
            i64::MAX
        } else {
            self.files()?.try_fold(0, |total, runs| anyhow::Ok(total + runs?.len() as i64))?
        };
        let (ids, mut files) = (selection.ids(total), self.files()?);
        let is_selected = |ids: &[Range<i64>], id| {
            ids.get(ids.partition_point(|ids| ids.end <= id)).is_some_and(|ids| ids.contains(&id))
        };
        Ok(std::iter::from_fn(move || {
            let runs = (files.next_id < ids.last()?.end).then(|| files.next())??;
            Some(runs.map(|runs| runs.into_iter().filter(|run| is_selected(&ids, run.id)).collect()))
        }))
    }

    fn files(&self) -> Result<ResultFiles> {
        let (storage, mut listed) = (self.storage.renewed(), Vec::new());
        for path in &self.paths {
            let matches = match resolve(&storage, path)? {
                Match::File(path) | Match::Directory(path) => vec![path],
                Match::Glob(matches) => matches,
            };
            for path in matches {
                match storage.is_directory(&path)? {
                    true => listed.extend(
                        files_below(&storage, &path)?
                            .into_iter()
                            .filter(|file| is_current(&path, file))
                            .map(|file| (file, false)),
                    ),
                    false => listed.push((path, true)),
                }
            }
        }
        let failure = Some(anyhow!("{}: {UNKNOWN}", self.paths.join(", ")));
        Ok(ResultFiles {
            storage,
            listed: listed.into_iter(),
            ignore_errors: self.ignore_errors,
            next_id: 0,
            failure,
            has_skipped: false,
        })
    }
}

/// A criterion tree stands for its `new` folders alone: after an ordinary run, `base` is a copy of `new`.
fn is_current(directory: &str, file: &str) -> bool {
    let inside = file[directory.len()..].trim_start_matches('/');
    file_name(file) != "sample.json" || inside == "sample.json" || inside.rsplit('/').nth(1) == Some("new")
}

struct ResultFiles {
    storage: Storage,
    /// Each with whether it was named. Of a directory's files, only those of a harness count.
    listed: std::vec::IntoIter<(String, bool)>,
    ignore_errors: bool,
    next_id: i64,
    /// What to say at the end, until some file has been read.
    failure: Option<anyhow::Error>,
    has_skipped: bool,
}

impl ResultFiles {
    fn runs_of(&mut self, path: &str, is_named: bool) -> Result<Vec<BenchRun>> {
        let Some((harness, outcomes)) = contain(|| harnesses::read(&self.storage, path))? else {
            if is_named {
                bail!(UNKNOWN);
            }
            return Ok(Vec::new());
        };
        let (file, first): (Arc<str>, _) = (path.into(), self.next_id);
        (self.next_id, self.failure) = (first + outcomes.len() as i64, None);
        Ok((first..).zip(outcomes).map(|(id, outcome)| BenchRun { id, file: file.clone(), harness, outcome }).collect())
    }
}

impl Iterator for ResultFiles {
    type Item = Result<Vec<BenchRun>>;

    fn next(&mut self) -> Option<Self::Item> {
        let Some((path, is_named)) = self.listed.next() else { return self.failure.take().map(Err) };
        Some(match self.runs_of(&path, is_named).with_context(|| path.clone()) {
            Err(error) if !Fatal::caused(&error) && !self.ignore_errors => {
                Err(anyhow!("{error:#}.\nSkip such files with ignore_errors := true."))
            }
            Err(error) if !Fatal::caused(&error) => {
                let is_first = !std::mem::replace(&mut self.has_skipped, true);
                self.failure = self
                    .failure
                    .take()
                    .map(|earlier| if is_first { error.context("no file of the source can be read") } else { earlier });
                Ok(Vec::new())
            }
            outcome => outcome,
        })
    }
}
