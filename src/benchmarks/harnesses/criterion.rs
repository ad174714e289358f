//! criterion's `<id>/<baseline>/sample.json`, which is one process, with its name in `benchmark.json` beside it.

use anyhow::{Context, Result, ensure};

use super::harness::{Harness, Keys, optional_text, text};
use crate::api::{Missing, Value};
use crate::benchmarks::outcome::{Outcomes, TIME, facts};
use crate::files::{Storage, file_name, json};

pub const HARNESS: Harness = Harness { name: "criterion", keys: Keys::NONE };

pub fn is_sample(path: &str) -> bool {
    file_name(path) == "sample.json"
}

/// The iterations of each value, and their total nanoseconds. Old files are a bare array of the two.
pub fn columns<'a>(document: &'a Value<'a>) -> Option<[&'a Value<'a>; 2]> {
    let both = match document {
        Value::List(both) => <&[Value; 2]>::try_from(&both[..]).ok()?.each_ref(),
        _ => ["iters", "times"].map(|key| document.field(key)),
    };
    both.iter().all(|column| column.numbers().is_ok_and(|numbers| !numbers.is_empty())).then_some(both)
}

pub fn read(storage: &Storage, path: &str, document: &Value, outcomes: &mut Outcomes) -> Result<()> {
    let [iterations, totals] = columns(document).context("it has no iters and times")?.map(Value::numbers);
    let iterations = iterations?;
    let totals = totals?;
    ensure!(iterations.len() == totals.len(), "iters has {} values but times has {}", iterations.len(), totals.len());
    let folder = &path[..path.len() - file_name(path).len()];
    let outcome =
        match storage.read_all(&format!("{folder}benchmark.json")).and_then(|text| json::parse(&text, &|_| true)) {
            Ok(id) => {
                let names: Vec<&str> = [text(&id, "group_id").context("benchmark.json")?]
                    .into_iter()
                    .chain(optional_text(&id, "function_id"))
                    .collect();
                let outcome = outcomes.add(&names.join("/"), optional_text(&id, "value_str").unwrap_or_default());
                outcome.own = facts(&id, &[]).into_iter().filter(|(key, _)| key.starts_with("throughput")).collect();
                outcome
            }
            Err(error) if error.is::<Missing>() => outcomes.add(&name_by_folders(folder), ""),
            Err(error) => return Err(error.context("benchmark.json")),
        };
    outcome.add_process();
    let series = outcome.series(TIME, Some("ns"));
    (0..totals.len()).for_each(|position| {
        series.push(position, totals[position] / iterations[position], Some(iterations[position] as i64))
    });
    Ok(())
}

/// The folders between `criterion` and the baseline, or else the one above the baseline. Their names are mangled.
fn name_by_folders(folder: &str) -> String {
    let folders: Vec<&str> = folder.split('/').filter(|name| !name.is_empty()).collect();
    let above = &folders[..folders.len().saturating_sub(1)];
    let first =
        above.iter().rposition(|&name| name == "criterion").map_or(above.len().saturating_sub(1), |root| root + 1);
    above[first..].join("/")
}
