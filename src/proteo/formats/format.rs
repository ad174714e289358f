//! What every format of runs offers.

use std::ops::Range;

use anyhow::Result;

use crate::api::Type;
use crate::files::Storage;
use crate::proteo::model::{Batch, Fault, Fields};

/// For the errors about a file that holds something else.
pub const OTHER_READERS: &str = "Results of other benchmark harnesses are read by bench_expand. \
    For any other nested records, nested_paths lists what nested_expand can expand";

/// How a source's runs are to be read.
#[derive(Clone, Default)]
pub struct Reading {
    pub request: Request,
    /// The dialect of the runs that do not show theirs.
    pub dialect: Option<&'static str>,
}

/// What a query wants of each run.
#[derive(Clone, Default)]
pub struct Request {
    pub fields: Fields,
    /// The user's own columns, by name. Those that the query does not use are `None`.
    pub extras: Vec<Option<(String, Type)>>,
    /// A cell of those that cannot be read becomes NULL, with a warning. Otherwise its run is rejected.
    pub spares_runs: bool,
    /// The fields that a file may lack, as its partition folders hold them.
    pub supplied: Fields,
    pub pairing: Pairing,
    /// The file's runs were not counted, so it may end before those that are asked for.
    pub is_open_ended: bool,
    /// Of raw results, read the Global files alone, whatever state the group files are in.
    pub skips_group_files: bool,
}

impl Request {
    /// Whether runs that were read for this one have all that `other` wants.
    pub fn covers(&self, other: &Request) -> bool {
        let has_extras = self.extras.iter().zip(&other.extras).all(|(own, wanted)| own.is_some() || wanted.is_none());
        self.fields.covers(other.fields) && has_extras
    }
}

/// What the user has said of raw results whose files do not hold a block each for every run.
#[derive(Clone, Debug, Default)]
pub struct Pairing {
    pub repair: Repair,
    /// Jobs are still writing, so blocks past a Global file's count are of a repetition that has not finished.
    pub is_running: bool,
    pub dead: Vec<Dead>,
    /// Blocks are paired in order, even where the runs' times say that this is wrong.
    pub accepts_mispaired: bool,
}

impl Pairing {
    /// Whether a run or a file with this fault is left out on the user's word, and so is no error.
    pub fn excuses(&self, fault: &Fault) -> bool {
        let is_repairing = self.repair == Repair::Apply;
        match fault.check {
            Fault::WITHHELD => is_repairing || !self.dead.is_empty(),
            Fault::UNFINISHED => self.is_running,
            Fault::NO_GLOBAL => is_repairing || self.is_running,
            _ => false,
        }
    }
}

/// A repetition that died, which the user writes as `R3:2`, `R3:2:G1` or `R3:2:none`.
#[derive(Clone, Debug)]
pub struct Dead {
    /// `R3`, or more of the path, as in `north/R3`.
    pub set: String,
    /// Its position among all the repetitions that the set started, from 0.
    pub attempt: usize,
    /// How many groups wrote a block for it, if the user has said.
    pub groups_written: Option<usize>,
}

/// Whether blocks that are out of step are paired by their times.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Repair {
    #[default]
    Never,
    /// Only say what a repair would do.
    Preview,
    Apply,
}

/// A rough size, for the query planner.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub runs: u64,
    pub iterations: u64,
    pub stages: u64,
}

impl Size {
    /// A guess for a file that keeps no counts, from a typical run of 15 iterations with 4 stages.
    pub fn of_bytes(bytes: u64) -> Self {
        let iterations = bytes / 60;
        Size { runs: iterations / 15 + 1, iterations, stages: iterations * 4 }
    }
}

/// What is known of a file before its runs are read.
pub struct Survey {
    /// The number of runs in each stretch that one thread reads at a time.
    pub parts: Vec<usize>,
    /// Differs when the file does.
    pub stamp: u64,
    /// What `convert` stored with the runs, as JSON.
    pub history: Option<String>,
}

pub trait Format: Sync {
    /// As `run_files` shows it.
    fn name(&self) -> &'static str;

    /// Whether it must parse a whole run to give any field of it, so that scans had better share their batches.
    fn is_slow(&self) -> bool {
        true
    }

    fn survey(&self, storage: &Storage, path: &str) -> Result<Survey>;

    /// Just the stamp, from a format that can be counted only by reading all of it, and whose reader finds its end.
    fn glance(&self, _storage: &Storage, _path: &str) -> Result<Option<u64>> {
        Ok(None)
    }

    /// The reader, and the file's stamp as it is now.
    fn open(&self, storage: &Storage, path: &str, request: &Request) -> Result<(Box<dyn Reader>, u64)>;

    fn size(&self, storage: &Storage, path: &str) -> Result<Size> {
        Ok(Size::of_bytes(storage.size(path)?))
    }

    /// The user's own columns.
    fn extras(&self, storage: &Storage, path: &str) -> Result<Vec<(String, Type)>>;

    /// Whether a file is plainly something else, such as a configuration. A damaged table is not.
    fn is_stray(&self, _storage: &Storage, _path: &str) -> bool {
        false
    }
}

/// Takes runs that a query cannot want out of a batch that has no times yet. A reader need not call it.
pub type Narrow<'a> = &'a dyn Fn(&mut Batch);

/// The runs of one file. A bad run is rejected in its batch; an error leaves the reader unusable.
pub trait Reader: Send {
    /// Adds the first of `runs` to an empty batch, and as many more as suit the format. They lie within one part,
    /// and after all those given so far. At the end of an open-ended file it adds none.
    fn read(&mut self, runs: Range<usize>, batch: &mut Batch, narrow: Narrow) -> Result<()>;
}

/// For the formats that are read run by run. `add` takes a run's position in the file and in the batch.
pub fn fill(
    runs: Range<usize>,
    batch: &mut Batch,
    mut add: impl FnMut(usize, usize, &mut Batch) -> Result<()>,
) -> Result<()> {
    for (index, run) in runs.enumerate() {
        batch.add_runs(1);
        add(run, index, batch)?;
        if batch.is_full() {
            break;
        }
    }
    Ok(())
}

/// `runs` cut into `count` nearly equal parts.
pub fn even_parts(runs: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |part| runs * (part + 1) / count - runs * part / count)
}
