//! The paths that a shape offers.

use std::mem::discriminant;

use super::place::Place;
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
pub fn suggestions(records: Shape) -> Vec<Suggestion> {
    let mut items = expanded(Place::of_records(records));
    if !items.steps.is_empty() && !items.shape.has_objects() {
        items.path = "*".into();
        return vec![Suggestion { items, field: None }];
    }
    let mut found = Vec::new();
    within(&items, &mut found);
    found
}

fn expanded(mut place: Place) -> Place {
    while place.shape.items.is_some() {
        place = place.items();
    }
    place
}

fn within(place: &Place, found: &mut Vec<Suggestion>) {
    if place.shape.entries.is_some() || place.shape.fields.as_deref().is_some_and(are_of_one_kind) {
        let items = expanded(place.entries().1);
        found.push(Suggestion { items: items.clone(), field: None });
        return within(&items, found);
    }
    for (name, field) in place.fields() {
        let is_list = field.shape.items.is_some();
        let items = expanded(field);
        if is_list {
            let depth = 1 + place.steps.iter().filter(|step| !matches!(step, Step::Field(_))).count();
            found.push(Suggestion { items: items.clone(), field: Some((place.path.clone(), name, depth)) });
        }
        within(&items, found);
    }
}

fn are_of_one_kind(fields: &FieldShapes) -> bool {
    let kind = |shape: &Shape| {
        let ty = if shape.items.is_some() {
            Type::Any.list()
        } else if shape.has_objects() {
            Type::Struct(Vec::new())
        } else {
            shape.form().ty()
        };
        discriminant(if ty == Type::BigInt { &Type::Double } else { &ty })
    };
    let kinds: Vec<_> =
        fields.all.iter().filter(|(_, shape)| shape.sorts() > 0).map(|(_, shape)| kind(shape)).collect();
    kinds.len() >= MANY_KEYS && kinds.iter().all(|kind| *kind == kinds[0])
}
