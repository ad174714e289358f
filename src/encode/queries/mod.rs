//! The queries behind the encoding macros. Every name and value in them goes through `quote`.

mod cells;
pub mod coding;
pub mod fitting;
pub mod vectors;
