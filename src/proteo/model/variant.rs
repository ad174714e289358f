//! A variant: what competes within a cell. Methods and strategies in a run are requests, and this is what Proteo ran.

use std::cmp::Ordering;
use std::fmt;

use anyhow::Result;

use super::codes::{self, Coding};
use crate::api::Value;

const BASELINE: i64 = 0;
const MERGE: i64 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub spawn_method: i64,
    pub spawn_strategy: String,
    pub redistribution_method: i64,
    pub redistribution_strategy: String,
    pub adr_pct: f64,
    /// Of the group before and the group after.
    pub dist: [i64; 2],
    pub coding: Coding,
}

impl Variant {
    /// From a struct of its codes, named as in the view `variants`.
    pub fn of_codes(row: &Value) -> Result<Self> {
        Ok(Variant {
            spawn_method: row.field("spawn_method").integer()?,
            spawn_strategy: row.field("spawn_strategy").text()?.into(),
            redistribution_method: row.field("redistribution_method").integer()?,
            redistribution_strategy: row.field("redistribution_strategy").text()?.into(),
            adr_pct: row.field("adr_pct").number()?,
            dist: [row.field("dist").integer()?, row.field("next_dist").integer()?],
            coding: Coding::named(row.field("coding").as_text()),
        })
    }
    /// Follows `MAM_Configuration.c` of Proteo, which is known for the list coding only. `size` compares the new
    /// group with the old. The first versions with lists lacked the checks that `is_checked` stands for.
    ///
    /// Proteo also forces Baseline on some shrinks whose sources span nodes. No file tells those, so they are left.
    pub fn once_applied(mut self, size: Ordering, is_checked: bool) -> Self {
        if self.coding != Coding::Lists {
            return self;
        }
        // A set of bits. 0 empties it, and parallel (5) excludes single (2) and multiple (4).
        let mut spawn = listed(&self.spawn_strategy, 5).fold(0_u8, |set, code| match code {
            0 => 0,
            5 => (set & !(1 << 2 | 1 << 4)) | 1 << 5,
            2 | 4 => (set & !(1 << 5)) | 1 << code,
            _ => set | 1 << code,
        });
        let mut redistribution = listed(&self.redistribution_strategy, 3).last().unwrap_or(0);
        if size == Ordering::Equal {
            self.spawn_method = BASELINE;
        }
        if is_checked && self.spawn_method == MERGE {
            spawn &= !(1 << 3 | u8::from(size == Ordering::Less) << 2);
        }
        if is_checked && matches!(self.redistribution_method, 2 | 3) {
            spawn &= !(1 << 3);
            redistribution = if redistribution == 1 { 1 } else { 3 };
        }
        self.spawn_strategy = as_list((1..=5).filter(|code| spawn >> code & 1 == 1));
        self.redistribution_strategy = redistribution.to_string();
        self
    }

    /// The spawn strategy without its thread, which is a factor of 2 or the code 1.
    pub fn blocking_spawn_strategy(&self) -> Option<String> {
        match (self.coding, self.spawn_strategy.parse::<u32>()) {
            (Coding::Unknown, _) => None,
            (Coding::Lists, _) => Some(as_list(listed(&self.spawn_strategy, u32::MAX).filter(|&code| code != 1))),
            (Coding::Primes, Ok(code)) if code % 2 == 0 => Some((code / 2).to_string()),
            (Coding::Primes, _) => Some(self.spawn_strategy.clone()),
        }
    }
}

/// The codes of a list, without those above `highest`, which Proteo ignores.
fn listed(strategy: &str, highest: u32) -> impl Iterator<Item = u32> {
    strategy.split('/').filter_map(|code| code.parse().ok()).filter(move |&code| code <= highest)
}

fn as_list(codes: impl Iterator<Item = u32>) -> String {
    let codes: Vec<String> = codes.map(|code| code.to_string()).collect();
    if codes.is_empty() { "0".into() } else { codes.join("/") }
}

/// Two resizes are of one variant exactly when these labels are equal. Stored summaries hold them.
///
/// Only names that all dialects share are used. Prime codes are marked, so that they are never pooled with later
/// codes that look the same.
impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = |column, key, code| codes::word("CDE", column, key, code);
        write!(
            f,
            "{} SS={}, {} RS={}, ADR {}%, {}>{}{}",
            name("spawn_method", "SM", self.spawn_method),
            self.spawn_strategy,
            name("redistribution_method", "RM", self.redistribution_method),
            self.redistribution_strategy,
            self.adr_pct,
            name("dist", "Dist", self.dist[0]),
            name("dist", "Dist", self.dist[1]),
            if self.coding == Coding::Primes { ", dialect C" } else { "" },
        )
    }
}
