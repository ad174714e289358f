//! Going through the records of a piece, and through the keys of an object. Of a repeated key, the last counts.

use std::fmt;
use std::ops::Range;

use anyhow::{Context, Result, anyhow, ensure};
use foldhash::HashMap;
use jiter::{Jiter, JiterError};

use super::lenient::standardised;
use crate::api::limits;
use crate::files::scan::json_records::{Piece, newlines};

/// A piece is first read as if no key were repeated. This error, like any other, brings a second, careful reading.
#[derive(Debug)]
pub struct NeedsCare;

impl fmt::Display for NeedsCare {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("it is not what it was when the query was planned, so the file has changed; run the query again")
    }
}

/// What `read` makes of a piece: hastily if that works, and otherwise with care.
pub fn hastily_or_with_care<T>(read: impl Fn(bool) -> Result<T>) -> Result<T> {
    read(false).or_else(|_| read(true))
}

/// Python writes bare `NaN` and `Infinity`, so those are taken too.
pub fn parser(text: &[u8]) -> Jiter<'_> {
    Jiter::new(text).with_allow_inf_nan()
}

pub fn each_record(
    piece: &Piece,
    which: Range<usize>,
    is_careful: bool,
    mut read: impl FnMut(&mut Jiter) -> Result<()>,
) -> Result<()> {
    for index in which {
        let record = piece.records[index].clone();
        let standard = is_careful.then(|| standardised(&piece.text[record.clone()]));
        let text = standard.as_deref().unwrap_or(&piece.text[record.clone()]);
        let placed = |error: anyhow::Error| match error.downcast_ref::<JiterError>() {
            Some(error) => {
                let within = newlines(&text[..error.index.min(text.len())]);
                let line = piece.lines_before + newlines(&piece.text[..record.start]) + within + 1;
                anyhow!("{} at line {line}. {ADVICE}", error.error_type)
            }
            None => error,
        };
        let mut json = parser(text);
        let outcome = read(&mut json).and_then(|()| Ok(json.finish()?));
        outcome.map_err(placed).with_context(|| format!("record {}", piece.records_before + index))?;
    }
    Ok(())
}

const ADVICE: &str = "nested_check lists all damaged records, and ignore_errors := true skips them";

/// The keys of the object that comes next, in the order in which each first appears, with the text of its last value.
pub fn last_values<'j>(json: &mut Jiter<'j>) -> Result<Vec<(String, &'j [u8])>> {
    let mut entries: Vec<(String, &[u8])> = Vec::new();
    let mut positions = HashMap::default();
    let mut key = json.known_object()?.map(String::from);
    while let Some(name) = key {
        let text = next_text(json)?;
        let position = *positions.entry(name.clone()).or_insert(entries.len());
        match entries.get_mut(position) {
            Some(earlier) => earlier.1 = text,
            None => entries.push((name, text)),
        }
        key = json.next_key()?.map(String::from);
    }
    Ok(entries)
}

/// Moves past the next value, and gives it as it is written.
pub fn next_text<'j>(json: &mut Jiter<'j>) -> Result<&'j [u8]> {
    let next = json.peek()?;
    let start = json.current_index();
    json.known_skip(next)?;
    Ok(json.slice_to_current(start))
}

pub fn deeper(depth: usize) -> Result<usize> {
    ensure!(depth < limits::NESTING, "it is nested past the limit of {} levels", limits::NESTING);
    Ok(depth + 1)
}
