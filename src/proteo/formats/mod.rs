//! A module for each format in which runs are kept.

pub mod arrow;
pub mod format;
pub mod inputs;
pub mod ipc;
pub mod json;
pub mod parquet;
pub mod raw;
pub mod row;
