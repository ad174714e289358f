//! The output of Slurm's `sacct --parsable2` and `--parsable`.

pub mod assemble;
pub mod entry;
pub mod header;
mod job_id;
mod lines;
pub mod logs;
mod overlaps;
mod span;
pub mod units;
