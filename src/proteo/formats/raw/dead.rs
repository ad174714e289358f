//! Repetitions that the user names as dead, for the sets whose times cannot tell which blocks are whose.

use anyhow::{Context, Result, bail, ensure};

use super::names::SetName;
use crate::api::quoted;
use crate::proteo::formats::format::Dead;

/// From a text such as `R3:2, north/R7:0:G1`.
pub fn dead_repetitions(names: &str) -> Result<Vec<Dead>> {
    let named = |name: &str| {
        parse(name).with_context(|| {
            format!("expected an id and a repetition from 0, as in 'R3:2' or 'R3:2:G1', found {}", quoted(name))
        })
    };
    names.split(',').map(str::trim).map(named).collect()
}

fn parse(name: &str) -> Option<Dead> {
    let (name, last_group) = match name.rsplit_once(":G") {
        Some((name, group)) => (name, Some(group.parse().ok()?)),
        None => (name, None),
    };
    let (set, attempt) = name.rsplit_once(':')?;
    SetName::of(set).filter(|name| name.prefix == set)?;
    Some(Dead { set: set.to_owned(), attempt: attempt.parse().ok()?, last_group })
}

impl Dead {
    pub(super) fn is_of(&self, set: &SetName) -> bool {
        set.prefix.strip_suffix(&self.set).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    }
}

/// For each group, the positions of the dead repetitions' blocks in its file, in order.
///
/// `surplus` says how many more blocks than runs each group has. While a job is running, some are of no dead one.
pub fn dead_blocks(dead: &[&Dead], runs: usize, surplus: &[usize], is_running: bool) -> Result<Vec<Vec<usize>>> {
    let mut dead = dead.to_vec();
    dead.sort_by_key(|one| one.attempt);
    dead.dedup_by_key(|one| one.attempt);
    let started = runs + surplus[0];
    ensure!(dead.iter().all(|one| one.attempt < started), "only repetitions 0 to {} were started", started.max(1) - 1);
    let unfinished = surplus[0].checked_sub(dead.len()).filter(|&left| is_running || left == 0);
    let unfinished =
        unfinished.with_context(|| format!("{} are named, but {} did not finish", dead.len(), surplus[0]))?;

    let mut blocks = Vec::new();
    for (group, &extra) in surplus.iter().enumerate() {
        // Those whose last group is not named must all have reached this one, or none of them.
        let certain = dead.iter().filter(|one| one.last_group.is_some_and(|last| last >= group)).count();
        let open = dead.iter().filter(|one| one.last_group.is_none()).count();
        let fits = |count: usize| (count..=count + unfinished).contains(&extra);
        let have_reached = match (fits(certain + open), fits(certain)) {
            (true, false) => true,
            (false, true) => false,
            (true, true) if open == 0 || group == 0 => true,
            _ => bail!(
                "the counts do not show which of them reached group {group}; add the last group that each one wrote, as in 'R3:2:G1'"
            ),
        };
        let mut positions = Vec::new();
        let mut absent = 0;
        for one in &dead {
            if one.last_group.map_or(have_reached, |last| last >= group) {
                positions.push(one.attempt - absent);
            } else {
                absent += 1;
            }
        }
        blocks.push(positions);
    }
    Ok(blocks)
}
