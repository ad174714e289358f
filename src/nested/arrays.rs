//! Following a route through Arrow arrays. What a file lacks on the way is NULL.

use std::cell::OnceCell;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use arrow::array::{Array, ArrayRef, AsArray, ListArray, NullArray, StringArray, StructArray, UInt32Array, make_array};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::compute::{interleave, take, union_extract};
use arrow::datatypes::{DataType, Field};
use foldhash::HashMap;

use super::form::{Form, FormField, Spellings};
use super::leaves::{cast, converted_or_null, laid_out};
use super::route::{Lists, Route, Step, Strand};
use crate::api::{NO_ITEM, Type};

/// Follows routes through one batch. The routes of neighbouring columns start alike, so it goes on from where each
/// parts from the one before. Otherwise a struct of n fields would be searched and sliced n times.
pub struct Follower {
    /// The records, and then where each step of the last route led.
    stops: Vec<Stop>,
    /// The first steps of that route, as far as they lead to the same stops whatever comes after them.
    steps: Vec<Step>,
}

struct Stop {
    array: ArrayRef,
    /// Those that the step went into.
    lists: Option<Lists>,
    /// If it is a struct, the positions of the fields of each name.
    positions: OnceCell<HashMap<String, Vec<usize>>>,
}

impl Follower {
    /// `records` has an item for each record.
    pub fn new(records: &ArrayRef) -> Self {
        Follower { stops: vec![Stop::new(records.clone(), None)], steps: Vec::new() }
    }

    pub fn follow(&mut self, route: &Route) -> Result<Strand> {
        let shared = self.steps.iter().zip(&route.steps).take_while(|(last, next)| last == next).count();
        self.steps.truncate(shared);
        self.stops.truncate(shared + 1);
        for (taken, step) in route.steps.iter().enumerate().skip(shared) {
            let from = &self.stops[taken];
            let mut array = decoded(&from.array)?;
            let is_union = matches!(array.data_type(), DataType::Union(..));
            if is_union {
                array = of_union(&array, &route.needed_after(taken))?;
            }
            let within_lists = |(lists, inner)| Stop::new(inner, Some(lists));
            let stop = match step {
                Step::Field(spellings) => Stop::new(from.field(&array, spellings)?, None),
                Step::Items => within_lists(items(&array)?),
                Step::Keys => within_lists(keys(&array)?),
                Step::Values => within_lists(values(&array, &route.needed_after(taken + 1))?),
            };
            self.stops.push(stop);
            let is_cut_to_this_route = is_union || (*step == Step::Values && array.as_struct_opt().is_some());
            if self.steps.len() == taken && !is_cut_to_this_route {
                self.steps.push(step.clone());
            }
        }
        let lists = self.stops.iter().filter_map(|stop| stop.lists.clone()).collect();
        Ok(Strand { lists, items: whole(&self.stops[route.steps.len()].array, &route.form, laid_out)? })
    }
}

impl Stop {
    fn new(array: ArrayRef, lists: Option<Lists>) -> Self {
        Stop { array, lists, positions: OnceCell::new() }
    }

    /// `decoded` is its array as a step needs it.
    fn field(&self, decoded: &ArrayRef, spellings: &Spellings) -> Result<ArrayRef> {
        let Some(structs) = self.array.as_struct_opt() else { return field(decoded, spellings) };
        let positions = self.positions.get_or_init(|| {
            let mut positions: HashMap<String, Vec<usize>> = HashMap::default();
            for (position, field) in structs.fields().iter().enumerate() {
                positions.entry(field.name().clone()).or_default().push(position);
            }
            positions
        });
        let named = spellings.all().iter().filter_map(|name| positions.get(&**name)).flatten();
        only_field(decoded, named.map(|&position| structs.column(position)))
    }
}

pub fn nothing(count: usize) -> ArrayRef {
    Arc::new(NullArray::new(count))
}

fn decoded(array: &ArrayRef) -> Result<ArrayRef> {
    match array.data_type() {
        DataType::Dictionary(_, values) => cast(array, values),
        DataType::RunEndEncoded(_, values) => cast(array, values.data_type()),
        _ => Ok(array.clone()),
    }
}

/// A file may have another sort of thing than the others do, as long as that is always NULL.
fn ensure_null(array: &ArrayRef, expected: &str) -> Result<()> {
    if array.logical_null_count() < array.len() {
        let found = match array.data_type() {
            DataType::Struct(_) => "a struct",
            DataType::Map(..) => "a map",
            other if other.is_nested() => "a list",
            _ => "a plain value",
        };
        bail!("this file has {found} where others have {expected}, so they cannot be read together");
    }
    Ok(())
}

fn field(array: &ArrayRef, spellings: &Spellings) -> Result<ArrayRef> {
    let Some(fields) = array.as_struct_opt() else {
        ensure_null(array, "a struct")?;
        return Ok(nothing(array.len()));
    };
    let named = fields.fields().iter().zip(fields.columns()).filter(|(field, _)| spellings.has(field.name()));
    only_field(array, named.map(|(_, field)| field))
}

fn only_field<'a>(array: &ArrayRef, mut named: impl Iterator<Item = &'a ArrayRef>) -> Result<ArrayRef> {
    let Some(field) = named.next() else { return Ok(nothing(array.len())) };
    ensure!(named.next().is_none(), "two fields of one struct have this name");
    within(array, field)
}

/// The choices of a union, as one array.
fn of_union(array: &ArrayRef, form: &Form) -> Result<ArrayRef> {
    let union = array.as_union();
    let mut choices = Vec::new();
    let mut positions = [0; 256];
    for (id, choice) in union.fields().iter() {
        positions[usize::from(id.cast_unsigned())] = choices.len();
        choices.push(whole(&union_extract(union, choice.name())?, form, converted_or_null)?);
    }
    let places = union.type_ids().iter().enumerate().map(|(row, id)| (positions[usize::from(id.cast_unsigned())], row));
    picked(&choices, &places.collect::<Vec<_>>())
}

/// Each place is an array and a row of it.
fn picked(arrays: &[ArrayRef], places: &[(usize, usize)]) -> Result<ArrayRef> {
    let arrays: Vec<&dyn Array> = arrays.iter().map(AsRef::as_ref).collect();
    Ok(if arrays.is_empty() { nothing(0) } else { interleave(&arrays, places)? })
}

/// Arrow lets a field have a value where its struct is NULL. Here it has none.
fn within(parent: &ArrayRef, field: &ArrayRef) -> Result<ArrayRef> {
    let field = decoded(field)?;
    if parent.null_count() == 0 || *field.data_type() == DataType::Null {
        return Ok(field);
    }
    if let Some(union) = field.as_union_opt() {
        // A union has no NULLs of its own, only those of its choices.
        let rows = UInt32Array::new((0..union.len() as u32).collect(), parent.nulls().cloned());
        return Ok(take(union, &rows, None)?);
    }
    let nulls = NullBuffer::union(parent.nulls(), field.nulls());
    Ok(make_array(field.to_data().into_builder().nulls(nulls).build()?))
}

/// The lists of an array of any kind of list or map, and their items end to end.
fn items(array: &ArrayRef) -> Result<(Lists, ArrayRef)> {
    let (starts, all): (Vec<usize>, ArrayRef) = match array.data_type() {
        DataType::List(_) => {
            let lists = array.as_list::<i32>();
            (lists.offsets().iter().map(|&start| start as usize).collect(), lists.values().clone())
        }
        DataType::LargeList(_) => {
            let lists = array.as_list::<i64>();
            (lists.offsets().iter().map(|&start| start as usize).collect(), lists.values().clone())
        }
        DataType::Map(..) => {
            let maps = array.as_map();
            (maps.offsets().iter().map(|&start| start as usize).collect(), Arc::new(maps.entries().clone()))
        }
        DataType::FixedSizeList(item, _) | DataType::ListView(item) | DataType::LargeListView(item) => {
            return items(&cast(array, &DataType::LargeList(item.clone()))?);
        }
        _ => {
            ensure_null(array, "a list or a map")?;
            (vec![0; array.len() + 1], nothing(0))
        }
    };
    let first = starts[0];
    let count = starts[array.len()] - first;
    ensure!(count < NO_ITEM as usize, "the lists of one batch hold more items than the limit of {NO_ITEM}");
    let nulls = array.logical_nulls().map_or(Vec::new(), |valid| (!valid.inner()).set_indices_u32().collect());
    let mut lists = Lists { offsets: starts.iter().map(|start| (start - first) as u32).collect(), nulls };
    let all = all.slice(first, count);
    if lists.nulls.iter().all(|&list| lists.length(list as usize) == 0) {
        return Ok((lists, all));
    }
    // Arrow also lets a list that is NULL cover items.
    let mut kept = Vec::new();
    for list in 0..lists.count() {
        let own = lists.offsets[list]..lists.offsets[list + 1];
        lists.offsets[list] = kept.len() as u32;
        if array.is_valid(list) {
            kept.extend(own);
        }
    }
    lists.offsets[array.len()] = kept.len() as u32;
    Ok((lists, take(&all, &UInt32Array::from(kept), None)?))
}

/// Each gives the entries of maps, or the fields of structs, as lists.
fn keys(array: &ArrayRef) -> Result<(Lists, ArrayRef)> {
    let Some(objects) = array.as_struct_opt() else { return part_of_entries(array, 0) };
    let (lists, places) = fields_in_turn(objects);
    let names = objects.column_names();
    Ok((lists, Arc::new(StringArray::from_iter_values(places.iter().map(|&(field, _)| names[field])))))
}

fn values(array: &ArrayRef, form: &Form) -> Result<(Lists, ArrayRef)> {
    let Some(objects) = array.as_struct_opt() else { return part_of_entries(array, 1) };
    let (lists, places) = fields_in_turn(objects);
    let alike: Vec<ArrayRef> =
        objects.columns().iter().map(|field| whole(field, form, converted_or_null)).collect::<Result<_>>()?;
    Ok((lists, picked(&alike, &places)?))
}

fn part_of_entries(array: &ArrayRef, part: usize) -> Result<(Lists, ArrayRef)> {
    let (lists, entries) = items(array)?;
    let part = entries.as_struct_opt().and_then(|parts| parts.columns().get(part)).cloned();
    Ok((lists, part.unwrap_or_else(|| nothing(entries.len()))))
}

/// With the field and the row of each entry.
fn fields_in_turn(objects: &StructArray) -> (Lists, Vec<(usize, usize)>) {
    let mut lists = Lists { offsets: vec![0], nulls: Vec::new() };
    let mut places = Vec::new();
    for row in 0..objects.len() {
        if objects.is_valid(row) {
            places.extend((0..objects.num_columns()).map(|field| (field, row)));
        } else {
            lists.nulls.push(row as u32);
        }
        lists.offsets.push(places.len() as u32);
    }
    (lists, places)
}

/// An array with all that `form` has, and nothing else. `leaf` converts what is no list or struct.
fn whole(array: &ArrayRef, form: &Form, leaf: fn(&ArrayRef, &Type) -> Result<ArrayRef>) -> Result<ArrayRef> {
    let mut array = decoded(array)?;
    if matches!(array.data_type(), DataType::Union(..)) {
        array = of_union(&array, form)?;
    }
    match form {
        Form::Unread => Ok(nothing(array.len())),
        Form::Leaf(ty) => leaf(&array, ty),
        Form::Struct(fields) => {
            let column = |FormField { spellings, form }: &FormField| {
                Ok((spellings.first().to_owned(), whole(&field(&array, spellings)?, form, leaf)?))
            };
            structs(fields.iter().map(column).collect::<Result<_>>()?, array.len(), array.logical_nulls())
        }
        Form::List(item) => {
            let (lists, items) = items(&array)?;
            list_array(&lists.offsets, whole(&items, item, leaf)?, array.logical_nulls())
        }
        Form::Map(parts) => {
            let [key, value] = &**parts;
            let (lists, keys) = keys(&array)?;
            ensure!(keys.logical_null_count() == 0, "a map has a key that is NULL");
            let values = whole(&values(&array, value)?.1, value, leaf)?;
            let parts = vec![("key".into(), whole(&keys, key, leaf)?), ("value".into(), values)];
            list_array(&lists.offsets, structs(parts, keys.len(), None)?, array.logical_nulls())
        }
    }
}

pub fn structs(fields: Vec<(String, ArrayRef)>, count: usize, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
    let described = fields.iter().map(|(name, array)| Field::new(name, array.data_type().clone(), true)).collect();
    let arrays = fields.into_iter().map(|(_, array)| array).collect();
    Ok(Arc::new(StructArray::try_new_with_length(described, arrays, nulls, count)?))
}

pub fn list_array(offsets: &[u32], items: ArrayRef, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
    let item = Arc::new(Field::new_list_field(items.data_type().clone(), true));
    let offsets = OffsetBuffer::new(offsets.iter().map(|&offset| offset as i32).collect());
    Ok(Arc::new(ListArray::try_new(item, offsets, items, nulls)?))
}
