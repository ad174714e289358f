//! The paths that a shape offers.

use std::mem::discriminant;

use anyhow::Result;

use super::plan::Place;
use super::route::Step;
use super::shape::{FieldShapes, Shape};
use crate::api::Type;

/// An object with this many values of one kind is taken to have keys that are data. That only ever suggests a path.
const MANY_KEYS: usize = 8;

pub struct Suggestion {
    /// Where its items are, once its lists of lists are expanded all the way.
    pub items: Place,
    /// For a list that is a field: the path of its object, its own name, and how many lists lie around its items.
    pub field: Option<(String, String, usize)>,
}

/// In the order of the file, each before those within it.
pub fn suggestions(records: Shape) -> Result<Vec<Suggestion>> {
    let mut found = Vec::new();
    let records = Place::of_records(records);
    let mut items = expanded(records.clone())?;
    if !items.steps.is_empty() && !items.shape.has_objects() {
        items.path = "*".into();
        return Ok(vec![Suggestion { items, field: None }]);
    }
    within(&items, &mut found)?;
    Ok(found)
}

fn expanded(mut place: Place) -> Result<Place> {
    while place.shape.items.is_some() {
        place = place.items()?;
    }
    Ok(place)
}

fn within(place: &Place, found: &mut Vec<Suggestion>) -> Result<()> {
    let has_data_keys = place.shape.entries.is_some() || place.shape.fields.as_ref().is_some_and(are_of_one_kind);
    // In Parquet, fields of one kind may still be of types that cannot be put together.
    if has_data_keys && let Ok((_, values)) = place.entries() {
        let items = expanded(values)?;
        found.push(Suggestion { items: items.clone(), field: None });
        return within(&items, found);
    }
    for (name, shape) in place.shape.fields.iter().flat_map(|fields| &fields.all) {
        let items = expanded(place.field(name, shape))?;
        if shape.items.is_some() {
            let depth = 1 + place.steps.iter().filter(|step| !matches!(step, Step::Field(_))).count();
            found.push(Suggestion { items: items.clone(), field: Some((place.path.clone(), name.clone(), depth)) });
        }
        within(&items, found)?;
    }
    Ok(())
}

fn are_of_one_kind(fields: &FieldShapes) -> bool {
    let kind = |shape: &Shape| match shape.ty() {
        _ if shape.items.is_some() => discriminant(&Type::Any.list()),
        _ if shape.has_objects() => discriminant(&Type::Struct(Vec::new())),
        Type::BigInt => discriminant(&Type::Double),
        ty => discriminant(&ty),
    };
    let kinds: Vec<_> =
        fields.all.iter().filter(|(_, shape)| shape.sorts() > 0).map(|(_, shape)| kind(shape)).collect();
    kinds.len() >= MANY_KEYS && kinds.iter().all(|kind| *kind == kinds[0])
}
