//! The operating system's files: for hosts that have no file system of their own, and for what no host tells.

use std::fs::Metadata;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::paths::is_remote;
use crate::api::{Fatal, File, FileSystem, MISSING};

pub struct LocalFiles;

struct LocalFile {
    file: std::fs::File,
    metadata: Metadata,
}

impl FileSystem for LocalFiles {
    fn open(&self, path: &str) -> Result<Arc<dyn File>> {
        let open = || std::fs::File::open(path).and_then(|file| Ok(LocalFile { metadata: file.metadata()?, file }));
        match open() {
            Ok(file) => Ok(Arc::new(file)),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Err(anyhow!(MISSING))
            }
            Err(error) => Err(Fatal::Access(error.to_string()).into()),
        }
    }

    fn permit_listing(&self, _directory: &str) -> Result<()> {
        Ok(())
    }
}

impl File for LocalFile {
    fn size(&self) -> u64 {
        self.metadata.len()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let read = if is_pipe(&self.metadata) { (&self.file).read(buffer) } else { self.file.read_at(buffer, offset) };
        Ok(read.map_err(|error| Fatal::Access(error.to_string()))?)
    }
}

pub fn metadata(path: &str) -> Option<Metadata> {
    (!is_remote(path)).then(|| std::fs::metadata(path).ok())?
}

pub fn is_pipe(metadata: &Metadata) -> bool {
    metadata.file_type().is_fifo() || metadata.file_type().is_socket()
}

/// Which file it is, and when it was last written to.
pub type Version = ([u64; 2], [i64; 2]);

pub fn version(metadata: &Metadata) -> Version {
    let written = if is_pipe(metadata) { [0, 0] } else { [metadata.mtime(), metadata.mtime_nsec()] };
    ([metadata.dev(), metadata.ino()], written)
}

/// A host's file that can tell whether it has been written to.
pub struct Watched {
    pub file: Arc<dyn File>,
    pub path: String,
    pub version: Version,
}

impl File for Watched {
    fn size(&self) -> u64 {
        self.file.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read_at(offset, buffer)
    }

    /// Another file under the same name leaves ours as it is.
    fn was_touched(&self) -> bool {
        metadata(&self.path)
            .map(|now| version(&now))
            .is_some_and(|now| now.0 == self.version.0 && now.1 != self.version.1)
    }
}
