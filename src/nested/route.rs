//! What a reader is asked for, and what it gives.

use std::fmt;

use arrow::array::ArrayRef;

use super::form::{Form, FormField, Spellings};
use super::path::written;
use crate::api::Type;

/// The way from a record to the values of one column.
#[derive(Clone)]
pub struct Route {
    pub steps: Vec<Step>,
    /// `Unread` if only the lengths of the lists on the way are wanted.
    pub form: Form,
}

#[derive(Clone, PartialEq)]
pub enum Step {
    Field(Spellings),
    /// Into a list.
    Items,
    /// Into a map, or an object whose keys are data.
    Keys,
    Values,
}

/// In JSON, the field that holds a value which stands where other records have an object.
pub const BARE: &str = "\0";

impl Route {
    pub fn to_lengths(steps: &[Step]) -> Self {
        Route { steps: steps.to_vec(), form: Form::Unread }
    }

    /// All that is needed of the place which its first `taken` steps lead to.
    pub fn needed_after(&self, taken: usize) -> Form {
        self.steps[taken..].iter().rev().fold(self.form.clone(), |form, step| match step {
            Step::Field(spellings) => Form::Struct(vec![FormField { spellings: spellings.clone(), form }]),
            Step::Items => Form::List(Box::new(form)),
            Step::Keys => Form::Map(Box::new([form, Form::Unread])),
            Step::Values => Form::Map(Box::new([Form::Unread, form])),
        })
    }

    /// The type of its values, if they are no lists or structs.
    pub fn leaf_type(&self) -> Option<&Type> {
        if let Form::Leaf(ty) = &self.form { Some(ty) } else { None }
    }
    /// How many lists lie on the way.
    pub fn depth(&self) -> usize {
        self.steps.iter().filter(|step| !matches!(step, Step::Field(_))).count()
    }
}

/// As a path, for errors.
impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let written = self.steps.iter().filter_map(|step| match step {
            Step::Field(spellings) if spellings.has(BARE) => None,
            Step::Field(spellings) => Some(written(spellings.first())),
            Step::Items => None,
            Step::Keys | Step::Values => Some("*".into()),
        });
        f.write_str(&written.collect::<Vec<_>>().join("."))
    }
}

/// What a route finds in a batch of records.
pub struct Strand {
    /// One for each list on the way, outermost first.
    pub lists: Vec<Lists>,
    /// One for each item of the last of those, in the layout that `Cells::Picked` calls for.
    pub items: ArrayRef,
}

#[derive(Clone)]
pub struct Lists {
    /// Where each starts among the items of the next level, and where the last ends.
    pub offsets: Vec<u32>,
    /// Those that are NULL or absent, in ascending order. They have no items.
    pub nulls: Vec<u32>,
}

impl Lists {
    pub fn length(&self, list: usize) -> u32 {
        self.offsets[list + 1] - self.offsets[list]
    }

    pub fn is_null(&self, list: usize) -> bool {
        self.nulls.binary_search(&(list as u32)).is_ok()
    }

    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }
}

/// Some consecutive records of one file.
pub struct RecordSlice {
    /// The first one's position in its file.
    pub first: usize,
    pub count: usize,
    /// One for each route.
    pub strands: Vec<Strand>,
}
