//! Encoding a table by a model, and decoding it.

use anyhow::Result;

use super::cells::{from, is_numeric, json, number, token};
use crate::api::quote;
use crate::encode::encoder::{Encoder, Feature};
use crate::encode::model::Model;

/// The inner query gives each feature's code, and the outer spreads the codes over their outputs.
pub fn apply(table: &str, model: &Model) -> Result<String> {
    let mut codes = Vec::new();
    let mut outputs = Vec::new();
    let mut kept = vec!["true".to_owned()];
    for (index, column) in model.columns.iter().enumerate() {
        let name = quote::name(&column.name);
        let code = format!("__iter_{index}");
        let cell = if column.encoder.is_numeric() { number(&name, &quote::text(&column.name)) } else { token(&name) };
        if column.omit {
            kept.push(format!("{cell} IS NOT NULL"));
        }
        codes.push(match (&column.encoder, &column.fill) {
            (Encoder::Pass, None) => format!("{cell} AS {code}"),
            _ => format!(
                "iter_encode({} || ' ' || {}, {cell}) AS {code}",
                is_numeric(&format!("typeof({name})")),
                json(column)?
            ),
        });
        outputs.extend(column.outputs.iter().zip(1..).map(|(output, own)| match column.dummycode {
            true => format!("({code} IS NOT DISTINCT FROM {own})::DOUBLE AS {}", quote::name(output)),
            false => format!("{code} AS {}", quote::name(output)),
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
        let result = if matches!(column.encoder, Encoder::Recode { .. }) { "text" } else { "number" };
        Ok(format!("iter_decode_{result}({}, {}) AS {}", json(column)?, code_of(column), quote::name(&column.name)))
    };
    let columns: Vec<String> = model.columns.iter().map(decode).collect::<Result<_>>()?;
    Ok(format!("SELECT {} FROM {} AS encoded", columns.join(", "), from(table)))
}

/// A feature's one output, or the position of its first dummy that is set.
fn code_of(column: &Feature) -> String {
    let cells: Vec<String> =
        column.outputs.iter().map(|name| format!("encoded.{}::DOUBLE", quote::name(name))).collect();
    let branch = |(cell, code): (&String, usize)| format!(" WHEN {cell} NOT IN (0, 'nan') THEN {code}");
    match &cells[..] {
        [] => "NULL::DOUBLE".into(),
        [cell] if !column.dummycode => cell.clone(),
        _ => format!("CASE{} END", cells.iter().zip(1..).map(branch).collect::<String>()),
    }
}
