//! Access to files, through whatever file system the host provides.

mod lines;
mod listing;

use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use anyhow::{Result, anyhow};

pub use lines::Lines;
pub use listing::{Match, absolute, entries, file_name, resolve, sort_naturally};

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

/// A position in a file, for libraries that want `Read` and `Seek`.
pub struct Stream {
    file: Arc<dyn File>,
    offset: u64,
}

impl Stream {
    pub fn new(file: Arc<dyn File>, offset: u64) -> Self {
        Stream { file, offset }
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.file.size().saturating_sub(self.offset).min(buffer.len() as u64) as usize;
        let read = if wanted == 0 { 0 } else { self.file.read_at(self.offset, &mut buffer[..wanted])? };
        self.offset += read as u64;
        Ok(read)
    }
}

impl Seek for Stream {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(delta) => self.file.size().checked_add_signed(delta),
            SeekFrom::Current(delta) => self.offset.checked_add_signed(delta),
        };
        self.offset = offset.ok_or_else(|| io::Error::other("the file is shorter than its format requires"))?;
        Ok(self.offset)
    }
}

/// The operating system's files, for hosts that have no file system of their own.
pub struct LocalFiles;

struct LocalFile {
    file: std::fs::File,
    size: u64,
}

impl FileSystem for LocalFiles {
    fn open(&self, path: &str) -> Result<Arc<dyn File>> {
        let file = std::fs::File::open(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => anyhow!(MISSING),
            _ => error.into(),
        })?;
        Ok(Arc::new(LocalFile { size: file.metadata()?.len(), file }))
    }

    fn permit_listing(&self, _directory: &str) -> Result<()> {
        Ok(())
    }
}

impl File for LocalFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read_at(buffer, offset)
    }
}
