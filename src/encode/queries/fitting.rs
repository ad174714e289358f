//! Gathering what a spec needs of a table: a row for each plan and kind of statistic.

use super::cells::{from, is_numeric, number, token};
use crate::api::quote;
use crate::encode::spec::{Plan, Selector, Spec};

/// A column is scanned fastest alone, but planning a scan for each column of a wide table takes longer than running it.
const MOST_SCANS: usize = 8;

/// Makes an expression from those for a column's cell and its name.
type Reading = fn(&str, &str) -> String;

/// Passes the spec, the table's columns and the gathered rows to the scalar function `finish`.
pub fn fit(table: &str, spec: &Spec, finish: &str) -> String {
    let table = from(table);
    let tokens = scans(&table, spec, Plan::needs_tokens, |cell, _| token(cell)).map(|scan| tokens(&scan));
    let plain =
        scans(&table, spec, |plan| plan.needs_moments() && !plan.needs_values(), number).map(|scan| moments(&scan, ""));
    let ranked = scans(&table, spec, Plan::needs_values, number).map(|scan| moments(&scan, ", list(x) AS numbers"));
    let gathered: String =
        tokens.chain(plain).chain(ranked).map(|query| format!(" UNION ALL BY NAME {query}")).collect();
    format!(
        "WITH __iter_columns AS (SELECT list({{'name': column_name, 'is_numeric': {}}}) AS described FROM (DESCRIBE FROM {table}))
         SELECT {finish}({}, (FROM __iter_columns), (SELECT list(part) FROM (SELECT NULL::INTEGER AS plan {gathered}) AS part))",
        is_numeric("column_type"),
        quote::text(&spec.json.to_string())
    )
}

/// Queries that together give each cell `x` of the wanted plans' columns, with the position of its `plan`.
fn scans(
    table: &str,
    spec: &Spec,
    is_wanted: fn(&Plan) -> bool,
    reading: Reading,
) -> impl Iterator<Item = String> + use<> {
    let wanted = spec.plans.iter().enumerate().filter(|(_, (_, plan))| is_wanted(plan));
    let (plans, cells): (Vec<_>, Vec<_>) =
        wanted.map(|(index, (selector, _))| (index.to_string(), selected(selector, reading))).unzip();
    let stacked =
        |items: &[String]| if let [only] = items { only.clone() } else { format!("unnest([{}])", items.join(", ")) };
    let width = plans.len().div_ceil(MOST_SCANS).max(1);
    let scan = |(plans, cells)| format!("(SELECT {} AS plan, {} AS x FROM {table})", stacked(plans), stacked(cells));
    plans.chunks(width).zip(cells.chunks(width)).map(scan).collect::<Vec<_>>().into_iter()
}

fn selected(selector: &Selector, reading: Reading) -> String {
    match selector {
        Selector::Name(name) => reading(&quote::name(name), &quote::text(name)),
        Selector::Id(id) => reading(&format!("#{id}"), &format!("(SELECT described[{id}].name FROM __iter_columns)")),
    }
}

/// Numbering the rows makes the scan run in order, whatever the number of threads. No collation may join two tokens.
fn tokens(scan: &str) -> String {
    format!(
        "SELECT plan, list({{'token': x, 'n': n}} ORDER BY first_row ASC) AS tokens FROM (
            SELECT plan, x COLLATE C AS x, count(*) AS n, min(place) AS first_row
            FROM (SELECT *, row_number() OVER () AS place FROM {scan}) GROUP BY ALL)
         WHERE x IS NOT NULL GROUP BY plan"
    )
}

fn moments(scan: &str, more: &str) -> String {
    format!(
        "SELECT plan, count(x) AS n, fsum(x) AS total, min(x) AS least, max(x) AS greatest{more} FROM {scan} WHERE x IS NOT NULL GROUP BY plan"
    )
}
