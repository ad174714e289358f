//! JSON records as Arrow arrays that hold only what some routes lead to.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use arrow::array::{ArrayRef, BooleanBuilder, Float64Builder, Int64Builder, NullBufferBuilder, StringBuilder};
use foldhash::HashMap;
use jiter::{Jiter, NumberAny, NumberInt, Peek};

use super::keys::{NeedsCare, each_record, hastily_or_with_care, last_values, next_text};
use crate::api::{Kept, Type};
use crate::files::scan::json_records::{Piece, parser};
use crate::nested::arrays::{list_array, nothing, structs};
use crate::nested::route::{BARE, Route, Step};

/// It has an item for each record.
pub fn shred(piece: &Piece, routes: &[Route]) -> Result<ArrayRef> {
    hastily_or_with_care(|is_careful| {
        let mut root = Node::default();
        for route in routes {
            root.add_route(&route.steps, route.ty.as_ref());
        }
        each_record(piece, |json| root.read(json, is_careful))?;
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
    /// A number among them keeps its digits.
    Texts(StringBuilder),
    Json(StringBuilder),
    Objects(Objects),
    Lists(Box<Lists>),
}

struct Objects {
    fields: Vec<(String, Node)>,
    positions: HashMap<String, usize>,
    nulls: NullBufferBuilder,
}

struct Lists {
    offsets: Vec<u32>,
    nulls: NullBufferBuilder,
    items: Node,
    /// If they are objects whose keys are data.
    keys: Option<StringBuilder>,
}

impl Node {
    fn add_route(&mut self, steps: &[Step], ty: Option<&Type>) {
        match steps.split_first() {
            Some((Step::Field(name), rest)) => self.field(name).add_route(rest, ty),
            Some((Step::Items, rest)) => self.items(false).add_route(rest, ty),
            Some((Step::Values(_), rest)) => self.items(true).add_route(rest, ty),
            Some((Step::Keys, _)) => _ = self.items(true),
            None => ty.into_iter().for_each(|ty| self.add_whole(ty)),
        }
    }

    fn add_whole(&mut self, ty: &Type) {
        self.builder = match ty {
            Type::Struct(fields) => return fields.iter().for_each(|(name, ty)| self.field(name).add_whole(ty)),
            Type::List(item) => return self.items(false).add_whole(item),
            Type::Map(entry) => return entry.field_types().skip(1).for_each(|ty| self.items(true).add_whole(ty)),
            Type::Boolean => Builder::Flags(BooleanBuilder::with_capacity(0)),
            Type::BigInt | Type::Kept(Kept::Decimal(..)) => Builder::Wholes(Int64Builder::with_capacity(0)),
            Type::Double => Builder::Reals(Float64Builder::with_capacity(0)),
            Type::Kept(Kept::Json) => Builder::Json(StringBuilder::with_capacity(0, 0)),
            _ => Builder::Texts(StringBuilder::with_capacity(0, 0)),
        }
    }

    fn field(&mut self, name: &str) -> &mut Node {
        if !matches!(self.builder, Builder::Objects(_)) {
            let objects =
                Objects { fields: Vec::new(), positions: HashMap::default(), nulls: NullBufferBuilder::new(0) };
            self.builder = Builder::Objects(objects);
        }
        let Builder::Objects(Objects { fields, positions, .. }) = &mut self.builder else { unreachable!() };
        let position = *positions.entry(name.to_owned()).or_insert(fields.len());
        if position == fields.len() {
            fields.push((name.to_owned(), Node::default()));
        }
        &mut fields[position].1
    }

    fn items(&mut self, has_keys: bool) -> &mut Node {
        if !matches!(self.builder, Builder::Lists(_)) {
            let keys = has_keys.then(|| StringBuilder::with_capacity(0, 0));
            let lists = Lists { offsets: vec![0], nulls: NullBufferBuilder::new(0), items: Node::default(), keys };
            self.builder = Builder::Lists(Box::new(lists));
        }
        let Builder::Lists(lists) = &mut self.builder else { unreachable!() };
        &mut lists.items
    }

    fn read(&mut self, json: &mut Jiter, is_careful: bool) -> Result<()> {
        let next = json.peek()?;
        if next == Peek::Null {
            self.add_null();
            return Ok(json.known_null()?);
        }
        let is_number = !matches!(next, Peek::True | Peek::False | Peek::String | Peek::Array | Peek::Object);
        match &mut self.builder {
            Builder::Unused => json.known_skip(next)?,
            Builder::Reals(reals) if is_number => reals.append_value(json.known_float(next)?),
            Builder::Wholes(wholes) if is_number => match json.known_number(next)? {
                NumberAny::Int(NumberInt::Int(whole)) => wholes.append_value(whole),
                _ => bail!(NeedsCare),
            },
            Builder::Flags(flags) if next == Peek::True || next == Peek::False => {
                flags.append_value(json.known_bool(next)?)
            }
            Builder::Texts(texts) if next == Peek::String => texts.append_value(json.known_str()?),
            Builder::Texts(texts) if is_number => texts.append_value(str::from_utf8(next_text(json)?)?),
            Builder::Json(texts) => texts.append_value(str::from_utf8(next_text(json)?)?),
            Builder::Objects(objects) => objects.read(json, next, self.count, is_careful)?,
            Builder::Lists(lists) => lists.read(json, next, is_careful)?,
            // The shape does not count a value that a later one of the same key replaces.
            _ => bail!(NeedsCare),
        }
        self.count += 1;
        Ok(())
    }

    fn add_null(&mut self) {
        self.count += 1;
        match &mut self.builder {
            Builder::Unused => {}
            Builder::Flags(flags) => flags.append_null(),
            Builder::Wholes(wholes) => wholes.append_null(),
            Builder::Reals(reals) => reals.append_null(),
            Builder::Texts(texts) | Builder::Json(texts) => texts.append_null(),
            Builder::Objects(objects) => {
                objects.nulls.append_null();
                objects.fields.iter_mut().for_each(|(_, field)| field.add_null());
            }
            Builder::Lists(lists) => {
                lists.nulls.append_null();
                lists.offsets.push(lists.items.count as u32);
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
                let fields = objects.fields.into_iter().map(|(name, field)| Ok((name, field.finish()?)));
                structs(fields.collect::<Result<_>>()?, self.count, objects.nulls.finish())?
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

impl Objects {
    /// `before` is how many objects have been read here.
    fn read(&mut self, json: &mut Jiter, next: Peek, before: usize, is_careful: bool) -> Result<()> {
        if next != Peek::Object {
            match self.positions.get(BARE) {
                Some(&position) => self.fields[position].1.read(json, is_careful)?,
                None => json.known_skip(next)?,
            }
        } else if is_careful {
            for (name, text) in last_values(json)? {
                if let Some(&position) = self.positions.get(&name) {
                    self.fields[position].1.read(&mut parser(text), true)?;
                }
            }
        } else {
            self.read_hastily(json, before)?;
        }
        self.nulls.append_non_null();
        for (_, absent) in self.fields.iter_mut().filter(|(_, field)| field.count == before) {
            absent.add_null();
        }
        Ok(())
    }

    fn read_hastily(&mut self, json: &mut Jiter, before: usize) -> Result<()> {
        /// Up to this many names are quicker to compare than one is to hash.
        const FEW: usize = 8;
        let mut key = json.known_object()?;
        while let Some(name) = key {
            let position = if self.fields.len() <= FEW {
                self.fields.iter().position(|(own, _)| own == name)
            } else {
                self.positions.get(name).copied()
            };
            match position.map(|position| &mut self.fields[position].1) {
                Some(field) => {
                    ensure!(field.count == before, NeedsCare);
                    field.read(json, false)?;
                }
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
