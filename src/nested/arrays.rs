//! Following a route through Arrow arrays. What a file lacks on the way is NULL.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use arrow::array::{Array, ArrayRef, AsArray, ListArray, NullArray, StringArray, StructArray, UInt32Array, make_array};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::compute::{interleave, take};
use arrow::datatypes::{DataType, Field};

use super::kept::{cast, converted_or_null, laid_out};
use super::route::{Lists, Route, Step, Strand};
use crate::api::{NO_ITEM, Type};

/// `records` has an item for each record.
pub fn follow(records: &ArrayRef, route: &Route) -> Result<Strand> {
    let mut array = records.clone();
    let mut all = Vec::new();
    for step in &route.steps {
        array = decoded(&array)?;
        let (lists, inner) = match step {
            Step::Field(name) => {
                array = field(&array, name)?;
                continue;
            }
            Step::Items => items(&array)?,
            Step::Keys => keys(&array)?,
            Step::Values(ty) => values(&array, ty)?,
        };
        all.push(lists);
        array = inner;
    }
    let items = match &route.ty {
        Some(ty) => whole(&array, ty, laid_out)?,
        None => nothing(array.len()),
    };
    Ok(Strand { lists: all, items })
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

fn field(array: &ArrayRef, name: &str) -> Result<ArrayRef> {
    match array.as_struct_opt().and_then(|fields| fields.column_by_name(name)) {
        Some(field) => within(array, field),
        None => Ok(nothing(array.len())),
    }
}

/// Arrow lets a field have a value where its struct is NULL. Here it has none.
fn within(parent: &ArrayRef, field: &ArrayRef) -> Result<ArrayRef> {
    let field = decoded(field)?;
    if parent.null_count() == 0 || *field.data_type() == DataType::Null {
        return Ok(field);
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
        _ => (vec![0; array.len() + 1], nothing(0)),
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

fn values(array: &ArrayRef, ty: &Type) -> Result<(Lists, ArrayRef)> {
    let Some(objects) = array.as_struct_opt() else { return part_of_entries(array, 1) };
    let (lists, places) = fields_in_turn(objects);
    let alike: Vec<ArrayRef> =
        objects.columns().iter().map(|field| whole(field, ty, converted_or_null)).collect::<Result<_>>()?;
    let alike: Vec<&dyn Array> = alike.iter().map(AsRef::as_ref).collect();
    Ok((lists, if alike.is_empty() { nothing(0) } else { interleave(&alike, &places)? }))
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

/// An array with all that `ty` has, and nothing else. `leaf` converts what is no list or struct.
fn whole(array: &ArrayRef, ty: &Type, leaf: fn(&ArrayRef, &Type) -> Result<ArrayRef>) -> Result<ArrayRef> {
    let array = decoded(array)?;
    match ty {
        Type::Struct(fields) => {
            let column = |(name, ty): &(String, Type)| Ok((name.clone(), whole(&field(&array, name)?, ty, leaf)?));
            structs(fields.iter().map(column).collect::<Result<_>>()?, array.len(), array.logical_nulls())
        }
        Type::List(item) => {
            let (lists, items) = items(&array)?;
            list_array(&lists.offsets, whole(&items, item, leaf)?, array.logical_nulls())
        }
        Type::Map(entry) => {
            let [key, value] =
                <[&Type; 2]>::try_from(entry.field_types().collect::<Vec<_>>()).ok().context("no map")?;
            let (lists, keys) = keys(&array)?;
            ensure!(keys.logical_null_count() == 0, "a map has a key that is NULL");
            let values = whole(&values(&array, value)?.1, value, leaf)?;
            let parts = vec![("key".into(), whole(&keys, key, leaf)?), ("value".into(), values)];
            list_array(&lists.offsets, structs(parts, keys.len(), None)?, array.logical_nulls())
        }
        _ => leaf(&array, ty),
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
