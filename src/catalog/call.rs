//! What a table or a view is asked for, and the SQL that reads a relation accordingly.

use anyhow::Result;

use crate::api::{Function, Relation, Stored, Subject, Value, paths, quote};
use crate::files::Places;

/// The option by which `Campaign.where` narrows a source: SQL that the rows of the subject's first relation must meet.
const CONDITION: &str = "condition";

pub struct Call<'a> {
    pub source: Vec<String>,
    /// A struct.
    pub options: &'a Value<'a>,
    places: Places,
}

impl<'a> Call<'a> {
    /// `places` lists the settings `home_directory` and `file_search_path`.
    pub fn new(source: &Value, options: &'a Value<'a>, places: &Value) -> Result<Self> {
        let settings = places.items_or_none()?;
        let setting = |index: usize| settings.get(index)?.as_text().filter(|text| !text.is_empty()).map(String::from);
        Ok(Call { source: paths(source)?, options, places: Places { home: setting(0), search_path: setting(1) } })
    }

    /// The same, with paths that hold in any working directory and under any settings.
    pub fn absolute(mut self) -> Result<Self> {
        self.source = self.source.iter().map(|path| self.places.absolute(path)).collect::<Result<_>>()?;
        Ok(self)
    }

    /// The table that the source names, if it names one. A name in double quotes always does. A plain name does if
    /// no file or folder has it.
    pub fn stored(&self, subject: &'static Subject) -> Option<(&'static Stored, &str)> {
        let stored = subject.stored.as_ref()?;
        let [name] = &self.source[..] else { return None };
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'))
            && !name.starts_with('.')
            && !name.is_empty();
        let is_table =
            name.ends_with('"') || (is_plain && (stored.may_be_named)(name) && self.places.existing(name).is_none());
        is_table.then_some((stored, name))
    }

    pub fn condition(&self) -> Option<&str> {
        self.options.field(CONDITION).as_text()
    }

    /// By the relation's function, if it has one.
    pub fn native_query(&self, subject: &Subject, relation: &Relation) -> String {
        let Some(function) = relation.function else { return self.plain_query(subject, relation) };
        let scan = self.scan(function, relation.flags);
        match (self.condition(), subject.relations[0].function) {
            (Some(condition), Some(runs)) => {
                let matching = format!("SELECT run_id FROM ({}) WHERE ({condition}\n)", self.scan(runs, &["filename"]));
                format!("{scan} WHERE run_id IS NULL OR run_id IN ({matching})")
            }
            _ => scan,
        }
    }

    /// By the relation's script, if it has one.
    pub fn plain_query(&self, subject: &Subject, relation: &Relation) -> String {
        let Some(script) = relation.script else { return self.native_query(subject, relation) };
        script.sql_with(|name| self.options.field(name).present().map(Value::sql))
    }

    /// `flags` are set whatever the options say.
    fn scan(&self, function: &Function, flags: &[&str]) -> String {
        let options = function.options.iter().map(|option| option.name);
        let mut arguments = self.arguments(options.filter(|name| !flags.contains(name)));
        for flag in flags {
            arguments += &format!(", {flag} := true");
        }
        format!("SELECT * FROM {}({arguments})", function.name)
    }

    /// The source, and those of these options that are set.
    pub fn arguments<'n>(&self, options: impl Iterator<Item = &'n str>) -> String {
        let mut arguments = match &self.source[..] {
            [path] => quote::text(path),
            paths => Value::list(paths).sql(),
        };
        for name in options {
            let value = self.options.field(name);
            if !matches!(value, Value::Null | Value::Boolean(false)) {
                arguments += &format!(", {name} := {}", value.sql());
            }
        }
        arguments
    }
}
