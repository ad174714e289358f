//! Runs, their process groups and resizes, and the segments of their iterations. It knows no format and no database.

mod batch;
pub mod codes;
mod fault;
mod field;
mod fingerprint;
pub mod naming;
pub mod remainder;
mod resize;
mod segment;
mod store;
pub mod tallies;
mod validate;
mod variant;
mod warnings;
mod work_in_words;
mod workload;

pub use batch::{Batch, Run};
pub use fault::{Fault, Rejection};
pub use field::{FORMAT_VERSION, Field, Fields, Item};
pub use resize::Resize;
pub use segment::{Segment, push_if};
pub use store::Store;
pub use validate::{has_sound_settings, validate};
pub use variant::Variant;
pub use warnings::warnings;
