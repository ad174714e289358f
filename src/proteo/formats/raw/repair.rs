//! A repair of one set: its files measured for `pairing`, and the outcome put into words.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use super::blocks::Blocks;
use super::global::Global;
use super::group::GroupBlock;
use super::pairing::{Partners, Seconds};
use crate::files::{Storage, file_name};
use crate::proteo::model::Fault;
use crate::proteo::model::remainder::LOWEST_S;

pub struct Mended {
    /// For each run, its block in each group file, or why it is withheld.
    pub partners: Vec<Result<Vec<usize>, Fault>>,
    /// The blocks that no kept run uses, each with its group and in words.
    pub unused: Vec<(usize, String)>,
}

/// `None` where the blocks pair up as they stand. `groups` are the files in order, with their numbers of blocks.
pub fn mend(storage: &Storage, path: &str, groups: &[(&str, usize)]) -> Result<Option<Mended>> {
    let Measured { seconds, lines, are_all_tests } = measure(storage, path, groups)?;
    let runs = seconds.left.len();
    if groups.iter().all(|&(_, count)| count == runs) && !has_too_long_run(&seconds) {
        return Ok(None);
    }
    ensure!(
        are_all_tests,
        "only runs with Rigid=1, a T_Malleability, no async iterations and no negative timer show which blocks are theirs"
    );
    let partners: Vec<_> = seconds.pair()?.into_iter().enumerate().map(|(run, partners)| kept(run, partners)).collect();
    let mut unused = Vec::new();
    for (group, (lines, (path, _))) in lines.iter().zip(groups).enumerate() {
        let used: BTreeSet<usize> = partners.iter().flatten().map(|blocks| blocks[group]).collect();
        let others = lines.iter().enumerate().filter(|(block, _)| !used.contains(block));
        unused.extend(
            others.map(|(block, line)| (group, format!("block {block} of {}, at line {line}", file_name(path)))),
        );
    }
    Ok(Some(Mended { partners, unused }))
}

/// Whether some run is shorter than the blocks that it gets if all are paired in order.
pub fn is_out_of_step(storage: &Storage, path: &str, groups: &[(&str, usize)]) -> Result<bool> {
    match measure(storage, path, groups) {
        Ok(measured) => Ok(has_too_long_run(&measured.seconds)),
        // The faults of its blocks are reported as they are read.
        Err(error) => Fault::unless_fatal(error).map(|_| false),
    }
}

fn has_too_long_run(seconds: &Seconds) -> bool {
    (0..seconds.left.len()).any(|run| seconds.remainder(run, std::iter::repeat(run)) < LOWEST_S)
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

fn measure(storage: &Storage, path: &str, groups: &[(&str, usize)]) -> Result<Measured> {
    let mut all =
        Measured { seconds: Seconds { left: Vec::new(), taken: Vec::new() }, lines: Vec::new(), are_all_tests: true };
    let mut tested = |seconds: Option<Option<f64>>| {
        all.are_all_tests &= seconds != Some(None);
        seconds.flatten().unwrap_or(f64::NAN)
    };
    let mut blocks = Blocks::open(storage, path)?;
    let mut known = None;
    let mut config = None;
    while let Some(block) = blocks.next()? {
        let global = Global::parse(block, &mut known).ok();
        all.seconds.left.push(tested(global.as_ref().map(Global::time_for_iterations)));
        config = config.or(global.map(|global| global.config));
    }
    let config = config.context("no Global block can be read")?;
    for (index, (path, _)) in groups.iter().enumerate() {
        let mut blocks = Blocks::open(storage, path)?;
        let mut known = None;
        let mut taken = Vec::new();
        let mut lines = Vec::new();
        while let Some(block) = blocks.next()? {
            let group = GroupBlock::parse(block, &mut known, index, &config).ok();
            taken.push(tested(group.map(|group| (group.async_count() == 0).then(|| group.seconds()))));
            lines.push(block.line);
        }
        all.seconds.taken.push(taken);
        all.lines.push(lines);
    }
    Ok(all)
}
