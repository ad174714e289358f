//! Google Benchmark with `--benchmark_out_format=json`. A row is a repetition, and the whole file is one process.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;

use super::harness::{Harness, Keys, count, each_of, optional_text, text};
use crate::api::Value;
use crate::benchmarks::outcome::{Outcomes, Scale, TIME, entries, facts, secondary};

pub const HARNESS: Harness = Harness {
    name: "google_benchmark",
    keys: Keys { started_at: "date", host: "host_name", version: "library_version", ..Keys::NONE },
};

/// The numbers on a row that are no counters.
const OWN_NUMBERS: [&str; 8] = [
    "real_time",
    "cpu_time",
    "iterations",
    "threads",
    "repetitions",
    "repetition_index",
    "family_index",
    "per_family_instance_index",
];

pub fn read(document: &Value, outcomes: &mut Outcomes) -> Result<()> {
    outcomes.shared = Arc::new(facts(document.field("context"), &[]));
    let mut positions = HashMap::default();
    each_of(document, "benchmarks", |row| {
        let (name, aggregate) = name(row)?;
        // The fit of a family's complexity belongs to no one benchmark.
        if matches!(aggregate, Some("BigO" | "RMS")) {
            return Ok(());
        }
        let (benchmark, params) = name.split_once('/').unwrap_or((name, ""));
        // Two families may have one name, and one family may list the same arguments twice.
        let key = (name.to_owned(), count(row, "family_index")?, count(row, "per_family_instance_index")?);
        let position = *positions.entry(key).or_insert_with(|| outcomes.add_position(benchmark, params));
        let outcome = &mut outcomes.all[position];
        let unit = optional_text(row, "time_unit").unwrap_or("ns");
        ensure!(matches!(Scale::of(unit), Scale::Time(_)), "time_unit is {}", row.field("time_unit").brief());
        let time = |key| row.field(key).number().context(key);
        let is_set = |key| *row.field(key) == Value::Boolean(true);
        outcome.processes = 1;
        match aggregate {
            _ if is_set("error_occurred") => {
                outcome.fail("error", optional_text(row, "error_message").unwrap_or_default())
            }
            _ if is_set("skipped") => outcome.fail("skipped", optional_text(row, "skip_message").unwrap_or_default()),
            Some("median") => outcome.summary = Some(Scale::of(unit).seconds(time("real_time")?)),
            Some("mean") => {
                outcome.moments.mean = Some(Scale::of(unit).seconds(time("real_time")?));
                outcome.moments.count = count(row, "repetitions")?;
                outcome.summary = outcome.summary.or(outcome.moments.mean);
            }
            Some("stddev") => outcome.moments.stddev = Some(Scale::of(unit).seconds(time("real_time")?)),
            Some(_) => {}
            None => {
                ensure!(entries(row).any(|(key, _)| key == "real_time"), "it has no real_time");
                let position = outcome.series(TIME, Some(unit)).values.len();
                let loops = count(row, "iterations")?;
                outcome.series(TIME, Some(unit)).push(position, time("real_time")?, loops);
                outcome.series("cpu_time", Some(unit)).push(position, time("cpu_time")?, loops);
                for (key, value) in entries(row).filter(|(key, value)| {
                    !OWN_NUMBERS.contains(key) && matches!(value, Value::Int(_) | Value::Double(_) | Value::Null)
                }) {
                    outcome.series(secondary(key), None).push(position, value.number()?, loops);
                }
            }
        }
        Ok(())
    })
}

/// The benchmark's name, and which aggregate the row is. Before late 2018, only the ending of the name told.
fn name<'a>(row: &'a Value) -> Result<(&'a str, Option<&'a str>)> {
    let name = text(row, "name")?;
    let by_ending =
        name.rsplit_once('_').filter(|(_, ending)| ["mean", "median", "stddev", "cv", "BigO", "RMS"].contains(ending));
    let (stem, aggregate) = match optional_text(row, "run_type") {
        Some("aggregate") | None => {
            by_ending.map_or((name, optional_text(row, "run_type")), |(stem, ending)| (stem, Some(ending)))
        }
        Some(_) => (name, None),
    };
    Ok((optional_text(row, "run_name").unwrap_or(stem), aggregate))
}
