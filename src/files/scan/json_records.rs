//! A JSON file cut into pieces of whole records, so that threads can parse them side by side.
//!
//! A record is a line of JSON Lines, an item of an array at the top, or else a document. The cutter only counts
//! brackets and quotes; whether a record is valid is for its parser to say.

use std::io::Read;
use std::ops::Range;

use anyhow::{Result, anyhow, ensure};

use crate::api::limits;
use crate::files::compression::extension;
use crate::files::storage::Storage;
use crate::files::stream::Input;

const PIECE_BYTES: usize = 1 << 20;

pub struct Piece {
    pub text: Vec<u8>,
    /// Where each record lies in `text`. There is at least one.
    pub records: Vec<Range<usize>>,
    /// How many records and lines of the file come before it.
    pub records_before: usize,
    pub lines_before: usize,
}

pub fn newlines(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Lines,
    /// After its opening bracket.
    Array,
    /// One document, or several one after another.
    Documents,
}

pub struct JsonPieces {
    input: Input,
    size: u64,
    layout: Layout,
    /// What has been read and not yet given. It starts where a record may start.
    text: Vec<u8>,
    /// Whether `text` reaches the end of the file, or the place where reading failed.
    is_all: bool,
    /// Whether the last record has been given.
    has_ended: bool,
    /// What ends the file early. It is raised once the records before it have been given.
    failure: Option<anyhow::Error>,
    records: usize,
    lines: usize,
}

/// The records at the start of a text, and how much of it they take.
#[derive(Default)]
struct Cut {
    records: Vec<Range<usize>>,
    end: usize,
}

impl JsonPieces {
    pub fn open(storage: &Storage, path: &str) -> Result<Self> {
        let (input, size) = storage.read(path)?;
        let mut pieces = JsonPieces {
            input,
            size,
            layout: Layout::Lines,
            text: Vec::new(),
            is_all: false,
            has_ended: false,
            failure: None,
            records: 0,
            lines: 0,
        };
        pieces.read_more();
        if pieces.text.starts_with("\u{feff}".as_bytes()) {
            pieces.text.drain(..3);
        }
        ensure!(!pieces.text.iter().take(4).any(|&byte| byte == 0), "it is not JSON in UTF-8");
        let first_line = pieces.text.trim_ascii_start().split(|&byte| byte == b'\n').next().unwrap_or_default();
        let is_indented = matches!(first_line.trim_ascii(), b"{" | b"[");
        // Lines that end in a bare carriage return are read as documents, one after another.
        let has_other_line_ends = first_line.trim_ascii().contains(&b'\r');
        if is_indented || has_other_line_ends || !matches!(extension(path).1.as_str(), "jsonl" | "ndjson") {
            pieces.layout = pieces.layout_by_content();
        }
        if pieces.layout == Layout::Array {
            let bracket = pieces.text.len() - pieces.text.trim_ascii_start().len();
            pieces.text[bracket] = b' ';
        }
        Ok(pieces)
    }

    /// It is JSON Lines if its first line is a whole value, and more follows.
    fn layout_by_content(&mut self) -> Layout {
        loop {
            let text = self.text.trim_ascii_start();
            let whole = if text.starts_with(b"[") { Layout::Array } else { Layout::Documents };
            match memchr::memchr(b'\n', text).map(|end| text.split_at(end + 1)) {
                Some((line, rest)) if !rest.trim_ascii().is_empty() => {
                    let is_one_value = end_of_value(line) == Some(line.trim_ascii_end().len());
                    return if is_one_value { Layout::Lines } else { whole };
                }
                // An array on one long line is not read to its end just to see that nothing follows.
                _ if self.is_all || (whole == Layout::Array && text.len() >= PIECE_BYTES) => return whole,
                _ => self.read_more(),
            }
        }
    }

    /// At least a piece's worth, and as much again as there is, so that a long record is not scanned too often.
    fn read_more(&mut self) {
        let limit = limits::DOCUMENT_BYTES;
        if self.text.len() >= limit {
            self.failure = Some(anyhow!("record {} is past the limit of {} MiB", self.records, limit >> 20));
            (self.text, self.is_all) = (Vec::new(), true);
            return;
        }
        let wanted = self.text.len().max(PIECE_BYTES);
        self.text.reserve_exact(wanted.min(self.size as usize + 1));
        match self.input.by_ref().take(wanted as u64).read_to_end(&mut self.text) {
            Ok(read) => self.is_all = read < wanted,
            Err(error) => (self.failure, self.is_all) = (Some(error.into()), true),
        }
    }

    /// `None` at the end of the file. After an error there is nothing more.
    pub fn next(&mut self) -> Result<Option<Piece>> {
        while !self.has_ended {
            let Cut { records, end } = match self.layout {
                Layout::Lines => self.whole_lines(),
                Layout::Array => self.whole_items(),
                Layout::Documents => self.whole_documents(),
            };
            self.has_ended |= self.is_all;
            let mut piece = None;
            if !records.is_empty() {
                let rest = self.text.split_off(end);
                let text = std::mem::replace(&mut self.text, rest);
                let (records_before, lines_before) = (self.records, self.lines);
                self.records += records.len();
                self.lines += if self.has_ended { 0 } else { newlines(&text) };
                piece = Some(Piece { text, records, records_before, lines_before });
            }
            if !self.has_ended {
                self.read_more();
            }
            if piece.is_some() {
                return Ok(piece);
            }
        }
        match self.failure.take() {
            Some(error) => Err(error),
            None => Ok(None),
        }
    }

    /// Whether `text` ends where the file does, so that its last record needs nothing after it.
    fn reaches_the_end(&self) -> bool {
        self.is_all && self.failure.is_none()
    }

    fn whole_lines(&self) -> Cut {
        let ends = memchr::memchr_iter(b'\n', &self.text).map(|at| at + 1);
        let mut cut = Cut::default();
        for end in ends.chain(self.reaches_the_end().then_some(self.text.len())) {
            cut.add(&self.text, end);
        }
        cut
    }

    fn whole_documents(&self) -> Cut {
        let mut cut = Cut::default();
        if self.reaches_the_end() && !may_hold_two_documents(&self.text) {
            cut.add(&self.text, self.text.len());
            return cut;
        }
        while let Some(length) = end_of_value(&self.text[cut.end..]) {
            cut.add(&self.text, cut.end + length);
        }
        if self.reaches_the_end() {
            // A document that never closes may have been cut off by a crash, with sound ones written after it.
            let rest = cut.end;
            let starts = memchr::memmem::find_iter(&self.text[rest..], b"\n{").map(|at| rest + at);
            starts.chain([self.text.len()]).for_each(|end| cut.add(&self.text, end));
        }
        cut
    }

    /// An item is whole once the comma or the bracket after it is there.
    fn whole_items(&mut self) -> Cut {
        let mut cut = Cut::default();
        let cause = loop {
            let rest = &self.text[cut.end..];
            let is_closed = rest.trim_ascii_start().starts_with(b"]");
            let length = if is_closed { 0 } else { end_of_value(rest).unwrap_or(rest.len()) };
            let after = rest[length..].trim_ascii_start();
            match after {
                [b',', ..] => {
                    cut.add(&self.text, cut.end + length);
                    cut.end = self.text.len() - after.len() + 1;
                }
                [b']', more @ ..] if !more.trim_ascii().is_empty() => {
                    cut.add(&self.text, cut.end + length);
                    break "more text follows the array of records";
                }
                [b']', ..] if self.is_all => {
                    cut.add(&self.text, cut.end + length);
                    return cut;
                }
                [] | [b']', ..] if !self.is_all => return cut,
                _ => break "the array is cut short or damaged there",
            }
        };
        let line = self.lines + newlines(&self.text[..self.text.len() - self.text[cut.end..].trim_ascii_start().len()]);
        let record = self.records + cut.records.len();
        self.failure.get_or_insert_with(|| anyhow!("record {record}: {cause}, at line {}", line + 1));
        self.has_ended = true;
        cut
    }
}

impl Cut {
    /// Takes the text up to `end`, as a record unless it is blank.
    fn add(&mut self, text: &[u8], end: usize) {
        let length = text[self.end..end].trim_ascii_end().len();
        if length > 0 {
            self.records.push(self.end..self.end + length);
        }
        self.end = end;
    }
}

/// A quick look that spares most files the count of their brackets.
fn may_hold_two_documents(text: &[u8]) -> bool {
    let follows_an_object = |at: usize| text[..at].trim_ascii_end().ends_with(b"}");
    let starts_a_line = |at: usize| text[..at].ends_with(b"\n") && !text[..at].trim_ascii_end().is_empty();
    memchr::memchr_iter(b'{', text).any(|at| follows_an_object(at) || starts_a_line(at))
}

/// The length of the text up to the end of its first value. `None` if the text ends first.
fn end_of_value(text: &[u8]) -> Option<usize> {
    let mut at = text.len() - text.trim_ascii_start().len();
    if !matches!(text.get(at)?, b'{' | b'[' | b'"') {
        let length = text[at + 1..].iter().position(|byte| byte.is_ascii_whitespace() || b",]}[{".contains(byte))?;
        return Some(at + 1 + length);
    }
    let mut depth = 0_usize;
    loop {
        match text.get(at)? {
            b'"' => at += end_of_string(&text[at..])? - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
        if depth == 0 {
            return Some(at);
        }
    }
}

/// The same for a text that starts with a double quote.
pub fn end_of_string(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', text.get(at..)?)?;
        if text[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}
