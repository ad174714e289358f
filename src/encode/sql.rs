//! The queries behind the encoding macros. Every name and value in them goes through `quote`.

use anyhow::Result;
use serde::Serialize;

use super::encoder::{Encoder, Feature};
use super::model::Model;
use super::schema::{Attribute, Schema};
use super::spec::{Plan, Selector, Spec};
use crate::api::quote;

/// A column is scanned fastest alone, but planning a scan for each column of a wide table takes longer than running it.
const MOST_SCANS: usize = 8;

/// Gathers what `spec` needs, a row for each plan and kind of statistic, and passes it to the scalar function `finish`.
pub fn fit(table: &str, spec: &Spec, finish: &str) -> String {
    let table = from(table);
    let scans = |is_wanted: fn(&Plan) -> bool, value: fn(&str, &str) -> String| {
        let wanted = spec.plans.iter().enumerate().filter(|(_, (_, plan))| is_wanted(plan));
        let cells: Vec<(String, String)> =
            wanted.map(|(index, (selector, _))| (index.to_string(), selected(selector, value))).collect();
        let scan = |cells: &[(String, String)]| {
            let (plans, values): (Vec<_>, Vec<_>) = cells.iter().cloned().unzip();
            let stacked = |items: Vec<String>| {
                if let [only] = &items[..] { only.clone() } else { format!("unnest([{}])", items.join(", ")) }
            };
            format!("(SELECT {} AS plan, {} AS x FROM {table})", stacked(plans), stacked(values))
        };
        cells.chunks(cells.len().div_ceil(MOST_SCANS).max(1)).map(scan).collect::<Vec<_>>().into_iter()
    };
    // Numbering the rows makes the scan run in order, whatever the number of threads.
    let tokens = scans(Plan::needs_tokens, |cell, _| token(cell)).map(|scan| {
        format!(
            "plan, list({{'token': x, 'n': n}} ORDER BY first_row) AS tokens FROM (
                SELECT plan, x, count(*) AS n, min(place) AS first_row
                FROM (SELECT *, row_number() OVER () AS place FROM {scan}) GROUP BY ALL)
             WHERE x IS NOT NULL"
        )
    });
    let moments = |values: &'static str| {
        move |scan| {
            format!(
                "plan, count(x) AS n, fsum(x) AS total, min(x) AS least, max(x) AS greatest{values} FROM {scan} WHERE x IS NOT NULL"
            )
        }
    };
    let plain = scans(|plan| plan.needs_moments() && !plan.needs_values(), number).map(moments(""));
    let ranked = scans(Plan::needs_values, number).map(moments(", list(x) AS numbers"));
    let gathered: String = tokens
        .chain(plain)
        .chain(ranked)
        .map(|query| format!(" UNION ALL BY NAME SELECT {query} GROUP BY plan"))
        .collect();
    format!(
        "WITH __iter_columns AS (SELECT list(column_name) AS names FROM (DESCRIBE FROM {table}))
         SELECT {finish}({}, (FROM __iter_columns), (SELECT list(part) FROM (SELECT NULL::INTEGER AS plan {gathered}) AS part))",
        quote::text(&spec.json.to_string())
    )
}

/// `value` of a column's cell and of an expression for its name.
fn selected(selector: &Selector, value: fn(&str, &str) -> String) -> String {
    match selector {
        Selector::Name(name) => value(&quote::name(name), &quote::text(name)),
        Selector::Id(id) => value(&format!("#{id}"), &format!("(SELECT names[{id}] FROM __iter_columns)")),
    }
}

pub fn apply(table: &str, model: &Model) -> Result<String> {
    let (mut codes, mut outputs, mut kept) = (Vec::new(), Vec::new(), vec!["true".to_owned()]);
    for (index, column) in model.columns.iter().enumerate() {
        let name = quote::name(&column.name);
        let cell = if column.encoder.is_numeric() { number(&name, &quote::text(&column.name)) } else { token(&name) };
        kept.extend(column.omit.then(|| format!("{cell} IS NOT NULL")));
        codes.push(match (&column.encoder, &column.fill) {
            (Encoder::Pass, None) => format!("{cell} AS __iter_{index}"),
            _ => format!("iter_encode({}, {cell}) AS __iter_{index}", json(column)?),
        });
        outputs.extend(column.outputs.iter().zip(1..).map(|(output, code)| match column.dummycode {
            true => format!("if(__iter_{index} = {code}, 1::DOUBLE, 0::DOUBLE) AS {}", quote::name(output)),
            false => format!("__iter_{index} AS {}", quote::name(output)),
        }));
    }
    Ok(format!(
        "SELECT {} FROM (SELECT {} FROM {} WHERE {})",
        outputs.join(", "),
        codes.join(", "),
        from(table),
        kept.join(" AND ")
    ))
}

pub fn decode(table: &str, model: &Model) -> Result<String> {
    let decode = |column: &Feature| {
        let cells: Vec<String> =
            column.outputs.iter().map(|name| format!("encoded.{}::DOUBLE", quote::name(name))).collect();
        let code = match &cells[..] {
            [] => "NULL::DOUBLE".into(),
            [cell] if !column.dummycode => cell.clone(),
            _ => format!(
                "CASE{} END",
                cells
                    .iter()
                    .zip(1..)
                    .map(|(cell, code)| format!(" WHEN {cell} NOT IN (0, 'nan') THEN {code}"))
                    .collect::<String>()
            ),
        };
        let result = if matches!(column.encoder, Encoder::Recode { .. }) { "text" } else { "number" };
        Ok(format!("iter_decode_{result}({}, {code}) AS {}", json(column)?, quote::name(&column.name)))
    };
    Ok(format!(
        "SELECT {} FROM {} AS encoded",
        model.columns.iter().map(decode).collect::<Result<Vec<_>>>()?.join(", "),
        from(table)
    ))
}

/// Passes the columns' names and types, and the distinct values of those that are text, to `iter_schema`.
pub fn infer_schema(table: &str) -> String {
    let table = from(table);
    format!(
        "SELECT iter_schema(
            (SELECT list({{'name': column_name, 'type': column_type}}) FROM (DESCRIBE FROM {table})),
            (SELECT list(gathered) FROM (
                SELECT place, list(DISTINCT cell) AS texts
                FROM (
                    SELECT unnest(cells) AS cell, generate_subscripts(cells, 1) AS place
                    FROM (
                        SELECT list_value(*COLUMNS(*)) AS cells
                        FROM (SELECT if(typeof(COLUMNS(*)) = 'VARCHAR', COLUMNS(*)::VARCHAR, NULL) FROM {table})))
                WHERE cell IS NOT NULL
                GROUP BY place) AS gathered))"
    )
}

pub fn to_vectors(table: &str, schema: &Schema) -> Result<String> {
    let element = |attribute: &Attribute| {
        let (cell, name) = (quote::name(&attribute.name), quote::text(&attribute.name));
        Ok(match attribute.states {
            Some(_) => format!("iter_state_position({}, {cell}::VARCHAR)", json(attribute)?),
            None => format!(
                "CASE WHEN regexp_matches(typeof({cell}), 'BIGINT|HUGEINT|DECIMAL')
                    AND {cell} IS DISTINCT FROM TRY(cast_to_type({cell}::DOUBLE, {cell}))
                 THEN error('column \"' || {name} || '\" holds ' || {cell} || ', which a DOUBLE cannot hold exactly')
                 ELSE {} END",
                any_number(&cell, &name)
            ),
        })
    };
    Ok(format!(
        "SELECT [{}]::DOUBLE[] AS vector FROM {}",
        schema.attributes.iter().map(element).collect::<Result<Vec<_>>>()?.join(", "),
        from(table)
    ))
}

pub fn from_vectors(table: &str, schema: &Schema) -> Result<String> {
    let column = |(attribute, place): (&Attribute, usize)| {
        let ty = match &attribute.states {
            Some(states) if attribute.ty == "ENUM" => format!(
                "ENUM({})",
                states.names().iter().map(|state| quote::text(state)).collect::<Vec<_>>().join(", ")
            ),
            _ => attribute.ty.clone(),
        };
        let result = if attribute.states.is_some() { "text" } else { "number" };
        Ok(format!(
            "iter_element_{result}({}, __iter_vector[{place}])::{ty} AS {}",
            json(attribute)?,
            quote::name(&attribute.name)
        ))
    };
    let width = schema.attributes.len();
    Ok(format!(
        "SELECT {} FROM (
            SELECT if(len(vector) = {width}, vector,
                error('a vector has ' || coalesce(len(vector), 0) || ' elements but the schema has {width} attributes')) AS __iter_vector
            FROM {})",
        schema.attributes.iter().zip(1..).map(column).collect::<Result<Vec<_>>>()?.join(", "),
        from(table)
    ))
}

fn from(table: &str) -> String {
    format!("query_table({})", quote::text(table))
}

fn json(definition: &impl Serialize) -> Result<String> {
    Ok(quote::text(&serde_json::to_string(definition)?))
}

/// A cell as text. NULL, the empty string and a numeric NaN are missing.
fn token(cell: &str) -> String {
    format!(
        "nullif(if(typeof({cell}) IN ('FLOAT', 'DOUBLE') AND isnan(TRY_CAST({cell} AS DOUBLE)), NULL, {cell}::VARCHAR), '')"
    )
}

/// A cell as a number, with NaN as missing. `name` is an expression that gives the column's name.
fn number(cell: &str, name: &str) -> String {
    format!("nullif({}, 'nan'::DOUBLE)", any_number(cell, name))
}

/// Only what DuckDB cannot cast reaches our function, which knows the words for booleans and reports the rest.
fn any_number(cell: &str, name: &str) -> String {
    format!("coalesce(TRY_CAST({cell} AS DOUBLE), iter_number({name}, {cell}::VARCHAR))")
}
