//! A view is one SELECT over its subject's relations. That one text serves as a table macro, as a view in the user's
//! DuckDB database, and as a view in SQLite.

use anyhow::{Context, Result};

use super::call::Call;
use super::subjects::Catalog;
use crate::api::{Arguments, Relation, Script, Stored, Subject, Value, ViewOption};

#[derive(Clone, Copy)]
pub struct View {
    subject: &'static Subject,
    pub relation: &'static Relation,
    pub script: &'static Script,
}

pub fn views(catalog: Catalog) -> impl Iterator<Item = View> {
    let public = catalog.relations().filter(|(_, relation)| relation.is_public);
    public.filter_map(|(subject, relation)| Some(View { subject, relation, script: relation.script.as_ref()? }))
}

impl View {
    pub fn named(catalog: Catalog, name: &str) -> Result<Self> {
        views(catalog).find(|view| view.relation.name == name).context("there is no such view")
    }

    /// Without options, nothing varies and nothing can fail.
    fn lineage(self) -> Vec<&'static Relation> {
        lineage(self.subject, self.relation, &Value::Null).unwrap_or_default()
    }

    /// Its subject's first ones, those of the scripts in its lineage, its subject's last ones, and those that vary it.
    pub fn options(self) -> Vec<ViewOption> {
        let lineage = self.lineage();
        let varying = lineage.iter().flat_map(|relation| relation.options);
        let late: Vec<ViewOption> = self.subject.last_view_options.iter().chain(varying).copied().collect();
        let of_scripts = lineage.iter().flat_map(|relation| &relation.script).flat_map(Script::options);
        let early = of_scripts.filter(|option| late.iter().all(|other| other.name != option.name));
        let mut all = self.subject.view_options.to_vec();
        for option in early.chain(late.iter().copied()) {
            if all.iter().all(|known| known.name != option.name) {
                all.push(option);
            }
        }
        all
    }

    /// What a column means: as the view says, or else as the nearest relation that it reads and that says it.
    pub fn meaning(self, column: &str) -> Result<Option<&'static str>> {
        for relation in self.lineage().into_iter().rev() {
            let headings = relation.function.map(|function| (function.headings)(&Arguments::default())).transpose()?;
            let native =
                headings.into_iter().flatten().find(|heading| heading.name == column).map(|heading| heading.meaning);
            let explained = relation.script.iter().flat_map(Script::columns).find(|(name, _)| *name == column);
            if let Some(meaning) = explained.map(|(_, meaning)| meaning).or(native) {
                return Ok(Some(meaning));
            }
        }
        Ok(None)
    }

    /// The columns that it explains, with those of the helpers that it is the first to show.
    pub fn introduced(self) -> Vec<(&'static str, &'static str)> {
        let before = self.subject.relations.iter().take_while(|relation| relation.name != self.relation.name).last();
        let helper = before
            .filter(|relation| !relation.is_public && self.script.reads().contains(&relation.name))
            .and_then(|relation| relation.script);
        helper.iter().chain([self.script]).flat_map(Script::columns).collect()
    }

    /// A query of the macro, as it is called here.
    pub fn example(self, called: &str) -> String {
        format!("FROM {called}('examples/sample')")
    }

    pub fn parameters(self) -> String {
        let options: String =
            self.options().iter().map(|ViewOption { name, default, .. }| format!(", {name} := {default}")).collect();
        format!("(source{options})")
    }

    /// The body of its macro. It asks for the query when it is called: parsing all of them at LOAD would be slow.
    pub fn macro_body(self) -> String {
        let options: Vec<_> = self
            .options()
            .iter()
            .map(|ViewOption { name, sql_type, .. }| format!("'{name}': {name}::{sql_type}"))
            .collect();
        let options = options.join(", ");
        format!("FROM query(iter_view_query('{}', source, {{{options}}}, {SCOPE}))", self.relation.name)
    }

    /// A query of its macro.
    pub fn call(self, database: &str, call: &Call) -> String {
        let options = self.options();
        let arguments = call.arguments(options.iter().map(|option| option.name));
        format!("SELECT * FROM {database}.{}({arguments})", self.relation.name)
    }
}

/// Where a table's name is looked for, as `Call::new` takes it.
const SCOPE: &str = "[current_database(), current_schema()]";

/// A relation after all that it reads, directly or not. A relation with a function reads nothing.
pub fn lineage(subject: &'static Subject, last: &Relation, options: &Value) -> Result<Vec<&'static Relation>> {
    let mut wanted = vec![last.name];
    let mut lineage = Vec::new();
    for relation in subject.relations.iter().rev() {
        if wanted.contains(&relation.name) {
            if let (Some(variation), None) = (relation.script_for(options)?, relation.function) {
                wanted.extend(variation.script.reads());
            }
            lineage.insert(0, relation);
        }
    }
    Ok(lineage)
}

/// A relation as a query that stands alone.
pub fn whole_query(subject: &'static Subject, last: &Relation, call: &Call) -> Result<String> {
    let lineage = lineage(subject, last, call.options)?;
    let stored = call.stored;
    if stored.is_none() && lineage.len() == 1 {
        return call.native_query(subject, last);
    }
    let mut bindings = Vec::new();
    if let Some(stored) = stored {
        let read: Vec<&str> =
            lineage.iter().filter(|relation| relation.function.is_some()).map(|relation| relation.name).collect();
        bindings.push(format!(
            "{} AS MATERIALIZED ({})",
            Stored::ROWS,
            (stored.rows)(&call.source[0], call.options, &read)?
        ));
    }
    for relation in lineage {
        let query = match stored {
            Some(stored) if relation.function.is_some() => (stored.relation)(relation.name, call.options)?,
            _ => call.native_query(subject, relation)?,
        };
        let keeping = if relation.is_kept && relation.name != last.name { "MATERIALIZED" } else { "NOT MATERIALIZED" };
        bindings.push(format!("{} AS {keeping} ({query})", relation.name));
    }
    Ok(format!("WITH {}\nFROM {}", bindings.join(",\n"), last.name))
}
