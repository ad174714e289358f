//! A file as the Parquet library reads it.

use std::io::{BufReader, Read};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::api::File;
use crate::files::Stream;

/// Larger buffers are used again. A fresh one comes from the kernel page by page, which costs more than filling it.
const SMALL_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Chunks {
    file: Arc<dyn File>,
    spare: Arc<Mutex<Vec<Vec<u8>>>>,
}

impl Chunks {
    pub fn new(file: Arc<dyn File>) -> Self {
        Chunks { file, spare: Arc::default() }
    }
}

impl Length for Chunks {
    fn len(&self) -> u64 {
        self.file.size()
    }
}

impl ChunkReader for Chunks {
    type T = BufReader<Stream>;

    /// Only page headers are read this way.
    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(BufReader::with_capacity(512, Stream::new(self.file.clone(), start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF("a page lies past the end of the file".into()));
        }
        let is_large = length > SMALL_BYTES;
        let mut buffer =
            self.spare.lock().ok().filter(|_| is_large).and_then(|mut spare| spare.pop()).unwrap_or_default();
        buffer.resize(length.max(buffer.len()), 0);
        Stream::new(self.file.clone(), start).read_exact(&mut buffer[..length])?;
        Ok(if is_large {
            Bytes::from_owner(Lent { buffer, spare: self.spare.clone() }).slice(..length)
        } else {
            buffer.into()
        })
    }
}

struct Lent {
    buffer: Vec<u8>,
    spare: Arc<Mutex<Vec<Vec<u8>>>>,
}

impl AsRef<[u8]> for Lent {
    fn as_ref(&self) -> &[u8] {
        &self.buffer
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        if let Ok(mut spare) = self.spare.lock() {
            spare.push(std::mem::take(&mut self.buffer));
        }
    }
}
