//! One pass over result files. Threads read their parts side by side, and then number the runs in turn.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::harnesses::{self, Harness};
use super::outcome::Outcome;
use crate::api::{Fatal, contain};
use crate::files::Storage;
use crate::files::scan::Listed;

pub const UNKNOWN: &str =
    "it holds no results of JMH, pyperf, Google Benchmark, Go, hyperfine, pytest-benchmark or criterion, in UTF-8";

pub struct BenchRun {
    pub id: i64,
    pub file: Arc<str>,
    pub harness: &'static Harness,
    pub outcome: Outcome,
}

pub struct Pass {
    source: String,
    storage: Storage,
    files: Arc<Vec<Listed>>,
    /// The selected ones, ascending.
    ids: Vec<Range<i64>>,
    ignore_errors: bool,
    needs_facts: bool,
    unclaimed: AtomicUsize,
    tally: Mutex<Tally>,
    turn: Condvar,
}

/// Of the parts before the one whose turn it is.
#[derive(Default)]
struct Tally {
    parts: usize,
    runs: i64,
    has_read: bool,
    first_skipped: Option<anyhow::Error>,
    /// A file has failed, or all the selected runs are there.
    is_over: bool,
}

type Content = Option<(&'static Harness, Vec<Outcome>)>;

impl Pass {
    pub fn new(
        source: &str,
        storage: Storage,
        files: Arc<Vec<Listed>>,
        ids: Vec<Range<i64>>,
        ignore_errors: bool,
        needs_facts: bool,
    ) -> Result<Self> {
        ensure!(!files.is_empty(), "{source}: {UNKNOWN}");
        let source = source.into();
        let unclaimed = AtomicUsize::new(if ids.is_empty() { files.len() } else { 0 });
        Ok(Pass {
            source,
            storage,
            files,
            ids,
            ignore_errors,
            needs_facts,
            unclaimed,
            tally: Mutex::default(),
            turn: Condvar::new(),
        })
    }

    /// Many files go some to a part, since one is seldom enough to fill a window.
    fn files_per_part(&self) -> usize {
        (self.files.len() / 64).clamp(1, 16)
    }

    pub fn parts(&self) -> usize {
        self.files.len().div_ceil(self.files_per_part())
    }

    pub fn in_turn(self) -> impl Iterator<Item = Result<Vec<BenchRun>>> + Send {
        std::iter::from_fn(move || Some(self.claim()?.1))
    }

    /// The position of the first part that no thread has taken, and its selected runs.
    pub fn claim(&self) -> Option<(usize, Result<Vec<BenchRun>>)> {
        let part = self.unclaimed.fetch_add(1, Ordering::Relaxed);
        let files = self.files.chunks(self.files_per_part()).nth(part)?;
        let contents: Vec<_> = files.iter().map(|file| self.content(file).with_context(|| file.path.clone())).collect();

        let tally = self.tally.lock().unwrap_or_else(PoisonError::into_inner);
        let mut tally = self.turn.wait_while(tally, |tally| tally.parts < part).unwrap_or_else(PoisonError::into_inner);
        tally.parts += 1;
        self.turn.notify_all();
        if tally.is_over {
            return None;
        }
        let runs = self.number(&mut tally, files.iter().zip(contents));
        if runs.is_err() || self.has_all(&tally) {
            tally.is_over = true;
            self.unclaimed.store(self.parts(), Ordering::Relaxed);
        }
        Some((part, runs))
    }

    fn content(&self, file: &Listed) -> Result<Content> {
        let content = contain(|| harnesses::read(&self.storage, &file.path, self.needs_facts))?;
        // Of a directory's files, only those of a harness count.
        ensure!(content.is_some() || file.directory.is_some(), UNKNOWN);
        Ok(content)
    }

    fn has_all(&self, tally: &Tally) -> bool {
        self.ids.last().is_none_or(|ids| ids.end <= tally.runs)
    }

    fn is_selected(&self, id: i64) -> bool {
        self.ids.get(self.ids.partition_point(|ids| ids.end <= id)).is_some_and(|ids| ids.contains(&id))
    }

    fn number<'a>(
        &self,
        tally: &mut Tally,
        contents: impl Iterator<Item = (&'a Listed, Result<Content>)>,
    ) -> Result<Vec<BenchRun>> {
        let mut runs = Vec::new();
        for (file, content) in contents {
            match content {
                _ if self.has_all(tally) => break,
                Ok(None) => {}
                Ok(Some((harness, outcomes))) => {
                    let (file, first): (Arc<str>, _) = (file.path.as_str().into(), tally.runs);
                    tally.runs = first + outcomes.len() as i64;
                    tally.has_read = true;
                    let selected = (first..).zip(outcomes).filter(|(id, _)| self.is_selected(*id));
                    runs.extend(selected.map(|(id, outcome)| BenchRun { id, file: file.clone(), harness, outcome }));
                }
                Err(error) if Fatal::caused(&error) => return Err(error),
                Err(error) if self.ignore_errors => _ = tally.first_skipped.get_or_insert(error),
                Err(error) => bail!("{error:#}.\nSkip such files with ignore_errors := true."),
            }
        }
        if tally.parts == self.parts() && !tally.has_read {
            let skipped = tally.first_skipped.take().map(|error| error.context("no file of the source can be read"));
            return Err(skipped.unwrap_or_else(|| anyhow!("{}: {UNKNOWN}", self.source)));
        }
        Ok(runs)
    }
}
