//! The options of table functions. Each is declared once, so it means the same wherever it is offered.

use anyhow::{Context, Result, bail, ensure};

use super::doubts::Doubt;
use super::selection::Selection;
use super::types::Type;
use super::value::Value;

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub ty: fn() -> Type,
}

/// Those that several subjects offer.
impl Parameter {
    pub const IGNORE_ERRORS: Parameter = Parameter { name: "ignore_errors", ty: || Type::Boolean };
    pub const RUNS: Parameter = Parameter { name: "runs", ty: || Type::BigInt.list() };
    pub const SHARD: Parameter = Parameter { name: "shard", ty: || Type::BigInt.list() };
    /// The one option that is given by its position, after the source. It must be a function's first.
    pub const PATH: Parameter = Parameter { name: "path", ty: || Type::Text };
    pub const ACCEPT: Parameter = Parameter { name: "accept", ty: || Type::Text.list() };
    pub const FILENAME: Parameter = Parameter { name: "filename", ty: || Type::Boolean };
}

impl PartialEq for Parameter {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Arguments {
    pub source: Vec<String>,
    /// An option that is NULL counts as not given.
    pub options: Vec<(Parameter, Value<'static>)>,
}

/// The paths in a source argument.
pub fn paths(source: &Value) -> Result<Vec<String>> {
    let paths: Result<Vec<String>> = match source {
        Value::List(_) => source.texts(),
        _ => source.text().map(|path| vec![path.into()]),
    };
    let paths = paths.context("the source must be a path or a list of paths")?;
    ensure!(!paths.is_empty(), "the source is an empty list");
    Ok(paths)
}

impl Arguments {
    /// An option's value, taken by `read`.
    pub fn get<'a, T>(
        &'a self,
        option: Parameter,
        read: impl Fn(&'a Value<'static>) -> Result<T>,
    ) -> Result<Option<T>> {
        let value = self.options.iter().find(|(known, _)| *known == option).and_then(|(_, value)| value.present());
        value.map(read).transpose().context(option.name)
    }

    pub fn flag(&self, option: Parameter) -> Result<bool> {
        let flag = self.get(option, |value| match value {
            Value::Boolean(flag) => Ok(*flag),
            _ => bail!("expected true or false, found {}", value.brief()),
        });
        Ok(flag?.unwrap_or(false))
    }

    /// The doubts that the user has accepted.
    pub fn accepted(&self) -> Result<Vec<Doubt>> {
        Ok(self.get(Parameter::ACCEPT, Doubt::listed)?.unwrap_or_default())
    }

    /// Which of `choices` an option names. The first is the default.
    pub fn choice(&self, option: Parameter, choices: &[&'static str]) -> Result<&'static str> {
        let choice = self.get(option, |value| {
            let text = value.text()?;
            let found = choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(text));
            found.with_context(|| format!("expected '{}', found {}", choices.join("' or '"), value.brief()))
        });
        Ok(choice?.unwrap_or(choices[0]))
    }

    pub fn selection(&self) -> Result<Selection> {
        let pair = |option, form: &str, is_valid: fn(i64, i64) -> bool| {
            self.get(option, |value| match *value.items()? {
                [Value::Int(a), Value::Int(b)] if is_valid(a, b) => Ok((a, b)),
                _ => bail!("expected {form}, found {}", value.brief()),
            })
        };
        let runs = pair(Parameter::RUNS, "[from, to] with 0 <= from <= to", |from, to| 0 <= from && from <= to)?;
        let shard = pair(Parameter::SHARD, "[i, n] with 0 <= i < n", |share, shares| 0 <= share && share < shares)?;
        let (first, last) = runs.unwrap_or((0, i64::MAX));
        Ok(Selection { runs: first..last.saturating_add(1), shard: shard.unwrap_or((0, 1)), conditions: Vec::new() })
    }
}
