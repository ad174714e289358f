//! Files held in memory.

use std::io::{self, Cursor, Read};
use std::time::SystemTime;

use anyhow::Result;
use bytes::Bytes;

use super::stream::Input;
use crate::api::File;

pub struct InMemory(pub Vec<u8>);

impl File for InMemory {
    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.get(offset.try_into().unwrap_or(usize::MAX)..).unwrap_or_default().read(buffer)
    }
}

/// What can be read only once, such as a pipe or a member of a `.tar.gz`, kept compressed to be read again.
#[derive(Clone)]
pub struct Packed {
    bytes: Bytes,
    pub size: u64,
    /// When it was last written to, if its archive says.
    pub written: Option<SystemTime>,
}

impl Packed {
    pub fn new(mut input: impl Read) -> Result<Self> {
        let mut encoder = zstd::Encoder::new(Vec::new(), 1)?;
        let size = io::copy(&mut input, &mut encoder)?;
        Ok(Packed { bytes: encoder.finish()?.into_boxed_slice().into(), size, written: None })
    }

    pub fn read(&self) -> Result<Input> {
        Ok(Box::new(zstd::Decoder::with_buffer(Cursor::new(self.bytes.clone()))?))
    }
}
