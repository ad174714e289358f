//! DuckDB's stable C API, which every release from 1.5.0 on serves.

mod calls;
mod files;
mod hold;
mod load;
#[cfg_attr(target_family = "wasm", path = "in_browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "on_disk.rs")]
mod platform;
mod read;
mod releases;
mod scalar;
mod table;
mod types;
mod vector;

pub use load::load;
