//! Variants in words, and in the fewest that tell those of one campaign apart.

use std::collections::BTreeSet;

use super::codes::{self, Coding};
use super::variant::Variant;

/// A variant's words in the order in which they are read. What is off has none.
type Words = [String; 7];

/// The positions of the words, in the order in which they are left out. The spawn method always stays.
const EXPENDABLE: [usize; 6] = [6, 5, 3, 1, 2, 4];

/// What a word needs in front of it where it stands alone, as both strategies have a `thread`.
const SUBJECTS: [&str; 7] = ["", "spawn ", "", "redistribution ", "", "", ""];

pub const COMPACT: i64 = 2;

impl Variant {
    fn words(&self) -> Words {
        let dialects = self.coding.dialects();
        let strategy = |column, key, codes: &str| {
            let names: Option<Vec<_>> =
                codes.split('/').map(|code| codes::name(dialects, column, code.parse().ok()?)).collect();
            names.map_or_else(|| format!("{key}={codes}"), |names| names.join("+").replace("none", ""))
        };
        let [before, after] = self.dist.map(placement);
        [
            codes::word(dialects, "spawn_method", "SM", self.spawn_method),
            strategy("spawn_strategy", "SS", &self.spawn_strategy),
            codes::word(dialects, "redistribution_method", "RM", self.redistribution_method),
            strategy("redistribution_strategy", "RS", &self.redistribution_strategy),
            if self.adr_pct == 0.0 { String::new() } else { format!("ADR {}%", self.adr_pct) },
            if before == after { before } else { format!("{before}→{after}") },
            if self.coding == Coding::Primes { "(dialect C)".into() } else { String::new() },
        ]
    }

    /// The same in every campaign. It leaves out only what is off, and the compact placement.
    pub fn full_name(&self) -> String {
        let [_, _, _, _, background, placed, dialect] = self.words();
        let placed = if self.dist == [COMPACT; 2] { String::new() } else { placed };
        let parts: Vec<String> =
            self.in_words().into_iter().chain([background, placed]).filter(|part| !part.is_empty()).collect();
        joined([parts.join(", "), dialect].iter())
    }

    /// How it spawns and how it redistributes.
    pub fn in_words(&self) -> [String; 2] {
        let words = self.words();
        [joined(words[..2].iter()), joined(words[2..4].iter())]
    }
}

pub fn placement(dist: i64) -> String {
    codes::word("CDE", "dist", "Dist", dist)
}

fn joined<'a>(words: impl Iterator<Item = &'a String>) -> String {
    words.map(String::as_str).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

pub struct ShortName {
    pub name: String,
    /// The words of its full name that the name leaves out: those that all the variants have, and the others.
    pub shared: String,
    pub unsaid: String,
}

/// A kind of word is left out of all names, or of none, so that the names can be compared.
pub fn short_names(variants: &[Variant]) -> Vec<ShortName> {
    let words: Vec<Words> = variants.iter().map(Variant::words).collect();
    let names = |kept: [bool; 7]| -> Vec<String> {
        words
            .iter()
            .map(|own| joined(own.iter().zip(kept).filter_map(|(word, is_kept)| is_kept.then_some(word))))
            .collect()
    };
    let distinct = |kept| names(kept).into_iter().collect::<BTreeSet<_>>().len();
    let mut kept = [true; 7];
    let all = distinct([true; 7]);
    for position in EXPENDABLE {
        kept[position] = false;
        kept[position] = distinct(kept) < all;
    }
    let is_shared = |position: usize| words.iter().all(|own| own[position] == words[0][position]);
    let shared: [bool; 7] = std::array::from_fn(|position| !kept[position] && is_shared(position));
    let unsaid: [bool; 7] = std::array::from_fn(|position| !kept[position] && !shared[position]);
    // As in a full name, the compact placement goes without saying.
    let compact = placement(COMPACT);
    let listed = |words: &Words, which: [bool; 7]| {
        let chosen = (0..words.len()).filter(|&at| which[at] && !words[at].is_empty() && words[at] != compact);
        chosen.map(|at| format!("{}{}", SUBJECTS[at], words[at])).collect::<Vec<_>>().join(", ")
    };
    let named = |(name, own)| ShortName { name, shared: listed(own, shared), unsaid: listed(own, unsaid) };
    names(kept).into_iter().zip(&words).map(named).collect()
}
