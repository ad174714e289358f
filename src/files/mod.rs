//! Reading through the host: listing, lines, compression, archives and pipes. Every reader goes through `Storage`.

mod archive;
mod compression;
pub mod decimal;
pub mod json;
mod lines;
mod listing;
mod local;
mod memory;
mod paths;
mod storage;
mod stream;

pub use compression::{Allowance, extension, gunzip_if_gzip};
pub use lines::{Lines, malformed};
pub use listing::{Match, files_below, resolve, text_files};
pub use local::LocalFiles;
pub use memory::InMemory;
pub use paths::{absolute, file_name, partitions, sort_naturally};
pub use storage::Storage;
pub use stream::{Input, Stream};
