//! The functions behind the encoding and vector macros: those that write their queries, and those that the queries call.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::categories::Numeral;
use super::document::Document;
use super::encoder::{Encoder, Feature, parse_number};
use super::fit::{FitState, Statistics};
use super::model::Model;
use super::queries::{coding, fitting, vectors};
use super::schema::{Attribute, Schema};
use super::spec::Spec;
use crate::api::{Cells, Prepared, Scalar, Type::*, Value, quote};

pub fn scalars() -> Vec<Scalar> {
    let query = |name, write: fn(&str, &Value) -> Result<String>| {
        Scalar::new(name, [Text, Text], Text, move |[table, document]| {
            Ok(write(table.text().context("the table's name")?, document)?.into())
        })
    };
    vec![
        query("iter_fit_query", |table, spec| Ok(fitting::fit(table, &parse_spec(spec)?, "iter_fit_model"))),
        query("iter_partial_query", |table, spec| Ok(fitting::fit(table, &parse_spec(spec)?, "iter_fit_state"))),
        query("iter_apply_query", |table, model| coding::apply(table, &Model::from_json(model)?)),
        query("iter_decode_query", |table, model| coding::decode(table, &Model::from_json(model)?)),
        query("iter_to_vectors_query", |table, schema| vectors::to_vectors(table, &Schema::from_json(schema)?)),
        query("iter_from_vectors_query", |table, schema| vectors::from_vectors(table, &Schema::from_json(schema)?)),
        Scalar::new("iter_schema_query", [Text], Text, |[table]| Ok(vectors::infer_schema(table.text()?).into())),
        Scalar::new("iter_fit_state", [Text, Any, Any], Text, |gathered| Ok(state(gathered)?.to_json()?.into())),
        Scalar::new("iter_fit_model", [Text, Any, Any], Text, |gathered| {
            Ok(Model::fit(state(gathered)?)?.to_json()?.into())
        }),
        Scalar::new("iter_merge_states", [Text.list()], Text, |[states]| {
            let states = states.items_or_none()?;
            let merged = states.iter().map(FitState::from_json).reduce(|earlier, later| earlier?.merge(later?));
            Ok(Model::fit(merged.context("there are no states to merge")??)?.to_json()?.into())
        }),
        Scalar::new("iter_schema", [Any, Any], Text, |[columns, texts]| Ok(schema(columns, texts)?.to_json()?.into())),
        Scalar::new("iter_number", [Text, Text], Double, |[column, cell]| match cell {
            Value::Text(text) => Ok(parse_number(column.text()?, text)?.into()),
            _ => Ok(Value::Null),
        }),
        Scalar::prepared("iter_encode", Double, encoder),
        Scalar::prepared("iter_decode_text", Text, decoder),
        Scalar::prepared("iter_decode_number", Double, decoder),
        Scalar::prepared("iter_state_position", Double, |json| {
            let attribute: Attribute = serde_json::from_str(json)?;
            Ok(each(move |cell| {
                cell.present().map_or(Ok(Value::Null), |cell| Ok((attribute.position(cell.text()?)? as f64).into()))
            }))
        }),
        Scalar::prepared("iter_element_text", Text, element_reader),
        Scalar::prepared("iter_element_number", Double, element_reader),
    ]
}

fn each(function: impl Fn(&Value) -> Result<Value<'static>> + Send + Sync + 'static) -> Prepared {
    Arc::new(move |values| Ok(Cells::Each(values.iter().map(&function).collect::<Result<_>>()?)))
}

fn parse_spec(spec: &Value) -> Result<Spec> {
    Spec::parse(spec.text().context("the spec")?)
}

fn column(json: &str) -> Result<Feature> {
    let column: Feature = serde_json::from_str(json)?;
    column.validate().map(|()| column)
}

/// The text is a feature's JSON after `true` or `false`, for whether its column now has a numeric type. pandas makes
/// integers DOUBLE once one is missing, so such a column finds its categories by value.
fn encoder(text: &str) -> Result<Prepared> {
    let (is_numeric, json) = text.split_once(' ').context("no feature")?;
    let column = column(json)?;
    let by_value = match &column.encoder {
        Encoder::Recode { categories } if is_numeric == "true" => categories.by_value(),
        _ => Default::default(),
    };
    let fill = column.fill_code()?;
    let code = move |cell: &Value| {
        let same_number = || by_value.get(&Numeral::of(cell.as_text()?)?).map(|&position| position as f64 + 1.0);
        column.encoder.encode(cell).or_else(|| (!by_value.is_empty()).then(same_number)?).or(fill).unwrap_or(f64::NAN)
    };
    Ok(Arc::new(move |cells| Ok(Cells::Doubles(cells.iter().map(&code).collect()))))
}

fn decoder(json: &str) -> Result<Prepared> {
    let column = column(json)?;
    Ok(each(move |code| column.decode(code.number()?)))
}

fn element_reader(json: &str) -> Result<Prepared> {
    let attribute: Attribute = serde_json::from_str(json)?;
    Ok(each(move |element| attribute.value(element)))
}

/// A state from what the query of `fitting::fit` gathered.
fn state([spec, columns, parts]: &[Value; 3]) -> Result<FitState> {
    let spec = parse_spec(spec)?;
    let described = columns.items()?;
    let columns =
        described.iter().map(|column| column.field("name").text().map(String::from)).collect::<Result<Vec<_>>>()?;
    let places = spec.plans.iter().map(|(selector, _)| selector.find(&columns)).collect::<Result<Vec<_>>>()?;
    let fresh =
        |column: &Value| Statistics { is_text: *column.field("is_numeric") == false.into(), ..Statistics::default() };
    let mut statistics: Vec<Statistics> = described.iter().map(fresh).collect();
    for part in parts.items()?.iter().filter(|part| !part.field("plan").is_null()) {
        let place = *places.get(part.field("plan").integer()? as usize).context("no such column")?;
        let column = &mut statistics[place];
        for token in part.field("tokens").items_or_none()?.iter() {
            column.add_token(token.field("token").text()?, token.field("n").integer()? as u64);
        }
        if !part.field("least").is_null() {
            let least = part.field("least").number()?;
            let greatest = part.field("greatest").number()?;
            let sum = part.field("total").number()?;
            let is_finite = (greatest - least).is_finite() && sum.is_finite();
            ensure!(
                is_finite,
                "column {} runs from {least:?} to {greatest:?}, too far for bins or a mean",
                quote::name(&columns[place])
            );
            column.count = part.field("n").integer()? as u64;
            column.sum = sum;
            column.range = Some((least, greatest));
            column.set_values(&part.field("numbers").numbers_or_none()?);
        }
    }
    Ok(FitState { spec: spec.json, columns, statistics })
}

/// `columns` lists names and types; `texts` the distinct values of each text column, by its position from 1.
fn schema(columns: &Value, texts: &Value) -> Result<Schema> {
    let columns = columns.items()?;
    let texts = texts.items_or_none()?;
    let attribute = |(column, place): (&Value, i64)| {
        let own = texts.iter().find(|entry| *entry.field("place") == Value::Int(place));
        let distinct = own.map(|entry| entry.field("texts").texts()).transpose()?.unwrap_or_default();
        Attribute::infer(column.field("name").text()?, column.field("type").text()?, distinct)
    };
    Ok(Schema { attributes: columns.iter().zip(1..).map(attribute).collect::<Result<_>>()? })
}
