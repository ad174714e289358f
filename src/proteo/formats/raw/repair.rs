//! A repair of one set: its files measured for `pairing`, and the outcome put into words.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use super::blocks::{Block, Blocks, Known, Line, Parser};
use super::config::Config;
use super::counts::Counts;
use super::global::Global;
use super::group::GroupBlock;
use super::pairing::{Partners, Seconds};
use crate::files::{Storage, file_name};
use crate::proteo::model::Fault;

pub struct Mended {
    /// For each run, its block in each group file, or why it is withheld.
    pub partners: Vec<Result<Vec<usize>, Fault>>,
    /// The blocks that no kept run uses, each with its group and in words.
    pub unused: Vec<(usize, String)>,
}

/// `None` where the blocks pair up as they stand.
pub fn mend(storage: &Storage, set: &Counts) -> Result<Option<Mended>> {
    let Measured { seconds, lines, are_all_tests } = measure(storage, set, checked_seconds)?;
    if !set.is_uneven() && !seconds.has_too_long_run(|run, _| run) {
        return Ok(None);
    }
    ensure!(
        are_all_tests,
        "only runs with Rigid=1, a T_Malleability, no async iterations and no negative timer show which blocks are theirs"
    );
    let partners: Vec<_> = seconds.pair()?.into_iter().enumerate().map(|(run, partners)| kept(run, partners)).collect();
    let mut unused = Vec::new();
    for (group, (lines, file)) in lines.iter().zip(&set.files).enumerate() {
        let used: BTreeSet<usize> = partners.iter().flatten().map(|blocks| blocks[group]).collect();
        let others = lines.iter().enumerate().filter(|(block, _)| !used.contains(block));
        unused.extend(
            others.map(|(block, line)| (group, format!("block {block} of {}, at line {line}", file_name(file.path)))),
        );
    }
    Ok(Some(Mended { partners, unused }))
}

/// `None` if the set's times can show nothing of its pairing. The faults of its blocks are reported as they are read.
pub fn seconds_of(storage: &Storage, set: &Counts) -> Result<Option<Seconds>> {
    if !set.is_regular {
        return Ok(None);
    }
    let unchecked =
        |block: &Block, known: &mut _, _: usize, _: &Config| block.parse(known, Iterations::default).ok()?.seconds();
    match measure(storage, set, unchecked) {
        Ok(measured) => Ok(Some(measured.seconds)),
        Err(error) => Fault::unless_fatal(error).map(|_| None),
    }
}

/// What is measured of a group's block: `None` if it cannot be read, and `Some(None)` if it has async iterations.
type BlockSeconds = Option<Option<f64>>;

fn checked_seconds(block: &Block, known: &mut Known<GroupBlock>, group: usize, config: &Config) -> BlockSeconds {
    Some(GroupBlock::parse(block, known, group, config).ok()?.blocking_seconds())
}

/// Reads only the lines of a group's block that its time comes from, which are few.
#[derive(Clone, Default)]
struct Iterations {
    sum: Option<f64>,
    has_async: bool,
}

impl Parser for Iterations {
    fn read(&mut self, line: Line) -> Result<()> {
        if line.is("T_iter") {
            *self.sum.get_or_insert(0.0) += line.numbers()?.iter().sum::<f64>();
        } else if line.is("Async_Iters") {
            self.has_async |= line.value::<i32>()? != 0;
        }
        Ok(())
    }
}

impl Iterations {
    fn seconds(self) -> BlockSeconds {
        self.sum.map(|sum| (!self.has_async).then_some(sum))
    }
}

fn kept(run: usize, partners: Partners) -> Result<Vec<usize>, Fault> {
    let reason = match partners {
        Partners::Found(blocks) => return Ok(blocks),
        Partners::Lacking => "one of its blocks is gone".into(),
        Partners::Ambiguous => "more than one block fits it".into(),
        Partners::Unfit(remainder) if remainder.is_nan() => "one of its blocks cannot be read".into(),
        Partners::Unfit(remainder) => format!("its blocks leave {remainder:.3} s of T_total unexplained"),
    };
    Err(Fault::new(Fault::WITHHELD, format!("repair leaves out repetition {run}, as {reason}")))
}

struct Measured {
    seconds: Seconds,
    /// Where each block of each group starts.
    lines: Vec<Vec<usize>>,
    /// Whether the remainder tests every block that can be read.
    are_all_tests: bool,
}

fn measure<P>(
    storage: &Storage,
    set: &Counts,
    seconds_in: impl Fn(&Block, &mut Known<P>, usize, &Config) -> BlockSeconds,
) -> Result<Measured> {
    let mut all =
        Measured { seconds: Seconds { left: Vec::new(), taken: Vec::new() }, lines: Vec::new(), are_all_tests: true };
    let mut tested = |seconds: Option<Option<f64>>| {
        all.are_all_tests &= seconds != Some(None);
        seconds.flatten().unwrap_or(f64::NAN)
    };
    let mut blocks = Blocks::open(storage, set.global)?;
    let mut known = None;
    let mut config = None;
    while let Some(block) = blocks.next()? {
        let global = Global::parse(block, &mut known).ok();
        all.seconds.left.push(tested(global.as_ref().map(Global::time_for_iterations)));
        config = config.or(global.map(|global| global.config));
    }
    let config = config.context("no Global block can be read")?;
    for file in &set.files {
        let mut blocks = Blocks::open(storage, file.path)?;
        let mut known = None;
        let mut taken = Vec::new();
        let mut lines = Vec::new();
        while let Some(block) = blocks.next()? {
            taken.push(tested(seconds_in(block, &mut known, file.group, &config)));
            lines.push(block.line);
        }
        all.seconds.taken.push(taken);
        all.lines.push(lines);
    }
    Ok(all)
}
