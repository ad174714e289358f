//! JMH with `-rf json`: an array of results, each with its values by fork and iteration. A fork is a process.

use anyhow::{Context, Result, bail};

use super::harness::{Harness, Keys, count, each_item, each_of, optional_text, text};
use crate::api::Value;
use crate::benchmarks::outcome::{Measurements, Outcomes, Scale, TIME, entries, facts, params, secondary};

pub const HARNESS: Harness = Harness { name: "jmh", keys: Keys { version: "jmhVersion", ..Keys::NONE } };

pub fn read(document: &Value, outcomes: &mut Outcomes) -> Result<()> {
    each_item(document, "result", |result| add(result, outcomes))
}

pub fn add(result: &Value, outcomes: &mut Outcomes) -> Result<()> {
    // One method can run in several modes, and on several numbers of threads.
    let threads = count(result, "threads")?.filter(|&threads| threads != 1);
    let settings =
        [("mode", optional_text(result, "mode").map(String::from)), ("threads", threads.map(|n| n.to_string()))];
    let mut key = facts(result.field("params"), &[]);
    for (name, setting) in settings {
        if let Some(users_own) = setting.and_then(|setting| key.insert(name.into(), setting)) {
            key.insert(format!("param.{name}"), users_own);
        }
    }
    let needs_facts = outcomes.needs_facts;
    let outcome = outcomes.add(text(result, "benchmark")?, &params(&key));
    if needs_facts {
        outcome.own = facts(result, &["benchmark", "params", "primaryMetric", "secondaryMetrics"]);
    }

    let primary = result.field("primaryMetric");
    let first = outcome.processes;
    let unit = text(primary, "scoreUnit").context("primaryMetric")?;
    outcome.summary = Some(Scale::of(unit).seconds(number(primary.field("score")).context("primaryMetric: score")?))
        .filter(|seconds| !seconds.is_nan());
    outcome.processes += forks(primary, TIME, first, &mut outcome.series).context("primaryMetric")?;
    for (name, metric) in entries(result.field("secondaryMetrics")) {
        forks(metric, secondary(name.trim_start_matches('·')), first, &mut outcome.series)
            .with_context(|| name.to_owned())?;
    }
    Ok(())
}

/// Adds a series for each fork of a metric, and gives their number. `forks` is 0 for a run inside the launcher.
fn forks(metric: &Value, name: &str, first: usize, all: &mut Vec<Measurements>) -> Result<usize> {
    let before = all.len();
    let unit = optional_text(metric, "scoreUnit");
    let is_sampled = metric.field("rawData").is_null();
    let mut empty = Measurements::new(first, name, unit);
    // Of JMH's units only those per operation and in operations are times of an operation.
    empty.scale = if unit.is_some_and(|unit| unit.contains("op")) { empty.scale } else { Scale::None };
    each_of(metric, if is_sampled { "rawDataHistogram" } else { "rawData" }, |fork| {
        let mut series = Measurements { process: first + all.len() - before, ..empty.clone() };
        match fork {
            Value::Doubles(values) if !is_sampled => series.values = values.to_vec(),
            _ if !is_sampled => series.values = fork.items()?.iter().map(number).collect::<Result<_>>()?,
            _ => {
                for (position, histogram) in fork.items()?.iter().enumerate() {
                    mean(histogram)?
                        .into_iter()
                        .for_each(|(mean, count)| series.push(position, mean, Some(count as i64)));
                }
            }
        }
        all.push(series);
        Ok(())
    })?;
    Ok(all.len() - before)
}

/// Of a list of `[value, count]`, with the total count. `None` if it is empty.
fn mean(histogram: &Value) -> Result<Option<(f64, f64)>> {
    let mut sum = 0.0;
    let mut total = 0.0;
    for bin in histogram.items()?.iter() {
        let [value, count] = &bin.items()?[..] else { bail!("expected [value, count], found {}", bin.brief()) };
        sum += number(value)? * number(count)?;
        total += number(count)?;
    }
    Ok((total > 0.0).then(|| (sum / total, total)))
}

fn number(value: &Value) -> Result<f64> {
    if matches!(value, Value::Text(text) if ["NaN", "+INF", "-INF"].contains(&&**text)) {
        Ok(f64::NAN)
    } else {
        value.number()
    }
}
