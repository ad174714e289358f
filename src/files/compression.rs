//! Compressed files. Their first bytes say how they were compressed; their names only help to find them.

use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Result, ensure};
use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;

use super::paths::file_name;
use super::stream::Input;
use crate::api::limits;

/// The endings that compressors add to a name.
pub const COMPRESSED_ENDINGS: [&str; 4] = ["gz", "zst", "xz", "bz2"];

type Packed = BufReader<Input>;

#[derive(Clone, Copy)]
enum Codec {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

impl Codec {
    fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Codec::Gzip),
            // The second is a frame to be skipped, which pzstd writes first.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Codec::Zstd),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Codec::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Codec::Xz),
            _ => None,
        }
    }

    fn open(self, input: Packed) -> io::Result<Member> {
        Ok(match self {
            Codec::Gzip => Member::Gzip(Box::new(GzDecoder::new(input))),
            Codec::Zstd => Member::Zstd(zstd::Decoder::with_buffer(input)?.single_frame()),
            Codec::Bzip2 => Member::Bzip2(BzDecoder::new(input)),
            Codec::Xz => Member::Xz(Box::new(lzma_rust2::XzReader::new(input, true))),
        })
    }
}

pub fn starts_compressed(start: &[u8]) -> bool {
    Codec::of(start).is_some()
}

/// The content of a file, whether it is compressed or not.
pub fn decompressed(input: Input) -> Result<Input> {
    let mut input = BufReader::new(input);
    Ok(match Codec::of(input.fill_buf()?) {
        Some(codec) => Box::new(Members { codec, current: Some(codec.open(input)?) }),
        None => Box::new(input),
    })
}

/// One compressed stream of a file.
enum Member {
    Gzip(Box<GzDecoder<Packed>>),
    Zstd(zstd::Decoder<'static, Packed>),
    Bzip2(BzDecoder<Packed>),
    Xz(Box<lzma_rust2::XzReader<Packed>>),
}

/// A file may hold several streams end to end, and macOS's tar pads the last with zeros.
struct Members {
    codec: Codec,
    /// `None` at the end of the file.
    current: Option<Member>,
}

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = match &mut self.current {
                None => return Ok(0),
                Some(Member::Gzip(member)) => member.read(buffer)?,
                Some(Member::Zstd(member)) => member.read(buffer)?,
                Some(Member::Bzip2(member)) => member.read(buffer)?,
                Some(Member::Xz(member)) => member.read(buffer)?,
            };
            if read > 0 || buffer.is_empty() {
                return Ok(read);
            }
            let mut rest = match self.current.take() {
                Some(Member::Gzip(member)) => member.into_inner(),
                Some(Member::Zstd(member)) => member.finish(),
                Some(Member::Bzip2(member)) => member.into_inner(),
                // This reader has gone through all streams itself.
                Some(Member::Xz(_)) | None => return Ok(0),
            };
            if !is_all_zeros(&mut rest)? {
                self.current = Some(self.codec.open(rest)?);
            }
        }
    }
}

/// Reads up to the first byte that is not zero.
pub fn is_all_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let buffer = input.fill_buf()?;
        let zeros = buffer.iter().take_while(|&&byte| byte == 0).count();
        if zeros == 0 {
            return Ok(buffer.is_empty());
        }
        input.consume(zeros);
    }
}

fn without_compression(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((stem, ending)) if COMPRESSED_ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending)) => stem,
        _ => path,
    }
}

/// The path without the ending of its compression, and its last ending after that, in lower case.
pub fn extension(path: &str) -> (&str, String) {
    let path = without_compression(path);
    (path, file_name(path).rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase()).unwrap_or_default())
}

/// How many more bytes may be unpacked into memory from one file.
pub struct Allowance(u64);

impl Allowance {
    pub fn of_file(size: u64) -> Self {
        Allowance(size.saturating_mul(limits::EXPANSION as u64).max(limits::FREE_BYTES as u64))
    }

    pub fn left(&self) -> u64 {
        self.0
    }

    pub fn spend(&mut self, bytes: u64) -> Result<()> {
        ensure!(
            bytes <= self.0,
            "it expands past the limit of {} times its size, or {} MiB if that is more",
            limits::EXPANSION,
            limits::FREE_BYTES >> 20
        );
        self.0 -= bytes;
        Ok(())
    }

    /// `expected` is a size that is known to be held somewhere already.
    pub fn read_all(mut self, input: impl Read, expected: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(expected as usize + 1);
        input.take(self.0.saturating_add(1)).read_to_end(&mut bytes)?;
        self.spend(bytes.len() as u64).map(|()| bytes)
    }
}
