//! A spawn or redistribution strategy, kept as Proteo prints it: `0`, `6`, `1/2`.

use std::str::FromStr;

use anyhow::{Result, ensure};

use super::cell::Stored;
use crate::api::{Type, Value, quoted};

#[derive(Clone, Debug, PartialEq)]
pub struct Strategy(String);

impl Strategy {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether only the list coding of dialects D and E can have written this: C has neither 0 nor lists.
    pub(super) fn proves_list_coding(&self) -> bool {
        self.0 == "0" || self.0.contains('/')
    }

    /// The same strategy without its thread, in list coding, where 1 is the thread and 0 is none.
    pub(super) fn without_listed_thread(&self) -> String {
        let others: Vec<&str> = self.0.split('/').filter(|&code| code != "1").collect();
        if others.is_empty() { "0".into() } else { others.join("/") }
    }

    /// The same in prime coding, where the thread is a factor of 2.
    pub(super) fn without_prime_thread(&self) -> String {
        match self.0.parse::<u32>() {
            Ok(code) if code % 2 == 0 => (code / 2).to_string(),
            _ => self.0.clone(),
        }
    }
}

impl FromStr for Strategy {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_codes = text.split('/').all(|code| code.parse::<u32>().is_ok());
        ensure!(is_codes, "expected a strategy such as 0 or 1/2, found {}", quoted(text));
        Ok(Strategy(text.into()))
    }
}

impl Stored for Strategy {
    fn ty() -> Type {
        Type::Text
    }

    fn from_value(value: &Value) -> Result<Self> {
        match value {
            Value::Text(text) => text.parse(),
            _ => value.integer()?.to_string().parse(),
        }
    }

    fn to_value(&self) -> Value<'_> {
        self.as_str().into()
    }
}
