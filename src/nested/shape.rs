//! What is found at one place in the records, over all of them: values, lists, objects, or in JSON a mix of those.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::form::{Form, FormField, Spellings};
use crate::api::widening::{is_number, widened};
use crate::api::{Kept, Type, limits};

/// The kinds of JSON value that are neither a list nor an object, as bits.
pub mod kinds {
    pub const FLAG: u8 = 1;
    pub const WHOLE: u8 = 2;
    pub const FRACTION: u8 = 4;
    /// A whole number past BIGINT.
    pub const WIDE: u8 = 8;
    /// A whole number past DECIMAL too.
    pub const HUGE: u8 = 16;
    pub const TEXT: u8 = 32;
    /// `"NaN"` or `"Infinity"`, as strict writers put them.
    pub const QUOTED_NUMBER: u8 = 64;
}

const JSON: Type = Type::Kept(Kept::Json);
/// DuckDB keeps a vector for each field of a struct, however few rows have it. JSON with more stays JSON.
const MOST_LEAVES_OF_A_COLUMN: usize = 1_000;

/// A shape with nothing in it is that of a place that is always NULL.
#[derive(Clone, Default)]
pub struct Shape {
    pub kinds: u8,
    /// The type of its values in Parquet or Arrow.
    pub declared: Option<Type>,
    /// The items of its lists.
    pub items: Option<Box<Shape>>,
    pub fields: Option<Arc<FieldShapes>>,
    /// The keys and the values of its maps, or of objects whose keys are taken for data.
    pub entries: Option<Box<[Shape; 2]>>,
    /// Whether some Parquet or Arrow file has it, and whether some JSON file has.
    pub is_declared: bool,
    pub is_in_json: bool,
}

#[derive(Clone, Default)]
pub struct FieldShapes {
    /// In the order in which they first appear.
    pub all: Vec<(Arc<str>, Shape)>,
    positions: HashMap<Arc<str>, usize>,
    /// In lower case, the names that one file has in two spellings. Those are two fields.
    twins: HashSet<String>,
}

/// One field, however the files spell it.
pub struct Member {
    pub spellings: Spellings,
    pub shape: Shape,
}

impl FieldShapes {
    /// Adds the field if it is new.
    pub fn position(&mut self, name: &str) -> usize {
        if let Some(&position) = self.positions.get(name) {
            return position;
        }
        let name: Arc<str> = name.into();
        self.positions.insert(name.clone(), self.all.len());
        self.all.push((name, Shape::default()));
        self.all.len() - 1
    }

    /// Names that differ only in their case, and from file to file, are one field.
    pub fn members(&self) -> Vec<Member> {
        let mut members: Vec<Member> = Vec::new();
        let mut positions = HashMap::default();
        for (name, shape) in &self.all {
            let lower = name.to_lowercase();
            let position = if self.twins.contains(&lower) {
                members.len()
            } else {
                *positions.entry(lower).or_insert(members.len())
            };
            match members.get_mut(position) {
                Some(member) => {
                    member.spellings = member.spellings.with(name);
                    member.shape.unite(shape.clone());
                }
                None => members.push(Member { spellings: Spellings::of(name), shape: shape.clone() }),
            }
        }
        members
    }

    /// The exact spelling wins, and then a match in any case if there is only one.
    pub fn find(&self, name: &str) -> Option<Member> {
        let lower = name.to_lowercase();
        let mut alike = self.members();
        alike.retain(|member| member.spellings.first().to_lowercase() == lower);
        if alike.len() > 1 {
            alike.retain(|member| member.spellings.has(name));
        }
        alike.pop()
    }
}

impl Shape {
    pub fn fields_mut(&mut self) -> &mut FieldShapes {
        Arc::make_mut(self.fields.get_or_insert_default())
    }

    /// To be called while all of it is from one file.
    pub fn note_twins(&mut self) {
        if self.fields.is_some() {
            let FieldShapes { all, twins, .. } = self.fields_mut();
            let mut seen = HashSet::default();
            for (name, field) in all {
                twins.extend(seen.replace(name.to_lowercase()));
                field.note_twins();
            }
        }
        let entries = self.entries.iter_mut().flat_map(|entries| entries.iter_mut());
        entries.chain(self.items.as_deref_mut()).for_each(Shape::note_twins);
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

    /// Adds what another record or file has at this place.
    pub fn unite(&mut self, mut other: Shape) {
        if other.sorts() == 0 {
            return;
        }
        if self.sorts() == 0 {
            *self = other;
            return;
        }
        self.is_declared |= other.is_declared;
        self.is_in_json |= other.is_in_json;
        self.kinds |= other.kinds;
        if let Some(others) = other.declared.take() {
            self.declared = Some(type_for_both(self.declared.as_ref().unwrap_or(&others), &others));
        }
        if let Some(items) = other.items.take() {
            self.items.get_or_insert_default().unite(*items);
        }
        if self.entries.is_some() || other.entries.is_some() {
            let [keys, values] = other.into_entries();
            let entries = self.take_keys_for_data();
            entries[0].unite(keys);
            entries[1].unite(values);
        } else if let Some(others) = other.fields {
            let others = Arc::unwrap_or_clone(others);
            let fields = self.fields_mut();
            fields.twins.extend(others.twins);
            for (name, field) in others.all {
                let position = fields.position(&name);
                fields.all[position].1.unite(field);
            }
            self.bound_width();
        }
        if !self.is_in_json {
            self.keep_one_sort();
        }
    }

    /// Writers give any type to a column without values. So lists win over objects, and those over values. A file that
    /// does have values of the sort that lost fails the queries which use them.
    fn keep_one_sort(&mut self) {
        if self.items.is_some() {
            (self.fields, self.entries) = (None, None);
        }
        if self.items.is_some() || self.has_objects() {
            self.declared = None;
        }
    }

    /// Takes the keys for data once there are too many, so that a shape does not grow with its input.
    pub fn bound_width(&mut self) {
        if !self.is_declared && self.fields.as_ref().is_some_and(|fields| fields.all.len() > limits::COLUMNS) {
            self.take_keys_for_data();
        }
    }

    /// Gives the shapes of the keys and of the values.
    pub fn take_keys_for_data(&mut self) -> &mut [Shape; 2] {
        let entries = self.entries.get_or_insert_default();
        if let Some(fields) = self.fields.take() {
            entries[0].unite(Shape { kinds: kinds::TEXT, ..Shape::default() });
            for (_, field) in Arc::unwrap_or_clone(fields).all {
                entries[1].unite(field);
            }
        }
        entries
    }

    /// The keys and the values of its objects.
    pub fn into_entries(mut self) -> [Shape; 2] {
        std::mem::take(self.take_keys_for_data())
    }

    /// The items of its lists. A single value where other records have a list counts as a list of one.
    pub fn as_items(&self) -> Shape {
        let mut single = self.clone();
        let mut items = *single.items.take().unwrap_or_default();
        items.unite(single);
        items
    }

    /// What it has besides objects.
    pub fn without_objects(&self) -> Shape {
        Shape { fields: None, entries: None, ..self.clone() }
    }

    /// The form of a column that holds it whole.
    pub fn form(&self) -> Form {
        let form = self.full_form();
        if !self.is_declared && form.leaves() > MOST_LEAVES_OF_A_COLUMN { Form::Leaf(JSON) } else { form }
    }

    fn full_form(&self) -> Form {
        if self.sorts() > 1 {
            return Form::Leaf(if self.is_declared { Type::Text } else { JSON });
        }
        if let Some(items) = &self.items {
            return Form::List(Box::new(items.full_form()));
        }
        if let Some([keys, values]) = self.entries.as_deref() {
            return Form::Map(Box::new([keys.full_form(), values.full_form()]));
        }
        let Some(fields) = &self.fields else { return Form::Leaf(self.type_of_values()) };
        // DuckDB's structs need fields, and names that differ in more than their case.
        let is_struct = !fields.all.is_empty() && fields.twins.is_empty() && !fields.positions.contains_key("");
        if !is_struct && !self.is_declared {
            return Form::Leaf(JSON);
        }
        if fields.all.is_empty() {
            return Form::Unread;
        }
        let field = |member: Member| FormField { form: member.shape.full_form(), spellings: member.spellings };
        Form::Struct(fields.members().into_iter().map(field).collect())
    }

    fn type_of_values(&self) -> Type {
        match &self.declared {
            Some(declared) if self.kinds == 0 => declared.clone(),
            Some(declared) if self.kinds == kinds::QUOTED_NUMBER && is_number(declared) => Type::Double,
            Some(declared) => type_for_both(declared, &type_of_json(self.kinds)),
            None => type_of_json(self.kinds),
        }
    }
}

fn type_of_json(found: u8) -> Type {
    use kinds::*;
    let has = |kinds: u8| found & kinds != 0;
    if !has(FLAG | WHOLE | FRACTION | WIDE | HUGE) {
        Type::Text
    } else if found == FLAG {
        Type::Boolean
    } else if has(FLAG | TEXT) {
        JSON
    } else if has(FRACTION | QUOTED_NUMBER) {
        Type::Double
    } else if has(HUGE) {
        Type::Text
    } else if has(WIDE) {
        Type::Kept(Kept::Decimal(38, 0))
    } else {
        Type::BigInt
    }
}

/// As `union_by_name` has it: a flag among numbers is 0 or 1, and what has no wider type becomes text.
fn type_for_both(one: &Type, other: &Type) -> Type {
    match (one, other) {
        (Type::Blob, _) | (_, Type::Blob) => Type::Blob,
        (Type::Boolean, number) | (number, Type::Boolean) if is_number(number) => number.clone(),
        _ => widened(one, other).unwrap_or(Type::Text),
    }
}
