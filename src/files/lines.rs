//! The lines of a UTF-8 text file, in bounded memory. Every text format is read through this.

use std::io::Read;
use std::ops::Range;

use anyhow::{Context, Result, anyhow, ensure};

use super::storage::Storage;
use super::stream::Input;
use crate::api::limits;

const BUFFER_BYTES: usize = 128 << 10;

pub struct Lines {
    /// `None` once all of the file is in the buffer, so that a small file is never held open.
    input: Option<Input>,
    buffer: Vec<u8>,
    /// Where the bytes not yet returned begin.
    start: usize,
    current: Range<usize>,
    number: usize,
    terminated: bool,
    /// Whether the buffer still holds the first line.
    has_beginning: bool,
}

impl Lines {
    pub fn open(storage: &Storage, path: &str) -> Result<Self> {
        let (input, size) = storage.read(path)?;
        let buffer = Vec::with_capacity(BUFFER_BYTES.min(size as usize + 1));
        Ok(Lines {
            input: Some(input),
            buffer,
            start: 0,
            current: 0..0,
            number: 0,
            terminated: true,
            has_beginning: true,
        })
    }

    /// Moves to the next line that is not blank. LF, CRLF and CR all end a line.
    pub fn advance(&mut self) -> Result<bool> {
        let mut searched = 0;
        loop {
            let rest = &self.buffer[self.start..];
            let found = memchr::memchr2(b'\n', b'\r', &rest[searched..]).map(|at| searched + at);
            let length = found.unwrap_or(rest.len());
            ensure!(
                length <= limits::LINE_BYTES,
                "line {} is longer than the limit of {} MiB",
                self.number + 1,
                limits::LINE_BYTES >> 20
            );
            // A line end on the buffer's last byte may be the first half of CRLF.
            if length + 1 >= rest.len() && self.input.is_some() {
                searched = length;
                self.fill().with_context(|| format!("cannot read past line {}", self.number))?;
                continue;
            }
            if rest.is_empty() {
                return Ok(false);
            }
            let mark = if rest.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
            let ending = if rest[length..].starts_with(b"\r\n") { 2 } else { usize::from(found.is_some()) };
            self.current = self.start + mark..self.start + length;
            self.start += length + ending;
            self.number += 1;
            self.terminated = found.is_some();
            if !self.bytes().is_empty() {
                return Ok(true);
            }
            searched = 0;
        }
    }

    /// Back before the first line, if that takes no reading.
    pub fn rewound(self) -> Option<Self> {
        self.has_beginning.then_some(Lines { start: 0, current: 0..0, number: 0, ..self })
    }

    fn fill(&mut self) -> std::io::Result<()> {
        self.has_beginning &= self.start == 0;
        self.buffer.drain(..self.start);
        self.start = 0;
        if let Some(input) = &mut self.input
            && input.take(BUFFER_BYTES as u64).read_to_end(&mut self.buffer)? < BUFFER_BYTES
        {
            self.input = None;
        }
        Ok(())
    }

    /// The current line, without the white space around it.
    pub fn bytes(&self) -> &[u8] {
        self.buffer[self.current.clone()].trim_ascii()
    }

    /// The same with the tabs around it, for a line in which they separate fields.
    pub fn bytes_with_tabs(&self) -> &[u8] {
        let line = &self.buffer[self.current.clone()];
        let is_kept = |byte: &u8| *byte == b'\t' || !byte.is_ascii_whitespace();
        &line[line.iter().position(is_kept).unwrap_or(0)..line.iter().rposition(is_kept).map_or(0, |last| last + 1)]
    }

    pub fn text(&self) -> Result<&str> {
        str::from_utf8(self.bytes()).map_err(|_| anyhow!("the text is not UTF-8; save the file as UTF-8"))
    }

    /// The current line's number, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The current line as an error message names it.
    pub fn place(&self, path: &str) -> String {
        format!("{path}, line {}", self.number)
    }

    /// False on a last line that has no line end, as in a file that was cut short.
    pub fn is_terminated(&self) -> bool {
        self.terminated
    }
}

/// The error for a line that `ignore_errors` would skip.
pub fn malformed(path: &str, line: usize, error: anyhow::Error) -> anyhow::Error {
    anyhow!("{path}, line {line}: {error:#}.\nSkip such lines with ignore_errors := true.")
}
