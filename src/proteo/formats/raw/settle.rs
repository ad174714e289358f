//! What becomes of a set whose files do not hold one block each for every run.
//!
//! The user's word comes first: which repetitions died, or that jobs are running. Then come the runs' times.

use anyhow::{Result, anyhow};

use super::dead::dead_blocks;
use super::names::SetName;
use super::repair::{Mended, is_out_of_step, mend};
use crate::files::{Storage, file_name};
use crate::proteo::formats::format::{Dead, Pairing, Repair};
use crate::proteo::model::Fault;

/// A group file that can be opened.
pub struct Counted<'a> {
    pub group: usize,
    pub path: &'a str,
    /// The blocks that it holds, and those that the Global file calls for.
    pub count: usize,
    pub expected: usize,
}

pub struct Counts<'a> {
    pub global: &'a str,
    pub runs: usize,
    pub files: Vec<Counted<'a>>,
    /// Each group has one file, which all runs share. Only then can blocks be paired in another way than in order.
    pub is_regular: bool,
}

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
    let dead: Vec<&Dead> =
        pairing.dead.iter().filter(|dead| name.as_ref().is_some_and(|name| dead.is_of(name))).collect();
    if !set.is_uneven() && pairing.repair == Repair::Never {
        return Ok(Settlement::default());
    }
    if set.is_uneven() && !dead.is_empty() {
        return Ok(set.without(&dead, pairing.is_running).unwrap_or_else(|error| Settlement {
            advice: Some(format!("The dead repetitions that are named do not fit: {error}")),
            ..Settlement::default()
        }));
    }
    // The last group of a run may write its block just before the Global file is written, or just after.
    let may_be_running = set.files.iter().all(|file| file.count + 1 >= file.expected);
    if set.is_uneven() && pairing.is_running && may_be_running {
        if !(set.is_regular && is_out_of_step(storage, set.global, &set.paths_and_counts())?) {
            return Ok(Settlement { notes: set.unfinished(|_| 0), ..Settlement::default() });
        }
        if pairing.repair != Repair::Apply {
            return Ok(set.mispaired("so a repetition died before the last; repair := true pairs the others"));
        }
    }
    set.by_times(storage, pairing.repair)
}

impl Counts<'_> {
    fn is_uneven(&self) -> bool {
        self.files.iter().any(|file| file.count != file.expected)
    }

    fn paths_and_counts(&self) -> Vec<(&str, usize)> {
        self.files.iter().map(|file| (file.path, file.count)).collect()
    }

    fn without(&self, dead: &[&Dead], is_running: bool) -> Result<Settlement> {
        let surplus: Option<Vec<usize>> = self.files.iter().map(|file| file.count.checked_sub(file.expected)).collect();
        let surplus = surplus.filter(|_| self.is_regular).ok_or_else(|| anyhow!(IRREGULAR))?;
        let blocks = dead_blocks(dead, self.runs, &surplus, is_running)?;
        let partner = |run: usize, skipped: &Vec<usize>| {
            skipped.iter().fold(run, |position, &block| position + usize::from(block <= position))
        };
        let partners = (0..self.runs).map(|run| Ok(blocks.iter().map(|skipped| partner(run, skipped)).collect()));
        let mut notes = self.unfinished(|group| blocks[group].len());
        for (file, skipped) in self.files.iter().zip(&blocks) {
            for block in skipped {
                let detail = format!(
                    "block {block} of {} is left out, as its repetition is named as dead",
                    file_name(file.path)
                );
                notes.push((0, Fault::new(ORPHAN, detail).in_group(file.group)));
            }
        }
        Ok(Settlement { partners: Some(partners.collect()), notes, advice: None })
    }

    /// A warning of the blocks at the end of the first file that has any to spare, apart from its `dead` ones.
    fn unfinished(&self, dead: impl Fn(usize) -> usize) -> Vec<(usize, Fault)> {
        let spare = |file: &Counted| file.count.saturating_sub(file.expected + dead(file.group));
        let Some(file) = self.files.iter().find(|file| spare(file) > 0) else { return Vec::new() };
        let name = file_name(file.path);
        let detail = match spare(file) {
            1 => format!("the last block of {name} is taken to be of a repetition that is still running"),
            blocks => format!(
                "the last {blocks} blocks of {name} are taken to be of repetitions that are still running. If one has died, name it with dead := '{}:N'",
                self.id()
            ),
        };
        vec![(self.runs - 1, Fault::new(Fault::UNFINISHED, detail).in_group(file.group))]
    }

    fn by_times(&self, storage: &Storage, repair: Repair) -> Result<Settlement> {
        let outcome = match (self.is_regular, self.is_uneven()) {
            (true, _) => mend(storage, self.global, &self.paths_and_counts()),
            (false, true) => Err(anyhow!(IRREGULAR)),
            (false, false) => Ok(None),
        };
        let advised = |notes, if_died: String| Settlement {
            partners: None,
            notes,
            advice: Some(format!("If its job is still running, add running := true. If a repetition died, {if_died}")),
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
                    return Ok(self.mispaired(&format!("and {reason}")));
                }
                let naming = format!("name it with dead := '{}:N', where N counts repetitions from 0", self.id());
                advised(Vec::new(), format!("{naming}; {reason}"))
            }
        })
    }

    fn mispaired(&self, sequel: &str) -> Settlement {
        let fault = Fault::new(Fault::MISPAIRED, format!("a run's parts take longer than its T_total, {sequel}"));
        Settlement { partners: Some(vec![Err(fault); self.runs]), ..Settlement::default() }
    }

    fn id(&self) -> &str {
        SetName::of(self.global).map_or("R0", |name| file_name(name.prefix))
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
