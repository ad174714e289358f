//! Files as libraries want them, with `Read` and `Seek`. A file that changes meanwhile is an error.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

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

pub fn read_range(file: &Arc<dyn File>, range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; (range.end - range.start) as usize];
    Stream::new(file.clone(), range.start).read_exact(&mut bytes)?;
    Ok(bytes)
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

/// The CRC of a whole file.
pub fn checksum_of(file: &Arc<dyn File>) -> io::Result<u32> {
    let mut stream = Stream::new(file.clone(), 0);
    let mut checksum = crc32fast::Hasher::new();
    let mut buffer = vec![0; 1 << 16];
    while let read @ 1.. = stream.read(&mut buffer)? {
        checksum.update(&buffer[..read]);
    }
    Ok(checksum.finalize())
}

/// A file from start to end. If it was written to meanwhile, what was read must still be there, as in a log that grew.
pub struct Verified {
    stream: Stream,
    /// Of what was read. `None` once the end has been checked.
    so_far: Option<crc32fast::Hasher>,
    /// The checksum on which all readers of this file must agree. The first to reach the end sets it.
    agreed: Arc<OnceLock<u32>>,
}

impl Verified {
    pub fn new(file: Arc<dyn File>, agreed: Arc<OnceLock<u32>>) -> Self {
        Verified { stream: Stream::new(file, 0), so_far: Some(crc32fast::Hasher::new()), agreed }
    }

    fn verify(&self, checksum: u32) -> io::Result<()> {
        let file = &self.stream.file;
        if *self.agreed.get_or_init(|| checksum) != checksum || (file.was_touched() && checksum_of(file)? != checksum) {
            return Err(Fatal::Changed.into());
        }
        Ok(())
    }
}

impl Read for Verified {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.stream.read(buffer)?;
        if let Some(so_far) = &mut self.so_far {
            so_far.update(&buffer[..read]);
        }
        if self.stream.offset == self.stream.file.size()
            && let Some(whole) = self.so_far.take()
        {
            self.verify(whole.finalize())?;
        }
        Ok(read)
    }
}

/// A pipe, whose size is not known.
pub struct Draining {
    pipe: Arc<dyn File>,
    offset: u64,
}

impl Draining {
    pub fn new(pipe: Arc<dyn File>) -> Self {
        Draining { pipe, offset: 0 }
    }
}

impl Read for Draining {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.pipe.read_at(self.offset, buffer)?;
        self.offset += read as u64;
        Ok(read)
    }
}
