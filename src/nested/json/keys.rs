//! Going through the records of a piece, and through the keys of an object. Of a repeated key, the last counts.

use std::fmt;

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use jiter::{Jiter, JiterError};

use crate::api::limits;
use crate::files::scan::json_records::{Piece, parser};

/// Keys are seldom repeated, so a piece is first read as if none were. This error asks for a second, careful reading.
#[derive(Debug)]
pub struct NeedsCare;

impl fmt::Display for NeedsCare {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("it is not what it was when the query was planned, so the file has changed; run the query again")
    }
}

/// What `read` makes of a piece: hastily if that works, and otherwise with care.
pub fn hastily_or_with_care<T>(read: impl Fn(bool) -> Result<T>) -> Result<T> {
    read(false).or_else(|error| if error.is::<NeedsCare>() { read(true) } else { Err(error) })
}

pub fn each_record(piece: &Piece, mut read: impl FnMut(&mut Jiter) -> Result<()>) -> Result<()> {
    for (index, record) in piece.records.iter().enumerate() {
        let mut json = parser(&piece.text[record.clone()]);
        let placed = |error: anyhow::Error| match error.downcast_ref::<JiterError>() {
            Some(error) => piece.at(record.start + error.index, error),
            None => error,
        };
        let outcome = read(&mut json).and_then(|()| Ok(json.finish()?));
        outcome.map_err(placed).with_context(|| format!("record {}", piece.records_before + index))?;
    }
    Ok(())
}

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
