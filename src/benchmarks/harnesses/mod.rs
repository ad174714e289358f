//! A module for each harness. Each knows its files by their content.

mod criterion;
mod go;
mod google;
mod harness;
mod hyperfine;
mod jmh;
mod pyperf;
mod pytest;
mod recognise;

pub use go::covers as go_covers;
pub use harness::{Harness, Keys};
pub use recognise::read;
