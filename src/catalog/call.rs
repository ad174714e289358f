//! What a table or a view is asked for, and the SQL that reads a relation accordingly.

use anyhow::{Result, bail};

use crate::api::expression::{bracketed, stand_ins};
use crate::api::{Caller, Function, Relation, Stored, Subject, Value, Variation, paths, quote};
use crate::files::{Storage, absolute, existing};

/// The option that narrows a source: SQL that the rows of the subject's first relation must meet.
const CONDITION: &str = "condition";

pub struct Call<'a> {
    pub source: Vec<String>,
    /// A struct.
    pub options: &'a Value<'a>,
    /// How the subject reads the table that the source names, if it names one.
    pub stored: Option<&'static Stored>,
}

impl<'a> Call<'a> {
    /// A name in double quotes means a table. A plain name does if no file or folder has it, and is refused if both
    /// have. `scope` lists the caller's current database and schema.
    pub fn new(
        caller: &dyn Caller,
        subject: &'static Subject,
        source: &Value,
        options: &'a Value<'a>,
        scope: &Value,
    ) -> Result<Self> {
        let mut call = Call { source: paths(source)?, options, stored: None };
        let (Some(stored), [name]) = (&subject.stored, &call.source[..]) else { return Ok(call) };
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'))
            && !name.starts_with('.')
            && !name.is_empty()
            && (stored.may_be_named)(name);
        if name.ends_with('"') || (is_plain && existing(&Storage::for_planning(&caller.files()), name).is_none()) {
            call.stored = Some(stored);
        } else if is_plain && is_table(caller, name, scope)? {
            let quoted = name
                .rsplit_once('.')
                .map_or(quote::name(name), |(schema, table)| format!("{schema}.{}", quote::name(table)));
            bail!(
                "{name} is both a table and a file or folder. Write '{quoted}' for the table, or './{name}' for the other"
            );
        }
        Ok(call)
    }

    /// The same, with paths that hold in any working directory and under any settings.
    pub fn absolute(mut self, caller: &dyn Caller) -> Result<Self> {
        if self.stored.is_none() {
            let storage = Storage::for_planning(&caller.files());
            self.source = self.source.iter().map(|path| absolute(&storage, path)).collect::<Result<_>>()?;
        }
        Ok(self)
    }

    pub fn condition(&self) -> Option<&str> {
        self.options.field(CONDITION).as_text()
    }

    /// By the relation's function, if it has one.
    pub fn native_query(&self, subject: &Subject, relation: &Relation) -> Result<String> {
        let Some(function) = relation.function else { return self.plain_query(subject, relation) };
        let scan = self.scan(function, relation.flags);
        let (Some(condition), Some(function_of_runs)) = (self.condition(), subject.relations[0].function) else {
            return Ok(scan);
        };
        let stand_ins = stand_ins(CONDITION, condition, &function_of_runs.column_names()?, ", filename and your own");
        let condition = bracketed(condition);
        if subject.stored.as_ref().is_some_and(|stored| stored.lacks.contains(&relation.name)) {
            // Findings are also about whole files, and about runs too damaged to say whether they meet the condition.
            let runs =
                format!("SELECT *{stand_ins} FROM ({})", self.scan(function_of_runs, &["filename", "ignore_errors"]));
            let others = format!("SELECT run_id FROM ({runs}) WHERE {condition} IS NOT TRUE");
            return Ok(format!("{scan} WHERE run_id IS NULL OR run_id NOT IN ({others})"));
        }
        let runs = format!("SELECT *{stand_ins} FROM ({})", self.scan(function_of_runs, &["filename"]));
        Ok(format!("{scan} WHERE run_id IN (SELECT run_id FROM ({runs}) WHERE {condition})"))
    }

    /// By the relation's script, if it has one.
    pub fn plain_query(&self, subject: &Subject, relation: &Relation) -> Result<String> {
        let Some(Variation { script, spliced }) = relation.script_for(self.options)? else {
            return self.native_query(subject, relation);
        };
        Ok(script.sql_with(|name| self.options.field(name).present().map(Value::sql), &spliced))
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

fn is_table(caller: &dyn Caller, name: &str, scope: &Value) -> Result<bool> {
    let scope = scope.items_or_none()?;
    let [database, schema] = &scope[..] else { return Ok(false) };
    let (database, schema) = (database.text()?, schema.text()?);
    Ok(match name.split('.').collect::<Vec<_>>()[..] {
        [table] => caller.has_table("temp", "main", table) || caller.has_table(database, schema, table),
        [outer, table] => caller.has_table(database, outer, table) || caller.has_table(outer, "main", table),
        [database, schema, table] => caller.has_table(database, schema, table),
        _ => false,
    })
}
