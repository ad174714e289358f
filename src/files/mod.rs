//! Reading through the host: listing, and lines of text.

pub mod decimal;
mod lines;
mod listing;
mod local;
mod stream;

pub use lines::Lines;
pub use listing::{Match, absolute, entries, file_name, resolve, sort_naturally, text_files};
pub use local::LocalFiles;
pub use stream::Stream;
