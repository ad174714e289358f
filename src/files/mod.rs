//! Reading through the host: listing, lines, compression, archives and pipes. Every reader goes through `Storage`.

mod archive;
pub mod arrow_types;
mod cache;
mod compression;
pub mod decimal;
mod first_seen;
pub mod ipc;
pub mod json;
mod kind;
mod lines;
mod listing;
pub mod local;
mod memory;
pub mod parquet;
mod paths;
mod remote;
pub mod scan;
pub mod spelling;
mod storage;
mod stream;
pub mod system;
pub mod threads;

pub use archive::is_archive;
pub use compression::{Allowance, COMPRESSED_ENDINGS, extension};
pub use kind::TableKind;
pub use lines::{Lines, malformed};
pub use listing::{Match, absolute, existing, resolve};
pub use local::{LocalFiles, is_absent};
pub use paths::{file_name, folder_of, is_hidden, is_remote, join, partition_value, partitions, sort_naturally};
pub use remote::prefetching;
pub use scan::text_files;
pub use storage::Storage;
pub use stream::{Input, Stream, read_range};
