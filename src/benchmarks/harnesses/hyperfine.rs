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
        let outcome = outcomes.of(name, &params(&parameters(result)));
        outcome.own.extend(
            (name != text(result, "command")?).then(|| ("command".into(), result.field("command").to_string())),
        );
        let before = outcome.processes;
        let failed = if version == 1 { first_format(result, outcome)? } else { second_format(result, outcome)? };
        outcome
            .messages
            .extend((failed > 0).then(|| format!("{failed} of {} runs failed", outcome.processes - before)));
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

/// Each gives how many runs failed. An exit code is NULL after a signal.
fn first_format(result: &Value, outcome: &mut Outcome) -> Result<usize> {
    let memory = numbers(result, "memory_usage_byte")?;
    for (run, seconds) in numbers(result, "times")?.into_iter().enumerate() {
        outcome.add_process();
        outcome.series(TIME, Some("s")).push(0, seconds, Some(1));
        memory
            .get(run)
            .into_iter()
            .for_each(|&bytes| outcome.series("memory_usage_byte", Some("byte")).push(0, bytes, Some(1)));
    }
    outcome.summary = result.field("median").present().map(Value::number).transpose().context("median")?;
    Ok(numbers(result, "exit_codes")?.iter().filter(|&&code| code != 0.0).count())
}

fn second_format(result: &Value, outcome: &mut Outcome) -> Result<usize> {
    let mut failed = 0;
    each_of(result, "measurements", |run| {
        outcome.add_process();
        failed += entries(run).filter(|&(key, code)| key == "exit_code" && *code != Value::Int(0)).count();
        for (name, metric) in entries(run).filter(|(_, metric)| matches!(metric, Value::Struct(_))) {
            let value = metric.field("value").number().with_context(|| name.to_owned())?;
            outcome
                .series(if name == "time_wall_clock" { TIME } else { secondary(name) }, optional_text(metric, "unit"))
                .push(0, value, Some(1));
        }
        Ok(())
    })?;
    Ok(failed)
}
