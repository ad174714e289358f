//! The doubt `skipped_file`: whether a file that is passed over holds runs that are not among those read.
//!
//! A stored copy of the runs that are read raises none, so the runs of both are compared by their times.

use std::cell::LazyCell;
use std::sync::Arc;

use anyhow::{Result, bail};
use foldhash::HashSet;

use super::numbering::Source;
use super::passed_over::judge;
use super::reading::Schedule;
use crate::api::Doubt;
use crate::files::scan::PassedOver;
use crate::proteo::formats::format::{Reading, Request};
use crate::proteo::formats::recognise::names;
use crate::proteo::model::{Field, Fields, Run};

/// The files that raise the doubt, in natural order. A statement works that out once.
pub fn files_with_other_runs(source: &Source) -> Result<Arc<Vec<PassedOver>>> {
    source.storage.once(&source.key(), || {
        let read = LazyCell::new(|| Prints::of(source));
        Ok(source.passed_over().filter(|file| holds_other_runs(source, file, &read)).collect())
    })
}

pub fn refuse_other_runs(source: &Source, accepted: &[Doubt]) -> Result<()> {
    if accepted.contains(&Doubt::SkippedFile) {
        return Ok(());
    }
    match &files_with_other_runs(source)?[..] {
        [] => Ok(()),
        [only] => bail!("{}: {}.", only.path, only.doubt("runs")),
        [first, more @ ..] => {
            bail!("{}: {}. check_runs lists {} more like it.", first.path, first.doubt("runs"), more.len())
        }
    }
}

fn holds_other_runs(source: &Source, file: &PassedOver, read: &LazyCell<Prints, impl FnOnce() -> Prints>) -> bool {
    let storage = &source.storage;
    let is_of_group = names::SetName::of(&file.path).is_some_and(|name| name.is_of_group());
    if file.format.is_none() || is_of_group {
        return false;
    }
    if let Some(mut contents) = file.contents(storage) {
        return contents.any(|met| match met.obstacle {
            Some(obstacle) => obstacle.container().is_some(),
            None => holds_other_runs(source, &judge(storage, met), read),
        });
    }
    if storage.is_pipe(&file.path) {
        return true;
    }
    // Proteo writes a Global file when a repetition ends, so an empty one has none.
    if matches!(storage.size(&file.path), Ok(0)) {
        return false;
    }
    let own = Prints::of(&Source::of_file(storage.clone(), &file.path));
    !own.is_whole || !read.covers(&own)
}

/// The runs of a source, by what tells each from all others. A raw run goes by its timers alone, since which
/// iterations it has may depend on a repair.
#[derive(Default)]
struct Prints {
    raw: HashSet<u64>,
    /// Each with the print of its timers.
    stored: HashSet<(u64, u64)>,
    /// Whether every run could be read.
    is_whole: bool,
}

impl Prints {
    fn of(source: &Source) -> Self {
        let mut prints = Prints { is_whole: true, ..Prints::default() };
        for (is_raw, part) in source.raw_and_stored() {
            prints.is_whole &= prints.add(part, is_raw).is_ok();
        }
        prints
    }

    fn add(&mut self, source: Source, is_raw: bool) -> Result<()> {
        let iterations: &[Field] = if is_raw { &[] } else { Run::FURTHER_PRINT_FIELDS };
        let fields = Fields::frame().with(Run::TIMER_PRINT_FIELDS).with(iterations);
        let reading =
            Reading { request: Request { fields, skips_group_files: true, ..Request::default() }, dialect: None };
        let numbering = source.number(i64::MAX)?;
        let all = 0..numbering.total();
        let mut batches = Schedule::new(Arc::new(numbering), reading, &[all]).batches();
        while batches.claim().is_some() {
            while let Some(batch) = batches.next(&|_| {})? {
                self.is_whole &= batch.rejections.is_empty();
                if is_raw {
                    self.raw.extend(batch.runs().map(Run::timer_print));
                } else {
                    self.stored.extend(batch.runs().map(|run| (run.fingerprint(), run.timer_print())));
                }
            }
        }
        Ok(())
    }

    fn covers(&self, other: &Prints) -> bool {
        let stored_timers = LazyCell::new(|| self.stored.iter().map(|&(_, timers)| timers).collect::<HashSet<_>>());
        other.raw.iter().all(|timers| self.raw.contains(timers) || stored_timers.contains(timers))
            && other.stored.iter().all(|run| self.stored.contains(run) || self.raw.contains(&run.1))
    }
}
