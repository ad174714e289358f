//! Memory for pages, which is used again and again. Fresh memory must be faulted in and cleared, and that costs more
//! than reading a page into it.

use std::ops::Range;
use std::sync::Mutex;

use anyhow::Result;
use bytes::Bytes;

use crate::api::locked;

/// The buffers of columns that have been closed. Smaller ones are cheap to get anew.
static SPARE: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());
const LEAST_SPARE_BYTES: usize = 64 << 10;
const MOST_SPARE_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct PageBuffer(Bytes);

impl PageBuffer {
    /// `fill` gets at least `length` bytes, of any content.
    pub fn refill(&mut self, length: usize, fill: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        let mut buffer = self.reclaim();
        if buffer.len() < length {
            buffer = spare(length).unwrap_or(buffer);
            buffer.try_reserve_exact(length.saturating_sub(buffer.len()))?;
            buffer.resize(length.max(buffer.len()), 0);
        }
        fill(&mut buffer)?;
        self.0 = buffer.into();
        Ok(())
    }

    pub fn slice(&self, range: Range<usize>) -> Bytes {
        self.0.slice(range)
    }

    /// Its memory, unless a slice of it is still in use.
    fn reclaim(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.0).try_into_mut().map(Vec::from).unwrap_or_default()
    }
}

/// The smallest that is large enough.
fn spare(length: usize) -> Option<Vec<u8>> {
    if length < LEAST_SPARE_BYTES {
        return None;
    }
    let mut spare = locked(&SPARE);
    let fitting = (0..spare.len()).filter(|&position| spare[position].len() >= length);
    let position = fitting.min_by_key(|&position| spare[position].len())?;
    Some(spare.remove(position))
}

impl Drop for PageBuffer {
    fn drop(&mut self) {
        let buffer = self.reclaim();
        if buffer.len() >= LEAST_SPARE_BYTES {
            let mut spare = locked(&SPARE);
            spare.push(buffer);
            while spare.iter().map(Vec::capacity).sum::<usize>() > MOST_SPARE_BYTES {
                spare.remove(0);
            }
        }
    }
}
