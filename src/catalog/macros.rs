//! The macros that `LOAD` creates.

use super::subjects::Catalog;
use super::views;
use crate::api::{Script, quote};

/// The statements that put every view and macro into `database`.
///
/// A view's macro asks for its query when it is called. Parsing all of them here would make LOAD slow.
pub fn macro_definitions(catalog: Catalog, database: &str) -> String {
    let create = format!("CREATE MACRO {database}.main.");
    let view = |view: &Script| {
        let query = format!("iter_view_query({}, source, ignore_errors::BOOLEAN)", quote::text(view.name));
        format!("{create}{}{} AS TABLE FROM query({query});\n", view.name, views::PARAMETERS)
    };
    let own = |script: &Script| {
        script.sql().replace("iter.main.", &format!("{database}.main.")).replacen("CREATE MACRO ", &create, 1) + ";\n"
    };
    catalog.views().map(view).chain(catalog.macros().map(own)).collect()
}
