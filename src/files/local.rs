//! The operating system's files, for hosts that have no file system of their own.

use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use crate::api::{File, FileSystem, MISSING};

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
