//! Parquet runs tables.

pub mod chunks;
pub mod footer;
pub mod leaf;
pub mod levels;
pub mod nesting;
pub mod pages;
pub mod reader;
