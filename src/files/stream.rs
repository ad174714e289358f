//! Files as libraries want them, with `Read` and `Seek`. A file that changes meanwhile is an error.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use crate::api::{Fatal, File};

pub type Input = Box<dyn Read + Send>;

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
        if read == 0 && wanted > 0 {
            return Err(Fatal::Changed.into());
        }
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

/// A file from start to end. If it was written to meanwhile, what was read must still be there, as in a log that grew.
pub struct Verified {
    stream: Stream,
    /// Of what was read. `None` once the end has been checked.
    checksum: Option<crc32fast::Hasher>,
}

impl Verified {
    pub fn new(file: Arc<dyn File>) -> Self {
        Verified { stream: Stream::new(file, 0), checksum: Some(crc32fast::Hasher::new()) }
    }

    fn checksum_now(&self) -> io::Result<u32> {
        let (mut again, mut checksum) = (Stream::new(self.stream.file.clone(), 0), crc32fast::Hasher::new());
        let mut buffer = vec![0; 1 << 16];
        while let read @ 1.. = again.read(&mut buffer)? {
            checksum.update(&buffer[..read]);
        }
        Ok(checksum.finalize())
    }
}

impl Read for Verified {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.stream.read(buffer)?;
        self.checksum.iter_mut().for_each(|checksum| checksum.update(&buffer[..read]));
        if let Some(checksum) = self.checksum.take_if(|_| self.stream.offset == self.stream.file.size())
            && self.stream.file.was_touched()
            && self.checksum_now()? != checksum.finalize()
        {
            return Err(Fatal::Changed.into());
        }
        Ok(read)
    }
}
