//! One fitted column: from a cell to its code, and back.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::categories::Categories;
use crate::api::{Value, quote, quoted};

#[derive(Serialize, Deserialize)]
pub struct Feature {
    pub name: String,
    pub encoder: Encoder,
    pub dummycode: bool,
    /// Rows in which this column is missing are dropped.
    pub omit: bool,
    /// What is encoded in place of a cell that gives no code.
    pub fill: Option<String>,
    /// The encoded columns: one, or one for each code.
    pub outputs: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Encoder {
    Pass,
    Recode {
        categories: Categories,
    },
    /// Bin i, from 1, is above edge i - 1 and up to edge i.
    Bin {
        method: BinMethod,
        edges: Vec<f64>,
    },
    Hash {
        buckets: u32,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum BinMethod {
    #[serde(rename = "equi-width")]
    Width,
    #[serde(rename = "equi-height")]
    Height,
}

/// The number that a text cell stands for. `None` if it is missing.
pub fn parse_number(column: &str, text: &str) -> Result<Option<f64>> {
    Ok(match text.trim().to_ascii_lowercase().as_str() {
        "" => None,
        "true" | "t" => Some(1.0),
        "false" | "f" => Some(0.0),
        number => {
            let not_a_number = || format!("column {} must be numeric but holds {}", quote::name(column), quoted(text));
            Some(number.parse().ok().with_context(not_a_number)?).filter(|number: &f64| !number.is_nan())
        }
    })
}

impl Encoder {
    /// Whether cells are taken as numbers, not as text.
    pub fn is_numeric(&self) -> bool {
        matches!(self, Encoder::Pass | Encoder::Bin { .. })
    }

    /// How many codes there are.
    pub fn width(&self) -> usize {
        match self {
            Encoder::Pass => 0,
            Encoder::Recode { categories } => categories.names().len(),
            Encoder::Bin { edges, .. } => edges.len().saturating_sub(1),
            Encoder::Hash { buckets } => *buckets as usize,
        }
    }

    /// `None` for a missing cell or an unseen category.
    pub fn encode(&self, cell: &Value) -> Option<f64> {
        let code = match (self, cell) {
            (Encoder::Pass, Value::Double(number)) => return Some(*number),
            (Encoder::Recode { categories }, Value::Text(token)) => categories.position(token)? + 1,
            (Encoder::Bin { edges, .. }, Value::Double(number)) => {
                edges[1..edges.len() - 1].partition_point(|edge| edge < number) + 1
            }
            // Java's String.hashCode, as in SystemDS.
            (Encoder::Hash { buckets }, Value::Text(token)) => {
                let hash =
                    token.encode_utf16().fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
                (hash.unsigned_abs() % buckets + 1) as usize
            }
            _ => return None,
        };
        Some(code as f64)
    }
}

impl Feature {
    pub fn validate(&self) -> Result<()> {
        match &self.encoder {
            Encoder::Bin { edges, .. } => {
                ensure!(edges.len() >= 2 && edges.is_sorted(), "bin edges must be two or more, in order")
            }
            Encoder::Hash { buckets } => ensure!(*buckets > 0, "a hash needs buckets"),
            _ => {}
        }
        let expected = if self.dummycode { self.encoder.width() } else { 1 };
        ensure!(self.outputs.len() == expected, "it must have {expected} outputs");
        self.fill_code().map(drop)
    }

    pub fn fill_code(&self) -> Result<Option<f64>> {
        Ok(self.encoder.encode(&match &self.fill {
            Some(fill) if self.encoder.is_numeric() => parse_number(&self.name, fill)?.into(),
            fill => fill.as_ref().into(),
        }))
    }

    /// A category's text, a bin's middle, or else the number itself.
    pub fn decode(&self, code: f64) -> Result<Value<'static>> {
        Ok(match &self.encoder {
            _ if code.is_nan() => Value::Null,
            Encoder::Pass | Encoder::Hash { .. } => code.into(),
            Encoder::Recode { categories } => {
                (code as usize).checked_sub(1).and_then(|index| categories.names().get(index).cloned()).into()
            }
            Encoder::Bin { edges, .. } => match (code + 0.5).floor() {
                0.0 => edges[0].into(),
                bin if bin < 0.0 || bin >= edges.len() as f64 => {
                    bail!("column {} has {} bins but holds the code {code}", quote::name(&self.name), edges.len() - 1)
                }
                bin => {
                    let lower = edges[bin as usize - 1];
                    let width = edges[bin as usize] - edges[bin as usize - 1];
                    (lower + width / 2.0 + (code - bin) * width).into()
                }
            },
        })
    }
}
