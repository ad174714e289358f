//! All that one subject offers, as one value.

use super::arguments::Parameter;
use super::scalar::Scalar;
use super::script::Script;
use super::table::Function;

pub struct Subject {
    /// Also the name of its folders in `src`, `sql` and `tests`.
    pub name: &'static str,
    pub functions: &'static [&'static Function],
    pub scalars: fn() -> Vec<Scalar>,
    /// Each is one `CREATE MACRO`. It comes after those that it calls, as `iter.main.name`.
    pub macros: &'static [Script],
    /// A relation comes after those that it reads.
    pub relations: &'static [Relation],
    /// The options of its views, with their defaults in SQL. A view passes them on to the functions that have them.
    pub view_options: &'static [(Parameter, &'static str)],
}

/// A table or a view over one source, by the name under which views read it.
pub struct Relation {
    pub name: &'static str,
    /// Gives the rows in one pass.
    pub function: Option<&'static Function>,
    /// One SELECT over earlier relations. Beside a function, it is plain SQL that any database can store.
    pub script: Option<Script>,
}

impl Subject {
    /// What a subject starts from.
    pub const EMPTY: Subject =
        Subject { name: "", functions: &[], scalars: Vec::new, macros: &[], relations: &[], view_options: &[] };

    /// Its own table functions, and those of its relations.
    pub fn all_functions(&self) -> impl Iterator<Item = &'static Function> + use<> {
        self.relations.iter().filter_map(|relation| relation.function).chain(self.functions.iter().copied())
    }
}

impl Relation {
    pub const fn table(name: &'static str, function: &'static Function) -> Self {
        Relation { name, function: Some(function), script: None }
    }

    pub const fn native(function: &'static Function, script: Script) -> Self {
        Relation { name: script.name, function: Some(function), script: Some(script) }
    }

    pub const fn view(script: Script) -> Self {
        Relation { name: script.name, function: None, script: Some(script) }
    }
}
