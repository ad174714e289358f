//! The output of `go test -bench`. `-count=N` repeats inside one process; outputs of several may be appended.
//!
//! Go names a benchmark that ends early only in part: without its `-8`, and before the `pkg:` line if it is its
//! package's first. So such endings wait until their process is over, which shows the rest.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;

use super::harness::{Harness, Keys};
use crate::api::quoted;
use crate::benchmarks::outcome::{Facts, Outcome, Outcomes, Scale, TIME, joined, params, secondary};

pub const HARNESS: Harness = Harness { name: "go", keys: Keys { cpu: "cpu", commit: "commit", ..Keys::NONE } };

/// A benchmark that failed or was skipped.
struct Ending {
    name: String,
    status: &'static str,
    message: String,
}

#[derive(Default)]
struct Reader {
    outcomes: Vec<Outcome>,
    /// The `key: value` lines so far. Results under different ones stay apart.
    facts: Arc<Facts>,
    positions: HashMap<(String, String, Arc<Facts>), usize>,
    /// How many lines each outcome has had in the current process.
    lines: HashMap<usize, usize>,
    /// Each GOMAXPROCS that the results have shown, and `None` for a name without one.
    procs: BTreeSet<Option<String>>,
    endings: Vec<Ending>,
    /// The benchmark that has been announced, and has given no result yet.
    running: Option<String>,
    /// The first line of a panic whose benchmark is not known yet.
    panic: Option<String>,
    has_results: bool,
    /// What lines such as `Unit hit-ratio better=higher` say. They hold for the whole file.
    is_higher_better: HashMap<String, bool>,
}

/// Whether the text has any result.
pub fn read(text: &str, outcomes: &mut Outcomes) -> Result<bool> {
    let mut reader = Reader::default();
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        reader.line(number, line).with_context(|| format!("line {number}"))?;
    }
    reader.end_process();
    add_differing_facts(&mut reader.outcomes);
    for series in reader.outcomes.iter_mut().flat_map(|outcome| &mut outcome.series) {
        series.is_higher_better = series.unit.as_deref().and_then(|unit| reader.is_higher_better.get(unit).copied());
    }
    outcomes.all = reader.outcomes;
    Ok(reader.has_results || (!outcomes.all.is_empty() && reader.facts.contains_key("goos")))
}

impl Reader {
    fn line(&mut self, number: usize, line: &str) -> Result<()> {
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[..] {
            // Without results, the package may not have been named yet.
            ["PASS" | "FAIL"] if !self.lines.is_empty() => self.end_process(),
            ["goos:", ..] => {
                self.lines.clear();
                self.set_fact(line);
            }
            ["ok" | "FAIL", package, _, ..] => {
                if !self.endings.is_empty() {
                    self.set_fact(&format!("pkg: {package}"));
                }
                self.end_process();
            }
            ["Unit", unit, ref settings @ ..] => {
                if let Some(better) = settings.iter().find_map(|setting| setting.strip_prefix("better=")) {
                    ensure!(matches!(better, "higher" | "lower"), "better is {}, not higher or lower", quoted(better));
                    self.is_higher_better.insert(unit.to_owned(), better == "higher");
                }
            }
            // If it ends after its first trial, its name is already on the line.
            ["---", "FAIL:", name, ..] | [_, "---", "FAIL:", name, ..] if is_benchmark(name) => {
                self.end(name, "error", line.trim());
            }
            ["---", "SKIP:", name, ..] | [_, "---", "SKIP:", name, ..] if is_benchmark(name) => {
                self.end(name, "skipped", line.trim());
            }
            ["panic:", ..] | ["fatal", "error:", ..] => match self.running.take() {
                Some(name) => self.end(&name, "error", line.trim()),
                None => self.panic = Some(line.trim().to_owned()),
            },
            [name, "panic:" | "fatal", ..] if is_benchmark(name) => {
                self.end(name, "error", line.trim()[name.len()..].trim());
            }
            // With -v the name first stands alone.
            [name] if is_benchmark(name) => self.running = Some(name.to_owned()),
            [name, iterations, value, _, ..]
                if is_benchmark(name)
                    && iterations.parse::<i64>().is_ok()
                    && value.parse::<f64>().is_ok()
                    && !is_printed(line, &words) =>
            {
                self.result(name, &words[1..])?;
            }
            [name, _, ..] if is_benchmark(name) && (line.contains('\t') || self.facts.contains_key("goos")) => {
                let position = self.position(name);
                let message = format!("line {number} has no result; a benchmark that prints splits its line");
                self.outcomes[position].fail("error", message);
                self.running = Some(name.to_owned());
            }
            _ => match benchmark_in_frame(line).and_then(|name| Some((name, self.panic.take()?))) {
                Some((name, message)) => self.end(name, "error", &message),
                None => self.set_fact(line),
            },
        }
        Ok(())
    }

    /// `words` are the iterations, and then each value with its unit.
    fn result(&mut self, name: &str, words: &[&str]) -> Result<()> {
        self.running = None;
        self.has_results = true;
        self.procs.insert(split_procs(name).1.map(String::from));
        let position = self.position(name);
        let outcome = &mut self.outcomes[position];
        let seen = self.lines.entry(position).or_default();
        if *seen == 0 {
            outcome.add_process();
        }
        for pair in words[1..].chunks(2) {
            let value = pair[0].parse().ok().with_context(|| format!("{} is not a number", quoted(pair[0])))?;
            let unit = *pair.get(1).context("a value has no unit, so the line is cut short")?;
            let series = outcome.series(if unit == "ns/op" { TIME } else { secondary(unit) }, Some(unit));
            if !unit.contains("op") {
                series.scale = Scale::None;
            }
            series.push(*seen, value, words[0].parse().ok());
        }
        *seen += 1;
        Ok(())
    }

    fn end(&mut self, name: &str, status: &'static str, message: &str) {
        self.running = None;
        self.has_results = true;
        // A benchmark fails with any of its sub-benchmarks, which says nothing more.
        let is_parent = |last: &Ending| last.name.strip_prefix(name).is_some_and(|rest| rest.starts_with('/'));
        if !self.endings.last().is_some_and(is_parent) {
            self.endings.push(Ending { name: name.to_owned(), status, message: message.to_owned() });
        }
    }

    fn end_process(&mut self) {
        let only_procs = self.procs.first().cloned().flatten().filter(|_| self.procs.len() == 1);
        for Ending { mut name, status, message } in std::mem::take(&mut self.endings) {
            if let Some(procs) = &only_procs
                && split_procs(&name).1 != Some(procs)
            {
                name += &format!("-{procs}");
            }
            let position = self.position(&name);
            self.outcomes[position].fail(status, message);
        }
        self.lines.clear();
        self.running = None;
        self.panic = None;
    }

    /// Names repeat across packages.
    fn position(&mut self, name: &str) -> usize {
        let (name, procs) = split_procs(name);
        let (name, rest) = name.split_once('/').unwrap_or((name, ""));
        let params = joined(rest, &procs.map(|procs| format!("{PROCS}{procs}")).unwrap_or_default());
        let benchmark = self.facts.get("pkg").map_or(name.into(), |package| format!("{package}.{name}"));
        *self.positions.entry((benchmark, params, self.facts.clone())).or_insert_with_key(|key| {
            let (benchmark, params, shared) = key.clone();
            self.outcomes.push(Outcome { benchmark, params, shared, ..Outcome::default() });
            self.outcomes.len() - 1
        })
    }

    /// A line `key: value` holds until that key is set again.
    fn set_fact(&mut self, line: &str) {
        let Some((key, value)) = line.split_once(':') else { return };
        let is_key =
            key.starts_with(char::is_lowercase) && !key.contains(|c: char| c.is_uppercase() || c.is_whitespace());
        if is_key && (value.is_empty() || value.starts_with([' ', '\t'])) {
            Arc::make_mut(&mut self.facts).insert(key.into(), value.trim().into());
        }
    }
}

const PROCS: &str = "procs=";

fn is_benchmark(word: &str) -> bool {
    word.strip_prefix("Benchmark").is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

/// Go puts a tab before each figure of a result. What a benchmark prints follows the first tab, without a unit of Go's.
fn is_printed(line: &str, words: &[&str]) -> bool {
    line.matches('\t').count() == 1 && !words[3].contains('/')
}

/// From a line of a stack trace, such as `example.org/store.BenchmarkPut.func1(0xc000)`.
fn benchmark_in_frame(line: &str) -> Option<&str> {
    let (function, _) = line.strip_suffix(')')?.rsplit_once('(')?;
    function.rsplit('/').next()?.split('.').find(|name| is_benchmark(name))
}

/// A final `-8` is GOMAXPROCS.
fn split_procs(name: &str) -> (&str, Option<&str>) {
    match name.rsplit_once('-') {
        Some((name, digits)) if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            (name, Some(digits))
        }
        _ => (name, None),
    }
}

/// Where a file has one benchmark under several configurations, the lines that differ join its parameters.
fn add_differing_facts(outcomes: &mut [Outcome]) {
    let mut alike = HashMap::<(String, String), Vec<usize>>::default();
    for (position, outcome) in outcomes.iter().enumerate() {
        alike.entry((outcome.benchmark.clone(), outcome.params.clone())).or_default().push(position);
    }
    for positions in alike.into_values().filter(|positions| positions.len() > 1) {
        let mut common = Facts::clone(&outcomes[positions[0]].shared);
        for &position in &positions {
            common.retain(|key, value| outcomes[position].shared.get(key) == Some(value));
        }
        for position in positions {
            let outcome = &mut outcomes[position];
            let mut own = Facts::clone(&outcome.shared);
            own.retain(|key, _| !common.contains_key(key));
            outcome.params = joined(&outcome.params, &params(&own));
        }
    }
}

/// Whether the parameters that were printed for a failure can be the start of these whole ones.
pub fn covers(printed: &str, whole: &str) -> bool {
    let name = printed.rsplit_once(PROCS).map_or(printed, |(name, _)| name.trim_end_matches(", "));
    name.is_empty() || whole.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ',']))
}
