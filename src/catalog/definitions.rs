//! The relations over one source as the text of views, for `iter.view_sql`, the commands and SQLite.

use anyhow::{Context, Result};

use super::call::Call;
use super::subjects::Catalog;
use super::views::{View, whole_query};
use crate::api::Type::*;
use crate::api::{Relation, Scalar, Subject, Value, quote};
use crate::files::Places;

pub fn scalars(catalog: Catalog) -> Vec<Scalar> {
    let texts = ["name", "query", "stored_query", "plain_query", "function", "help"].map(|name| (name.into(), Text));
    let definitions = Struct(texts.into_iter().chain([("options".into(), Text.list())]).collect()).list();
    vec![
        Scalar::new("iter_view_query", [Text, Any, Any, Any], Text, move |[name, source, options, places]| {
            let name = name.text()?;
            let found = catalog.relations().find(|(_, relation)| relation.name == name);
            let (subject, relation) = found.context("there is no such view")?;
            Ok(whole_query(subject, relation, &Call::new(source, options, places)?)?.into())
        }),
        Scalar::new("iter_view_definitions", [Any, Any, Any], definitions, move |[source, options, places]| {
            let mut listed = Vec::new();
            for (subject, relation) in catalog.relations().filter(|(_, relation)| relation.is_public) {
                let mut call = Call::new(source, options, places)?;
                if call.stored(subject).is_none() {
                    call = call.absolute()?;
                }
                // A table in the database has no files to check.
                if call.stored(subject).is_none_or(|(stored, _)| !stored.lacks.contains(&relation.name)) {
                    listed.push(definition(catalog, subject, relation, &call)?);
                }
            }
            Ok(Value::List(listed))
        }),
    ]
}

/// A view is stored as a call of its macro, which every version of DuckDB can read back. One that has a function is
/// stored as plain SQL over the tables.
fn definition(catalog: Catalog, subject: &'static Subject, relation: &Relation, call: &Call) -> Result<Value<'static>> {
    let query = match View::named(catalog, relation.name) {
        Ok(view) if call.condition().is_none() => view.call(call),
        Err(_) if call.stored(subject).is_none() => call.native_query(subject, relation),
        _ => whole_query(subject, relation, call)?,
    };
    let plain_query = relation.script.map(|_| call.plain_query(subject, relation));
    let stored_query = relation.function.and(plain_query.clone()).unwrap_or_else(|| query.clone());
    let help = relation.script.map(|script| script.help()).or(relation.function.map(|function| function.help));
    let function = relation.function.filter(|_| relation.script.is_none()).map(|function| function.name);
    let options: Vec<String> = match View::named(catalog, relation.name) {
        Ok(view) => view.options().into_iter().map(|[name, ..]| name).collect(),
        Err(_) => {
            relation.function.iter().flat_map(|function| function.options).map(|option| option.name.into()).collect()
        }
    };
    Ok(Value::tuple([
        relation.name.into(),
        query.into(),
        stored_query.into(),
        plain_query.into(),
        function.into(),
        help.into(),
        Value::list(options),
    ]))
}

/// The script that defines each relation that has a function as a TEMP view in SQLite, and their names.
pub fn sqlite_views(catalog: Catalog, paths: &[String], flags: &[(&str, bool)]) -> Result<(String, Vec<&'static str>)> {
    let paths: Vec<String> = paths.iter().map(|path| Places::default().absolute(path)).collect::<Result<_>>()?;
    let source = quote::text(&serde_json::to_string(&paths)?);
    let mut script = String::new();
    let mut names = Vec::new();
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
