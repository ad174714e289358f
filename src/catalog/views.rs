//! A view is one SELECT over its subject's relations. That one text serves as a table macro, as a view in the user's
//! DuckDB database, and as a view in SQLite.

use anyhow::{Context, Result};

use super::subjects::Catalog;
use crate::api::{Function, Relation, Script, Subject, Value, quote};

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
    catalog
        .relations()
        .filter_map(|(subject, relation)| Some(View { subject, relation, script: relation.script.as_ref()? }))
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
        match self.relation.function {
            Some(function) => {
                let passed = self.subject.view_options.iter().map(|(option, _)| format!(", {0} := {0}", option.name));
                format!("FROM {}(source{})", function.name, passed.collect::<String>())
            }
            None => {
                format!("FROM query(iter_view_query('{}', source, {{{}}}))", self.relation.name, options.join(", "))
            }
        }
    }

    /// As a query that stands alone. What it reads is not materialised, so each scan decodes only its own columns.
    pub fn query(self, call: &Call) -> String {
        let binding =
            |relation: &Relation| format!("{} AS NOT MATERIALIZED ({})", relation.name, call.native_query(relation));
        let bindings: Vec<String> = self.lineage().into_iter().map(binding).collect();
        format!("WITH {}\nFROM {}", bindings.join(",\n"), self.relation.name)
    }
}

impl Call<'_> {
    /// By the relation's function, if it has one.
    pub fn native_query(&self, relation: &Relation) -> String {
        relation.function.map_or_else(|| self.plain_query(relation), |function| self.scan(function))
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

    fn scan(&self, function: &Function) -> String {
        let mut arguments = match &self.source[..] {
            [path] => quote::text(path),
            paths => quote::literal(&Value::list(paths)),
        };
        for option in function.options {
            let value = self.options.field(option.name);
            if !matches!(value, Value::Null | Value::Boolean(false)) {
                arguments += &format!(", {} := {}", option.name, quote::literal(value));
            }
        }
        format!("SELECT * FROM {}({arguments})", function.name)
    }
}
