//! How every subject reads a source. A subject says which files are its own, and this does the rest.

mod arrow_blocks;
mod inventory;
pub mod json_records;
mod walk;

pub use arrow_blocks::{ArrowBlocks, ArrowTable};
pub use inventory::{Claim, Inventory, Listed, PassedOver, text_files};
pub use walk::{Met, walk};
