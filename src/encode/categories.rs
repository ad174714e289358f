//! An ordered set of names: the categories of a recoded column, or the states of a finite attribute.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::api::quoted;

/// Names are compared as exact text.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Categories {
    names: Vec<String>,
    positions: HashMap<String, usize>,
}

/// A number as SQL prints it, whatever its type: `2`, `2.0` and `2.00` are one.
#[derive(PartialEq, Eq, Hash)]
pub enum Numeral {
    Whole(i128),
    Real(u64),
}

impl Numeral {
    pub fn of(text: &str) -> Option<Self> {
        let real = |number: f64| {
            if number.fract() == 0.0 && number.abs() < 1e38 {
                Numeral::Whole(number as i128)
            } else {
                Numeral::Real(number.to_bits())
            }
        };
        text.parse().map(Numeral::Whole).or_else(|_| text.parse().map(real)).ok()
    }
}

impl Categories {
    /// The name's position from 0, after adding it at the end if it is new.
    pub fn insert(&mut self, name: &str) -> usize {
        self.position(name).unwrap_or_else(|| {
            self.positions.insert(name.into(), self.names.len());
            self.names.push(name.into());
            self.names.len() - 1
        })
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    /// Each name that is a number, by its value.
    pub fn by_value(&self) -> HashMap<Numeral, usize> {
        self.names
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(position, name)| Some((Numeral::of(name)?, position)))
            .collect()
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }
}

impl TryFrom<Vec<String>> for Categories {
    type Error = String;

    fn try_from(names: Vec<String>) -> Result<Self, String> {
        let mut categories = Categories::default();
        match names.iter().enumerate().find(|(index, name)| categories.insert(name) != *index) {
            Some((_, name)) => Err(format!("{} is listed twice", quoted(name))),
            None => Ok(categories),
        }
    }
}

impl From<Categories> for Vec<String> {
    fn from(categories: Categories) -> Self {
        categories.names
    }
}
