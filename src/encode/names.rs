//! Names of columns, which SQL compares without regard to letter case.

use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct UniqueNames {
    taken: HashSet<String>,
    clashes: HashMap<String, usize>,
}

impl UniqueNames {
    pub fn count(&self) -> usize {
        self.taken.len()
    }

    /// The name itself if it is free, and else with `_2`, `_3` and so on.
    pub fn unique(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.to_lowercase()) {
            let clashes = self.clashes.entry(wanted.to_lowercase()).or_insert(1);
            *clashes += 1;
            name = format!("{wanted}_{clashes}");
        }
        name
    }
}
