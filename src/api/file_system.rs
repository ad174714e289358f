//! The files that a host lets us read. Subjects reach them through `files::Storage`.

use std::io;
use std::sync::Arc;

use anyhow::{Result, bail};

/// The cause that every file system gives for a file that is not there.
pub const MISSING: &str = "No such file or directory";

pub fn is_missing(error: &anyhow::Error) -> bool {
    error.root_cause().to_string() == MISSING
}

/// The settings of a host that say where a path leads.
pub const SETTINGS: [&str; 2] = ["home_directory", "file_search_path"];

pub trait FileSystem: Send + Sync {
    /// Every failure but `MISSING` is `Fatal`.
    fn open(&self, path: &str) -> Result<Arc<dyn File>>;

    /// Fails if the host's settings keep `directory` from the user. Nothing is listed without asking.
    fn permit_listing(&self, directory: &str) -> Result<()>;

    /// One of `SETTINGS`, if the host has it and it is set.
    fn setting(&self, _name: &str) -> Option<String> {
        None
    }

    fn remote_glob(&self, _pattern: &str) -> Result<Vec<String>> {
        bail!("remote globs are not supported by this host; pass a list of paths")
    }
}

pub type Files = Arc<dyn FileSystem>;

pub trait File: Send + Sync {
    /// The size in bytes when the file was opened.
    fn size(&self) -> u64;

    /// A read that starts where the last one ended does not seek, so that it works on a pipe. Errors are `Fatal`.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Whether the file is known to have been written to since it was opened.
    fn was_touched(&self) -> bool {
        false
    }
}
