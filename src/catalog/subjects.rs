//! The subjects taken together.

use crate::api::{Function, Relation, Scalar, Script, Subject, Type, Usage, scripts};

const OWN_MACROS: &[Script] = scripts!("catalog": view_sql, functions, glossary);

#[derive(Clone, Copy)]
pub struct Catalog {
    pub subjects: &'static [Subject],
    /// Which of DuckDB's C APIs serves the table functions.
    pub api: &'static str,
}

impl Catalog {
    pub fn new(subjects: &'static [Subject]) -> Self {
        Catalog { subjects, api: "v1" }
    }

    /// Those of the subjects, and the one that names the API.
    pub fn scalars(self) -> impl Iterator<Item = Scalar> {
        let api = Scalar::new("iter_expand_api", [], Type::Text, move |[]| Ok(self.api.into())).public(Usage {
            parameters: "()",
            help: "Which of DuckDB's C APIs serves the tables: v2 with the pinned file, which prunes by WHERE, or else v1.",
            example: "SELECT iter_expand_api()",
        });
        self.subjects.iter().flat_map(|subject| (subject.scalars)()).chain([api])
    }

    pub fn functions(self) -> impl Iterator<Item = &'static Function> {
        self.subjects.iter().flat_map(Subject::all_functions)
    }

    pub fn relations(self) -> impl Iterator<Item = (&'static Subject, &'static Relation)> {
        self.subjects.iter().flat_map(|subject| subject.relations.iter().map(move |relation| (subject, relation)))
    }

    pub fn macros(self) -> impl Iterator<Item = &'static Script> {
        self.subjects.iter().flat_map(|subject| subject.macros).chain(OWN_MACROS)
    }
}
