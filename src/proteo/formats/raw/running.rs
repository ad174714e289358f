//! Whether the spare block of a set is that of a repetition which is still running, or of one that died earlier.
//!
//! The user has said that jobs are running. That is believed for a set unless its files show otherwise.

use std::time::Duration;

use anyhow::Result;

use super::blocks::Blocks;
use super::counts::Counts;
use super::pairing::Seconds;
use super::repair::seconds_of;
use crate::files::{Storage, file_name};
use crate::stats::median;

/// A copy of a folder writes the files of one set within this time, and some file systems keep no finer times.
const COPY_TIME: Duration = Duration::from_secs(2);
/// Only the latest runs are compared. A death before them has put all of them out of step.
const COMPARED_RUNS: usize = 100;
/// Remainders that differ by less than this many seconds are equal, as far as `scatter` goes.
const NOISE_S: f64 = 0.0003;
/// How much less the remainders must scatter for another pairing to count as better. On real sets that were cut short
/// at every length, about 1 in 100 passes this by chance.
const CLEARLY_LESS: f64 = 3.0;

/// What shows that a repetition has died, if anything does.
pub fn sign_of_death(storage: &Storage, set: &Counts) -> Result<Option<String>> {
    let Some(orphans) = set.files.iter().find(|file| file.count > file.expected) else { return Ok(None) };
    let name = file_name(orphans.path);
    let spare = orphans.count - orphans.expected;
    if spare > 1 && spare - 1 > finished_since(storage, set) {
        return Ok(Some(format!("{name} has {spare} blocks to spare, and only one can be still running")));
    }
    if let Some((global, group)) = storage.written(set.global)?.zip(storage.written(orphans.path)?)
        && let Ok(later) = global.duration_since(group)
        && later > COPY_TIME
    {
        return Ok(Some(format!("the Global file was written {} s after {name}", later.as_secs())));
    }
    let Some(seconds) = seconds_of(storage, set)? else { return Ok(None) };
    if seconds.has_too_long_run(|run, _| run) {
        return Ok(Some("a run's parts take longer than its T_total".into()));
    }
    let shifted_groups = set.files.iter().take_while(|file| file.count > file.expected).count();
    let better = better_place(&seconds, shifted_groups);
    Ok(better.map(|block| format!("the runs' times add up better without block {block} of {name}")))
}

/// The repetitions that have ended since the statement first saw the Global file, which may be long before it saw
/// the others.
fn finished_since(storage: &Storage, set: &Counts) -> usize {
    let now = Blocks::open(&storage.afresh(), set.global).and_then(|mut blocks| blocks.pass(usize::MAX));
    now.map_or(0, |runs| runs.saturating_sub(set.runs))
}

/// The block before the last whose leaving out, from the first groups, makes the remainders clearly more alike.
fn better_place(seconds: &Seconds, shifted_groups: usize) -> Option<usize> {
    let runs = seconds.left.len();
    let compared = runs.saturating_sub(COMPARED_RUNS)..runs;
    let scatter_without = |orphan: usize| {
        let remainder = |run: usize| {
            let shift = move |group: usize| usize::from(group < shifted_groups && run >= orphan);
            seconds.remainder(run, (0..).map(move |group| run + shift(group)))
        };
        scatter(compared.clone().map(remainder).collect())
    };
    let places = compared.clone().map(|orphan| (orphan, scatter_without(orphan)));
    let (best, least) = places.filter(|(_, scatter)| scatter.is_finite()).min_by(|a, b| a.1.total_cmp(&b.1))?;
    (scatter_without(runs) - least > CLEARLY_LESS).then_some(best)
}

/// The sum of the logarithms of their distances from their median, which a few far ones hardly change. It is NaN if
/// any of them is.
fn scatter(remainders: Vec<f64>) -> f64 {
    if remainders.iter().any(|remainder| remainder.is_nan()) {
        return f64::NAN;
    }
    let middle = median(&remainders);
    remainders.iter().map(|remainder| ((remainder - middle).abs() + NOISE_S).ln()).sum()
}
