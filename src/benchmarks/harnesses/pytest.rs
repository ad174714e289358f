//! pytest-benchmark with `--benchmark-json`. A value is a round, and the whole file is one process.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::harness::{Harness, Keys, count, each_of, numbers, text};
use crate::api::Value;
use crate::benchmarks::outcome::{Measurements, Moments, Outcomes, TIME, facts};

pub const HARNESS: Harness = Harness {
    name: "pytest_benchmark",
    keys: Keys {
        started_at: "datetime",
        host: "machine_info.node",
        cpu: "machine_info.cpu.brand_raw",
        commit: "commit_info.id",
        version: "version",
    },
};

pub fn read(document: &Value, outcomes: &mut Outcomes) -> Result<()> {
    outcomes.shared = Arc::new(facts(document, &["benchmarks"]));
    each_of(document, "benchmarks", |benchmark| {
        // The object `params` can hold addresses, so the id in brackets stands for it.
        let name = text(benchmark, "name")?;
        let full_name = text(benchmark, "fullname")?;
        let id = name.find('[').filter(|_| name.ends_with(']')).map_or("", |start| &name[start..]);
        let outcome = outcomes.add(
            full_name.strip_suffix(id).unwrap_or(full_name),
            id.get(1..id.len().saturating_sub(1)).unwrap_or_default(),
        );
        outcome.own = facts(benchmark, &["name", "fullname", "stats"]);
        let stats = benchmark.field("stats");
        let values = numbers(stats, "data").context("stats")?;
        let loops = count(stats, "iterations").context("stats")?;
        outcome.summary = stats.field("median").present().map(Value::number).transpose().context("median")?;
        let figure = |key| stats.field(key).number().ok().filter(|figure| figure.is_finite());
        let rounds = count(stats, "rounds").context("stats")?;
        outcome.moments = Moments { mean: figure("mean"), stddev: figure("stddev"), count: rounds };
        if values.is_empty() {
            outcome.messages.push("saved without values; add --benchmark-save-data".into());
        }
        let process = outcome.add_process();
        outcome.series.push(Measurements {
            loops: vec![loops; values.len()],
            values,
            ..Measurements::new(process, TIME, Some("s"))
        });
        Ok(())
    })
}
