//! Which harness wrote a file.

use anyhow::{Context, Result};

use super::harness::{Harness, has_items_with};
use super::{criterion, go, google, hyperfine, jmh, pyperf, pytest};
use crate::api::Value;
use crate::benchmarks::outcome::{Outcome, Outcomes};
use crate::files::{Allowance, Storage, json};

/// A file that has one of these is a harness's, so if it is no JSON, it is damaged.
const MARKS: [&str; 7] = [
    "\"benchmark\"",
    "\"benchmarks\"",
    "\"jmhVersion\"",
    "\"results\"",
    "\"iters\"",
    "\"machine_info\"",
    "\"context\"",
];

/// A JMH file above this size is read some results at a time.
const LARGE_BYTES: u64 = 1 << 20;

/// `None` if it is no harness's.
pub fn read(storage: &Storage, path: &str, needs_facts: bool) -> Result<Option<(&'static Harness, Vec<Outcome>)>> {
    let (mut input, size) = storage.read(path)?;
    if size > LARGE_BYTES && !storage.is_compressed(path)? {
        let mut outcomes = Outcomes::new(needs_facts);
        if json::each_object(input, |result| jmh::add(result, &mut outcomes)).is_ok() && !outcomes.all.is_empty() {
            return Ok(Some((&jmh::HARNESS, outcomes.all)));
        }
        // It is another harness's, is laid out unevenly, or has a fault, whose place only the whole text tells.
        input = storage.read(path)?.0;
    }
    let bytes = Allowance::of_file(size).read_all(input, size)?;
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let mut outcomes = Outcomes::new(needs_facts);
    let document = matches!(text.trim_ascii_start().first(), Some(b'[' | b'{')).then(|| json::parse_in_place(text));
    let harness = match document {
        Some(Ok(document)) => of_json(storage, path, &document, &mut outcomes)?,
        _ if go::read(&String::from_utf8_lossy(text), &mut outcomes)? => Some(&go::HARNESS),
        Some(Err(error))
            if criterion::is_sample(path)
                || MARKS.iter().any(|mark| memchr::memmem::find(text, mark.as_bytes()).is_some()) =>
        {
            return Err(error).context("it is damaged or cut short");
        }
        _ => None,
    };
    Ok(harness.map(|harness| (harness, outcomes.all)))
}

fn of_json(
    storage: &Storage,
    path: &str,
    document: &Value,
    outcomes: &mut Outcomes,
) -> Result<Option<&'static Harness>> {
    let has = |key| !document.field(key).is_null();
    let is_jmh = |entries: &[Value]| entries.first().is_some_and(|entry| !entry.field("primaryMetric").is_null());
    let (harness, read) = match document {
        Value::List(entries) if is_jmh(entries) => (&jmh::HARNESS, jmh::read(document, outcomes)),
        _ if has("machine_info") && has_items_with(document, "benchmarks", &["stats"]) => {
            (&pytest::HARNESS, pytest::read(document, outcomes))
        }
        _ if has("context") && has_items_with(document, "benchmarks", &[]) => {
            (&google::HARNESS, google::read(document, outcomes))
        }
        _ if has("version") && has_items_with(document, "benchmarks", &["runs"]) => {
            (&pyperf::HARNESS, pyperf::read(document, outcomes))
        }
        _ if has_items_with(document, "results", &["command"]) => {
            (&hyperfine::HARNESS, hyperfine::read(document, outcomes))
        }
        _ if criterion::columns(document).is_some() => {
            (&criterion::HARNESS, criterion::read(storage, path, document, outcomes))
        }
        _ => return Ok(None),
    };
    read.map(|()| Some(harness))
}
