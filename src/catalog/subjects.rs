//! The subjects taken together.

use anyhow::{Context, Result};

use crate::api::{Function, Relation, Scalar, Script, Subject, Type, Usage, scripts};

const OWN_MACROS: &[Script] = scripts!("catalog": view_sql, functions, glossary);

#[derive(Clone, Copy)]
pub struct Catalog {
    pub subjects: &'static [Subject],
    /// The database that has the macros.
    pub database: &'static str,
    /// Why the pinned file does not serve the table functions, if it does not.
    pub unpinned: Option<&'static str>,
}

impl Catalog {
    pub fn new(subjects: &'static [Subject]) -> Self {
        Catalog { subjects, database: "iter", unpinned: None }
    }

    /// Those of the subjects, and those that tell which file serves the tables.
    pub fn scalars(self) -> impl Iterator<Item = Scalar> {
        let api = if self.unpinned.is_some() { "v1" } else { "v2" };
        let api = Scalar::new("iter_expand_api", [], Type::Text, move |[]| Ok(api.into())).public(Usage {
            parameters: "()",
            help: "Which of DuckDB's C APIs serves the tables: v2 with the pinned file, which prunes by WHERE, or else v1.",
            example: "SELECT iter_expand_api()",
        });
        let reason = Scalar::new("iter_expand_api_reason", [], Type::Text, move |[]| Ok(self.unpinned.into()));
        let reason = reason.public(Usage {
            parameters: "()",
            help: "Why the pinned file does not serve the tables; NULL if it does.",
            example: "SELECT iter_expand_api_reason()",
        });
        self.subjects.iter().flat_map(|subject| (subject.scalars)()).chain([api, reason])
    }

    pub fn functions(self) -> impl Iterator<Item = &'static Function> {
        self.subjects.iter().flat_map(Subject::all_functions)
    }

    pub fn relations(self) -> impl Iterator<Item = (&'static Subject, &'static Relation)> {
        self.subjects.iter().flat_map(|subject| subject.relations.iter().map(move |relation| (subject, relation)))
    }

    /// Those that only serve views. DuckDB must have them, but no reference lists them.
    pub fn helper_functions(self) -> impl Iterator<Item = &'static Function> {
        self.relations().filter(|(_, relation)| !relation.is_public).filter_map(|(_, relation)| relation.function)
    }

    pub fn relation(self, name: &str) -> Result<(&'static Subject, &'static Relation)> {
        self.relations().find(|(_, relation)| relation.name == name).context("there is no such view")
    }

    pub fn macros(self) -> impl Iterator<Item = &'static Script> {
        self.subjects.iter().flat_map(|subject| subject.macros).chain(OWN_MACROS)
    }
}
