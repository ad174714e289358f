//! Proteo's own result files. A set is `R<id>_Global.out` and an `R<id>_G<g>NP<procs>ID0.out` for each group.
//!
//! Each repetition appends a block to every file, and nothing but their order pairs the blocks.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result};

use super::blocks::{self, Blocks, Known};
use super::{global, group};
use crate::api::{Files, Type};
use crate::files::{Lines, file_name};
use crate::proteo::formats::format::{Format, Reader, Request, Size, Survey};
use crate::proteo::model::{Fault, Fields, Record};

const GLOBAL: &str = "_Global.out";

/// Splits a result file's path after its `R<id>`.
fn split(path: &str) -> Option<(&str, &str)> {
    let rest = file_name(path).strip_prefix(['R', 'r'])?;
    let after_id = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    (after_id.len() < rest.len()).then(|| path.split_at(path.len() - after_id.len()))
}

pub fn is_global(path: &str) -> bool {
    split(path).is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(GLOBAL))
}

/// The Global file of each set among these paths, also where only its group files are there, so that it is missed.
pub fn globals_of(paths: &[String]) -> Vec<String> {
    let is_first_group = |rest: &str| rest.starts_with("_G0NP") && rest.ends_with("ID0.out");
    let mut globals = BTreeMap::new();
    for path in paths {
        match split(path) {
            Some((set, _)) if is_global(path) => _ = globals.insert(set, path.clone()),
            Some((set, rest)) if is_first_group(rest) => {
                _ = globals.entry(set).or_insert_with(|| [set, GLOBAL].concat())
            }
            _ => {}
        }
    }
    globals.into_values().collect()
}

pub struct Raw;

impl Format for Raw {
    fn survey(&self, files: &Files, path: &str) -> Result<Survey> {
        let runs = blocks::count(&mut Lines::open(files.as_ref(), path)?)?;
        Ok(Survey { parts: vec![runs], stamp: runs as u64 })
    }

    fn open(&self, files: &Files, path: &str, _: &Request) -> Result<(Box<dyn Reader>, u64), Fault> {
        let set = Set::open(files, path)?;
        let stamp = set.globals.len() as u64;
        Ok((Box::new(set), stamp))
    }

    fn size(&self, files: &Files, path: &str) -> Result<Size> {
        let mut set = Set::open(files, path)?;
        let runs = set.globals.len() as u64;
        let first = set.read()?.unwrap_or_default();
        Ok(Size {
            runs,
            iterations: runs * first.t_iter.values.len() as u64,
            stages: runs * first.t_stages.values.len() as u64,
        })
    }

    fn columns(&self, _: &Files, _: &str) -> Result<Vec<(String, Type)>> {
        Ok(Vec::new())
    }
}

/// A group's index and size, which name its file. An id reused for another size gives one group two files.
type GroupKey = (usize, i32);

struct Set {
    /// The runs still to give, without their iterations.
    globals: std::vec::IntoIter<Result<Record, Fault>>,
    /// A file that cannot be paired holds the fault of every run that needs it.
    groups: BTreeMap<GroupKey, Result<(Blocks, Known<group::GroupBlock>), Fault>>,
}

impl Set {
    fn open(files: &Files, path: &str) -> Result<Self> {
        let mut blocks = Blocks::open(files, path)?;
        let (mut globals, mut known) = (Vec::new(), None);
        while let Some(block) = blocks.next()? {
            globals.push(global::parse(block, &mut known));
        }
        let mut wanted = BTreeMap::new();
        for key in globals.iter().flatten().flat_map(keys) {
            *wanted.entry(key).or_insert(0) += 1;
        }
        // A block that cannot be read is taken to have one in every file. The counts must then bear that out.
        let unread = globals.iter().filter(|global| global.is_err()).count();
        let prefix = split(path).context("not a Global file")?.0;
        let open = |((group, size), count): (GroupKey, usize)| {
            let blocks = open_group(files, &format!("{prefix}_G{group}NP{size}ID0.out"), count + unread);
            ((group, size), blocks.map(|blocks| (blocks, None)).map_err(|fault| fault.in_group(group)))
        };
        Ok(Set { globals: globals.into_iter(), groups: wanted.into_iter().map(open).collect() })
    }

    /// Takes the next run's block from each of its files, even after a fault, so that later runs stay in step.
    fn take(&mut self, parse: bool) -> Result<Result<Record, Fault>> {
        let mut run = self.globals.next().context("the file holds no run")?;
        let needed: Vec<GroupKey> = match &run {
            Ok(record) => keys(record).collect(),
            Err(_) => self.groups.keys().copied().collect(),
        };
        for key @ (group, _) in needed {
            let outcome = match self.groups.get_mut(&key).context("a group has no file")? {
                Err(fault) => Err(fault.clone()),
                Ok((blocks, known)) => {
                    match (blocks.next()?.context("a group file changed while it was being read")?, &mut run) {
                        (block, Ok(record)) if parse => group::parse(block, known, group, record),
                        _ => Ok(()),
                    }
                }
            };
            if let (Ok(_), Err(fault)) = (&run, outcome) {
                run = Err(fault);
            }
        }
        Ok(run)
    }
}

fn keys(record: &Record) -> impl Iterator<Item = GroupKey> {
    record.groups.iter().copied().enumerate()
}

fn open_group(files: &Files, path: &str, expected: usize) -> Result<Blocks, Fault> {
    let name = file_name(path);
    let open = || {
        Lines::open(files.as_ref(), path)
            .map_err(|error| Fault::new("missing_group_file", format!("group file {name} is missing: {error:#}")))
    };
    let mut lines = open()?;
    let found = blocks::count(&mut lines).with_context(|| name.to_owned())?;
    if found != expected {
        let detail = format!(
            "{name} holds {found} blocks but the Global file calls for {expected}, so repetitions cannot be paired; \
             remove the blocks of the run that did not finish"
        );
        return Err(Fault::new("block_count", detail));
    }
    Ok(Blocks::new(lines.rewound().map_or_else(open, Ok)?, path)?)
}

impl Reader for Set {
    fn seek(&mut self, runs: Range<usize>) -> Result<()> {
        (0..runs.start).try_for_each(|_| self.take(false).map(drop))
    }

    fn read(&mut self) -> Result<Result<Record, Fault>> {
        self.take(true)
    }
}

/// Reads a set to its end and gives the number of rows it expands to. Panics are not contained: this is for fuzzing.
pub fn exercise(files: &Files, path: &str) -> Result<usize> {
    let (mut set, mut rows) = (Set::open(files, path)?, 0);
    while set.globals.len() > 0 {
        if let Ok(Ok(run)) =
            set.read()?.map(|record| crate::proteo::model::Run::new(0, path.into(), record, Fields::all()))
        {
            let iterations: usize = run.segments().iter().map(|segment| segment.iterations.len()).sum();
            assert_eq!(iterations, run.t_iter.values.len());
            crate::proteo::model::warnings::warnings(&run, None);
            rows += iterations;
        }
    }
    Ok(rows)
}
