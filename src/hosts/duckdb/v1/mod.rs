//! DuckDB's stable C API as of version 1.5.6, which 2.0 also serves.

mod calls;
mod files;
mod load;
mod read;
mod scalar;
mod table;
mod types;
mod vector;

pub use load::load;
