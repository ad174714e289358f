//! The table functions, one file each.

pub mod columns;
pub mod findings;
pub mod groups;
pub mod iterations;
pub mod progress;
pub mod resizes;
pub mod runs;
pub mod scan;
pub mod script_layout;
pub mod stages;
pub mod timings;
