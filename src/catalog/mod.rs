//! The SQL that ships with the extension: the views and macros of `sql/`, and the reference to everything.

mod reference;
mod script;
mod views;

use self::script::{Script, scripts};
use crate::quote;
use crate::scalars::Scalar;

pub use views::sqlite_views;

/// Each file is one `CREATE MACRO`. A macro comes after those that it calls, as `iter.main.name`.
const MACROS: &[Script] = scripts!("macros":
    view_sql, expand_table, labels, kruskal_wallis, conover_iman, shapiro_wilk,
    encode_fit, encode_partial, encode_merge, encode_apply, encode_decode, infer_schema, to_vectors, from_vectors, batches,
    partial_summary, merge_summaries, partial_list_summaries, merge_list_summaries, summary_stats, summary_approx_quantile,
    job_histories, job_lifecycle, job_stretches, job_resources, job_profiles, utilisation, wait_by_size,
    functions, glossary,
);

pub fn scalars() -> Vec<Scalar> {
    views::scalars().into_iter().chain(reference::scalars()).collect()
}

/// The statements that put every view and macro into `catalog`.
///
/// A view's macro asks for its query when it is called. Parsing all of them here would make LOAD slow.
pub fn macro_definitions(catalog: &str) -> String {
    let create = format!("CREATE MACRO {catalog}.main.");
    let view = |view: &Script| {
        let query = format!("iter_view_query({}, source, ignore_errors::BOOLEAN)", quote::text(view.name));
        format!("{create}{}{} AS TABLE FROM query({query});\n", view.name, views::PARAMETERS)
    };
    let own = |script: &Script| {
        script.sql().replace("iter.main.", &format!("{catalog}.main.")).replacen("CREATE MACRO ", &create, 1) + ";\n"
    };
    views::VIEWS.iter().map(view).chain(MACROS.iter().map(own)).collect()
}
