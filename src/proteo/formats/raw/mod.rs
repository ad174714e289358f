//! Proteo's own result files. A set is `R<id>_Global.out` and an `R<id>_G<g>NP<procs>ID0.out` for each group.
//!
//! Each repetition appends a block to every file, and nothing but their order pairs the blocks.

mod blocks;
mod config;
mod counts;
mod dead;
mod global;
mod group;
pub mod names;
mod pairing;
mod repair;
mod running;
mod set;
mod settle;

pub use dead::dead_repetitions;
pub use set::Raw;
