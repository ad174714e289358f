//! The shape of JSON records, from all of them.

use anyhow::{Result, ensure};
use jiter::{Jiter, Peek};

use super::keys::{NeedsCare, deeper, each_record, hastily_or_with_care, last_values};
use crate::api::limits;
use crate::files::scan::json_records::{Piece, parser};
use crate::nested::shape::{Shape, kinds};

pub fn shape_of(piece: &Piece) -> Result<Shape> {
    hastily_or_with_care(|is_careful| {
        let mut shape = Shape::default();
        let mut survey = Survey { is_careful, seen: Vec::new() };
        each_record(piece, |json| {
            let next = json.peek()?;
            survey.value(json, next, &mut shape, 0)
        })?;
        Ok(shape)
    })
}

struct Survey {
    is_careful: bool,
    /// The positions of the fields met so far, of all the objects that are open.
    seen: Vec<usize>,
}

impl Survey {
    fn value(&mut self, json: &mut Jiter, next: Peek, shape: &mut Shape, depth: usize) -> Result<()> {
        match next {
            Peek::Null => json.known_null()?,
            Peek::True | Peek::False => shape.kinds |= json.known_bool(next).map(|_| kinds::FLAG)?,
            Peek::String => shape.kinds |= json.known_str().map(|_| kinds::TEXT)?,
            Peek::Array => {
                let depth = deeper(depth)?;
                let items = shape.items.get_or_insert_default();
                let mut item = json.known_array()?;
                while let Some(next) = item {
                    self.value(json, next, items, depth)?;
                    item = json.array_step()?;
                }
            }
            Peek::Object if self.is_careful || shape.entries.is_some() => {
                self.object_with_care(json, shape, deeper(depth)?)?
            }
            Peek::Object => self.object(json, shape, deeper(depth)?)?,
            _ => shape.kinds |= kind_of_number(json.known_number_bytes(next)?),
        }
        Ok(())
    }

    fn object(&mut self, json: &mut Jiter, shape: &mut Shape, depth: usize) -> Result<()> {
        let fields = shape.fields.get_or_insert_default();
        let outer = self.seen.len();
        let mut expected = 0;
        let mut is_in_order = true;
        let mut key = json.known_object()?;
        while let Some(name) = key {
            // Objects mostly have their keys in one order.
            let is_expected = fields.all.get(expected).is_some_and(|(own, _)| own == name);
            let position = if is_expected { expected } else { fields.position(name) };
            ensure!(position <= limits::COLUMNS, NeedsCare);
            is_in_order &= position >= expected;
            self.seen.push(position);
            expected = position + 1;
            let next = json.peek()?;
            self.value(json, next, &mut fields.all[position].1, depth)?;
            key = json.next_key()?;
        }
        if !is_in_order {
            self.seen[outer..].sort_unstable();
            ensure!(self.seen[outer..].is_sorted_by(|earlier, later| earlier < later), NeedsCare);
        }
        self.seen.truncate(outer);
        shape.bound_width()
    }

    fn object_with_care(&mut self, json: &mut Jiter, shape: &mut Shape, depth: usize) -> Result<()> {
        if shape.entries.is_none() {
            shape.fields.get_or_insert_default();
        }
        for (name, text) in last_values(json)? {
            let field = match (&mut shape.entries, &mut shape.fields) {
                (Some(entries), _) => &mut entries[1],
                (None, fields) => {
                    let fields = fields.get_or_insert_default();
                    let position = fields.position(&name);
                    &mut fields.all[position].1
                }
            };
            let mut json = parser(text);
            let next = json.peek()?;
            self.value(&mut json, next, field, depth)?;
            shape.bound_width()?;
        }
        Ok(())
    }
}

fn kind_of_number(text: &[u8]) -> u8 {
    /// No number of this many digits is past BIGINT.
    const SAFE_DIGITS: usize = 18;
    if !text.iter().all(|&byte| byte.is_ascii_digit() || byte == b'-') {
        kinds::FRACTION
    } else if text.len() <= SAFE_DIGITS || String::from_utf8_lossy(text).parse::<i64>().is_ok() {
        kinds::WHOLE
    } else {
        kinds::WIDE
    }
}
