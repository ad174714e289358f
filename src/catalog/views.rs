//! A view is one SELECT over its subject's relations. That one text serves as a table macro, as a view in the user's
//! DuckDB database, and as a view in SQLite.

use std::path::Path;

use anyhow::{Context, Result};

use super::subjects::Catalog;
use crate::api::{Arguments, Function, Relation, Script, Stored, Subject, Value, quote};

#[derive(Clone, Copy)]
pub struct View {
    subject: &'static Subject,
    pub relation: &'static Relation,
    pub script: &'static Script,
}

/// What a view is asked for: a source, and a struct of options.
pub struct Call<'a> {
    pub source: Vec<String>,
    pub options: &'a Value<'a>,
}

pub fn views(catalog: Catalog) -> impl Iterator<Item = View> {
    let public = catalog.relations().filter(|(_, relation)| relation.is_public);
    public.filter_map(|(subject, relation)| Some(View { subject, relation, script: relation.script.as_ref()? }))
}

impl View {
    pub fn named(catalog: Catalog, name: &str) -> Result<Self> {
        views(catalog).find(|view| view.relation.name == name).context("there is no such view")
    }

    /// Its own relation, after all that it reads, directly or not. A relation with a function reads nothing.
    fn lineage(self) -> Vec<&'static Relation> {
        let (mut wanted, mut lineage) = (vec![self.relation.name], Vec::new());
        for relation in self.subject.relations.iter().rev() {
            if wanted.contains(&relation.name) {
                wanted.extend(relation.script.iter().filter(|_| relation.function.is_none()).flat_map(Script::reads));
                lineage.insert(0, relation);
            }
        }
        lineage
    }

    /// The name, SQL type and default of each option: its subject's, then those of the views in its lineage.
    pub fn options(self) -> Vec<[String; 3]> {
        let shared = self.subject.view_options.iter();
        let mut all: Vec<_> = shared
            .map(|(option, default)| [option.name, &(option.ty)().to_string(), default].map(String::from))
            .collect();
        for option in self.lineage().iter().flat_map(|relation| &relation.script).flat_map(Script::options) {
            if all.iter().all(|known| known[0] != option[0]) {
                all.push(option.map(String::from));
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
            self.options().iter().map(|[name, _, default]| format!(", {name} := {default}")).collect();
        format!("(source{options})")
    }

    /// The body of its macro. It asks for the query when it is called: parsing all of them at LOAD would be slow.
    pub fn macro_body(self) -> String {
        let options: Vec<_> = self.options().iter().map(|[name, ty, _]| format!("'{name}': {name}::{ty}")).collect();
        let options = options.join(", ");
        format!(
            "FROM query(iter_view_query('{}', source, {{{options}}}, current_setting('file_search_path')))",
            self.relation.name
        )
    }

    /// A query of its macro.
    pub fn call(self, call: &Call) -> String {
        format!(
            "SELECT * FROM iter.{}({})",
            self.relation.name,
            call.arguments(self.options().iter().map(|option| option[0].as_str()))
        )
    }

    /// As a query that stands alone. What it reads is not materialised, so each scan decodes only its own columns.
    pub fn query(self, call: &Call, search_path: &str) -> Result<String> {
        let stored = self
            .subject
            .stored
            .as_ref()
            .zip(call.table_name(search_path))
            .filter(|(stored, name)| (stored.may_be_named)(name));
        let mut bindings = Vec::new();
        if let Some((stored, name)) = stored {
            bindings.push(format!("{} AS MATERIALIZED ({})", Stored::ROWS, (stored.rows)(name, call.options)?));
        }
        for relation in self.lineage() {
            let query = match stored.filter(|_| relation.function.is_some()) {
                Some((stored, name)) => (stored.relation)(name, call.options, relation.name),
                None => call.native_query(relation),
            };
            bindings.push(format!("{} AS NOT MATERIALIZED ({query})", relation.name));
        }
        Ok(format!("WITH {}\nFROM {}", bindings.join(",\n"), self.relation.name))
    }
}

impl Call<'_> {
    /// The source, if it reads as the name of a table and no file or folder has that name.
    fn table_name(&self, search_path: &str) -> Option<&str> {
        let [name] = &self.source[..] else { return None };
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.')) && !name.starts_with('.');
        let exists = search_path.split(',').chain([""]).any(|folder| Path::new(folder.trim()).join(name).exists());
        ((is_plain && !name.is_empty() || name.ends_with('"')) && !exists).then_some(name)
    }

    /// By the relation's function, if it has one.
    pub fn native_query(&self, relation: &Relation) -> String {
        relation.function.map_or_else(|| self.plain_query(relation), |function| self.scan(function, relation.arguments))
    }

    /// By the relation's script, if it has one.
    pub fn plain_query(&self, relation: &Relation) -> String {
        let Some(script) = relation.script else { return self.native_query(relation) };
        let fill = |sql: String, [name, ty, default]: [&str; 3]| {
            let value = self.options.field(name).present().map_or(default.into(), quote::literal);
            sql.replace(&format!("${name}"), &format!("CAST({value} AS {ty})"))
        };
        script.options().fold(script.sql(), fill)
    }

    fn scan(&self, function: &Function, fixed: &str) -> String {
        let mut arguments = self.arguments(function.options.iter().map(|option| option.name));
        arguments.extend((!fixed.is_empty()).then(|| format!(", {fixed}")));
        format!("SELECT * FROM {}({arguments})", function.name)
    }

    /// The source, and those of these options that are set.
    fn arguments<'a>(&self, options: impl Iterator<Item = &'a str>) -> String {
        let mut arguments = match &self.source[..] {
            [path] => quote::text(path),
            paths => quote::literal(&Value::list(paths)),
        };
        for (name, value) in options.map(|name| (name, self.options.field(name))) {
            if !matches!(value, Value::Null | Value::Boolean(false)) {
                arguments += &format!(", {name} := {}", quote::literal(value));
            }
        }
        arguments
    }
}
