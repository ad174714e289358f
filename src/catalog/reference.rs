//! What `iter.functions()` and `iter.glossary()` list, taken from the definitions themselves.

use anyhow::Result;

use super::subjects::Catalog;
use super::views::{View, views};
use crate::api::Type::{self, Text};
use crate::api::{Arguments, Function, Scalar, Script, Usage, Value};

pub fn scalars(catalog: Catalog) -> Vec<Scalar> {
    vec![
        Scalar::new("iter_functions", [], texts(["name", "kind", "parameters", "help", "example"]), move |[]| {
            Ok(rows(functions(catalog)))
        }),
        Scalar::new("iter_meaning", [Text, Text], Text, move |[view, column]| {
            Ok(View::named(catalog, view.text()?)?.meaning(column.text()?)?.into())
        }),
        Scalar::new("iter_columns", [], texts(["function_name", "column_name", "meaning"]), move |[]| {
            Ok(rows(columns(catalog)?))
        }),
    ]
}

fn functions(catalog: Catalog) -> Vec<[String; 5]> {
    let table = |function: &Function| {
        let options: String =
            function.options.iter().map(|option| format!(", {} := {}", option.name, (option.ty)())).collect();
        [function.name, "table function", &format!("(source{options})"), function.help, function.example]
            .map(String::from)
    };
    let view = |view: View| {
        let name = format!("iter.{}", view.relation.name);
        // One whose columns depend on an option is no view.
        let kind = if view.relation.variation.is_some() { "table macro" } else { "view" };
        [&name, kind, &view.parameters(), view.script.help(), &view.example(&name)].map(String::from)
    };
    let own = |script: &Script| {
        let sql = script.sql();
        let (head, body) = sql.split_once(" AS").unwrap_or_default();
        let kind = if body.starts_with(" TABLE") { "table macro" } else { "macro" };
        let parameters = &head[head.find('(').unwrap_or(0)..];
        [&format!("iter.{}", script.name), kind, parameters, script.help(), script.example().unwrap_or_default()]
            .map(String::from)
    };
    let scalars = catalog.scalars().filter_map(|scalar| {
        let Usage { parameters, help, example } = scalar.usage?;
        Some([scalar.name, "scalar function", parameters, help, example].map(String::from))
    });
    catalog
        .functions()
        .map(table)
        .chain(scalars)
        .chain(views(catalog).map(view))
        .chain(catalog.macros().map(own))
        .collect()
}

/// A view lists the columns that it introduces.
fn columns(catalog: Catalog) -> Result<Vec<[String; 3]>> {
    let mut columns = Vec::new();
    for function in catalog.functions() {
        let headings = (function.headings)(&Arguments::default())?;
        columns
            .extend(headings.iter().map(|heading| [function.name, &heading.name, heading.meaning].map(String::from)));
    }
    for view in views(catalog) {
        let name = format!("iter.{}", view.relation.name);
        columns
            .extend(view.introduced().into_iter().map(|(column, meaning)| [&name, column, meaning].map(String::from)));
    }
    for script in catalog.macros() {
        columns.extend(
            script.columns().map(|(name, meaning)| [format!("iter.{}", script.name), name.into(), meaning.into()]),
        );
    }
    Ok(columns)
}

fn texts<const N: usize>(names: [&str; N]) -> Type {
    Type::Struct(names.map(|name| (name.into(), Text)).into()).list()
}

fn rows<const N: usize>(rows: Vec<[String; N]>) -> Value<'static> {
    Value::list(rows.into_iter().map(|row| Value::tuple(row.map(Value::from))))
}
