//! What a harness recorded for one benchmark with one set of parameters, in one file. The tables call it a run.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use crate::api::Value;

/// The primary metric, also where it is written as a rate.
pub const TIME: &str = "time";

#[derive(Default)]
pub struct Outcome {
    pub benchmark: String,
    pub params: String,
    pub series: Vec<Measurements>,
    pub processes: usize,
    /// `error` or `skipped`, where the harness says so.
    pub failure: Option<&'static str>,
    pub messages: Vec<String>,
    /// Processes that ended in an error. Their values are left out.
    pub failed: usize,
    /// The harness's own median in seconds, for a result without values.
    pub summary: Option<f64>,
    pub moments: Moments,
    /// What holds for the whole file, and what holds only here and overrides that.
    pub shared: Arc<Facts>,
    pub own: Facts,
}

/// What a harness says of the times that it did not keep, in seconds.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub mean: Option<f64>,
    pub stddev: Option<f64>,
    pub count: Option<i64>,
}

pub type Facts = BTreeMap<String, String>;

/// The values of one metric in one process: its warm-ups, or the others.
#[derive(Clone, Default)]
pub struct Measurements {
    pub process: usize,
    pub is_warmup: bool,
    pub metric: Arc<str>,
    pub unit: Option<Arc<str>>,
    pub scale: Scale,
    /// If the file says so.
    pub is_higher_better: Option<bool>,
    pub values: Vec<f64>,
    /// For each value; empty where each value's position is its own.
    pub positions: Vec<usize>,
    /// For each value; empty where they are not known.
    pub loops: Vec<Option<i64>>,
}

/// How a value becomes seconds per operation.
#[derive(Clone, Copy, Default)]
pub enum Scale {
    #[default]
    None,
    /// So many of the value's unit make a second.
    Time(f64),
    /// The same for a number of operations in that unit.
    Rate(f64),
}

impl Scale {
    pub fn of(unit: &str) -> Self {
        const UNITS: [(&str, f64); 9] = [
            ("ns", 1e9),
            ("us", 1e6),
            ("ms", 1e3),
            ("s", 1.0),
            ("sec", 1.0),
            ("second", 1.0),
            ("min", 1.0 / 60.0),
            ("hr", 1.0 / 3600.0),
            ("day", 1.0 / 86_400.0),
        ];
        let per_second = |unit: &str| UNITS.iter().find(|known| known.0 == unit).map(|known| known.1);
        let rate = unit.strip_prefix("ops/").and_then(per_second).map(Scale::Rate);
        rate.or(per_second(unit.strip_suffix("/op").unwrap_or(unit)).map(Scale::Time)).unwrap_or_default()
    }

    /// NaN where there are none.
    #[inline]
    pub fn seconds(self, value: f64) -> f64 {
        finite(match self {
            Scale::None => f64::NAN,
            Scale::Time(per_second) => value / per_second,
            Scale::Rate(per_second) => 1.0 / (per_second * finite(value)),
        })
    }
}

#[inline]
pub fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { f64::NAN }
}

impl Measurements {
    pub fn new(process: usize, metric: &str, unit: Option<&str>) -> Self {
        Measurements {
            process,
            metric: metric.into(),
            unit: unit.map(Arc::from),
            scale: unit.map(Scale::of).unwrap_or_default(),
            ..Measurements::default()
        }
    }

    pub fn push(&mut self, position: usize, value: f64, loops: Option<i64>) {
        self.values.push(value);
        self.positions.push(position);
        self.loops.push(loops);
    }
}

/// A metric of the user's must not pass for the primary one.
pub fn secondary(name: &str) -> &str {
    if name == TIME { "user.time" } else { name }
}

impl Outcome {
    /// Starts a process, and gives its position.
    pub fn add_process(&mut self) -> usize {
        self.processes += 1;
        self.processes - 1
    }

    /// The series of a metric in the latest process.
    pub fn series(&mut self, metric: &str, unit: Option<&str>) -> &mut Measurements {
        let process = self.processes - 1;
        let latest = self.series.iter().enumerate().rev().take_while(|(_, series)| series.process == process);
        let found = latest
            .filter(|(_, series)| &*series.metric == metric && series.unit.as_deref() == unit)
            .map(|(index, _)| index)
            .next();
        let index = found.unwrap_or_else(|| {
            self.series.push(Measurements::new(process, metric, unit));
            self.series.len() - 1
        });
        &mut self.series[index]
    }

    pub fn fail(&mut self, status: &'static str, message: impl Into<String>) {
        let message = message.into();
        self.failure = self.failure.filter(|&earlier| earlier == "error").or(Some(status));
        if !message.is_empty() && self.messages.last() != Some(&message) {
            self.messages.push(message);
        }
    }

    pub fn measured(&self) -> impl Iterator<Item = &Measurements> {
        self.series.iter().filter(|series| &*series.metric == TIME && !series.is_warmup && !series.values.is_empty())
    }

    pub fn status(&self) -> &'static str {
        let has_values = self.series.iter().any(|series| !series.is_warmup && !series.values.is_empty());
        match self.failure {
            Some(status) if status == "error" || !has_values => status,
            _ if self.summary.is_some() && self.measured().next().is_none() => "summary_only",
            _ if has_values => "ok",
            _ => "error",
        }
    }
}

/// The outcomes of one file, in the order in which they first appear.
#[derive(Default)]
pub struct Outcomes {
    pub all: Vec<Outcome>,
    pub shared: Arc<Facts>,
    /// Only `bench_runs` shows facts, and JMH repeats about twenty in every result.
    pub needs_facts: bool,
    seen: HashMap<(String, String), usize>,
}

impl Outcomes {
    pub fn new(needs_facts: bool) -> Self {
        Outcomes { needs_facts, ..Outcomes::default() }
    }

    pub fn add(&mut self, benchmark: &str, params: &str) -> &mut Outcome {
        let position = self.add_position(benchmark, params);
        &mut self.all[position]
    }

    /// A harness shows two entries of one name apart. So do we, by `#2` after the parameters of the second.
    pub fn add_position(&mut self, benchmark: &str, params: &str) -> usize {
        let seen = self.seen.entry((benchmark.into(), params.into())).or_default();
        *seen += 1;
        let params = if *seen > 1 { joined(params, &format!("#{seen}")) } else { params.to_owned() };
        self.all.push(Outcome {
            benchmark: benchmark.into(),
            params,
            shared: self.shared.clone(),
            ..Outcome::default()
        });
        self.all.len() - 1
    }
}

/// Parameters with more after them. Either may be empty.
pub fn joined(params: &str, more: &str) -> String {
    if params.is_empty() || more.is_empty() { [params, more].concat() } else { format!("{params}, {more}") }
}

/// The entries of a JSON object; none for anything else.
pub fn entries<'a>(object: &'a Value<'a>) -> impl Iterator<Item = (&'a str, &'a Value<'a>)> {
    let entries = if let Value::Struct(entries) = object { &entries[..] } else { &[] };
    entries.iter().map(|(key, value)| (key.as_ref(), value))
}

/// An object's entries but some, as text. Those of inner objects are named with dots.
pub fn facts(object: &Value, without: &[&str]) -> Facts {
    let mut all = Facts::new();
    for (key, value) in entries(object).filter(|(key, value)| !without.contains(key) && !value.is_null()) {
        match value {
            Value::Struct(_) => {
                all.extend(facts(value, &[]).into_iter().map(|(inner, text)| (format!("{key}.{inner}"), text)))
            }
            _ => _ = all.insert(key.into(), value.to_string()),
        }
    }
    all
}

/// As `k=v, k=v`, sorted by key.
pub fn params(facts: &Facts) -> String {
    facts.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(", ")
}
