//! The views of `sql/views/`. Each is one SELECT over the tables of a campaign and earlier views, and that one text
//! serves as a table macro, as a view in the user's DuckDB database, and as a view in SQLite.

use anyhow::{Context, Result};

use super::subjects::Catalog;
use crate::api::Type::*;
use crate::api::{Scalar, Script, Value, paths, quote};
use crate::files::absolute;

/// The first views are portable SQL over scalar columns.
const CORE: usize = 3;

pub const PARAMETERS: &str = "(source, ignore_errors := false)";

pub fn scalars(catalog: Catalog) -> Vec<Scalar> {
    let is_set = |flag: &Value| *flag == Value::Boolean(true);
    let definition = Struct(vec![
        ("name".into(), Text),
        ("query".into(), Text),
        ("is_core".into(), Boolean),
        ("function".into(), Text),
    ]);
    vec![
        Scalar::new("iter_view_query", [Text, Any, Boolean], Text, move |[name, source, ignore_errors]| {
            Ok(query(catalog, name.text()?, &duckdb_arguments(&paths(source)?, is_set(ignore_errors)))?.into())
        }),
        Scalar::new("iter_view_definitions", [Any, Boolean], definition.list(), move |[source, ignore_errors]| {
            let arguments = duckdb_arguments(&absolute_paths(&paths(source)?)?, is_set(ignore_errors));
            Ok(Value::list(definitions(catalog, usize::MAX, &arguments).into_iter().map(|(name, query)| {
                let is_core = catalog.views().take(CORE).any(|view| view.name == name);
                let function =
                    catalog.relations().find(|table| table.name == name).and_then(|table| Some(table.function?.name));
                Value::tuple([name.into(), query.into(), is_core.into(), function.into()])
            })))
        }),
    ]
}

/// The name and query of each table of a campaign, then of each of `views`.
fn definitions(catalog: Catalog, views: usize, arguments: &str) -> Vec<(&'static str, String)> {
    let tables = catalog
        .relations()
        .filter_map(|table| Some((table.name, format!("SELECT * FROM {}({arguments})", table.function?.name))));
    tables.chain(catalog.views().take(views).map(|view: &Script| (view.name, view.sql()))).collect()
}

/// A view as a query that stands alone. What it reads is not materialised, so each scan decodes only its own columns.
fn query(catalog: Catalog, name: &str, arguments: &str) -> Result<String> {
    let mut needed = vec![catalog.views().find(|view| view.name == name).context("there is no such view")?];
    let mut bindings = Vec::new();
    for (other, query) in definitions(catalog, usize::MAX, arguments).into_iter().rev() {
        if other == name || needed.iter().any(|view| view.reads(other)) {
            needed.extend(catalog.views().find(|view| view.name == other));
            bindings.insert(0, format!("{other} AS NOT MATERIALIZED ({query})"));
        }
    }
    Ok(format!("WITH {}\nFROM {name}", bindings.join(",\n")))
}

fn duckdb_arguments(paths: &[String], ignore_errors: bool) -> String {
    let source = paths.iter().map(|path| quote::text(path)).collect::<Vec<_>>().join(", ");
    let source = if paths.len() == 1 { source } else { format!("[{source}]") };
    if ignore_errors { source + ", ignore_errors := true" } else { source }
}

fn absolute_paths(paths: &[String]) -> Result<Vec<String>> {
    paths.iter().map(|path| absolute(path)).collect()
}

/// The script that defines the tables and the core views as TEMP views in SQLite, and their names.
pub fn sqlite_views(catalog: Catalog, paths: &[String], ignore_errors: bool) -> Result<(String, Vec<&'static str>)> {
    let source = quote::text(&serde_json::to_string(&absolute_paths(paths)?)?);
    let definitions = definitions(catalog, CORE, &format!("{source}, {}", u8::from(ignore_errors)));
    let create = |(name, query): &(&str, String)| {
        format!("DROP VIEW IF EXISTS temp.{name}; CREATE TEMP VIEW {name} AS {query};\n")
    };
    Ok((definitions.iter().map(create).collect(), definitions.iter().map(|&(name, _)| name).collect()))
}
