//! The options of table functions. Each is declared once, so it means the same wherever it is offered.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use super::value::{Type, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Parameter {
    IgnoreErrors,
    Runs,
    Shard,
    Filename,
    Layout,
    Repetitions,
    MaxTIter,
    Level,
    Names,
    Timezone,
}

impl Parameter {
    pub fn name(self) -> &'static str {
        match self {
            Parameter::IgnoreErrors => "ignore_errors",
            Parameter::Runs => "runs",
            Parameter::Shard => "shard",
            Parameter::Filename => "filename",
            Parameter::Layout => "layout",
            Parameter::Repetitions => "repetitions",
            Parameter::MaxTIter => "max_t_iter",
            Parameter::Level => "level",
            Parameter::Names => "names",
            Parameter::Timezone => "timezone",
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Parameter::IgnoreErrors | Parameter::Filename => Type::Boolean,
            Parameter::Runs | Parameter::Shard => Type::BigInt.list(),
            Parameter::Layout | Parameter::Level | Parameter::Names | Parameter::Timezone => Type::Text,
            Parameter::Repetitions => Type::BigInt,
            Parameter::MaxTIter => Type::Double,
        }
    }
}

#[derive(Clone, Default)]
pub struct Arguments {
    pub source: Vec<String>,
    /// An option that is NULL counts as not given.
    pub options: Vec<(Parameter, Value<'static>)>,
    /// Bounds on `run_id` that the host found in the query, first and last.
    pub run_bounds: Option<(i64, i64)>,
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
        value.map(read).transpose().context(option.name())
    }

    pub fn flag(&self, option: Parameter) -> Result<bool> {
        let flag = self.get(option, |value| match value {
            Value::Boolean(flag) => Ok(*flag),
            _ => bail!("expected true or false, found {}", value.brief()),
        });
        Ok(flag?.unwrap_or(false))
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
        let runs = pair(Parameter::Runs, "[from, to] with 0 <= from <= to", |from, to| 0 <= from && from <= to)?;
        let shard = pair(Parameter::Shard, "[i, n] with 0 <= i < n", |share, shares| 0 <= share && share < shares)?;
        let (mut first, mut last) = runs.unwrap_or((0, i64::MAX));
        // Bounds would change what a shard is a share of. Hosts check their own constraints in any case.
        if let (Some((lowest, highest)), None) = (self.run_bounds, shard) {
            (first, last) = (first.max(lowest), last.min(highest));
        }
        Ok(Selection { runs: first..last.saturating_add(1), shard: shard.unwrap_or((0, 1)) })
    }
}

/// Which runs to read. Their ids stay those of the whole source.
#[derive(Clone)]
pub struct Selection {
    pub runs: Range<i64>,
    /// Share `.0` of `.1` equal ones, of those runs.
    pub shard: (i64, i64),
}

impl Selection {
    /// The ids selected from a source of `total` runs.
    pub fn ids(&self, total: i64) -> Range<i64> {
        let start = self.runs.start.clamp(0, total);
        let count = i128::from(self.runs.end.clamp(start, total) - start);
        let edge = |share: i64| start + (count * i128::from(share) / i128::from(self.shard.1)) as i64;
        edge(self.shard.0)..edge(self.shard.0 + 1)
    }
}
