//! The pages of a column chunk. A page's header is read first, and then only as much of its body as is asked for.
//!
//! ```text
//! version 1    header  compressed( length repetition  length definition  values )
//! version 2    header  repetition  definition  compressed( values )
//! ```

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use parquet::basic::{Compression, Encoding};
use parquet::compression::{Codec, CodecOptions, create_codec};

use super::buffer::PageBuffer;
use super::footer::Chunk;
use super::thrift::{FALSE, Thrift};
use crate::api::{File, limits};
use crate::files::Stream;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum PageKind {
    #[default]
    Version1,
    Index,
    Dictionary,
    Version2,
}

#[derive(Clone, Copy, Default)]
pub struct PageHeader {
    pub kind: PageKind,
    /// Entries, with the NULLs and the empty lists.
    pub entries: usize,
    /// Version 2 only: the bytes of the repetition and the definition levels, and how many entries have no value.
    pub level_bytes: [usize; 2],
    pub nulls: usize,
    encoding: i64,
    /// Version 1 only: of the repetition and the definition levels.
    level_encodings: [i64; 2],
    is_stored_plain: bool,
    checksum: Option<u32>,
    start: u64,
    bytes: usize,
    unpacked_bytes: usize,
}

impl PageHeader {
    pub fn encoding(&self) -> Result<Encoding> {
        encoding(self.encoding)
    }

    pub fn level_encodings(&self) -> Result<[Encoding; 2]> {
        Ok([encoding(self.level_encodings[0])?, encoding(self.level_encodings[1])?])
    }
}

fn encoding(code: i64) -> Result<Encoding> {
    Encoding::VARIANTS
        .iter()
        .copied()
        .find(|&known| known as i64 == code)
        .with_context(|| format!("its encoding {code} is unknown"))
}

/// The field ids are those of `parquet.thrift`.
fn parse_header(thrift: &mut Thrift) -> Option<PageHeader> {
    let mut page = PageHeader::default();
    thrift.fields(|thrift, outer, kind| {
        match outer {
            1 => {
                page.kind = *[PageKind::Version1, PageKind::Index, PageKind::Dictionary, PageKind::Version2]
                    .get(thrift.count()?)?
            }
            2 => page.unpacked_bytes = thrift.count()?,
            3 => page.bytes = thrift.count()?,
            4 => page.checksum = Some(thrift.int()? as u32),
            5 | 7 | 8 => thrift.fields(|thrift, inner, kind| {
                match (outer, inner) {
                    (_, 1) => page.entries = thrift.count()?,
                    (5 | 7, 2) | (8, 4) => page.encoding = thrift.int()?,
                    (5, 3) => page.level_encodings[1] = thrift.int()?,
                    (5, 4) => page.level_encodings[0] = thrift.int()?,
                    (8, 2) => page.nulls = thrift.count()?,
                    (8, 5) => page.level_bytes[1] = thrift.count()?,
                    (8, 6) => page.level_bytes[0] = thrift.count()?,
                    (8, 7) => page.is_stored_plain = kind == FALSE,
                    _ => thrift.skip(kind)?,
                }
                Some(())
            })?,
            _ => thrift.skip(kind)?,
        }
        Some(())
    })?;
    Some(page)
}

const SNAPPY: i64 = 1;

pub struct Pages {
    file: Arc<dyn File>,
    chunk: Chunk,
    codec: Option<Box<dyn Codec>>,
    /// Where the next header starts.
    next: u64,
    /// What was read last, and which bytes of the file it starts with.
    window: PageBuffer,
    held: Range<u64>,
    /// What was decompressed last.
    unpacked: PageBuffer,
    /// What holds the dictionary.
    lasting: PageBuffer,
}

impl Pages {
    pub fn new(file: &Arc<dyn File>, chunk: Chunk) -> Result<Self> {
        ensure!(chunk.start.saturating_add(chunk.bytes) <= file.size(), "a page lies past the end of the file");
        let compression = match chunk.codec {
            0 => Compression::UNCOMPRESSED,
            SNAPPY => Compression::SNAPPY,
            2 => Compression::GZIP(Default::default()),
            4 => Compression::BROTLI(Default::default()),
            5 => Compression::LZ4,
            6 => Compression::ZSTD(Default::default()),
            7 => Compression::LZ4_RAW,
            other => bail!("its compression {other} is not supported"),
        };
        let codec = create_codec(compression, &CodecOptions::default())?;
        Ok(Pages {
            file: file.clone(),
            chunk,
            codec,
            next: chunk.start,
            window: PageBuffer::default(),
            held: 0..0,
            unpacked: PageBuffer::default(),
            lasting: PageBuffer::default(),
        })
    }

    /// Passes over pages without entries, which pyarrow writes between long lists.
    pub fn next_header(&mut self) -> Result<Option<PageHeader>> {
        while self.next < self.end() {
            let page = self.header()?;
            ensure!(
                page.start.saturating_add(page.bytes as u64) <= self.end(),
                "a page lies past the end of its column"
            );
            let levels = page.level_bytes[0].saturating_add(page.level_bytes[1]);
            let is_declared =
                page.unpacked_bytes <= self.chunk.unpacked_bytes.max(page.bytes) && page.nulls <= page.entries;
            let is_declared = is_declared && (page.kind == PageKind::Dictionary || page.entries <= self.chunk.values);
            ensure!(is_declared && levels <= page.bytes.min(page.unpacked_bytes), "a page's header is damaged");
            ensure!(
                page.entries <= limits::TIMES_PER_RUN,
                "a page holds more values than the limit of {}",
                limits::TIMES_PER_RUN
            );
            self.next = page.start + page.bytes as u64;
            if page.kind == PageKind::Dictionary || (page.kind != PageKind::Index && page.entries > 0) {
                return Ok(Some(page));
            }
        }
        Ok(None)
    }

    /// A header does not say how long it is, and its statistics may be long.
    fn header(&mut self) -> Result<PageHeader> {
        for guess in [256, 1 << 14, 1 << 24] {
            let bytes = self.stored(self.next, guess.min(self.end() - self.next) as usize)?;
            let mut thrift = Thrift { rest: &bytes };
            if let Some(page) = parse_header(&mut thrift) {
                return Ok(PageHeader { start: self.next + (bytes.len() - thrift.rest.len()) as u64, ..page });
            }
        }
        bail!("a page's header is damaged")
    }

    /// The levels of a version 2 page. A checksum covers the values too, so where there is one, they are read.
    pub fn levels(&mut self, page: &PageHeader) -> Result<Bytes> {
        let length = page.level_bytes.iter().sum();
        if page.checksum.is_some() { Ok(self.verified(page)?.slice(..length)) } else { self.stored(page.start, length) }
    }

    /// The page's body, decompressed, without the levels of version 2.
    pub fn content(&mut self, page: &PageHeader) -> Result<Bytes> {
        let levels: usize = page.level_bytes.iter().sum();
        let stored = self.verified(page)?.slice(levels..);
        let length = page.unpacked_bytes - levels;
        let Some(codec) = self.codec.as_mut().filter(|_| !page.is_stored_plain) else { return Ok(stored) };
        // The dictionary of a column that is all NULL has no bytes, which a codec still stores as some.
        if length == 0 {
            return Ok(Bytes::new());
        }
        let is_snappy = self.chunk.codec == SNAPPY;
        self.unpacked.refill(length, |buffer| {
            let unpacked = if is_snappy {
                // The library's codec would clear the buffer first.
                snap::raw::Decoder::new().decompress(&stored, &mut buffer[..length])?
            } else {
                buffer.clear();
                codec.decompress(&stored, buffer, Some(length))?
            };
            ensure!(unpacked == length, "a page does not have its declared size");
            Ok(())
        })?;
        Ok(self.unpacked.slice(0..length))
    }

    /// The same for a page that is used until the end of the chunk. Its buffer is set aside, to be used again then.
    pub fn lasting_content(&mut self, page: &PageHeader) -> Result<Bytes> {
        let content = self.content(page)?;
        if self.codec.is_some() {
            self.lasting = std::mem::take(&mut self.unpacked);
        } else {
            self.lasting = std::mem::take(&mut self.window);
            self.held = 0..0;
        }
        Ok(content)
    }

    fn verified(&mut self, page: &PageHeader) -> Result<Bytes> {
        let bytes = self.stored(page.start, page.bytes)?;
        let is_intact = page.checksum.is_none_or(|checksum| checksum == crc32fast::hash(&bytes));
        ensure!(is_intact, "the page at byte {} fails its checksum, so the file is damaged", page.start);
        Ok(bytes)
    }

    fn stored(&mut self, start: u64, length: usize) -> Result<Bytes> {
        /// Small columns, and the levels after a header, then need no read of their own.
        const READ_AHEAD: u64 = 8 << 10;
        if start < self.held.start || start + length as u64 > self.held.end {
            let wanted = length.max(READ_AHEAD.min(self.end() - start) as usize);
            self.held = 0..0;
            let mut file = Stream::new(self.file.clone(), start);
            self.window.refill(wanted, |buffer| Ok(file.read_exact(&mut buffer[..wanted])?))?;
            self.held = start..start + wanted as u64;
        }
        let offset = (start - self.held.start) as usize;
        Ok(self.window.slice(offset..offset + length))
    }

    fn end(&self) -> u64 {
        self.chunk.start + self.chunk.bytes
    }
}
