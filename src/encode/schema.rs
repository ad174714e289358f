//! A schema for vectors, as in the AMIDST toolbox: each column is real, or finite with an ordered list of states.

use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::categories::Categories;
use super::document::Document;
use crate::api::{Value, limits, quote, quoted};

const INTEGERS: &[&str] = &[
    "TINYINT",
    "SMALLINT",
    "INTEGER",
    "BIGINT",
    "HUGEINT",
    "UTINYINT",
    "USMALLINT",
    "UINTEGER",
    "UBIGINT",
    "UHUGEINT",
];
const FLOATS: &[&str] = &["FLOAT", "DOUBLE"];

#[derive(Serialize, Deserialize)]
pub struct Schema {
    pub attributes: Vec<Attribute>,
}

#[derive(Serialize, Deserialize)]
pub struct Attribute {
    pub name: String,
    /// The SQL type that comes back out of a vector.
    #[serde(rename = "type")]
    pub ty: String,
    /// Set if the attribute is finite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub states: Option<Categories>,
    /// Set on `SEQUENCE_ID` and `TIME_ID`, which are in the vector but are not variables of a model.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reserved: bool,
}

impl Document for Schema {
    const KIND: &str = "vector schema";
    const VERSION: u32 = 1;

    fn validate(&self) -> Result<()> {
        ensure!(
            (1..=limits::COLUMNS).contains(&self.attributes.len()),
            "it needs from 1 to {} attributes",
            limits::COLUMNS
        );
        self.attributes.iter().try_for_each(Attribute::validate)
    }
}

impl Attribute {
    /// From a column's type as DESCRIBE prints it and, for text, its distinct values.
    pub fn infer(name: &str, ty: &str, mut distinct: Vec<String>) -> Result<Self> {
        distinct.sort_unstable();
        let (ty, states) = match ty {
            "VARCHAR" => (ty, Some(distinct)),
            "BOOLEAN" => (ty, Some(vec!["false".into(), "true".into()])),
            _ if ty.starts_with("ENUM(") && ty.ends_with(')') => {
                let literal = Regex::new("'((?:[^']|'')*)'")?;
                ("ENUM", Some(literal.captures_iter(ty).map(|state| state[1].replace("''", "'")).collect()))
            }
            _ => (ty, None),
        };
        let states = states.map(Categories::try_from).transpose().map_err(anyhow::Error::msg)?;
        let attribute = Attribute {
            name: name.into(),
            ty: ty.into(),
            states,
            reserved: ["SEQUENCE_ID", "TIME_ID"].contains(&name),
        };
        attribute.validate().map(|()| attribute)
    }

    /// The type is written into SQL unquoted, so only those listed here pass.
    fn validate(&self) -> Result<()> {
        let ty = self.ty.as_str();
        let digits = ty.strip_prefix("DECIMAL(").and_then(|rest| rest.strip_suffix(')'));
        let is_known = match self.states {
            Some(_) => ["VARCHAR", "BOOLEAN", "ENUM"].contains(&ty),
            None => {
                INTEGERS.contains(&ty)
                    || FLOATS.contains(&ty)
                    || digits.is_some_and(|digits| digits.split(',').all(|n| n.parse::<u8>().is_ok()))
            }
        };
        ensure!(
            is_known,
            "{} has the type {}; a vector takes numbers, text, booleans and enums",
            self.place(),
            quoted(ty)
        );
        Ok(())
    }

    fn place(&self) -> String {
        format!("column {}", quote::name(&self.name))
    }

    /// A state's position, from 0.
    pub fn position(&self, state: &str) -> Result<usize> {
        let position = self.states.as_ref().and_then(|states| states.position(state));
        position.with_context(|| format!("{} holds {}, which is not one of its states", self.place(), quoted(state)))
    }

    /// What a vector's element stands for.
    pub fn value(&self, element: &Value) -> Result<Value<'static>> {
        let number = element.number()?;
        let is_whole = number.fract() == 0.0;
        Ok(match &self.states {
            None if FLOATS.contains(&self.ty.as_str()) && !element.is_null() => number.into(),
            // Other tools mark a missing element with NaN.
            _ if number.is_nan() => Value::Null,
            None if is_whole || !INTEGERS.contains(&self.ty.as_str()) => number.into(),
            None => bail!("{} is {} but the vector holds {number}", self.place(), self.ty),
            Some(states) => match states.names().get(number as usize) {
                Some(state) if is_whole && number >= 0.0 => state.clone().into(),
                _ => bail!("{} has {} states but the vector holds {number}", self.place(), states.names().len()),
            },
        })
    }
}
