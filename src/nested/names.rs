//! The columns of an expanded table, and who gets a name that two of them want.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::route::{Route, Step};
use crate::api::Type;

pub struct PlannedColumn {
    pub name: String,
    pub ty: Type,
    /// 0 for the records, and for what a whole file shares.
    pub level: usize,
    pub content: Filling,
    /// The name of its level, which goes in front of its own where that is taken.
    pub prefix: String,
}

pub enum Filling {
    /// Each item's position in its list.
    Index,
    /// What a route leads to. In the last level, it lies in this branch.
    Found(Route, usize),
    /// What a route leads to in the one record of the file beside.
    Beside(Route),
    Filename,
    /// From the folder that is called `NAME=value`.
    Partition(String),
}

impl PlannedColumn {
    fn is_index(&self) -> bool {
        match &self.content {
            Filling::Found(route, _) => route.steps.last() == Some(&Step::Keys),
            Filling::Index | Filling::Filename => true,
            Filling::Beside(_) | Filling::Partition(_) => false,
        }
    }

    /// The least comes first: inner before outer, and `a_b` before the `b` of `a`. The order of keys plays no part.
    fn precedence(&self) -> (usize, Reverse<usize>, usize, String) {
        match &self.content {
            Filling::Found(route, _) => (0, Reverse(self.level), route.steps.len(), route.to_string()),
            Filling::Beside(route) => (1, Reverse(0), route.steps.len(), route.to_string()),
            _ => (2, Reverse(0), 0, String::new()),
        }
    }
}

/// SQL takes names in any case for one. Indexes keep theirs, and then the fields from the innermost level outwards.
pub fn settle_names(columns: &mut [PlannedColumn]) {
    let mut taken = HashSet::default();
    let mut claim = |name: &str| !name.is_empty() && taken.insert(name.to_lowercase());
    for index in columns.iter_mut().filter(|column| column.is_index()) {
        let numbered = (2..).map(|number| format!("{}{number}", index.name));
        index.name = [index.name.clone()].into_iter().chain(numbered).find(|name| claim(name)).unwrap_or_default();
    }
    let mut fields: Vec<&mut PlannedColumn> = columns.iter_mut().filter(|column| !column.is_index()).collect();
    fields.sort_by_cached_key(|field| field.precedence());
    fields.retain(|field| !claim(&field.name));
    for field in fields {
        field.name = format!("{}_{}", field.prefix, field.name);
        while !claim(&field.name) {
            field.name.push('_');
        }
    }
}
