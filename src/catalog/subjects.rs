//! The subjects taken together.

use crate::api::{Function, Relation, Script, Subject, scripts};

const OWN_MACROS: &[Script] = scripts!(catalog: view_sql, functions, glossary);

#[derive(Clone, Copy)]
pub struct Catalog(pub &'static [Subject]);

impl Catalog {
    pub fn functions(self) -> impl Iterator<Item = &'static Function> {
        self.0.iter().flat_map(Subject::all_functions)
    }

    pub fn relations(self) -> impl DoubleEndedIterator<Item = &'static Relation> {
        self.0.iter().flat_map(|subject| subject.relations)
    }

    pub fn views(self) -> impl Iterator<Item = &'static Script> {
        self.relations().filter_map(|relation| relation.script.as_ref())
    }

    pub fn macros(self) -> impl Iterator<Item = &'static Script> {
        self.0.iter().flat_map(|subject| subject.macros).chain(OWN_MACROS)
    }
}
