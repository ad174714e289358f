//! What is found at one place in the records, over all of them: values, lists, objects, or in JSON a mix of those.

use std::sync::Arc;

use anyhow::{Result, bail};
use arrow::datatypes::{DataType, Field};
use foldhash::{HashMap, HashSet};

use super::path::{extended, written};
use crate::api::widening::widened;
use crate::api::{Kept, Type, limits};
use crate::files::arrow_types;
use crate::files::spelling::Spelling;

/// The kinds of JSON value that are neither a list nor an object, as bits.
pub mod kinds {
    pub const FLAG: u8 = 1;
    pub const WHOLE: u8 = 2;
    pub const FRACTION: u8 = 4;
    /// A whole number past BIGINT.
    pub const WIDE: u8 = 8;
    pub const TEXT: u8 = 16;
}

/// A shape with nothing in it is that of a place that is always NULL.
#[derive(Clone, Default)]
pub struct Shape {
    pub kinds: u8,
    /// The type of its values in Parquet or Arrow.
    pub declared: Option<Type>,
    /// The items of its lists.
    pub items: Option<Box<Shape>>,
    pub fields: Option<FieldShapes>,
    /// The keys and the values of its maps, or of objects that have more keys than a table may have columns.
    pub entries: Option<Box<[Shape; 2]>>,
    /// The first file that has it, and the first that declares it. What a file declares may not be mixed.
    file: Option<Arc<str>>,
    declared_in: Option<Arc<str>>,
}

#[derive(Clone, Default)]
pub struct FieldShapes {
    /// In the order in which they first appear.
    pub all: Vec<(String, Shape)>,
    positions: HashMap<String, usize>,
}

impl FieldShapes {
    /// Adds the field if it is new.
    pub fn position(&mut self, name: &str) -> usize {
        self.positions.get(name).copied().unwrap_or_else(|| {
            self.positions.insert(name.to_owned(), self.all.len());
            self.all.push((name.to_owned(), Shape::default()));
            self.all.len() - 1
        })
    }

    /// The exact spelling wins, and then a match in any case if there is only one.
    pub fn find(&self, name: &str) -> Option<&(String, Shape)> {
        if let Some(&position) = self.positions.get(name) {
            return Some(&self.all[position]);
        }
        let mut alike = self.all.iter().filter(|(own, _)| own.to_lowercase() == name.to_lowercase());
        alike.next().filter(|_| alike.next().is_none())
    }
}

impl Shape {
    /// `spelling` is asked about each leaf in turn, depth first.
    pub fn of_arrow(
        field: &Field,
        file: &Arc<str>,
        spelling: &mut dyn FnMut(&Field) -> Option<Spelling>,
    ) -> Result<Shape> {
        let mut shape = Shape { file: Some(file.clone()), declared_in: Some(file.clone()), ..Shape::default() };
        match field.data_type() {
            DataType::Struct(children) => {
                let fields = shape.fields.insert(FieldShapes::default());
                for (index, child) in children.iter().enumerate() {
                    if fields.position(child.name()) != index {
                        bail!("two fields of one struct are called {}", written(child.name()));
                    }
                    fields.all[index].1 = Shape::of_arrow(child, file, spelling)?;
                }
            }
            DataType::List(item)
            | DataType::LargeList(item)
            | DataType::FixedSizeList(item, _)
            | DataType::ListView(item)
            | DataType::LargeListView(item) => shape.items = Some(Box::new(Shape::of_arrow(item, file, spelling)?)),
            DataType::Map(entry, _) => {
                let mut parts = Shape::of_arrow(entry, file, spelling)?.fields.unwrap_or_default().all.into_iter();
                shape.entries = Some(Box::new([(); 2].map(|()| parts.next().unwrap_or_default().1)));
            }
            DataType::Dictionary(_, values) => {
                return Shape::of_arrow(&field.clone().with_data_type(*values.clone()), file, spelling);
            }
            DataType::RunEndEncoded(_, values) => return Shape::of_arrow(values, file, spelling),
            stored => match arrow_types::of_leaf(stored, spelling(field)) {
                Type::Any => return Ok(Shape::default()),
                ty => shape.declared = Some(ty),
            },
        }
        Ok(shape)
    }

    /// Notes that all of it was found in this JSON file.
    pub fn found_in(&mut self, file: &Arc<str>) {
        self.file = Some(file.clone());
        let fields = self.fields.iter_mut().flat_map(|fields| &mut fields.all).map(|(_, field)| field);
        let entries = self.entries.iter_mut().flat_map(|entries| entries.iter_mut());
        fields.chain(entries).chain(self.items.as_deref_mut()).for_each(|part| part.found_in(file));
    }

    pub fn has_values(&self) -> bool {
        self.kinds != 0 || self.declared.is_some()
    }

    pub fn has_objects(&self) -> bool {
        self.fields.is_some() || self.entries.is_some()
    }

    /// How many of values, lists and objects it has.
    pub fn sorts(&self) -> usize {
        [self.has_values(), self.items.is_some(), self.has_objects()].into_iter().filter(|&has| has).count()
    }

    /// Whether it is an object of JSON with too many keys to be anything but data.
    pub fn is_too_wide(&self) -> bool {
        self.entries.is_some() && self.declared_in.is_none()
    }

    /// Adds what another record or file has at this place, which `path` names.
    pub fn unite(&mut self, mut other: Shape, path: &str) -> Result<()> {
        if other.sorts() == 0 {
            return Ok(());
        }
        if self.sorts() == 0 {
            *self = other;
            return Ok(());
        }
        if self.declared_in.is_some() || other.declared_in.is_some() {
            let value_type = self.has_values() && other.has_values();
            let widened = widened(&self.ty(), &other.ty()).filter(|_| value_type);
            let are_alike = self.has_objects() && other.has_objects() || self.items.is_some() && other.items.is_some();
            if self.sorts() > 1 || other.sorts() > 1 || !(are_alike || widened.is_some()) {
                let [own, others] = [&*self, &other]
                    .map(|shape| format!("{} in {}", shape.brief(), shape.file.as_deref().unwrap_or_default()));
                bail!("{} is {own}, but {others}", if path.is_empty() { "a record" } else { path });
            }
            self.declared = widened;
            self.declared_in = self.declared_in.take().or(other.declared_in.take());
        }
        self.kinds |= other.kinds;
        if let Some(items) = other.items.take() {
            self.items.get_or_insert_default().unite(*items, path)?;
        }
        if self.entries.is_some() || other.entries.is_some() {
            let mut entries = self.as_entries(path)?;
            let [keys, values] = other.as_entries(path)?;
            entries[0].unite(keys, path)?;
            entries[1].unite(values, &extended(path, "*"))?;
            self.fields = None;
            self.entries = Some(Box::new(entries));
        } else if let Some(others) = other.fields {
            let fields = self.fields.get_or_insert_default();
            for (name, field) in others.all {
                let position = fields.position(&name);
                fields.all[position].1.unite(field, &extended(path, &written(&name)))?;
            }
            self.bound_width()?;
        }
        Ok(())
    }

    /// Takes the keys for data once there are too many, so that a shape does not grow with its input.
    pub fn bound_width(&mut self) -> Result<()> {
        if self.declared_in.is_none() && self.fields.as_ref().is_some_and(|fields| fields.all.len() > limits::COLUMNS) {
            self.entries = Some(Box::new(self.as_entries("")?));
            self.fields = None;
        }
        Ok(())
    }

    /// The keys and the values of its objects.
    pub fn as_entries(&self, path: &str) -> Result<[Shape; 2]> {
        if let Some(entries) = &self.entries {
            return Ok(*entries.clone());
        }
        let Some(fields) = &self.fields else { return Ok(Default::default()) };
        let mut values = Shape::default();
        for (_, field) in &fields.all {
            values.unite(field.clone(), &extended(path, "*"))?;
        }
        Ok([Shape { kinds: kinds::TEXT, file: self.file.clone(), ..Shape::default() }, values])
    }

    /// The items of its lists. A single value where other records have a list counts as a list of one.
    pub fn as_items(&self, path: &str) -> Result<Shape> {
        let mut single = self.clone();
        let mut items = *single.items.take().unwrap_or_default();
        items.unite(single, path)?;
        Ok(items)
    }

    /// What it has besides objects.
    pub fn without_objects(&self) -> Shape {
        Shape { kinds: self.kinds, declared: self.declared.clone(), items: self.items.clone(), ..Shape::default() }
    }

    /// The type of a column that holds it whole.
    pub fn ty(&self) -> Type {
        use kinds::*;
        const JSON: Type = Type::Kept(Kept::Json);
        if self.sorts() > 1 {
            return JSON;
        }
        if let Some(items) = &self.items {
            return items.ty().list();
        }
        if let Some([keys, values]) = self.entries.as_deref() {
            return Type::map(keys.ty(), values.ty());
        }
        if let Some(fields) = &self.fields {
            // DuckDB's structs need fields, and names that differ in more than their case.
            let names: HashSet<String> = fields.all.iter().map(|(name, _)| name.to_lowercase()).collect();
            let is_struct = !names.is_empty() && names.len() == fields.all.len() && !names.contains("");
            let types = fields.all.iter().map(|(name, field)| (name.clone(), field.ty()));
            return if is_struct || self.declared_in.is_some() { Type::Struct(types.collect()) } else { JSON };
        }
        self.declared.clone().unwrap_or(match self.kinds {
            0 | TEXT => Type::Text,
            FLAG => Type::Boolean,
            WHOLE => Type::BigInt,
            mixed if mixed & (FLAG | TEXT) != 0 => JSON,
            numbers if numbers & WIDE != 0 => Type::Text,
            _ => Type::Double,
        })
    }

    fn brief(&self) -> String {
        match self.ty() {
            Type::List(_) => "a list".into(),
            Type::Struct(_) => "a struct".into(),
            Type::Map(_) => "a map".into(),
            ty => ty.to_string(),
        }
    }
}
