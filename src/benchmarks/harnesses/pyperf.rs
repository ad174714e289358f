//! pyperf and pyperformance. A run there is a process, and metadata stands on the file, the benchmark and the run.

use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::harness::{Harness, Keys, each_of, numbers};
use crate::api::Value;
use crate::benchmarks::outcome::{Measurements, Outcome, Outcomes, TIME, facts};

pub const HARNESS: Harness = Harness {
    name: "pyperf",
    keys: Keys {
        started_at: "date",
        host: "hostname",
        cpu: "cpu_model_name",
        commit: "commit_id",
        version: "perf_version",
    },
};

pub fn read(document: &Value, outcomes: &mut Outcomes) -> Result<()> {
    let (has_totals, values, metadata) = match document.field("version") {
        Value::Text(version) if version == "1.0" => (false, "values", "metadata"),
        Value::Int(6) => (true, "values", "metadata"),
        Value::Int(5) => (true, "samples", "common_metadata"),
        other => bail!("pyperf's format {} is not supported; 1.0, 6 and 5 are", other.brief()),
    };
    outcomes.shared = Arc::new(facts(document.field("metadata"), &["name"]));
    each_of(document, "benchmarks", |benchmark| {
        let runs = benchmark.field("runs").items_or_none()?;
        let first = runs.first().unwrap_or(&Value::Null);
        let levels = |run| [Value::field(run, "metadata"), benchmark.field(metadata), document.field("metadata")];
        let outcome = outcomes.add(innermost(levels(first), "name").text().context("name")?, "");
        outcome.own = facts(benchmark.field(metadata), &["name"]);
        outcome.own.extend(facts(first.field("metadata"), &["name"]));
        for (index, run) in runs.iter().enumerate() {
            let add = |outcome: &mut Outcome| {
                process(outcome, levels(run), run.field("warmups"), numbers(run, values)?, has_totals)
            };
            add(outcome).with_context(|| format!("runs[{index}]"))?;
        }
        Ok(())
    })
}

fn innermost<'a>(levels: [&'a Value<'a>; 3], key: &str) -> &'a Value<'a> {
    levels.into_iter().find_map(|level| level.field(key).present()).unwrap_or(&Value::Null)
}

/// `has_totals`: in the older formats a warm-up holds the total over its loops.
fn process(
    outcome: &mut Outcome,
    levels: [&Value; 3],
    warmups: &Value,
    values: Vec<f64>,
    has_totals: bool,
) -> Result<()> {
    let count = |key| innermost(levels, key).present().map_or(Ok(1), Value::integer).context(key);
    let loops = count("loops")?;
    let inner = count("inner_loops")?;
    let unit = innermost(levels, "unit").text().unwrap_or("second");
    let metric = match unit {
        "second" => TIME,
        "byte" => "memory",
        _ => "count",
    };
    let process = outcome.add_process();
    let mut warm = Measurements { is_warmup: true, ..Measurements::new(process, metric, Some(unit)) };
    let mut measured = Measurements::new(process, metric, Some(unit));
    for (position, warmup) in warmups.items_or_none()?.iter().enumerate() {
        let [loops, value] = &warmup.items()?[..] else {
            bail!("expected a warm-up as [loops, value], found {}", warmup.brief())
        };
        let loops = loops.integer()?.saturating_mul(inner);
        warm.push(position, value.number()? / if has_totals { loops as f64 } else { 1.0 }, Some(loops));
    }
    (warm.values.len()..)
        .zip(values)
        .for_each(|(position, value)| measured.push(position, value, Some(loops.saturating_mul(inner))));
    outcome.series.extend([warm, measured]);
    Ok(())
}
