//! Doubts: what the product knows that may make an answer wrong. SQL has no warnings, so a doubt is an error until
//! the user resolves it or accepts it by name.

use anyhow::{Context, Result};

use super::value::{Value, quoted};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    /// A file that is passed over holds runs or records that are not among those read.
    SkippedFile,
    /// The runs of a raw set have the iterations of other runs.
    MispairedRepetitions,
    /// Runs that clearly come from two populations would be pooled.
    MixedSources,
    /// A run is stored twice. It stops nothing, and counts once unless it is accepted.
    DuplicateRun,
}

impl Doubt {
    const ALL: [Doubt; 4] = [Doubt::SkippedFile, Doubt::MispairedRepetitions, Doubt::MixedSources, Doubt::DuplicateRun];

    pub const fn name(self) -> &'static str {
        match self {
            Doubt::SkippedFile => "skipped_file",
            Doubt::MispairedRepetitions => "mispaired_repetitions",
            Doubt::MixedSources => "mixed_sources",
            Doubt::DuplicateRun => "duplicate_run",
        }
    }

    /// The option that accepts it, as a message shows it.
    pub fn option(self) -> String {
        format!("accept := ['{}']", self.name())
    }

    /// From the value of `accept`.
    pub fn listed(names: &Value) -> Result<Vec<Doubt>> {
        names.texts()?.iter().map(|name| Doubt::named(name)).collect()
    }

    fn named(name: &str) -> Result<Doubt> {
        let found = Doubt::ALL.into_iter().find(|doubt| doubt.name().eq_ignore_ascii_case(name));
        found.with_context(|| format!("expected {}, found {}", Doubt::ALL.map(Doubt::name).join(" or "), quoted(name)))
    }
}
