//! Proteo's own result files.

pub mod blocks;
pub mod config;
pub mod global;
pub mod group;
pub mod set;
