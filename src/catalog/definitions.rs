//! The relations over one source as the text of views, for `iter.view_sql`, the commands and SQLite.

use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::quality::FixedState;

use super::call::Call;
use super::subjects::Catalog;
use super::views::{View, lineage, whole_query};
use crate::api::Type::*;
use crate::api::{Files, Relation, Scalar, Subject, Value, quote};
use crate::files::{Storage, absolute};

pub fn scalars(catalog: Catalog) -> Vec<Scalar> {
    let texts = ["name", "query", "stored_query", "plain_query", "function", "help"].map(|name| (name.into(), Text));
    let definitions = Struct(texts.into_iter().chain([("options".into(), Text.list())]).collect()).list();
    let steps = Struct(["name", "query", "key"].map(|name| (name.into(), Text)).into()).list();
    vec![
        // The relations that make a view over files, for a program that asks for many views. It stores each step that
        // has a key, and uses that table again wherever the same key comes.
        Scalar::of_caller("iter_view_steps", [Text, Any, Any], steps, move |caller, [name, source, options]| {
            let (subject, relation) = catalog.relation(name.text()?)?;
            let call = Call::new(caller, subject, source, options, &Value::Null)?;
            let mut steps = Vec::new();
            for step in lineage(subject, relation, options)? {
                let is_stored = step.is_kept || step.name == relation.name;
                let whole = is_stored.then(|| whole_query(subject, step, &call)).transpose()?;
                let key = whole.map(|whole| format!("{:016x}", FixedState::default().hash_one(whole)));
                steps.push(Value::tuple([step.name.into(), call.native_query(subject, step)?.into(), key.into()]));
            }
            Ok(Value::List(steps))
        }),
        Scalar::of_caller(
            "iter_view_query",
            [Text, Any, Any, Any],
            Text,
            move |caller, [name, source, options, scope]| {
                let (subject, relation) = catalog.relation(name.text()?)?;
                Ok(whole_query(subject, relation, &Call::new(caller, subject, source, options, scope)?)?.into())
            },
        ),
        Scalar::of_caller(
            "iter_view_definitions",
            [Any, Any, Any],
            definitions,
            move |caller, [source, options, scope]| {
                let mut listed = Vec::new();
                for subject in catalog.subjects.iter().filter(|subject| !subject.relations.is_empty()) {
                    let call = Call::new(caller, subject, source, options, scope)?.absolute(caller)?;
                    // A table in the database has no files to check.
                    let is_there = |own: &&Relation| call.stored.is_none_or(|stored| !stored.lacks.contains(&own.name));
                    // The report's cards are no one table.
                    let is_table = |own: &&Relation| own.is_public && own.variation.is_none();
                    for relation in subject.relations.iter().filter(is_table).filter(is_there) {
                        listed.push(definition(catalog, subject, relation, &call)?);
                    }
                }
                Ok(Value::List(listed))
            },
        ),
    ]
}

/// A view is stored as a call of its macro, which every version of DuckDB can read back. One that has a function is
/// stored as plain SQL over the tables.
fn definition(catalog: Catalog, subject: &'static Subject, relation: &Relation, call: &Call) -> Result<Value<'static>> {
    let query = match View::named(catalog, relation.name) {
        Ok(view) => view.call(catalog.database, call),
        Err(_) if call.stored.is_none() => call.native_query(subject, relation)?,
        _ => whole_query(subject, relation, call)?,
    };
    let plain_query = relation.script.map(|_| call.plain_query(subject, relation)).transpose()?;
    let stored_query = relation.function.and(plain_query.clone()).unwrap_or_else(|| query.clone());
    let help = relation.script.map(|script| script.help()).or(relation.function.map(|function| function.help));
    let function = relation.function.filter(|_| relation.script.is_none()).map(|function| function.name);
    let options: Vec<String> = match View::named(catalog, relation.name) {
        Ok(view) => view.options().into_iter().map(|option| option.name.into()).collect(),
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
pub fn sqlite_views(
    catalog: Catalog,
    files: &Files,
    paths: &[String],
    flags: &[(&str, bool)],
) -> Result<(String, Vec<&'static str>)> {
    let storage = Storage::for_planning(files);
    let paths: Vec<String> = paths.iter().map(|path| absolute(&storage, path)).collect::<Result<_>>()?;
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
