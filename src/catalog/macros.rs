//! The macros that `LOAD` creates.

use super::subjects::Catalog;
use super::views::views;
use crate::api::{Script, quote};

/// The views, and the macros of their subjects, as a transaction that puts them into `database`.
pub fn macros_over_views(catalog: Catalog, database: &str) -> String {
    let mut statements = String::new();
    for view in views(catalog) {
        let name = view.relation.name;
        let definition = format!("{name}{} AS TABLE {}", view.parameters(), view.macro_body());
        statements += &creation(database, view.script, &definition);
    }
    for own in catalog.macros().filter(|own| may_call_views(catalog, own)) {
        statements += &own_macro(database, own);
    }
    format!("BEGIN; {statements} COMMIT")
}

/// All other macros. Neither transaction needs the other, and they take about equally long.
pub fn other_macros(catalog: Catalog, database: &str) -> String {
    let others = catalog.macros().filter(|own| !may_call_views(catalog, own));
    format!("BEGIN; {} COMMIT", others.map(|own| own_macro(database, own)).collect::<String>())
}

fn may_call_views(catalog: Catalog, own: &Script) -> bool {
    let with_views = catalog.subjects.iter().filter(|subject| !subject.relations.is_empty());
    with_views.flat_map(|subject| subject.macros).any(|other| other.name == own.name)
}

fn own_macro(database: &str, own: &Script) -> String {
    let sql = own.sql().replace("iter.main.", &format!("{database}.main."));
    creation(database, own, sql.trim_start_matches("CREATE MACRO "))
}

fn creation(database: &str, script: &Script, definition: &str) -> String {
    let kind = if definition.contains(") AS TABLE") { "MACRO TABLE" } else { "MACRO" };
    let help = quote::text(script.help());
    format!(
        "CREATE MACRO {database}.main.{definition};\nCOMMENT ON {kind} {database}.main.{} IS {help};\n",
        script.name
    )
}
