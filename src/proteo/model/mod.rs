//! Runs, their process groups and resizes, and the segments of their iterations. It knows no format and no database.

pub mod cell;
pub mod fault;
pub mod record;
pub mod resize;
pub mod run;
pub mod segment;
pub mod strategy;
pub mod times;
pub mod validate;
pub mod warnings;
pub mod workload;

pub use fault::{Fault, Rejection};
pub use record::{Dialect, FORMAT_VERSION, Field, Fields, Record};
pub use resize::Resize;
pub use run::Run;
pub use segment::Segment;
pub use times::{IterTimes, StageTimes, Tile};
pub use warnings::Pairing;
