//! The operating system's files: for hosts that have no file system of their own, and for what no host tells.

use std::fs::Metadata;
use std::io::{self, ErrorKind, Read};
use std::sync::Arc;

use anyhow::Result;

use super::paths::is_remote;
use super::system;
use crate::api::{Fatal, File, FileSystem, FileVersion, Missing, PathKind, Stat};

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

    fn list(&self, directory: &str) -> io::Result<Vec<String>> {
        list(directory)
    }

    fn stat(&self, path: &str) -> Option<Stat> {
        stat(path)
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

/// As `FileSystem::list`.
pub fn list(directory: &str) -> io::Result<Vec<String>> {
    std::fs::read_dir(directory)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
}

/// As `FileSystem::stat`.
pub fn stat(path: &str) -> Option<Stat> {
    if is_remote(path) {
        return None;
    }
    let unfollowed = std::fs::symlink_metadata(path).ok()?;
    let is_link = unfollowed.is_symlink();
    let metadata = if is_link { std::fs::metadata(path).ok()? } else { unfollowed };
    let kind = if metadata.is_dir() {
        PathKind::Folder
    } else if system::is_pipe(&metadata) {
        PathKind::Pipe
    } else {
        PathKind::File
    };
    let written = metadata.modified().ok().filter(|_| kind != PathKind::Pipe);
    Some(Stat { kind, is_link, version: FileVersion { identity: system::identity(&metadata), written } })
}
