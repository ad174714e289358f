//! The relations over one source as the text of views, for `iter.view_sql`, the commands and SQLite.

use anyhow::Result;

use super::subjects::Catalog;
use super::views::{Call, View};
use crate::api::Type::*;
use crate::api::{Relation, Scalar, Value, paths, quote};
use crate::files::absolute;

pub fn scalars(catalog: Catalog) -> Vec<Scalar> {
    let definitions = Struct(
        ["name", "query", "stored_query", "plain_query", "function", "help"].map(|name| (name.into(), Text)).into(),
    )
    .list();
    vec![
        Scalar::new("iter_view_query", [Text, Any, Any, Text], Text, move |[name, source, options, search_path]| {
            Ok(View::named(catalog, name.text()?)?
                .query(&Call { source: paths(source)?, options }, search_path.text().unwrap_or_default())?
                .into())
        }),
        Scalar::new("iter_view_definitions", [Any, Any], definitions, move |[source, options]| {
            let call = Call { source: absolute_paths(&paths(source)?)?, options };
            let public = catalog.relations().filter(|(_, relation)| relation.is_public);
            Ok(Value::list(public.map(|(_, relation)| definition(catalog, relation, &call))))
        }),
    ]
}

/// A view is stored as a call of its macro, which every version of DuckDB can read back. One that has a function is
/// stored as plain SQL over the tables.
fn definition(catalog: Catalog, relation: &Relation, call: &Call) -> Value<'static> {
    let query =
        View::named(catalog, relation.name).map_or_else(|_| call.native_query(relation), |view| view.call(call));
    let stored = if relation.function.is_some() { call.plain_query(relation) } else { query.clone() };
    let help = relation.script.map(|script| script.help()).or(relation.function.map(|function| function.help));
    let function = relation.function.filter(|_| relation.script.is_none()).map(|function| function.name);
    Value::tuple([
        relation.name.into(),
        query.into(),
        stored.into(),
        relation.script.map(|_| call.plain_query(relation)).into(),
        function.into(),
        help.into(),
    ])
}

fn absolute_paths(paths: &[String]) -> Result<Vec<String>> {
    paths.iter().map(|path| absolute(path)).collect()
}

/// The script that defines each relation that has a function as a TEMP view in SQLite, and their names.
pub fn sqlite_views(catalog: Catalog, paths: &[String], flags: &[(&str, bool)]) -> Result<(String, Vec<&'static str>)> {
    let source = quote::text(&serde_json::to_string(&absolute_paths(paths)?)?);
    let (mut script, mut names) = (String::new(), Vec::new());
    for (_, &Relation { name, function, .. }) in catalog.relations().filter(|(_, relation)| relation.is_public) {
        let Some(function) = function else { continue };
        let options: String =
            flags.iter().map(|(option, flag)| format!(" AND {option} = {}", u8::from(*flag))).collect();
        script += &format!(
            "DROP VIEW IF EXISTS temp.{name};
             CREATE TEMP VIEW {name} AS SELECT * FROM {} WHERE source = {source}{options};\n",
            function.name
        );
        names.push(name);
    }
    Ok((script, names))
}
