//! The output of Slurm's `sacct --parsable2` and `--parsable`.

pub mod assemble;
pub mod entry;
pub mod header;
pub mod logs;
pub mod units;
