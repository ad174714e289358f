//! Proteo run records as SQL tables. Data flows one way: source -> runs -> table -> host.
//!
//! The entry points are `hosts::duckdb::iter_expand_init_c_api` and `hosts::sqlite::sqlite3_iterexpand_init`.

// Shared by all layers.
pub mod files;
mod limits;
mod panics;
mod quote;
mod value;

// File formats.
pub mod sources;

// Models, in plain Rust.
mod encode;
mod jobs;
mod runs;
mod stats;
mod summary;

// What SQL sees: table functions, scalar functions, and the views and macros of `sql/`.
mod catalog;
mod scalars;
mod tables;

// The databases, and all of the unsafe code.
#[allow(unsafe_code)]
mod hosts;
