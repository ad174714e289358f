//! A set of result files as a `Format`. It is read twice: to see that its blocks pair up, and then run by run.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, anyhow, ensure};

use super::blocks::{Blocks, Known};
use super::global::Global;
use super::group::GroupBlock;
use super::names::SetName;
use super::repair::{Mended, mend};
use crate::api::{Fatal, Missing, Type};
use crate::files::{Storage, file_name};
use crate::proteo::formats::format::{Format, IsWanted, Reader, Repair, Request, Size, Survey, fill};
use crate::proteo::model::{Batch, Fault, Field};

pub struct Raw;

impl Format for Raw {
    fn name(&self) -> &'static str {
        "raw"
    }

    fn survey(&self, storage: &Storage, path: &str) -> Result<Survey> {
        let runs = Blocks::open(storage, path)?.pass(usize::MAX)?;
        Ok(Survey { parts: vec![runs], stamp: runs as u64 })
    }

    fn open(&self, storage: &Storage, path: &str, request: &Request) -> Result<(Box<dyn Reader>, u64)> {
        let set = Set::open(storage, path, request.repair)?;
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

/// A group's position and size.
type GroupKey = (usize, i64);

struct Set {
    id: Option<i64>,
    runs: usize,
    globals: Blocks,
    known: Known<Global>,
    /// The run whose Global block comes next.
    next: usize,
    /// A file that cannot be paired holds the fault of every run that needs it.
    groups: BTreeMap<GroupKey, Result<GroupFile, Fault>>,
    /// For each run, if the set was repaired.
    partners: Option<Vec<Result<Vec<usize>, Fault>>>,
    /// What a repair did or would do, by run.
    notes: BTreeMap<usize, Vec<Fault>>,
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
    fn open(storage: &Storage, path: &str, repair: Repair) -> Result<Self> {
        let name = SetName::of(path).context("not a Global file")?;
        let (mut globals, mut known) = (Blocks::open(storage, path)?, None);
        let (mut wanted, mut runs, mut unread) = (BTreeMap::new(), 0, 0);
        while let Some(block) = globals.next()? {
            runs += 1;
            match Global::parse(block, &mut known) {
                Ok(global) => global.groups().for_each(|key| *wanted.entry(key).or_insert(0) += 1),
                // It is taken to have a block in every file. The counts must then bear that out.
                Err(_) => unread += 1,
            }
        }
        let mut groups = BTreeMap::new();
        for (key, count) in wanted {
            let file = match GroupFile::open(storage, &name, key, count + unread) {
                Ok(file) => Ok(file),
                Err(error) => Err(Fault::unless_fatal(error)?.in_group(key.0)),
            };
            groups.insert(key, file);
        }
        let globals = globals.reopened(storage, path)?;
        let mut set =
            Set { id: name.id(), runs, globals, known, next: 0, groups, partners: None, notes: BTreeMap::new() };
        set.pair(storage, path, repair)?;
        Ok(set)
    }

    /// Decides what becomes of blocks that are out of step.
    fn pair(&mut self, storage: &Storage, path: &str, repair: Repair) -> Result<()> {
        let is_uneven = self.groups.values().flatten().any(|file| file.count != file.expected);
        if !is_uneven && repair == Repair::Never {
            return Ok(());
        }
        let files: Vec<_> = self
            .groups
            .values()
            .flatten()
            .filter(|file| file.expected == self.runs)
            .map(|file| (file.path.as_str(), file.count))
            .collect();
        let outcome = match files.len() == self.groups.len() && !files.is_empty() {
            true => mend(storage, path, &files),
            false if is_uneven => {
                Err(anyhow!("a group file is missing, or the id was used for several configurations"))
            }
            false => Ok(None),
        };
        match outcome {
            Ok(None) => {}
            Ok(Some(mended)) if repair == Repair::Apply => {
                self.note_unused(&mended, "leaves");
                self.partners = Some(mended.partners);
            }
            Ok(Some(mended)) => {
                self.preview(&mended);
                let kept = mended.partners.iter().flatten().count();
                self.refuse_uneven(&format!(
                    "repair := true pairs {kept} of the {} by their times; or remove",
                    self.runs
                ));
            }
            Err(error) => {
                let reason = format!("repair cannot tell the pairs, as {}", Fault::unless_fatal(error)?);
                self.refuse_uneven(&format!("{reason}; remove"));
                if !is_uneven && repair == Repair::Apply {
                    let fault = Fault::new(
                        "mispaired_repetitions",
                        format!("a run's parts take longer than its T_total, and {reason}"),
                    );
                    self.partners = Some(vec![Err(fault); self.runs]);
                }
            }
        }
        Ok(())
    }

    fn refuse_uneven(&mut self, advice: &str) {
        for (&(group, _), slot) in &mut self.groups {
            if let Ok(GroupFile { path, count, expected, .. }) = slot
                && count != expected
            {
                let facts =
                    format!("{} holds {count} blocks but the Global file calls for {expected}", file_name(path));
                let detail = format!(
                    "{facts}, so repetitions cannot be paired; {advice} the blocks of the run that did not finish"
                );
                *slot = Err(Fault::new(Fault::BLOCK_COUNT, detail).in_group(group));
            }
        }
    }

    fn preview(&mut self, mended: &Mended) {
        self.note_unused(mended, "would leave");
        for (run, fault) in
            mended.partners.iter().enumerate().filter_map(|(run, partners)| Some((run, partners.as_ref().err()?)))
        {
            self.notes
                .entry(run)
                .or_default()
                .push(Fault::new("would_withhold", fault.detail.replace("leaves out", "would leave out")));
        }
    }

    fn note_unused(&mut self, mended: &Mended, verb: &str) {
        let note = |(group, block): &(usize, String)| {
            Fault::new("orphan_block", format!("repair {verb} out {block}")).in_group(*group)
        };
        self.notes.insert(0, mended.unused.iter().map(note).collect());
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
        let (global, id) = (self.next_global()??, batch.ids[index]);
        let repaired =
            self.partners.as_ref().map(|partners| partners[run].as_ref().map_err(Fault::clone)).transpose()?;
        let mut groups = Vec::new();
        for key @ (group, _) in global.groups() {
            let file = self.groups.get_mut(&key).ok_or(Fatal::Changed)?.as_mut().map_err(|fault| fault.clone())?;
            let position = repaired.map_or(file.claimed - 1, |blocks| blocks[group]);
            file.passed += 1 + file.blocks.pass(position - file.passed)?;
            groups.push(GroupBlock::parse(
                file.blocks.next()?.ok_or(Fatal::Changed)?,
                &mut file.known,
                group,
                &global.config,
            )?);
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

impl GroupFile {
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
    fn read(&mut self, runs: Range<usize>, batch: &mut Batch, _: IsWanted) -> Result<()> {
        fill(runs, batch, |run, index, batch| {
            let id = batch.ids[index];
            batch.notes.extend(self.notes.remove(&run).into_iter().flatten().map(|fault| (id, fault)));
            self.add(run, index, batch)
                .or_else(|error| Fault::unless_fatal(error).map(|fault| batch.reject(index, fault)))
        })
    }
}
