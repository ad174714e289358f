//! The views of `sql/views/`. Each is one SELECT over the tables of a campaign and earlier views, and that one text
//! serves as a table macro, as a view in the user's DuckDB database, and as a view in SQLite.

use anyhow::{Context, Result};

use super::script::{Script, scripts};
use crate::files::absolute;
use crate::quote;
use crate::scalars::Scalar;
use crate::tables::{self, CAMPAIGN};
use crate::value::Type::*;
use crate::value::Value;

/// A view comes after those that it reads.
pub const VIEWS: &[Script] = scripts!("views":
    sync_iterations, async_iterations, parent_groups,
    variants, run_variants, group_variants, resize_metrics,
    run_summary, resize_summary, speedups, best_variants, omega, alpha, dynamic_coherence,
    stage_breakdown, timeline, resize_payoff, outliers, campaign_gaps,
);

/// The first views are portable SQL over scalar columns.
const CORE: usize = 3;

pub const PARAMETERS: &str = "(source, ignore_errors := false)";

pub fn scalars() -> Vec<Scalar> {
    let is_set = |flag: &Value| *flag == Value::Boolean(true);
    let definition = Struct(vec![
        ("name".into(), Text),
        ("query".into(), Text),
        ("is_core".into(), Boolean),
        ("function".into(), Text),
    ]);
    vec![
        Scalar::new("iter_view_query", [Text, Any, Boolean], Text, move |[name, source, ignore_errors]| {
            Ok(query(name.text()?, &duckdb_arguments(&tables::paths(source)?, is_set(ignore_errors)))?.into())
        }),
        Scalar::new("iter_view_definitions", [Any, Boolean], definition.list(), move |[source, ignore_errors]| {
            let arguments = duckdb_arguments(&absolute_paths(&tables::paths(source)?)?, is_set(ignore_errors));
            Ok(Value::list(definitions(VIEWS, &arguments).into_iter().map(|(name, query)| {
                let is_core = VIEWS[..CORE].iter().any(|view| view.name == name);
                let function = CAMPAIGN.iter().find(|table| table.0 == name).map(|table| table.1.name);
                Value::tuple([name.into(), query.into(), is_core.into(), function.into()])
            })))
        }),
    ]
}

/// The name and query of each table of a campaign, then of each of `views`.
fn definitions(views: &[Script], arguments: &str) -> Vec<(&'static str, String)> {
    let tables =
        CAMPAIGN.iter().map(|(name, function)| (*name, format!("SELECT * FROM {}({arguments})", function.name)));
    tables.chain(views.iter().map(|view| (view.name, view.sql()))).collect()
}

/// A view as a query that stands alone. What it reads is not materialised, so each scan decodes only its own columns.
fn query(name: &str, arguments: &str) -> Result<String> {
    let mut needed = vec![VIEWS.iter().find(|view| view.name == name).context("there is no such view")?];
    let mut bindings = Vec::new();
    for (other, query) in definitions(VIEWS, arguments).into_iter().rev() {
        if other == name || needed.iter().any(|view| view.reads(other)) {
            needed.extend(VIEWS.iter().find(|view| view.name == other));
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
pub fn sqlite_views(paths: &[String], ignore_errors: bool) -> Result<(String, Vec<&'static str>)> {
    let source = quote::text(&serde_json::to_string(&absolute_paths(paths)?)?);
    let definitions = definitions(&VIEWS[..CORE], &format!("{source}, {}", u8::from(ignore_errors)));
    let create = |(name, query): &(&str, String)| {
        format!("DROP VIEW IF EXISTS temp.{name}; CREATE TEMP VIEW {name} AS {query};\n")
    };
    Ok((definitions.iter().map(create).collect(), definitions.iter().map(|&(name, _)| name).collect()))
}
