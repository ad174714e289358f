//! A set of result files as a `Format`. It is read twice: to see that its blocks pair up, and then run by run.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::blocks::{Blocks, Known};
use super::counts::{Counted, Counts};
use super::global::Global;
use super::group::GroupBlock;
use super::names::SetName;
use super::repair::seconds_of;
use super::settle::settle;
use crate::api::{Doubt, Fatal, Missing, Type};
use crate::files::{Storage, file_name};
use crate::proteo::formats::format::{Format, Narrow, Reader, Request, Size, Survey, fill};
use crate::proteo::model::remainder::LOWEST_S;
use crate::proteo::model::{Batch, Fault, Field};

pub struct Raw;

impl Format for Raw {
    fn name(&self) -> &'static str {
        "raw"
    }

    fn survey(&self, storage: &Storage, path: &str) -> Result<Survey> {
        let runs = open_global(storage, path)?.pass(usize::MAX)?;
        Ok(Survey { parts: vec![runs], stamp: runs as u64, history: None })
    }

    fn open(&self, storage: &Storage, path: &str, request: &Request) -> Result<(Box<dyn Reader>, u64)> {
        let set = Set::open(storage, path, request)?;
        let stamp = set.runs as u64;
        Ok((Box::new(set), stamp))
    }

    fn size(&self, storage: &Storage, path: &str) -> Result<Size> {
        let mut blocks = Blocks::open(storage, path)?;
        let config = Global::parse(blocks.next()?.context("the file holds no run")?, &mut None)?.config;
        let runs = 1 + blocks.pass(usize::MAX)? as u64;
        let iterations = runs.saturating_mul(config.counts(Field::Iters).fold(0, usize::saturating_add) as u64);
        Ok(Size { runs, iterations, stages: iterations.saturating_mul(config.stage_count() as u64) })
    }

    fn extras(&self, _: &Storage, _: &str) -> Result<Vec<(String, Type)>> {
        Ok(Vec::new())
    }
}

/// Proteo writes the Global file when a repetition ends, so a set has none during its first.
fn open_global(storage: &Storage, path: &str) -> Result<Blocks> {
    Blocks::open(storage, path).map_err(|error| {
        if !error.is::<Missing>() && storage.size(path).ok() != Some(0) {
            return error;
        }
        let detail = format!(
            "{error:#}, so no repetition of this id has finished. running := true or repair := true leaves its blocks out"
        );
        Fault::new(Fault::NO_GLOBAL, detail).into()
    })
}

/// A group's position and size.
type GroupKey = (usize, i64);
/// A file that cannot be paired holds the fault of every run that needs it.
type GroupFiles = BTreeMap<GroupKey, Result<GroupFile, Fault>>;

struct Set {
    storage: Storage,
    path: String,
    id: Option<i64>,
    runs: usize,
    globals: Blocks,
    known: Known<Global>,
    /// The run whose Global block comes next.
    next: usize,
    groups: GroupFiles,
    /// For each run, if the set was repaired.
    partners: Option<Vec<Result<Vec<usize>, Fault>>>,
    /// What was left out of the set, or would be, by run.
    notes: BTreeMap<usize, Vec<Fault>>,
    is_running: bool,
    skips_group_files: bool,
    /// Whether a run is shorter than the blocks that it is given. `None` until all runs have been looked at.
    is_mispaired: Option<bool>,
    /// The same of the runs that have been read.
    has_too_long_run: bool,
}

struct GroupFile {
    path: String,
    blocks: Blocks,
    known: Known<GroupBlock>,
    /// The blocks that it holds, and those that the Global file calls for.
    count: usize,
    expected: usize,
    /// How many blocks have been passed, and how many belong to the runs so far.
    passed: usize,
    claimed: usize,
}

impl Set {
    fn open(storage: &Storage, path: &str, request: &Request) -> Result<Self> {
        let pairing = &request.pairing;
        let name = SetName::of(path).context("not a Global file")?;
        let mut globals = Blocks::open(storage, path)?;
        let mut known = None;
        let mut wanted = BTreeMap::new();
        let mut runs = 0;
        let mut unread = 0;
        while let Some(block) = globals.next()? {
            runs += 1;
            match Global::parse(block, &mut known) {
                Ok(global) => global.groups().for_each(|key| *wanted.entry(key).or_insert(0) += 1),
                // It is taken to have a block in every file. The counts must then bear that out.
                Err(_) => unread += 1,
            }
        }
        let mut groups = BTreeMap::new();
        for (key, count) in wanted.into_iter().filter(|_| !request.skips_group_files) {
            let file = match GroupFile::open(storage, &name, key, count + unread) {
                Ok(file) => Ok(file),
                Err(error) => Err(Fault::unless_fatal(error)?.in_group(key.0)),
            };
            groups.insert(key, file);
        }
        let settlement = settle(storage, &counts(path, runs, &groups), pairing)?;
        if let Some(advice) = &settlement.advice {
            refuse_uneven(&mut groups, advice);
        }
        let mut notes = BTreeMap::<usize, Vec<Fault>>::new();
        for (run, note) in settlement.notes {
            notes.entry(run).or_default().push(note);
        }
        let is_settled = pairing.accepts_mispaired || settlement.partners.is_some() || !request.fields.has_counts();
        Ok(Set {
            storage: storage.clone(),
            path: path.to_owned(),
            skips_group_files: request.skips_group_files,
            is_mispaired: is_settled.then_some(false),
            has_too_long_run: false,
            id: name.id(),
            runs,
            globals: globals.reopened(storage, path)?,
            known,
            next: 0,
            groups,
            partners: settlement.partners,
            notes,
            is_running: pairing.is_running,
        })
    }

    /// Moves past the next Global block, and claims its block in each of its files.
    fn next_global(&mut self) -> Result<Result<Global>> {
        let global = Global::parse(self.globals.next()?.ok_or(Fatal::Changed)?, &mut self.known);
        let is_own = |key: &GroupKey| {
            global.as_ref().map_or(true, |global| global.config.list(Field::Groups).get(key.0) == Some(&key.1.into()))
        };
        self.groups
            .iter_mut()
            .filter(|(key, _)| is_own(key))
            .flat_map(|(_, file)| file)
            .for_each(|file| file.claimed += 1);
        self.next += 1;
        Ok(global)
    }

    fn add(&mut self, run: usize, index: usize, batch: &mut Batch) -> Result<()> {
        while self.next < run {
            _ = self.next_global()?;
        }
        let id = batch.ids[index];
        let may_be_unfinished = self.is_running && run + 1 == self.runs;
        let global = self.next_global()?.map_err(|error| unfinished_if(may_be_unfinished, error))?;
        let repaired =
            self.partners.as_ref().map(|partners| partners[run].as_ref().map_err(Fault::clone)).transpose()?;
        let mut groups = Vec::new();
        for key @ (group, _) in global.groups().filter(|_| !self.skips_group_files) {
            let file = self.groups.get_mut(&key).ok_or(Fatal::Changed)?.as_mut().map_err(|fault| fault.clone())?;
            let position = repaired.map_or(file.claimed - 1, |blocks| blocks[group]);
            let is_being_written = may_be_unfinished && position + 1 >= file.count;
            let block = file.block(position, group, &global);
            groups.push(block.map_err(|error| unfinished_if(is_being_written, error))?);
        }
        if self.is_mispaired.is_none() {
            let taken: Option<f64> = groups.iter().map(GroupBlock::blocking_seconds).sum();
            let remainder = global.time_for_iterations().zip(taken).map(|(left, taken)| left - taken);
            self.has_too_long_run |= remainder.is_some_and(|remainder| remainder < LOWEST_S);
        }
        global.add_to(batch, index);
        if batch.fields.has_counts() {
            GroupBlock::add_all(&groups, batch, index);
        }
        batch.push(Field::ConfigId, index, &self.id.into());
        batch.push(Field::Repetition, index, &run.into());
        batch.notes.extend(groups.iter().flat_map(|group| group.mismatches(&global.config)).map(|fault| (id, fault)));
        Ok(())
    }
}

fn counts<'a>(global: &'a str, runs: usize, groups: &'a GroupFiles) -> Counts<'a> {
    let counted = |(&(group, _), file): (&GroupKey, &'a Result<GroupFile, Fault>)| {
        let file = file.as_ref().ok()?;
        Some(Counted { group, path: &file.path, count: file.count, expected: file.expected })
    };
    let files: Vec<Counted> = groups.iter().filter_map(counted).collect();
    let is_regular = !files.is_empty() && files.len() == groups.len() && files.iter().all(|file| file.expected == runs);
    Counts { global, runs, files, is_regular }
}

fn refuse_uneven(groups: &mut GroupFiles, advice: &str) {
    for (&(group, _), slot) in groups {
        if let Ok(GroupFile { path, count, expected, .. }) = slot
            && count != expected
        {
            let facts = format!("{} holds {count} blocks but the Global file calls for {expected}", file_name(path));
            let detail = format!("{facts}, so repetitions cannot be paired. {advice}");
            *slot = Err(Fault::new(Fault::BLOCK_COUNT, detail).in_group(group));
        }
    }
}

/// A block at the end of a file that a job is writing is not damaged, only incomplete.
fn unfinished_if(is_being_written: bool, error: anyhow::Error) -> anyhow::Error {
    if !is_being_written || Fatal::caused(&error) {
        return error;
    }
    Fault::new(Fault::UNFINISHED, format!("the last repetition is taken to be still running: {error:#}")).into()
}

impl GroupFile {
    /// Blocks must be asked for in order.
    fn block(&mut self, position: usize, group: usize, global: &Global) -> Result<GroupBlock> {
        ensure!(position < self.count, "{} has no block for it", file_name(&self.path));
        self.passed += 1 + self.blocks.pass(position - self.passed)?;
        let block = self.blocks.next()?.ok_or(Fatal::Changed)?;
        Ok(GroupBlock::parse(block, &mut self.known, group, &global.config)?)
    }

    fn open(storage: &Storage, name: &SetName, (group, size): GroupKey, expected: usize) -> Result<Self> {
        let mut missing = None;
        for path in name.group_files(group, size) {
            match Blocks::open(storage, &path) {
                Ok(mut blocks) => {
                    let count = blocks.pass(usize::MAX).with_context(|| file_name(&path).to_owned())?;
                    let blocks = blocks.reopened(storage, &path)?;
                    return Ok(GroupFile { path, blocks, known: None, count, expected, passed: 0, claimed: 0 });
                }
                Err(error) => {
                    ensure!(error.is::<Missing>(), error.context(file_name(&path).to_owned()));
                    missing.get_or_insert_with(|| format!("group file {} is missing: {error:#}", file_name(&path)));
                }
            }
        }
        Err(Fault::new("missing_group_file", missing.unwrap_or_default()).into())
    }
}

impl Reader for Set {
    fn read(&mut self, runs: Range<usize>, batch: &mut Batch, _: Narrow) -> Result<()> {
        fill(runs, batch, |run, index, batch| {
            let id = batch.ids[index];
            batch.notes.extend(self.notes.remove(&run).into_iter().flatten().map(|fault| (id, fault)));
            self.add(run, index, batch)
                .or_else(|error| Fault::unless_fatal(error).map(|fault| batch.reject(index, fault)))
        })?;
        // One run out of step puts all in doubt. Most sets fit one batch, and then need no pass of their own for that.
        if self.is_mispaired.is_none() && batch.count() < self.runs && !self.has_too_long_run {
            let seconds = seconds_of(&self.storage, &counts(&self.path, self.runs, &self.groups))?;
            self.has_too_long_run = seconds.is_some_and(|seconds| seconds.has_too_long_run(|run, _| run));
        }
        if *self.is_mispaired.get_or_insert(self.has_too_long_run) {
            let id = counts(&self.path, self.runs, &self.groups).id().to_owned();
            batch.doubt = Some(format!(
                "its repetitions are mispaired: a run's iterations and resizes take longer than its T_total, so a group \
                 file is a block out of step. Pair the blocks by their times with repair := true, name the repetition \
                 that died with dead := '{id}:N', or take the blocks as they lie with {}",
                Doubt::MispairedRepetitions.option()
            ));
        }
        Ok(())
    }
}
