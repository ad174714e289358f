//! The levels of a column without its values, for queries that only count iterations.
//!
//! A version 2 page starts at a run, and keeps its levels uncompressed ahead of its values. Those few hundred bytes
//! are all that is read of a page of a megabyte.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use parquet::basic::Compression;
use parquet::column::page::{Page, PageReader};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use super::chunks::Chunks;
use super::nesting::{Levels, count_while_at_least};
use super::pages::RowGroup;
use crate::api::limits;

pub struct LevelReader {
    pages: SerializedPageReader<Headers>,
    headers: Arc<Headers>,
    /// Bits in a repetition level and in a definition level.
    widths: [u32; 2],
    repetition: Vec<i16>,
    definition: Vec<i16>,
    /// Where the next run starts in the current page's levels.
    start: usize,
}

impl LevelReader {
    /// `None` if the column has version 1 pages, whose levels are compressed together with the values.
    pub fn open(group: &RowGroup, leaf: usize) -> Result<Option<Self>> {
        let chunk = group.metadata.column(leaf);
        let as_stored = chunk.clone().into_builder().set_compression(Compression::UNCOMPRESSED).build()?;
        let headers = Arc::new(Headers { chunks: group.table.chunks.clone(), body: AtomicU64::new(0) });
        let mut pages =
            SerializedPageReader::new(headers.clone(), &as_stored, group.metadata.num_rows() as usize, None)?;
        while pages.peek_next_page()?.is_some_and(|page| page.is_dict) {
            pages.skip_next_page()?;
        }
        let is_version_2 = pages.peek_next_page()?.is_some_and(|page| page.num_rows.is_some());
        let column = chunk.column_descr();
        let widths = [column.max_rep_level(), column.max_def_level()].map(|most| i16::BITS - most.leading_zeros());
        Ok(is_version_2.then(|| LevelReader {
            pages,
            headers,
            widths,
            repetition: Vec::new(),
            definition: Vec::new(),
            start: 0,
        }))
    }

    pub fn skip(&mut self, mut runs: usize) -> Result<()> {
        while runs > 0 {
            let is_between_pages = self.start == self.repetition.len();
            match self
                .pages
                .peek_next_page()?
                .and_then(|page| page.num_rows)
                .filter(|&rows| is_between_pages && rows <= runs)
            {
                Some(rows) => self.pages.skip_next_page().map(|()| runs -= rows)?,
                None => self.read().map(|_| runs -= 1)?,
            }
        }
        Ok(())
    }

    pub fn read(&mut self) -> Result<Levels<'_>> {
        while self.start == self.repetition.len() {
            self.next_page()?;
        }
        let start = self.start;
        self.start += 1 + count_while_at_least(&self.repetition[start + 1..], 1);
        Ok(Levels { repetition: &self.repetition[start..self.start], definition: &self.definition[start..self.start] })
    }

    fn next_page(&mut self) -> Result<()> {
        let page = self.pages.get_next_page()?.context("it holds fewer runs than the file declares")?;
        let Page::DataPageV2 { num_values, rep_levels_byte_len, def_levels_byte_len, .. } = page else {
            bail!("its pages are of mixed versions");
        };
        let (count, split) = (num_values as usize, rep_levels_byte_len as usize);
        ensure!(count <= limits::TIMES_PER_RUN, "a page holds more values than the limit of {}", limits::TIMES_PER_RUN);
        let bytes = self
            .headers
            .chunks
            .get_bytes(self.headers.body.load(Ordering::Relaxed), split + def_levels_byte_len as usize)?;
        decode(&bytes[..split], self.widths[0], count, &mut self.repetition).context("its levels are cut short")?;
        decode(&bytes[split..], self.widths[1], count, &mut self.definition).context("its levels are cut short")?;
        ensure!(self.repetition.first().is_none_or(|&level| level == 0), "a page starts within a run");
        self.start = 0;
        Ok(())
    }
}

/// Parquet's mix of run lengths and bit packing, for widths of up to 8 bits. The library keeps its decoder private.
fn decode(mut bytes: &[u8], width: u32, count: usize, levels: &mut Vec<i16>) -> Option<()> {
    levels.clear();
    while levels.len() < count {
        let length = bytes.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1;
        let header =
            bytes.split_off(..length)?.iter().rev().fold(0, |header, byte| (header << 7) | usize::from(byte & 0x7f));
        if header % 2 == 0 {
            levels.resize(count.min(levels.len() + header / 2), (*bytes.split_off_first()?).into());
            continue;
        }
        for eight in bytes.split_off(..(header / 2 * width as usize).min(bytes.len()))?.chunks(width as usize) {
            let bits = eight.iter().rev().fold(0, |bits, &byte| (bits << 8) | u64::from(byte));
            levels.extend((0..8).map(|index| ((bits >> (index * width)) % (1 << width)) as i16));
        }
    }
    levels.truncate(count);
    Some(())
}

/// Gives the library the page headers to parse. In place of a page's body it gives untouched zeros, and notes where
/// the body lies.
struct Headers {
    chunks: Chunks,
    body: AtomicU64,
}

impl Length for Headers {
    fn len(&self) -> u64 {
        self.chunks.len()
    }
}

impl ChunkReader for Headers {
    type T = <Chunks as ChunkReader>::T;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        self.chunks.get_read(start)
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        static ZEROS: LazyLock<Bytes> = LazyLock::new(|| vec![0; 4 << 20].into());
        self.body.store(start, Ordering::Relaxed);
        Ok(if length <= ZEROS.len() { ZEROS.slice(..length) } else { vec![0; length].into() })
    }
}
