//! A source as one sequence of runs: numbered across its files, shared out among threads, and read in batches.

mod numbering;
mod partitions;
mod reading;
mod recent;

pub use numbering::{RunFile, Source};
pub use reading::{Batches, Reading, Schedule, Unfinished};
pub use recent::Recent;
