//! Compressed files, which are known by their names.

use std::io::{BufReader, Read};

use anyhow::{Result, ensure};

use super::paths::file_name;
use super::stream::Input;
use crate::api::limits;

type Decompress = fn(Input) -> Result<Input>;

const CODECS: [(&str, Decompress); 5] = [
    ("gz", gunzip),
    ("tgz", gunzip),
    ("zst", |input| Ok(Box::new(zstd::Decoder::new(input)?))),
    ("bz2", |input| Ok(Box::new(bzip2::read::MultiBzDecoder::new(input)))),
    ("xz", |input| Ok(Box::new(lzma_rust2::XzReader::new(BufReader::new(input), true)))),
];

fn gunzip(input: Input) -> Result<Input> {
    Ok(Box::new(flate2::read::MultiGzDecoder::new(input)))
}

/// The path without the ending of its compression, and what undoes that.
pub fn split(path: &str) -> (&str, Option<Decompress>) {
    let codec = |(stem, ending): (_, &str)| {
        Some((stem, Some(CODECS.iter().find(|codec| codec.0.eq_ignore_ascii_case(ending))?.1)))
    };
    path.rsplit_once('.').and_then(codec).unwrap_or((path, None))
}

/// The path without the ending of its compression, and its last ending after that, in lower case.
pub fn extension(path: &str) -> (&str, String) {
    let path = split(path).0;
    (path, file_name(path).rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase()).unwrap_or_default())
}

/// How many more bytes may be unpacked into memory from one file.
pub struct Allowance(u64);

impl Allowance {
    pub fn of_file(size: u64) -> Self {
        Allowance(size.saturating_mul(limits::EXPANSION as u64).max(limits::FREE_BYTES as u64))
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

/// For formats that are known by their content, whatever a file is called.
pub fn gunzip_if_gzip(bytes: Vec<u8>) -> Result<Vec<u8>> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    Allowance::of_file(bytes.len() as u64).read_all(flate2::read::MultiGzDecoder::new(&bytes[..]), 0)
}
