//! Where a path has led so far.

use anyhow::{Context, Result, ensure};

use super::form::Spellings;
use super::path::{extended, written};
use super::route::{BARE, Step};
use super::shape::{Member, Shape};

/// The error for a path that the records do not have. Its reader should be shown those that they do.
#[derive(Debug)]
pub struct NoSuchPath(pub String);

impl std::fmt::Display for NoSuchPath {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone)]
pub struct Place {
    pub shape: Shape,
    pub steps: Vec<Step>,
    pub path: String,
}

impl Place {
    pub fn of_records(shape: Shape) -> Self {
        Place { shape, steps: Vec::new(), path: String::new() }
    }

    fn then(&self, step: Step, shape: Shape, path: String) -> Self {
        Place { shape, steps: [&self.steps[..], &[step]].concat(), path }
    }

    /// With its name.
    fn member(&self, member: Member) -> (String, Self) {
        let name = member.spellings.first().to_owned();
        let path = extended(&self.path, &written(&name));
        (name, self.then(Step::Field(member.spellings), member.shape, path))
    }

    /// The fields of its objects, each with its name.
    pub fn fields(&self) -> impl Iterator<Item = (String, Self)> {
        self.shape.fields.iter().flat_map(|fields| fields.members()).map(|member| self.member(member))
    }

    /// What stands here where other records have an object.
    pub fn bare(&self) -> Self {
        self.then(Step::Field(Spellings::of(&BARE.into())), self.shape.without_objects(), self.path.clone())
    }

    pub fn items(&self) -> Self {
        self.then(Step::Items, self.shape.as_items(), self.path.clone())
    }

    /// The shape of the keys, and the place of the values. What stands where others have an object is one of those.
    pub fn entries(&self) -> (Shape, Self) {
        let [keys, mut values] = self.shape.clone().into_entries();
        values.unite(self.shape.without_objects());
        (keys, self.then(Step::Values, values, extended(&self.path, "*")))
    }

    /// With its name as the files spell it.
    pub fn named(&self, name: &str) -> Result<(String, Self)> {
        if self.shape.sorts() == 0 {
            // Nothing is here, as in a list that is always empty, so any list might be.
            let shape = Shape { items: Some(Box::default()), ..Shape::default() };
            return Ok(self.member(Member { spellings: Spellings::of(&name.into()), shape }));
        }
        let within = if self.path.is_empty() { "the records have".into() } else { format!("{} has", self.path) };
        ensure!(self.shape.entries.is_none(), NoSuchPath(format!("{within} keys that are data; expand them with *")));
        let found = self.shape.fields.as_ref().and_then(|fields| fields.find(name));
        Ok(self.member(found.with_context(|| NoSuchPath(format!("{within} no field {}", written(name))))?))
    }
}
