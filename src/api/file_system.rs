//! The files that a host lets us read.

use std::io;
use std::sync::Arc;

use anyhow::Result;

/// The cause that every file system gives for a file that is not there.
pub const MISSING: &str = "No such file or directory";

pub trait FileSystem: Send + Sync {
    fn open(&self, path: &str) -> Result<Arc<dyn File>>;

    /// Fails if the host's settings keep `directory` from the user. Nothing is listed without asking.
    fn permit_listing(&self, directory: &str) -> Result<()>;
}

pub type Files = Arc<dyn FileSystem>;

pub trait File: Send + Sync {
    /// The size in bytes when the file was opened.
    fn size(&self) -> u64;

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;
}
