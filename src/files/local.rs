//! The operating system's files: for hosts that have no file system of their own, and for what no host tells.

use std::fs::Metadata;
use std::io::{self, ErrorKind, Read};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;

use super::paths::is_remote;
use super::system;
use crate::api::{Fatal, File, FileSystem, Missing};

pub struct LocalFiles {
    pub connection: usize,
}

struct LocalFile {
    file: std::fs::File,
    metadata: Metadata,
}

impl FileSystem for LocalFiles {
    fn connection(&self) -> usize {
        self.connection
    }

    fn open(&self, path: &str) -> Result<Arc<dyn File>> {
        let opened = std::fs::File::open(path).and_then(|file| Ok(LocalFile { metadata: file.metadata()?, file }));
        match opened {
            Ok(file) => Ok(Arc::new(file)),
            Err(_) if is_absent(path) => Err(Missing.into()),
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
        let read = if system::is_pipe(&self.metadata) {
            (&self.file).read(buffer)
        } else {
            system::read_at(&self.file, offset, buffer)
        };
        Ok(read.map_err(|error| Fatal::Access(error.to_string()))?)
    }
}

/// Whether the system says that nothing has this path. Windows calls a name with `*` or `?` invalid.
pub fn is_absent(path: &str) -> bool {
    let kinds = [ErrorKind::NotFound, ErrorKind::NotADirectory, ErrorKind::InvalidFilename];
    std::fs::metadata(path).is_err_and(|error| kinds.contains(&error.kind()))
}

pub fn metadata(path: &str) -> Option<Metadata> {
    if is_remote(path) { None } else { std::fs::metadata(path).ok() }
}

/// Which file it is, and when it was last written to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Version {
    pub identity: [u64; 2],
    /// `None` for a pipe, which is written to all the time.
    written: Option<SystemTime>,
}

impl Version {
    pub fn of(metadata: &Metadata) -> Self {
        let written = if system::is_pipe(metadata) { None } else { metadata.modified().ok() };
        Version { identity: system::identity(metadata), written }
    }
}
