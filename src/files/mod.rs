//! Reading through the host: listing, lines, compression, archives and pipes. Every reader goes through `Storage`.

mod archive;
mod compression;
pub mod decimal;
mod digests;
mod first_seen;
pub mod ipc;
pub mod json;
pub mod json_records;
mod kind;
mod lines;
mod listing;
mod local;
mod memory;
pub mod parquet;
mod paths;
mod remote;
pub mod spelling;
mod storage;
mod stream;
pub mod system;

pub use archive::is_archive;
pub use compression::{Allowance, COMPRESSED_ENDINGS, extension};
pub use kind::TableKind;
pub use lines::{Lines, malformed};
pub use listing::{Listed, Match, files_of, resolve, text_files};
pub use local::{LocalFiles, is_absent};
pub use paths::{Places, file_name, is_hidden, is_remote, partitions, sort_naturally};
pub use remote::prefetching;
pub use storage::Storage;
pub use stream::{Input, Stream, read_range};
