//! The shape of JSON records, from all of them.

use anyhow::{Result, anyhow, ensure};
use jiter::{Jiter, JiterError, Peek};

use super::keys::{NeedsCare, deeper, each_record, hastily_or_with_care, last_values, parser};
use super::lenient::standardised;
use crate::api::limits;
use crate::files::scan::json_records::Piece;
use crate::nested::path::PathStep;
use crate::nested::shape::{Shape, kinds};

/// Where `path` has a `*`, the keys are taken for data.
pub fn shape_of(piece: &Piece, path: &[PathStep]) -> Result<Shape> {
    hastily_or_with_care(|is_careful| {
        let mut shape = Shape::default();
        let mut survey = Survey { is_careful, seen: Vec::new() };
        each_record(piece, 0..piece.records.len(), is_careful, |json| survey.next_value(json, &mut shape, path, 0))?;
        shape.note_twins();
        Ok(shape)
    })
}

/// Fails if `shape_of` would fail for this record.
pub fn ensure_sound(record: &[u8]) -> Result<()> {
    let text = standardised(record);
    let mut json = parser(&text);
    let read = Survey { is_careful: true, seen: Vec::new() }.next_value(&mut json, &mut Shape::default(), &[], 0);
    read.and_then(|()| Ok(json.finish()?)).map_err(|error| match error.downcast_ref::<JiterError>() {
        Some(error) => anyhow!("{}", error.error_type),
        None => error,
    })
}

/// The number that a strict writer means by this text.
pub fn quoted_number(text: &str) -> Option<f64> {
    let is_one = matches!(text, "NaN" | "nan" | "Infinity" | "-Infinity" | "inf" | "-inf");
    if is_one { text.parse().ok() } else { None }
}

struct Survey {
    is_careful: bool,
    /// The positions of the fields met so far, of all the objects that are open.
    seen: Vec<usize>,
}

/// In each method, `path` is what is left of the query's path, and is empty off it.
impl Survey {
    fn next_value(&mut self, json: &mut Jiter, shape: &mut Shape, path: &[PathStep], depth: usize) -> Result<()> {
        let next = json.peek()?;
        self.value(json, next, shape, path, depth)
    }

    fn value(
        &mut self,
        json: &mut Jiter,
        next: Peek,
        shape: &mut Shape,
        path: &[PathStep],
        depth: usize,
    ) -> Result<()> {
        shape.is_in_json |= next != Peek::Null;
        match next {
            Peek::Null => json.known_null()?,
            Peek::True | Peek::False => shape.kinds |= json.known_bool(next).map(|_| kinds::FLAG)?,
            Peek::String if quoted_number(json.known_str()?).is_some() => shape.kinds |= kinds::QUOTED_NUMBER,
            Peek::String => shape.kinds |= kinds::TEXT,
            Peek::Array => {
                let depth = deeper(depth)?;
                let items = shape.items.get_or_insert_default();
                let mut item = json.known_array()?;
                while let Some(next) = item {
                    self.value(json, next, items, path, depth)?;
                    item = json.array_step()?;
                }
            }
            Peek::Object => {
                if path.first() == Some(&PathStep::Keys) {
                    shape.take_keys_for_data()[0].kinds = kinds::TEXT;
                }
                match &mut shape.entries {
                    _ if self.is_careful => self.object_with_care(json, shape, path, deeper(depth)?)?,
                    Some(entries) => self.entries(json, &mut entries[1], path, deeper(depth)?)?,
                    None => self.object(json, shape, path, deeper(depth)?)?,
                }
            }
            _ => shape.kinds |= kind_of_number(json.known_number_bytes(next)?),
        }
        Ok(())
    }

    fn entries(&mut self, json: &mut Jiter, values: &mut Shape, path: &[PathStep], depth: usize) -> Result<()> {
        let mut key = json.known_object()?;
        while let Some(name) = key {
            let rest = rest_of(path, name);
            self.next_value(json, values, rest, depth)?;
            key = json.next_key()?;
        }
        Ok(())
    }

    fn object(&mut self, json: &mut Jiter, shape: &mut Shape, path: &[PathStep], depth: usize) -> Result<()> {
        let fields = shape.fields_mut();
        let outer = self.seen.len();
        let mut expected = 0;
        let mut is_in_order = true;
        let mut key = json.known_object()?;
        while let Some(name) = key {
            // Objects mostly have their keys in one order.
            let is_expected = fields.all.get(expected).is_some_and(|(own, _)| **own == *name);
            let position = if is_expected { expected } else { fields.position(name) };
            ensure!(position <= limits::COLUMNS, NeedsCare);
            is_in_order &= position >= expected;
            self.seen.push(position);
            expected = position + 1;
            let rest = rest_of(path, name);
            self.next_value(json, &mut fields.all[position].1, rest, depth)?;
            key = json.next_key()?;
        }
        if !is_in_order {
            self.seen[outer..].sort_unstable();
            ensure!(self.seen[outer..].is_sorted_by(|earlier, later| earlier < later), NeedsCare);
        }
        self.seen.truncate(outer);
        shape.bound_width();
        Ok(())
    }

    fn object_with_care(&mut self, json: &mut Jiter, shape: &mut Shape, path: &[PathStep], depth: usize) -> Result<()> {
        if shape.entries.is_none() {
            shape.fields_mut();
        }
        for (name, text) in last_values(json)? {
            let field = if let Some(entries) = &mut shape.entries {
                &mut entries[1]
            } else {
                let fields = shape.fields_mut();
                let position = fields.position(&name);
                &mut fields.all[position].1
            };
            self.next_value(&mut parser(text), field, rest_of(path, &name), depth)?;
            shape.bound_width();
        }
        Ok(())
    }
}

/// What is left of a path within the value of this key.
fn rest_of<'a>(path: &'a [PathStep], key: &str) -> &'a [PathStep] {
    match path {
        [PathStep::Keys, rest @ ..] => rest,
        [PathStep::Name(name), rest @ ..] if name == key => rest,
        _ => &[],
    }
}

fn kind_of_number(text: &[u8]) -> u8 {
    /// No number of this many digits is past BIGINT.
    const SAFE_DIGITS: usize = 18;
    const DECIMAL_DIGITS: usize = 38;
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    if !digits.iter().all(u8::is_ascii_digit) {
        kinds::FRACTION
    } else if digits.len() <= SAFE_DIGITS || String::from_utf8_lossy(text).parse::<i64>().is_ok() {
        kinds::WHOLE
    } else if digits.len() <= DECIMAL_DIGITS {
        kinds::WIDE
    } else {
        kinds::HUGE
    }
}
