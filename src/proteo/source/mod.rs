//! A source as one sequence of runs: numbered across its files, shared out among threads, and read in batches.

mod numbering;
mod other_runs;
mod partitions;
mod passed_over;
mod reading;
mod recent;
mod sharing;
mod snapshot;

pub use numbering::{RunFile, Source};
pub use other_runs::{files_with_other_runs, refuse_other_runs};
pub use reading::{Batches, Schedule, Unfinished};
pub use recent::Recent;
pub use sharing::Sharing;
