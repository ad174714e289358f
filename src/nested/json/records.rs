//! The records of one JSON file, without the damaged ones if errors are ignored.

use anyhow::Result;

use super::survey::{ensure_sound, shape_of};
use crate::api::Fatal;
use crate::files::Storage;
use crate::files::scan::json_records::{JsonPieces, Piece, newlines};

pub struct JsonRecords {
    pieces: JsonPieces,
    ignores_errors: bool,
    /// How many records have been given.
    given: usize,
    /// What has been left out so far.
    pub damage: Vec<JsonDamage>,
}

pub struct JsonDamage {
    /// Where the record starts. `None` if the rest of the file is lost.
    pub line: Option<usize>,
    pub cause: String,
}

impl JsonRecords {
    pub fn open(storage: &Storage, path: &str, ignores_errors: bool) -> Result<Self> {
        Ok(JsonRecords { pieces: JsonPieces::open(storage, path)?, ignores_errors, given: 0, damage: Vec::new() })
    }

    /// A piece has at least one record.
    pub fn next(&mut self) -> Result<Option<Piece>> {
        if !self.ignores_errors {
            return self.pieces.next();
        }
        loop {
            let mut piece = match self.pieces.next() {
                Ok(Some(piece)) => piece,
                Err(error) if !error.is::<Fatal>() => {
                    self.damage.push(JsonDamage { line: None, cause: format!("{error:#}") });
                    return Ok(None);
                }
                ended => return ended,
            };
            if shape_of(&piece, &[]).is_err() {
                self.leave_out_damage(&mut piece);
            }
            piece.records_before = self.given;
            self.given += piece.records.len();
            if !piece.records.is_empty() {
                return Ok(Some(piece));
            }
        }
    }

    fn leave_out_damage(&mut self, piece: &mut Piece) {
        let (mut counted, mut line) = (0, piece.lines_before + 1);
        piece.records.retain(|record| {
            let Err(error) = ensure_sound(&piece.text[record.clone()]) else { return true };
            let start = record.end - piece.text[record.clone()].trim_ascii_start().len();
            line += newlines(&piece.text[counted..start]);
            counted = start;
            self.damage.push(JsonDamage { line: Some(line), cause: error.to_string() });
            false
        });
    }
}
