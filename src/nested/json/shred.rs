//! JSON records as Arrow arrays that hold only what some routes lead to.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use arrow::array::{ArrayRef, BooleanBuilder, Float64Builder, Int64Builder, NullBufferBuilder, StringBuilder};
use foldhash::HashMap;
use foldhash::fast::FixedState;
use jiter::{Jiter, NumberAny, NumberInt, Peek};

use super::keys::{NeedsCare, each_record, hastily_or_with_care, last_values, next_text, parser};
use super::survey::quoted_number;
use crate::api::{Kept, Type};
use crate::files::scan::json_records::Piece;
use crate::nested::arrays::{list_array, nothing, structs};
use crate::nested::form::{Form, Spellings};
use crate::nested::leaves::{EXACT_IN_DOUBLE, as_double};
use crate::nested::route::{BARE, Route};

/// It has an item for each of these records of the piece.
pub fn shred(piece: &Piece, which: Range<usize>, routes: &[Route]) -> Result<ArrayRef> {
    hastily_or_with_care(|is_careful| {
        let mut root = Node::default();
        for route in routes {
            root.want(&route.needed_after(0));
        }
        each_record(piece, which.clone(), is_careful, |json| root.read(json, is_careful))?;
        root.finish()
    })
}

/// One place in the records, and what has been read there.
#[derive(Default)]
struct Node {
    count: usize,
    builder: Builder,
}

#[derive(Default)]
enum Builder {
    /// Its values are only counted.
    #[default]
    Unused,
    Flags(BooleanBuilder),
    Wholes(Int64Builder),
    Reals(Float64Builder),
    /// Any other value among them is given as it is written.
    Texts(StringBuilder),
    Json(StringBuilder),
    Objects(Objects),
    Lists(Box<Lists>),
}

struct Objects {
    /// A field gets the NULLs of the objects that lack it only when it is next met, or at the end.
    fields: Vec<(Spellings, Node)>,
    positions: HashMap<Arc<str>, usize>,
    nulls: NullBufferBuilder,
}

struct Lists {
    offsets: Vec<u32>,
    nulls: NullBufferBuilder,
    items: Node,
    /// If they are objects whose keys are data.
    keys: Option<StringBuilder>,
    /// The hashes of one object's keys.
    hashes: Vec<u64>,
}

impl Node {
    fn want(&mut self, form: &Form) {
        self.builder = match form {
            Form::Unread => return,
            Form::Struct(fields) => return fields.iter().for_each(|own| self.field(&own.spellings).want(&own.form)),
            Form::List(item) => return self.items(false).want(item),
            Form::Map(parts) => return self.items(true).want(&parts[1]),
            Form::Leaf(Type::Boolean) => Builder::Flags(BooleanBuilder::with_capacity(0)),
            Form::Leaf(Type::Double) => Builder::Reals(Float64Builder::with_capacity(0)),
            Form::Leaf(Type::Kept(Kept::Json)) => Builder::Json(StringBuilder::with_capacity(0, 0)),
            Form::Leaf(Type::Text | Type::Blob | Type::Kept(Kept::Decimal(..))) => {
                Builder::Texts(StringBuilder::with_capacity(0, 0))
            }
            Form::Leaf(_) => Builder::Wholes(Int64Builder::with_capacity(0)),
        }
    }

    fn field(&mut self, spellings: &Spellings) -> &mut Node {
        if !matches!(self.builder, Builder::Objects(_)) {
            let objects =
                Objects { fields: Vec::new(), positions: HashMap::default(), nulls: NullBufferBuilder::new(0) };
            self.builder = Builder::Objects(objects);
        }
        let Builder::Objects(Objects { fields, positions, .. }) = &mut self.builder else { unreachable!() };
        let position = positions.get(spellings.first()).copied().unwrap_or(fields.len());
        if position == fields.len() {
            positions.extend(spellings.all().iter().map(|name| (name.clone(), position)));
            fields.push((spellings.clone(), Node::default()));
        }
        &mut fields[position].1
    }

    fn items(&mut self, has_keys: bool) -> &mut Node {
        if !matches!(self.builder, Builder::Lists(_)) {
            let keys = has_keys.then(|| StringBuilder::with_capacity(0, 0));
            let nulls = NullBufferBuilder::new(0);
            let lists = Lists { offsets: vec![0], nulls, items: Node::default(), keys, hashes: Vec::new() };
            self.builder = Builder::Lists(Box::new(lists));
        }
        let Builder::Lists(lists) = &mut self.builder else { unreachable!() };
        &mut lists.items
    }

    fn read(&mut self, json: &mut Jiter, is_careful: bool) -> Result<()> {
        let next = json.peek()?;
        if next == Peek::Null {
            self.pad_to(self.count + 1);
            return Ok(json.known_null()?);
        }
        let is_flag = next == Peek::True || next == Peek::False;
        let is_number = !is_flag && !matches!(next, Peek::String | Peek::Array | Peek::Object);
        match &mut self.builder {
            Builder::Unused => json.known_skip(next)?,
            Builder::Reals(reals) if is_number => reals.append_value(double(json, next)?),
            Builder::Reals(reals) if next == Peek::String => {
                reals.append_value(quoted_number(json.known_str()?).context(NeedsCare)?);
            }
            // Another file declares numbers here.
            Builder::Reals(reals) if is_flag => reals.append_value(json.known_bool(next)?.into()),
            Builder::Wholes(wholes) if is_flag => wholes.append_value(json.known_bool(next)?.into()),
            Builder::Wholes(wholes) if is_number => match json.known_number(next)? {
                NumberAny::Int(NumberInt::Int(whole)) => wholes.append_value(whole),
                _ => bail!(NeedsCare),
            },
            Builder::Flags(flags) if is_flag => flags.append_value(json.known_bool(next)?),
            Builder::Texts(texts) if next == Peek::String => texts.append_value(json.known_str()?),
            Builder::Texts(texts) | Builder::Json(texts) => texts.append_value(str::from_utf8(next_text(json)?)?),
            Builder::Objects(objects) => objects.read(json, next, self.count, is_careful)?,
            Builder::Lists(lists) => lists.read(json, next, is_careful)?,
            // The shape does not count a value that a later one of the same key replaces.
            _ => bail!(NeedsCare),
        }
        self.count += 1;
        Ok(())
    }

    /// As the field of an object that has `before` others in front of it.
    fn read_as_field(&mut self, json: &mut Jiter, before: usize, is_careful: bool) -> Result<()> {
        ensure!(self.count <= before, NeedsCare);
        self.pad_to(before);
        self.read(json, is_careful)
    }

    /// Adds NULLs until it has this many values.
    #[inline]
    fn pad_to(&mut self, count: usize) {
        if self.count == count {
            return;
        }
        let more = count - self.count;
        self.count = count;
        match &mut self.builder {
            Builder::Unused => {}
            Builder::Flags(flags) => flags.append_nulls(more),
            Builder::Wholes(wholes) => wholes.append_nulls(more),
            Builder::Reals(reals) => reals.append_nulls(more),
            Builder::Texts(texts) | Builder::Json(texts) => texts.append_nulls(more),
            Builder::Objects(objects) => objects.nulls.append_n_nulls(more),
            Builder::Lists(lists) => {
                lists.nulls.append_n_nulls(more);
                lists.offsets.resize(count + 1, lists.items.count as u32);
            }
        }
    }

    fn finish(self) -> Result<ArrayRef> {
        Ok(match self.builder {
            Builder::Unused => nothing(self.count),
            Builder::Flags(mut flags) => Arc::new(flags.finish()),
            Builder::Wholes(mut wholes) => Arc::new(wholes.finish()),
            Builder::Reals(mut reals) => Arc::new(reals.finish()),
            Builder::Texts(mut texts) | Builder::Json(mut texts) => Arc::new(texts.finish()),
            Builder::Objects(mut objects) => {
                let mut fields = Vec::new();
                for (name, mut field) in objects.fields {
                    field.pad_to(self.count);
                    fields.push((name.first().to_owned(), field.finish()?));
                }
                structs(fields, self.count, objects.nulls.finish())?
            }
            Builder::Lists(mut lists) => {
                let mut items = lists.items.finish()?;
                if let Some(mut keys) = lists.keys {
                    let count = items.len();
                    items =
                        structs(vec![("key".into(), Arc::new(keys.finish())), ("value".into(), items)], count, None)?;
                }
                list_array(&lists.offsets, items, lists.nulls.finish())?
            }
        })
    }
}

/// A whole number that a DOUBLE would round is an error.
fn double(json: &mut Jiter, next: Peek) -> Result<f64> {
    let start = json.current_index();
    let number = json.known_float(next)?;
    let text = json.slice_to_current(start);
    let is_wide_and_whole = number.abs() >= EXACT_IN_DOUBLE && text[1..].iter().all(u8::is_ascii_digit);
    if is_wide_and_whole { as_double(str::from_utf8(text)?) } else { Ok(number) }
}

impl Objects {
    /// `before` is how many objects have been read here.
    fn read(&mut self, json: &mut Jiter, next: Peek, before: usize, is_careful: bool) -> Result<()> {
        if next != Peek::Object {
            match self.positions.get(BARE) {
                Some(&position) => self.fields[position].1.read_as_field(json, before, is_careful)?,
                None => json.known_skip(next)?,
            }
        } else if is_careful {
            for (name, text) in last_values(json)? {
                if let Some(&position) = self.positions.get(name.as_str()) {
                    self.fields[position].1.read_as_field(&mut parser(text), before, true)?;
                }
            }
        } else {
            self.read_hastily(json, before)?;
        }
        self.nulls.append_non_null();
        Ok(())
    }

    fn read_hastily(&mut self, json: &mut Jiter, before: usize) -> Result<()> {
        /// Up to this many names are quicker to compare than one is to hash.
        const FEW: usize = 8;
        let mut key = json.known_object()?;
        while let Some(name) = key {
            let position = if self.fields.len() <= FEW {
                self.fields.iter().position(|(own, _)| own.has(name))
            } else {
                self.positions.get(name).copied()
            };
            match position.map(|position| &mut self.fields[position].1) {
                Some(field) => field.read_as_field(json, before, false)?,
                None => json.next_skip()?,
            }
            key = json.next_key()?;
        }
        Ok(())
    }
}

impl Lists {
    /// Any other value than a list, or than an object if the keys are data, is a list of one.
    fn read(&mut self, json: &mut Jiter, next: Peek, is_careful: bool) -> Result<()> {
        match (&mut self.keys, next) {
            (None, Peek::Array) => {
                let mut item = json.known_array()?;
                while item.is_some() {
                    self.items.read(json, is_careful)?;
                    item = json.array_step()?;
                }
            }
            (None, _) => self.items.read(json, is_careful)?,
            (Some(keys), Peek::Object) if !is_careful => {
                self.hashes.clear();
                let mut key = json.known_object()?;
                while let Some(name) = key {
                    self.hashes.push(FixedState::default().hash_one(name));
                    keys.append_value(name);
                    self.items.read(json, false)?;
                    key = json.next_key()?;
                }
                self.hashes.sort_unstable();
                ensure!(self.hashes.is_sorted_by(|earlier, later| earlier < later), NeedsCare);
            }
            (Some(keys), Peek::Object) => {
                for (name, text) in last_values(json)? {
                    keys.append_value(name);
                    self.items.read(&mut parser(text), is_careful)?;
                }
            }
            (Some(keys), _) => {
                keys.append_null();
                self.items.read(json, is_careful)?;
            }
        }
        self.nulls.append_non_null();
        self.offsets.push(self.items.count as u32);
        Ok(())
    }
}
