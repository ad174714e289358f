//! The table functions, one file each, and what they are made from.
//!
//! A batch is cut into pieces (`grain`), each of which makes some rows. A `Column` fills a window of pieces in one
//! loop. `table` binds columns to a source, and `cursor` moves the window along.

mod column;
mod common;
mod cursor;
pub mod facts;
pub mod files;
pub mod findings;
mod grain;
pub mod groups;
pub mod iterations;
mod known_texts;
pub mod options;
pub mod parents;
pub mod progress;
pub mod resizes;
pub mod runs;
mod script_layout;
pub mod stages;
pub mod structs;
mod table;
pub mod timings;
mod window;
