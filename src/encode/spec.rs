//! A transform specification in the JSON of Apache SystemDS, as a plan for each column that it names.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use regex_lite::{Captures, Regex};
use serde_json::Value as Json;

use super::encoder::BinMethod;
use crate::api::{limits, quote};

pub struct Spec {
    pub json: Json,
    pub plans: Vec<(Selector, Plan)>,
    /// Number categories in sorted order, not in order of first appearance.
    pub is_sorted: bool,
}

#[derive(Clone, PartialEq)]
pub enum Selector {
    Name(String),
    /// From 1.
    Id(usize),
}

#[derive(Clone, Default)]
pub struct Plan {
    pub transform: Transform,
    pub dummycode: bool,
    pub omit: bool,
    pub impute: Option<Impute>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Transform {
    #[default]
    Pass,
    Recode,
    Bin(BinMethod, usize),
    Hash(u32),
}

#[derive(Clone, PartialEq)]
pub enum Impute {
    Mean,
    Mode,
    Constant(String),
}

impl Plan {
    pub fn needs_tokens(&self) -> bool {
        self.transform == Transform::Recode || self.impute == Some(Impute::Mode)
    }

    pub fn needs_moments(&self) -> bool {
        matches!(self.transform, Transform::Bin(..)) || self.impute == Some(Impute::Mean)
    }

    pub fn needs_values(&self) -> bool {
        matches!(self.transform, Transform::Bin(BinMethod::Height, _))
    }

    fn set_transform(&mut self, transform: Transform) -> Result<()> {
        ensure!([Transform::Pass, transform].contains(&self.transform), "it can take only one of recode, bin and hash");
        self.transform = transform;
        Ok(())
    }
}

impl Spec {
    pub fn parse(text: &str) -> Result<Self> {
        let json =
            serde_json::from_str(text).or_else(|error| serde_json::from_str(&quote_words(text)).map_err(|_| error));
        Spec::new(json.context("the spec is not JSON")?)
    }

    pub fn new(json: Json) -> Result<Self> {
        let mut spec = Spec { json: json.clone(), plans: Vec::new(), is_sorted: false };
        let uses_ids = json["ids"] == true;
        for (key, value) in json.as_object().context("the spec must be a JSON object")? {
            spec.read(key, value, uses_ids).with_context(|| format!("bad spec, key \"{key}\""))?;
        }
        for (_, plan) in &mut spec.plans {
            if plan.dummycode && plan.transform == Transform::Pass {
                plan.transform = Transform::Recode;
            }
        }
        Ok(spec)
    }

    fn read(&mut self, key: &str, value: &Json, uses_ids: bool) -> Result<()> {
        match key {
            "ids" => ensure!(value.is_boolean(), "expected true or false, found {value}"),
            "K" => {}
            "order" => {
                ensure!(
                    value == "sorted" || value == "appearance",
                    "expected \"sorted\" or \"appearance\", found {value}"
                );
                self.is_sorted = value == "sorted";
            }
            "recode" | "dummycode" | "omit" | "hash" | "bin" | "impute" => {
                // An older form wraps the list: {"attributes": [...]}.
                let entries = value.get("attributes").unwrap_or(value).as_array();
                let entries = entries.with_context(|| format!("expected a list, found {value}"))?;
                ensure!(entries.len() <= limits::COLUMNS, "more columns than the limit of {}", limits::COLUMNS);
                for entry in entries {
                    let selector = Selector::new(entry, uses_ids)?;
                    self.add(key, entry, &selector).with_context(|| selector.to_string())?;
                }
            }
            "udf" | "word_embedding" | "bag_of_words" => bail!("{key} is not supported"),
            _ => bail!("unknown key; known are recode, dummycode, bin, hash, K, impute, omit, ids and order"),
        }
        Ok(())
    }

    fn add(&mut self, key: &str, entry: &Json, selector: &Selector) -> Result<()> {
        let index = self.plans.iter().position(|(known, _)| known == selector).unwrap_or_else(|| {
            self.plans.push((selector.clone(), Plan::default()));
            self.plans.len() - 1
        });
        let plan = &mut self.plans[index].1;
        let method = entry["method"].as_str().unwrap_or_default().to_ascii_lowercase();
        match key {
            "dummycode" => plan.dummycode = true,
            "omit" => plan.omit = true,
            "recode" => plan.set_transform(Transform::Recode)?,
            "hash" => plan.set_transform(Transform::Hash(count("K", &self.json["K"], i32::MAX as usize)? as u32))?,
            "bin" => {
                let method = match method.as_str() {
                    "equi-width" => BinMethod::Width,
                    "equi-height" => BinMethod::Height,
                    _ => bail!("the method {} is not supported; use equi-width or equi-height", entry["method"]),
                };
                let bins = entry.get("numbins").map_or(Ok(1), |bins| count("numbins", bins, limits::BINS))?;
                plan.set_transform(Transform::Bin(method, bins))?;
            }
            _ => {
                let impute = match (method.as_str(), &entry["value"]) {
                    ("global_mean", _) => Impute::Mean,
                    ("global_mode", _) => Impute::Mode,
                    ("constant", Json::String(text)) if !text.is_empty() => Impute::Constant(text.clone()),
                    ("constant", value @ (Json::Number(_) | Json::Bool(_))) => Impute::Constant(value.to_string()),
                    ("constant", value) => bail!("the constant needs a value that is text or a number, found {value}"),
                    _ => bail!(
                        "the method {} is not supported; use global_mean, global_mode or constant",
                        entry["method"]
                    ),
                };
                ensure!(plan.impute.replace(impute).is_none(), "it is imputed twice");
            }
        }
        Ok(())
    }
}

fn count(name: &str, value: &Json, limit: usize) -> Result<usize> {
    let count = value.as_u64().or_else(|| value.as_str()?.parse().ok()).map(|count| count as usize);
    count
        .filter(|count| (1..=limit).contains(count))
        .with_context(|| format!("{name} must be from 1 to the limit of {limit}, found {value}"))
}

/// SystemDS also takes bare words, as in `{recode:[a]}`.
fn quote_words(text: &str) -> String {
    let token = Regex::new(r#""(\\.|[^"\\])*"|[^\s\[\]{}:,"]+"#).expect("a fixed, valid pattern");
    let quote = |found: &Captures| match serde_json::from_str::<Json>(&found[0]) {
        Ok(_) => found[0].to_owned(),
        Err(_) => Json::from(&found[0]).to_string(),
    };
    token.replace_all(text, quote).into_owned()
}

impl Selector {
    fn new(entry: &Json, uses_ids: bool) -> Result<Self> {
        let column = entry.get(if uses_ids { "id" } else { "name" }).unwrap_or(entry);
        match column {
            _ if uses_ids => Ok(Selector::Id(count("a column id", column, limits::COLUMNS)?)),
            Json::String(name) => Ok(Selector::Name(name.clone())),
            _ => bail!("expected a column name, found {column}; positions need \"ids\": true"),
        }
    }

    /// The column's place among `names`, from 0.
    pub fn find(&self, names: &[String]) -> Result<usize> {
        let place = match self {
            Selector::Name(name) => names.iter().position(|known| known == name),
            Selector::Id(id) => (*id <= names.len()).then(|| id - 1),
        };
        place.with_context(|| {
            format!("the table has no {self}; names are matched exactly, and it has {}", names.join(", "))
        })
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Selector::Name(name) => write!(f, "column {}", quote::name(name)),
            Selector::Id(id) => write!(f, "column {id}"),
        }
    }
}
