//! hyperfine with `--export-json`, in both of its formats. Each run of a command is a process with one value.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::harness::{Harness, Keys, count, each_of, numbers, optional_text, text};
use crate::api::Value;
use crate::benchmarks::outcome::{Facts, Outcome, Outcomes, TIME, entries, facts, params, secondary};

pub const HARNESS: Harness =
    Harness { name: "hyperfine", keys: Keys { started_at: "start_time", version: "hyperfine_version", ..Keys::NONE } };

pub fn read(document: &Value, outcomes: &mut Outcomes) -> Result<()> {
    let version = count(document, "schema_version")?.unwrap_or(1);
    ensure!((1..=2).contains(&version), "hyperfine's format {version} is not supported; 1 and 2 are");
    outcomes.shared = Arc::new(facts(document.field("metadata"), &[]));
    each_of(document, "results", |result| {
        let name = optional_text(result, "name").map_or_else(|| text(result, "command"), Ok)?;
        let outcome = outcomes.add(name, &params(&parameters(result)));
        if name != text(result, "command")? {
            outcome.own.insert("command".into(), result.field("command").to_string());
        }
        if version == 1 {
            first_format(result, outcome)?;
        } else {
            second_format(result, outcome)?;
        }
        if outcome.failed > 0 {
            // hyperfine's own median counts the runs that failed.
            outcome.summary = None;
            outcome.messages.push(format!("{} of {} runs failed", outcome.failed, outcome.processes));
        }
        Ok(())
    })
}

/// Before 1.11 there was one, without a name. The second format wraps each value.
fn parameters(result: &Value) -> Facts {
    let named = entries(result.field("parameters"))
        .map(|(name, value)| (name, value.field("value").present().unwrap_or(value)));
    named
        .chain(result.field("parameter").present().map(|value| ("parameter", value)))
        .map(|(name, value)| (name.into(), value.to_string()))
        .collect()
}

/// An exit code is NULL after a signal.
fn first_format(result: &Value, outcome: &mut Outcome) -> Result<()> {
    let memory = numbers(result, "memory_usage_byte")?;
    let exit_codes = numbers(result, "exit_codes")?;
    outcome.failed = exit_codes.iter().filter(|&&code| code != 0.0).count();
    for (run, seconds) in numbers(result, "times")?.into_iter().enumerate() {
        outcome.add_process();
        if exit_codes.get(run).is_some_and(|&code| code != 0.0) {
            continue;
        }
        outcome.series(TIME, Some("s")).push(0, seconds, Some(1));
        if let Some(&bytes) = memory.get(run) {
            outcome.series("memory_usage_byte", Some("byte")).push(0, bytes, Some(1));
        }
    }
    // This format keeps only the mean CPU times of all runs. So each is one value, which stands with the last run.
    if outcome.failed == 0 && outcome.processes > 0 {
        let runs = outcome.processes as i64;
        for metric in ["user", "system"] {
            if let Some(seconds) = result.field(metric).present() {
                outcome.series(metric, Some("s")).push(0, seconds.number().context(metric)?, Some(runs));
            }
        }
    }
    outcome.summary = result.field("median").present().map(Value::number).transpose().context("median")?;
    Ok(())
}

fn second_format(result: &Value, outcome: &mut Outcome) -> Result<()> {
    each_of(result, "measurements", |run| {
        outcome.add_process();
        if entries(run).any(|(key, code)| key == "exit_code" && *code != Value::Int(0)) {
            outcome.failed += 1;
            return Ok(());
        }
        for (name, metric) in entries(run).filter(|(_, metric)| matches!(metric, Value::Struct(_))) {
            let value = metric.field("value").number().with_context(|| name.to_owned())?;
            let name = if name == "time_wall_clock" { TIME } else { secondary(name) };
            outcome.series(name, optional_text(metric, "unit")).push(0, value, Some(1));
        }
        Ok(())
    })
}
