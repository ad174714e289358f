//! The output of `go test -bench`. `-count=N` repeats inside one process; outputs of several may be appended.

use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashMap;

use super::harness::{Harness, Keys};
use crate::api::quoted;
use crate::benchmarks::outcome::{Outcomes, Scale, TIME, secondary};

pub const HARNESS: Harness = Harness { name: "go", keys: Keys { cpu: "cpu", commit: "commit", ..Keys::NONE } };

/// Whether the text has any result.
pub fn read(text: &str, outcomes: &mut Outcomes) -> Result<bool> {
    // How many lines each outcome has had in the current process.
    let (mut lines, mut has_results) = (HashMap::<usize, usize>::default(), false);
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let words: Vec<&str> = line.split_whitespace().collect();
        if matches!(words.first(), Some(&("PASS" | "FAIL" | "goos:"))) {
            lines.clear();
        }
        match words[..] {
            ["---", status @ ("FAIL:" | "SKIP:"), name, ..] if is_benchmark(name) => {
                let position = position(outcomes, name);
                let status = if status == "FAIL:" { "error" } else { "skipped" };
                outcomes.all[position].fail(status, line.trim());
                has_results = true;
            }
            // With -v the name first stands alone.
            [name] if is_benchmark(name) => {}
            [name, iterations, value, _, ..]
                if is_benchmark(name) && iterations.parse::<i64>().is_ok() && value.parse::<f64>().is_ok() =>
            {
                let position = position(outcomes, name);
                let seen = lines.entry(position).or_default();
                outcomes.all[position].processes += usize::from(*seen == 0);
                result(outcomes, position, *seen, &words[1..]).with_context(|| format!("line {number}"))?;
                (*seen, has_results) = (*seen + 1, true);
            }
            [name, _, ..] if is_benchmark(name) && (line.contains('\t') || outcomes.shared.contains_key("goos")) => {
                let position = position(outcomes, name);
                outcomes.all[position]
                    .fail("error", format!("line {number} has no result; a benchmark that prints splits its line"));
            }
            _ => set_fact(outcomes, line),
        }
    }
    Ok(has_results || !outcomes.all.is_empty() && outcomes.shared.contains_key("goos"))
}

fn is_benchmark(word: &str) -> bool {
    word.strip_prefix("Benchmark").is_some_and(|rest| !rest.starts_with(|c: char| c.is_lowercase()))
}

/// Names repeat across packages. A final `-8` is GOMAXPROCS.
fn position(outcomes: &mut Outcomes, name: &str) -> usize {
    let suffix = name
        .rsplit_once('-')
        .filter(|(_, digits)| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()));
    let name = suffix.map_or(name, |(name, _)| name);
    let (name, rest) = name.split_once('/').unwrap_or((name, ""));
    let params: Vec<String> = (!rest.is_empty())
        .then(|| rest.to_owned())
        .into_iter()
        .chain(suffix.map(|(_, procs)| format!("procs={procs}")))
        .collect();
    let benchmark = outcomes.shared.get("pkg").map_or(name.into(), |package| format!("{package}.{name}"));
    outcomes.position(&benchmark, &params.join(", "))
}

/// `words` are the iterations, and then each value with its unit.
fn result(outcomes: &mut Outcomes, outcome: usize, position: usize, words: &[&str]) -> Result<()> {
    for pair in words[1..].chunks(2) {
        let value = pair[0].parse().ok().with_context(|| format!("{} is not a number", quoted(pair[0])))?;
        let unit = *pair.get(1).context("a value has no unit, so the line is cut short")?;
        let series = outcomes.all[outcome].series(if unit == "ns/op" { TIME } else { secondary(unit) }, Some(unit));
        series.scale = if unit.contains("op") { series.scale } else { Scale::None };
        series.push(position, value, words[0].parse().ok());
    }
    Ok(())
}

/// A line `key: value` holds until that key is set again.
fn set_fact(outcomes: &mut Outcomes, line: &str) {
    let is_key = |key: &str| {
        key.starts_with(|c: char| c.is_lowercase()) && !key.contains(|c: char| c.is_uppercase() || c.is_whitespace())
    };
    if let Some((key, value)) =
        line.split_once(':').filter(|(key, value)| is_key(key) && (value.is_empty() || value.starts_with([' ', '\t'])))
    {
        Arc::make_mut(&mut outcomes.shared).insert(key.into(), value.trim().into());
    }
}
