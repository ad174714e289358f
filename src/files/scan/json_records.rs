//! A JSON file cut into pieces of whole records, so that threads can parse them side by side.
//!
//! A record is a line of JSON Lines, an item of an array at the top, or else the whole document.

use std::io::Read;
use std::ops::Range;

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiter::{Jiter, JiterError};

use crate::api::limits;
use crate::files::compression::extension;
use crate::files::storage::Storage;
use crate::files::stream::Input;

const PIECE_BYTES: usize = 1 << 20;

pub struct Piece {
    pub text: Vec<u8>,
    pub records: Vec<Range<usize>>,
    /// How many records and lines of the file come before it.
    pub records_before: usize,
    lines_before: usize,
}

impl Piece {
    /// An error of the parser at this position in the text, with its line in the file.
    pub fn at(&self, position: usize, error: &JiterError) -> anyhow::Error {
        anyhow!("{} at line {}", error.error_type, self.lines_before + line_of(&self.text, position))
    }
}

fn line_of(text: &[u8], position: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text[..position.min(text.len())]).count()
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Lines,
    /// After its opening bracket.
    Array,
    Document,
    /// All its records have been given.
    Ended,
}

pub struct JsonPieces {
    input: Input,
    size: u64,
    form: Form,
    /// What has been read and not yet given.
    text: Vec<u8>,
    is_all: bool,
    records: usize,
    lines: usize,
}

impl JsonPieces {
    pub fn open(storage: &Storage, path: &str) -> Result<Self> {
        let (input, size) = storage.read(path)?;
        let mut pieces =
            JsonPieces { input, size, form: Form::Lines, text: Vec::new(), is_all: false, records: 0, lines: 0 };
        pieces.read_more()?;
        if pieces.text.starts_with("\u{feff}".as_bytes()) {
            pieces.text.drain(..3);
        }
        ensure!(!pieces.text.iter().take(4).any(|&byte| byte == 0), "it is not JSON in UTF-8");
        if !matches!(extension(path).1.as_str(), "jsonl" | "ndjson") {
            pieces.form = pieces.form_by_content()?;
        }
        if pieces.form == Form::Array {
            let bracket = pieces.text.len() - pieces.text.trim_ascii_start().len();
            pieces.text[bracket] = b' ';
        }
        Ok(pieces)
    }

    /// It is JSON Lines if its first line is a whole value, and more follows.
    fn form_by_content(&mut self) -> Result<Form> {
        loop {
            let text = self.text.trim_ascii_start();
            ensure!(!text.is_empty() || !self.is_all, "the file is empty");
            let whole = if text.starts_with(b"[") { Form::Array } else { Form::Document };
            match memchr::memchr(b'\n', text).map(|end| text.split_at(end)) {
                Some((line, rest)) if !rest.trim_ascii().is_empty() => {
                    return Ok(if parser(line).next_skip().is_ok() { Form::Lines } else { whole });
                }
                // An array on one long line is not read to its end just to see that nothing follows.
                _ if self.is_all || (whole == Form::Array && text.len() >= PIECE_BYTES) => return Ok(whole),
                _ => self.read_more()?,
            }
        }
    }

    /// At least a piece's worth, and as much again as there is, so that a long record is not scanned too often.
    fn read_more(&mut self) -> Result<()> {
        let limit = limits::DOCUMENT_BYTES;
        ensure!(self.text.len() < limit, "record {} is past the limit of {} MiB", self.records, limit >> 20);
        let wanted = self.text.len().max(PIECE_BYTES);
        self.text.reserve_exact(wanted.min(self.size as usize + 1));
        self.is_all = self.input.by_ref().take(wanted as u64).read_to_end(&mut self.text)? < wanted;
        Ok(())
    }

    pub fn next(&mut self) -> Result<Option<Piece>> {
        while self.form != Form::Ended {
            let (records, end) = match self.form {
                Form::Lines => self.whole_lines(),
                Form::Array => self.whole_items()?,
                _ if self.is_all => (Vec::from([0..self.text.len(); 1]), self.text.len()),
                _ => (Vec::new(), 0),
            };
            if self.is_all {
                self.form = Form::Ended;
            }
            if records.is_empty() {
                self.read_more()?;
                continue;
            }
            let rest = self.text.split_off(end);
            let text = std::mem::replace(&mut self.text, rest);
            let piece = Piece { text, records, records_before: self.records, lines_before: self.lines };
            self.records += piece.records.len();
            if self.form != Form::Ended {
                self.lines += line_of(&piece.text, end) - 1;
                self.read_more()?;
            }
            return Ok(Some(piece));
        }
        Ok(None)
    }

    /// Each gives the records at the start of the text, and where they end.
    fn whole_lines(&self) -> (Vec<Range<usize>>, usize) {
        let ends = memchr::memchr_iter(b'\n', &self.text).map(|at| at + 1);
        let mut records = Vec::new();
        let mut start = 0;
        for end in ends.chain(self.is_all.then_some(self.text.len())) {
            if !self.text[start..end].trim_ascii_start().is_empty() {
                records.push(start..start + self.text[start..end].trim_ascii_end().len());
            }
            start = end;
        }
        (records, start)
    }

    /// An item is whole once the comma or the bracket after it is there.
    fn whole_items(&self) -> Result<(Vec<Range<usize>>, usize)> {
        let mut records = Vec::new();
        let mut start = 0;
        if self.records == 0 && self.text.trim_ascii() == b"]" {
            return Ok((records, 0));
        }
        loop {
            let place = || format!("record {}", self.records + records.len());
            let mut json = parser(&self.text[start..]);
            if let Err(error) = json.next_skip() {
                // Near the end of what has been read, an error may come from the cut.
                if !self.is_all && start + error.index + 16 >= self.text.len() {
                    return Ok((records, start));
                }
                let line = self.lines + line_of(&self.text, start + error.index);
                return Err(anyhow!("{} at line {line}", error.error_type)).with_context(place);
            }
            let end = start + json.current_index();
            let rest = self.text[end..].trim_ascii_start();
            match rest {
                [b',', ..] => records.push(start..end),
                [b']', after @ ..] if !after.trim_ascii().is_empty() => bail!("more text follows the array of records"),
                [b']', ..] if self.is_all => {
                    records.push(start..end);
                    return Ok((records, self.text.len()));
                }
                [] | [b']', ..] if !self.is_all => return Ok((records, start)),
                _ => bail!("{}: the array is cut short or damaged after it", place()),
            }
            start = self.text.len() - rest.len() + 1;
        }
    }
}

/// Python writes bare `NaN` and `Infinity`, so those are taken too.
pub fn parser(text: &[u8]) -> Jiter<'_> {
    Jiter::new(text).with_allow_inf_nan()
}
