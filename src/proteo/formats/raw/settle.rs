//! What becomes of a set whose files do not hold one block each for every run.
//!
//! The user's word comes first: which repetitions died, or that jobs are running. Then come the runs' times.

use anyhow::{Result, anyhow, bail};

use super::counts::{Counted, Counts};
use super::dead::{DeadBlocks, Named, partner};
use super::names::SetName;
use super::repair::{Mended, mend, seconds_of};
use super::running::sign_of_death;
use crate::files::{Storage, file_name};
use crate::proteo::formats::format::{Dead, Pairing, Repair};
use crate::proteo::model::Fault;

#[derive(Default)]
pub struct Settlement {
    /// Each run's block in each group, or why it has none. `None` pairs them in order.
    pub partners: Option<Vec<Result<Vec<usize>, Fault>>>,
    /// Warnings, each with its run.
    pub notes: Vec<(usize, Fault)>,
    /// If the files whose counts are wrong cannot be used, what the user can do about it.
    pub advice: Option<String>,
}

pub fn settle(storage: &Storage, set: &Counts, pairing: &Pairing) -> Result<Settlement> {
    let name = SetName::of(set.global);
    let is_named = |dead: &&_| name.as_ref().is_some_and(|name| Dead::is_of(dead, name));
    let dead = Named::new(pairing.dead.iter().filter(is_named).collect());
    if !dead.is_empty() {
        return match set.blocks_of(storage, &dead, pairing) {
            Ok(blocks) => Ok(set.without(&blocks)),
            Err(error) => {
                let detail = format!("The dead repetitions that are named do not fit: {}", Fault::unless_fatal(error)?);
                Ok(if set.is_uneven() { Settlement::advising(detail) } else { set.mispaired(detail) })
            }
        };
    }
    if !set.is_uneven() && pairing.repair == Repair::Never {
        return Ok(Settlement::default());
    }
    // The last group of a run may write its block just before the Global file is written, or just after.
    let may_be_running = set.files.iter().all(|file| file.count + 1 >= file.expected);
    if set.is_uneven() && pairing.is_running && may_be_running {
        let sign = if pairing.accepts_mispaired && pairing.repair != Repair::Apply {
            None
        } else {
            sign_of_death(storage, set)?
        };
        let Some(sign) = sign else {
            return Ok(Settlement { notes: set.unfinished(|_| 0), ..Settlement::default() });
        };
        if pairing.repair != Repair::Apply {
            return Ok(set.mispaired(format!(
                "{sign}, so a repetition died before the last. Pair the others with repair := true, or name it with dead := '{}:N'",
                set.id()
            )));
        }
    }
    set.by_times(storage, pairing)
}

impl Settlement {
    fn advising(advice: String) -> Self {
        Settlement { advice: Some(advice), ..Settlement::default() }
    }
}

impl Counts<'_> {
    /// Which blocks are those of the named repetitions. The runs' times choose where the counts leave a choice.
    fn blocks_of(&self, storage: &Storage, dead: &Named, pairing: &Pairing) -> Result<DeadBlocks> {
        let surplus: Option<Vec<usize>> = self.files.iter().map(|file| file.count.checked_sub(file.expected)).collect();
        let surplus = surplus.filter(|_| self.is_regular).ok_or_else(|| anyhow!(IRREGULAR))?;
        let seconds = seconds_of(storage, self)?;
        let adds_up = |blocks: &DeadBlocks| {
            let block_of = |run: usize, group: usize| partner(run, blocks.get(group).map_or(&[], Vec::as_slice));
            seconds.as_ref().is_none_or(|seconds| !seconds.has_too_long_run(block_of))
        };
        let mut readings = if self.is_uneven() || adds_up(&Vec::new()) {
            dead.readings(self.runs, &surplus, pairing.is_running)?
        } else {
            vec![dead.with_first_group_written(self.files.len())]
        };
        readings.dedup();
        if readings.len() > 1 || !pairing.accepts_mispaired {
            readings.retain(adds_up);
        }
        let id = self.id();
        match readings.len() {
            1 => Ok(readings.remove(0)),
            0 => bail!(
                "without their blocks, a run's parts still take longer than its T_total. Count as the job's log does, \
                 and also name each one that died before it wrote anything, as in '{id}:2:none'"
            ),
            _ => bail!(
                "the counts do not show which of them reached group {}; add the last group that each one wrote, \
                 as in '{id}:2:G1', or '{id}:2:none' if it wrote nothing",
                (0..surplus.len()).find(|&group| readings[0][group] != readings[1][group]).unwrap_or(0)
            ),
        }
    }

    fn without(&self, blocks: &DeadBlocks) -> Settlement {
        let partners_of = |run: usize| {
            let own: Vec<usize> = blocks.iter().map(|left_out| partner(run, left_out)).collect();
            if own.iter().zip(&self.files).any(|(&block, file)| block >= file.count) {
                return Err(Fault::new(
                    Fault::WITHHELD,
                    format!("repetition {run} is left out, as one of its blocks is gone"),
                ));
            }
            Ok(own)
        };
        let partners = (0..self.runs).map(partners_of);
        let mut notes = self.unfinished(|group| blocks[group].len());
        for (file, skipped) in self.files.iter().zip(blocks) {
            for block in skipped {
                let detail = format!(
                    "block {block} of {} is left out, as its repetition is named as dead",
                    file_name(file.path)
                );
                notes.push((0, Fault::new(ORPHAN, detail).in_group(file.group)));
            }
        }
        Settlement { partners: Some(partners.collect()), notes, advice: None }
    }

    /// A warning of the blocks at the end of the first file that has any to spare, apart from its `dead` ones.
    fn unfinished(&self, dead: impl Fn(usize) -> usize) -> Vec<(usize, Fault)> {
        let spare = |file: &Counted| file.count.saturating_sub(file.expected + dead(file.group));
        let Some(file) = self.files.iter().find(|file| spare(file) > 0) else { return Vec::new() };
        let name = file_name(file.path);
        let detail = format!("the last block of {name} is taken to be of a repetition that is still running");
        vec![(self.runs - 1, Fault::new(Fault::UNFINISHED, detail).in_group(file.group))]
    }

    fn by_times(&self, storage: &Storage, pairing: &Pairing) -> Result<Settlement> {
        let repair = pairing.repair;
        let outcome = match (self.is_regular, self.is_uneven()) {
            (true, _) => mend(storage, self),
            (false, true) => Err(anyhow!(IRREGULAR)),
            (false, false) => Ok(None),
        };
        let advised = |notes, if_died: String| Settlement {
            partners: None,
            notes,
            advice: Some(match pairing.is_running {
                true => format!("A repetition has died: {if_died}"),
                false => format!("If its job is still running, add running := true. If a repetition died, {if_died}"),
            }),
        };
        Ok(match outcome {
            Ok(None) => Settlement::default(),
            Ok(Some(mended)) if repair == Repair::Apply => {
                Settlement { notes: unused(&mended, "leaves"), partners: Some(mended.partners), advice: None }
            }
            Ok(Some(mended)) => {
                let kept = mended.partners.iter().flatten().count();
                advised(preview(&mended), format!("repair := true pairs {kept} of the {} by their times", self.runs))
            }
            Err(error) => {
                let reason = format!("repair cannot tell the pairs, as {}", Fault::unless_fatal(error)?);
                if !self.is_uneven() && repair == Repair::Apply {
                    return Ok(self.mispaired(format!("a run's parts take longer than its T_total, and {reason}")));
                }
                let naming = format!("name it with dead := '{}:N', where N counts repetitions from 0", self.id());
                advised(Vec::new(), format!("{naming}; {reason}"))
            }
        })
    }

    fn mispaired(&self, detail: String) -> Settlement {
        Settlement {
            partners: Some(vec![Err(Fault::new(Fault::MISPAIRED, detail)); self.runs]),
            ..Settlement::default()
        }
    }
}

const ORPHAN: &str = "orphan_block";
const IRREGULAR: &str = "a group file is missing or lacks blocks, or the id was used for several configurations";

fn preview(mended: &Mended) -> Vec<(usize, Fault)> {
    let mut notes = unused(mended, "would leave");
    for (run, partners) in mended.partners.iter().enumerate() {
        if let Err(fault) = partners {
            notes.push((run, Fault::new("would_withhold", fault.detail.replace("leaves out", "would leave out"))));
        }
    }
    notes
}

fn unused(mended: &Mended, verb: &str) -> Vec<(usize, Fault)> {
    let note =
        |(group, block): &(usize, String)| Fault::new(ORPHAN, format!("repair {verb} out {block}")).in_group(*group);
    mended.unused.iter().map(|block| (0, note(block))).collect()
}
