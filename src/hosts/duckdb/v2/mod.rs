//! DuckDB's v2 C API, which changes with every release. It adds filters, order on all threads, progress and names.

mod calls;
mod files;
mod filters;
mod load;
mod plan;
mod table;
mod types;
mod vector;

pub use load::load;
