//! All that one subject offers, as one value.

use anyhow::Result;

use super::scalar::Scalar;
use super::script::{Script, ViewOption};
use super::table::Function;
use super::value::Value;

pub struct Subject {
    /// Also the name of its folders in `src`, `sql` and `tests`.
    pub name: &'static str,
    pub functions: &'static [&'static Function],
    pub scalars: fn() -> Vec<Scalar>,
    /// Each is one `CREATE MACRO`. It comes after those that it calls, as `iter.main.name`.
    pub macros: &'static [Script],
    /// A relation comes after those that it reads.
    pub relations: &'static [Relation],
    /// The options of all its views, before and after those of each. A view passes them on to the functions that
    /// have them. Options may be given by position, so a new one goes last.
    pub view_options: &'static [ViewOption],
    pub last_view_options: &'static [ViewOption],
    pub stored: Option<Stored>,
}

/// A table or a view over one source, by the name under which views read it.
pub struct Relation {
    pub name: &'static str,
    /// Gives the rows in one pass.
    pub function: Option<&'static Function>,
    /// One SELECT over earlier relations. Beside a function, it is plain SQL that any database can store.
    pub script: Option<Script>,
    /// Whether users can call it. Otherwise it only serves other views.
    pub is_public: bool,
    /// The options of its function that are always true, whatever those of the view.
    pub flags: &'static [&'static str],
    /// Whether its rows are worked out once for all that read it. Otherwise each reader decodes only its own columns.
    pub is_kept: bool,
    /// Gives what stands in for its script under some options.
    pub variation: Option<Vary>,
    /// The options that vary it. Every view that reads it has them, after all others.
    pub options: &'static [ViewOption],
}

/// Takes a view's options. It gives `None` where the relation's own script serves.
type Vary = fn(&Value) -> Result<Option<Variation>>;

pub struct Variation {
    pub script: Script,
    /// The SQL for each `$word` of the script that is no option.
    pub spliced: Vec<(&'static str, String)>,
}

impl From<Script> for Variation {
    fn from(script: Script) -> Self {
        Variation { script, spliced: Vec::new() }
    }
}

/// How a subject's views read a table, a view or a DataFrame in place of files.
pub struct Stored {
    /// Whether a source may be such a name, as it does not look like one of the subject's files.
    pub may_be_named: fn(&str) -> bool,
    /// A query that is run once and goes by the name `Stored::ROWS`. It takes the table's name, the options, and the
    /// relations with a function that will be read from it. It applies the condition.
    pub rows: fn(&str, &Value, &[&str]) -> Result<String>,
    /// The query over `Stored::ROWS` that stands in for the function of this relation.
    pub relation: fn(&str, &Value) -> Result<String>,
    /// The relations that only files have.
    pub lacks: &'static [&'static str],
}

impl Stored {
    pub const ROWS: &str = "iter_stored_rows";
}

impl Subject {
    /// What a subject starts from.
    pub const EMPTY: Subject = Subject {
        name: "",
        functions: &[],
        scalars: Vec::new,
        macros: &[],
        relations: &[],
        view_options: &[],
        last_view_options: &[],
        stored: None,
    };

    /// Its own table functions, and those of its relations.
    pub fn all_functions(&self) -> impl Iterator<Item = &'static Function> + use<> {
        self.relations
            .iter()
            .filter(|relation| relation.is_public)
            .filter_map(|relation| relation.function)
            .chain(self.functions.iter().copied())
    }
}

impl Relation {
    pub const fn table(name: &'static str, function: &'static Function) -> Self {
        Relation { function: Some(function), script: None, ..Relation::view(Script::inline(name, "")) }
    }

    pub const fn native(function: &'static Function, script: Script) -> Self {
        Relation { script: Some(script), ..Relation::table(script.name, function) }
    }

    pub const fn view(script: Script) -> Self {
        Relation {
            name: script.name,
            function: None,
            script: Some(script),
            is_public: true,
            flags: &[],
            is_kept: false,
            variation: None,
            options: &[],
        }
    }

    pub const fn named(self, name: &'static str) -> Self {
        Relation { name, ..self }
    }

    pub const fn kept(self) -> Self {
        Relation { is_kept: true, ..self }
    }

    pub const fn varied(self, options: &'static [ViewOption], by: Vary) -> Self {
        Relation { variation: Some(by), options, ..self }
    }

    /// Its script under these options.
    pub fn script_for(&self, options: &Value) -> Result<Option<Variation>> {
        let varied = self.variation.map(|vary| vary(options)).transpose()?.flatten();
        Ok(varied.or(self.script.map(Variation::from)))
    }

    pub const fn helper(script: Script) -> Self {
        Relation { is_public: false, ..Relation::view(script) }
    }

    pub const fn helper_table(name: &'static str, function: &'static Function, flags: &'static [&'static str]) -> Self {
        Relation { is_public: false, flags, ..Relation::table(name, function) }
    }
}
