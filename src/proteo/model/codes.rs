//! What Proteo's codes mean, and how a run shows which coding its strategies are in.

use super::batch::{Batch, Run};
use super::field::Field;

pub const DIALECTS: [&str; 3] = ["C", "D", "E"];

/// The dialects, the column, its first code, and the names from that code on.
const NAMES: &[(&str, &str, i64, &[&str])] = &[
    ("CDE", "dist", 1, &["spread", "compact"]),
    ("CDE", "spawn_method", 0, &["Baseline", "Merge"]),
    ("CDE", "redistribution_method", 0, &["all-to-all", "p2p", "RMA-lock", "RMA-lock-all"]),
    ("C", "redistribution_method", 4, &["non-blocking barrier"]),
    ("CDE", "capture_method", 0, &["maximum", "mean", "median"]),
    ("C", "spawn_strategy", 1, &["none", "thread", "single"]),
    ("C", "spawn_strategy", 6, &["thread+single"]),
    ("C", "redistribution_strategy", 1, &["none", "thread", "non-blocking barrier"]),
    ("C", "redistribution_strategy", 6, &["thread+non-blocking barrier"]),
    ("DE", "spawn_strategy", 0, &["none", "thread", "single", "intercommunicator", "multiple", "parallel"]),
    ("DE", "redistribution_strategy", 0, &["none", "thread", "wait for sources", "wait for targets"]),
    // Stage types from 3 on were renumbered during the life of dialect C.
    ("CDE", "stage_type", 0, &["compute pi", "compute matrix", "point-to-point"]),
    ("DE", "stage_type", 3, &["non-blocking point-to-point", "wait", "broadcast", "allgather", "reduce", "allreduce"]),
    ("E", "stage_type", 9, &["file write", "file read"]),
];

/// The name that a code has in all of these dialects.
pub fn name(dialects: &str, column: &str, code: i64) -> Option<&'static str> {
    let mut rows = NAMES.iter().filter(|row| row.0.contains(dialects) && row.1 == column);
    rows.find_map(|&(_, _, first, names)| names.get(usize::try_from(code.checked_sub(first)?).ok()?).copied())
}

/// The name or, failing that, the code after the key that Proteo prints it with.
pub fn word(dialects: &str, column: &str, key: &str, code: i64) -> String {
    name(dialects, column, code).map_or_else(|| format!("{key}={code}"), String::from)
}

/// Each dialect, column, code and name. D and E list the codes of a combined strategy, in any order.
pub fn labels() -> Vec<[String; 4]> {
    let mut labels = Vec::new();
    for dialect in DIALECTS {
        for &(_, column, first, names) in NAMES.iter().filter(|row| row.0.contains(dialect)) {
            let single: Vec<_> =
                (first..).zip(names).map(|(code, name)| (code.to_string(), name.to_string())).collect();
            let combinable = if dialect != "C" && column.ends_with("strategy") { &single[1..] } else { &[] };
            let mut all = single.clone();
            let mut longest = combinable.to_vec();
            while !longest.is_empty() {
                let extend = |(codes, names): &(String, String)| {
                    let others = combinable.iter().filter(|(code, _)| !codes.contains(code));
                    others
                        .map(|(code, name)| (format!("{codes}/{code}"), format!("{names}+{name}")))
                        .collect::<Vec<_>>()
                };
                longest = longest.iter().flat_map(extend).collect();
                all.extend(longest.iter().cloned());
            }
            labels.extend(all.into_iter().map(|(code, name)| [dialect.into(), column.into(), code, name]));
        }
    }
    labels
}

/// How strategies are numbered. The same code means opposite things in the two: 1 is none, or a thread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coding {
    /// Dialect C: a product of primes.
    Primes,
    /// Dialects D and E: a list of codes.
    Lists,
    Unknown,
}

impl Coding {
    pub fn name(self) -> Option<&'static str> {
        [(Coding::Primes, "primes"), (Coding::Lists, "lists")]
            .into_iter()
            .find(|known| known.0 == self)
            .map(|known| known.1)
    }

    pub fn named(name: Option<&str>) -> Self {
        [Coding::Primes, Coding::Lists].into_iter().find(|known| known.name() == name).unwrap_or(Coding::Unknown)
    }

    /// Those that a run in this coding may be in.
    pub fn dialects(self) -> &'static str {
        match self {
            Coding::Primes => "C",
            Coding::Lists => "DE",
            Coding::Unknown => "CDE",
        }
    }
}

impl Run<'_> {
    pub const CODING_FIELDS: &'static [Field] = &[Field::Dialect, Field::TSpawnReal];

    /// The dialects that the run may be in.
    pub fn dialects(self) -> &'static str {
        DIALECTS.into_iter().find(|&known| self.dialect() == Some(known)).unwrap_or(self.coding().dialects())
    }

    pub fn dialect(&self) -> Option<&str> {
        self.words(Field::Dialect).next()
    }

    /// `T_US` came only after the lists.
    fn shows_lists(self) -> bool {
        self.has_list_codes() || self.has_measured(Field::TUs)
    }

    /// As a product of primes, 0 would turn every strategy on.
    fn has_list_codes(self) -> bool {
        let mut codes = self.words(Field::SpawnStrategy).chain(self.words(Field::RedistributionStrategy));
        codes.any(|code| code == "0" || code.contains('/'))
    }

    pub fn has_measured(self, timer: Field) -> bool {
        self.reals(timer).iter().any(|seconds| !seconds.is_nan())
    }

    pub fn coding(self) -> Coding {
        match self.dialect() {
            Some("C") => Coding::Primes,
            Some(_) => Coding::Lists,
            None if self.shows_lists() => Coding::Lists,
            None if self.has_measured(Field::TSpawnReal) => Coding::Primes,
            None => Coding::Unknown,
        }
    }
}

/// Corrects the stated dialects. The order of keys that gives C was still printed after the codes had changed, so C
/// yields to the codes, and to what the user says.
pub fn settle_dialects(batch: &mut Batch, given: Option<&str>) {
    if !batch.fields.has(Field::Dialect)
        || (given.is_none() && !batch[Field::Dialect].words.iter().any(|word| word == "C"))
    {
        return;
    }
    let settle = |run: Run| {
        let stated = DIALECTS.into_iter().find(|&known| run.dialect() == Some(known));
        match (stated, given) {
            (Some("D" | "E"), _) => stated,
            (_, Some("D" | "E")) => given,
            (Some(_), _) if run.has_list_codes() => Some("D"),
            (None, _) if run.shows_lists() => None,
            _ => stated.or(given),
        }
    };
    let dialects: Vec<Option<&str>> = batch.runs().map(settle).collect();
    batch[Field::Dialect] = Default::default();
    for (index, dialect) in dialects.into_iter().enumerate() {
        batch.push(Field::Dialect, index, &dialect.into());
    }
}
