//! The macros that `LOAD` creates.

use super::subjects::Catalog;
use super::views::views;
use crate::api::quote;

/// The statements that put every view and macro into `database`.
pub fn macro_definitions(catalog: Catalog, database: &str) -> String {
    let prefix = format!("{database}.main.");
    let mut script = String::new();
    let mut define = |name: &str, definition: &str, help: &str| {
        let kind = if definition.contains(") AS TABLE") { "MACRO TABLE" } else { "MACRO" };
        script += &format!(
            "CREATE MACRO {prefix}{definition};\nCOMMENT ON {kind} {prefix}{name} IS {};\n",
            quote::text(help)
        );
    };
    for view in views(catalog) {
        let name = view.relation.name;
        define(name, &format!("{name}{} AS TABLE {}", view.parameters(), view.macro_body()), view.script.help());
    }
    for own in catalog.macros() {
        define(own.name, own.sql().replace("iter.main.", &prefix).trim_start_matches("CREATE MACRO "), own.help());
    }
    script
}
