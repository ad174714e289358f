//! Between a table and vectors.

use anyhow::Result;

use super::cells::{any_number, from, json};
use crate::api::quote;
use crate::encode::schema::{Attribute, Schema};

/// Passes the columns' names and types, and the distinct values of those that are text, to `iter_schema`.
pub fn infer_schema(table: &str) -> String {
    let table = from(table);
    format!(
        "SELECT iter_schema(
            (SELECT list({{'name': column_name, 'type': column_type}}) FROM (DESCRIBE FROM {table})),
            (SELECT list(gathered) FROM (
                SELECT place, list(DISTINCT cell COLLATE C) AS texts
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
        let cell = quote::name(&attribute.name);
        let name = quote::text(&attribute.name);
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
