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
