//! DuckDB's stable C API, which every release from 1.5.0 on serves.

mod calls;
mod files;
mod hold;
mod load;
mod read;
mod releases;
mod scalar;
mod table;
mod types;
mod vector;

pub use load::load;
