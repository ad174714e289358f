//! A module for each format in which runs are kept, and what they share. Each fills a `Batch`.

mod arrow;
mod columnar;
mod csv;
pub mod format;
mod ipc;
mod json;
mod literal;
mod parquet;
mod pickle;
mod raw;
pub mod recognise;
mod records;
pub mod row;
