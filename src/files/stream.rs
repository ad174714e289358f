//! A position in a file, for libraries that want `Read` and `Seek`.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use crate::api::File;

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
