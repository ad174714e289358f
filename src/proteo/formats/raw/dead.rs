//! Repetitions that the user names as dead, for the sets whose times cannot tell which blocks are whose.

use anyhow::{Context, Result, ensure};

use super::names::SetName;
use crate::api::quoted;
use crate::proteo::formats::format::Dead;

/// The ways to share the spare blocks among the named repetitions that are tried.
const MOST_READINGS: usize = 10_000;

/// From a text such as `R3:2, north/R7:0:G1, R7:4:none`.
pub fn dead_repetitions(names: &str) -> Result<Vec<Dead>> {
    let named = |name: &str| {
        parse(name).with_context(|| {
            let forms = "'R3:2', 'R3:2:G1' or 'R3:2:none'";
            format!("expected an id and a repetition from 0, as in {forms}, found {}", quoted(name))
        })
    };
    names.split(',').map(str::trim).map(named).collect()
}

fn parse(name: &str) -> Option<Dead> {
    let (name, groups_written) = match (name.strip_suffix(":none"), name.rsplit_once(":G")) {
        (Some(name), _) => (name, Some(0)),
        (_, Some((name, last))) => (name, Some(last.parse::<usize>().ok()?.checked_add(1)?)),
        _ => (name, None),
    };
    let (set, attempt) = name.rsplit_once(':')?;
    SetName::of(set).filter(|name| name.prefix == set)?;
    Some(Dead { set: set.to_owned(), attempt: attempt.parse().ok()?, groups_written })
}

impl Dead {
    pub(super) fn is_of(&self, set: &SetName) -> bool {
        set.prefix.strip_suffix(&self.set).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    }
}

/// For each group, the positions of the dead repetitions' blocks in its file, in order.
pub type DeadBlocks = Vec<Vec<usize>>;

/// The named repetitions in order, each once.
pub struct Named<'a>(Vec<&'a Dead>);

impl<'a> Named<'a> {
    pub fn new(mut dead: Vec<&'a Dead>) -> Self {
        dead.sort_by_key(|one| one.attempt);
        dead.dedup_by_key(|one| one.attempt);
        Named(dead)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Every way in which they explain the `surplus` blocks of each group. While a job is running, the last block of
    /// the first groups may be its own. A repetition is taken to have written a block wherever the counts allow.
    pub fn readings(&self, runs: usize, surplus: &[usize], is_running: bool) -> Result<Vec<DeadBlocks>> {
        let named = self.0.len();
        ensure!(named + usize::from(is_running) >= surplus[0], "{named} are named, but {} did not finish", surplus[0]);
        let started = runs + named.max(surplus[0]);
        ensure!(self.0.iter().all(|one| one.attempt < started), "only repetitions 0 to {} were started", started - 1);
        let explains = |written: &Vec<usize>| {
            let left = |(group, extra): (usize, &usize)| {
                extra.checked_sub(written.iter().filter(|&&groups| groups > group).count())
            };
            let left: Option<Vec<usize>> = surplus.iter().enumerate().map(left).collect();
            left.is_some_and(|left| left[0] <= usize::from(is_running) && left.is_sorted_by(|a, b| a >= b))
        };
        let mut fitting = self.all_ways_to_have_written(surplus.len())?;
        fitting.retain(explains);
        let with_block = |written: &Vec<usize>| written.iter().filter(|&&groups| groups > 0).count();
        let most = fitting.iter().map(with_block).max().context("they do not account for the blocks that are spare")?;
        fitting.retain(|written| with_block(written) == most);
        Ok(fitting.iter().map(|written| self.blocks(written, surplus.len())).collect())
    }

    /// For a set of equal counts, from which someone has removed other blocks than theirs.
    pub fn with_first_group_written(&self, groups: usize) -> DeadBlocks {
        let written: Vec<usize> = self.0.iter().map(|one| one.groups_written.unwrap_or(1)).collect();
        self.blocks(&written, groups)
    }

    /// Each says for every repetition how many groups wrote a block for it.
    fn all_ways_to_have_written(&self, groups: usize) -> Result<Vec<Vec<usize>>> {
        let mut ways = vec![Vec::new()];
        for one in &self.0 {
            let choices = one.groups_written.map_or(0..=groups, |written| written..=written);
            ways = ways.iter().flat_map(|way| choices.clone().map(move |last| [&way[..], &[last]].concat())).collect();
            ensure!(ways.len() <= MOST_READINGS, "for so many, add the last group that each wrote, as in 'R3:2:G1'");
        }
        Ok(ways)
    }

    fn blocks(&self, written: &[usize], groups: usize) -> DeadBlocks {
        let in_group = |group: usize| {
            let mut positions = Vec::new();
            for (earlier, (one, &written)) in self.0.iter().zip(written).enumerate() {
                if written > group {
                    let without_block = earlier - positions.len();
                    positions.push(one.attempt - without_block);
                }
            }
            positions
        };
        (0..groups).map(in_group).collect()
    }
}

/// A run's block in a file from which these are left out.
pub fn partner(run: usize, left_out: &[usize]) -> usize {
    left_out.iter().fold(run, |position, &block| position + usize::from(block <= position))
}
