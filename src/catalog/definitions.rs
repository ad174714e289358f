//! The relations over one source as the text of views, for `iter.view_sql`, the commands and SQLite.

use anyhow::Result;

use super::subjects::Catalog;
use super::views::{Call, View};
use crate::api::Type::*;
use crate::api::{Relation, Scalar, Script, Value, paths, quote};
use crate::files::absolute;

pub fn scalars(catalog: Catalog) -> Vec<Scalar> {
    let fields = [
        ("name", Text),
        ("query", Text),
        ("plain_query", Text),
        ("function", Text),
        ("reads", Text.list()),
        ("is_public", Boolean),
    ];
    let definitions = Struct(fields.map(|(name, ty)| (name.into(), ty)).into()).list();
    vec![
        Scalar::new("iter_view_query", [Text, Any, Any, Text], Text, move |[name, source, options, search_path]| {
            Ok(View::named(catalog, name.text()?)?
                .query(&Call { source: paths(source)?, options }, search_path.text().unwrap_or_default())?
                .into())
        }),
        Scalar::new("iter_view_definitions", [Any, Any], definitions, move |[source, options]| {
            let call = Call { source: absolute_paths(&paths(source)?)?, options };
            Ok(Value::list(catalog.relations().map(|(_, relation)| definition(catalog, relation, &call))))
        }),
    ]
}

fn definition(catalog: Catalog, relation: &Relation, call: &Call) -> Value<'static> {
    let reads = relation.script.as_ref().map(Script::reads).unwrap_or_default();
    let others = catalog.relations().map(|(_, other)| other.name).filter(|name| reads.contains(name));
    Value::tuple([
        relation.name.into(),
        call.native_query(relation).into(),
        call.plain_query(relation).into(),
        relation.function.map(|function| function.name).into(),
        Value::list(others),
        relation.is_public.into(),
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
