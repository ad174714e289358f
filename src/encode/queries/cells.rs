//! The expressions that the queries share.
//!
//! None holds a subexpression twice once its constants are folded: DuckDB takes quadratic time to factor those out.

use anyhow::Result;
use serde::Serialize;

use crate::api::quote;

pub fn from(table: &str) -> String {
    format!("query_table({})", quote::text(table))
}

pub fn json(definition: &impl Serialize) -> Result<String> {
    Ok(quote::text(&serde_json::to_string(definition)?))
}

/// A cell as text. NULL, the empty string and a numeric NaN are missing.
pub fn token(cell: &str) -> String {
    let is_nan = format!("typeof({cell}) IN ('FLOAT', 'DOUBLE') AND isnan(TRY_CAST({cell} AS DOUBLE))");
    let is_empty = format!("NOT {} AND strlen({cell}::VARCHAR) = 0", is_numeric(&format!("typeof({cell})")));
    format!("(CASE WHEN {is_nan} OR {is_empty} THEN NULL ELSE {cell}::VARCHAR END)")
}

/// A cell as a number, with NaN as missing. `name` is an expression that gives the column's name.
pub fn number(cell: &str, name: &str) -> String {
    format!("(CASE WHEN isnan(TRY_CAST({cell} AS FLOAT)) THEN NULL ELSE {} END)", any_number(cell, name))
}

/// Only what DuckDB cannot cast reaches our function, which knows the words for booleans and reports the rest.
pub fn any_number(cell: &str, name: &str) -> String {
    format!("coalesce(TRY_CAST({cell} AS DOUBLE), iter_number({name}, {cell}::VARCHAR))")
}

/// Whether the type that this expression names is one of numbers.
pub fn is_numeric(ty: &str) -> String {
    format!("regexp_full_match({ty}, '[A-Z]*INT(EGER)?|FLOAT|DOUBLE|DECIMAL[(0-9,) ]*')")
}
