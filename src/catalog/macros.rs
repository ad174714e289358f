//! The macros that `LOAD` creates.

use anyhow::Context;

use super::subjects::Catalog;
use super::views::views;
use crate::api::{Scalar, Script, Type::*};

const TABLE: &str = " AS TABLE\n";

/// One transaction that puts the views and all other macros into the catalog's database.
pub fn macro_creation(catalog: Catalog) -> String {
    let database = catalog.database;
    let of_views = views(catalog)
        .map(|view| format!("{}{} AS TABLE {}", view.relation.name, view.parameters(), view.macro_body()));
    let others = catalog.macros().map(|own| definition(catalog, own));
    let statements: String =
        of_views.chain(others).map(|own| format!("CREATE MACRO {database}.main.{own};\n")).collect();
    format!("BEGIN; {statements} COMMIT")
}

/// Parsing takes most of the time of `LOAD`. So a large macro writes its parameters as `$name`, and is created as a stub
/// that asks for its query when it is called.
fn definition(catalog: Catalog, script: &Script) -> String {
    let sql =
        script.sql().trim_start_matches("CREATE MACRO ").replace("iter.main.", &format!("{}.main.", catalog.database));
    match sql.split_once(TABLE) {
        Some((head, body)) if parameters(head).any(|name| body.contains(&format!("${name}"))) => {
            let given: Vec<String> = parameters(head).map(|name| format!("'{name}': {name}")).collect();
            format!("{head}{TABLE}FROM query(iter_macro_query('{}', {{{}}}))", script.name, given.join(", "))
        }
        _ => sql,
    }
}

/// From `name(first, second := 2)`.
fn parameters(head: &str) -> impl Iterator<Item = &str> {
    head.trim_end_matches(')').split(['(', ',']).skip(1).filter_map(|parameter| parameter.split_whitespace().next())
}

pub fn query_of_stub(catalog: Catalog) -> Scalar {
    Scalar::new("iter_macro_query", [Text, Any], Text, move |[name, given]| {
        let script = catalog.macros().find(|own| Some(own.name) == name.as_text()).context("there is no such macro")?;
        let text = script.sql();
        let head = text.split_once(TABLE).context("it is no table macro")?.0;
        let mut spliced: Vec<(&str, String)> = parameters(head).map(|name| (name, given.field(name).sql())).collect();
        spliced.push(("database", catalog.database.into()));
        Ok(script.sql_with(|_| None, &spliced)[head.len() + TABLE.len()..].to_owned().into())
    })
}
