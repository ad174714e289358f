//! Whether times changed between an old and a new side. `docs/benchmarks.md` gives the method and its reasons.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::holm;
use super::median::median;
use super::sample::{Spread, sorted, two_sided};

const LEVEL: f64 = 0.05;
/// One process cannot show how much processes differ, so only a change of this size is called.
const LONE_MARGIN: f64 = 0.25;

/// `None` if the side has no such run.
pub type Side = Option<Vec<Process>>;

pub struct Process {
    /// In the order in which they were measured. Of a process that kept none, its median.
    pub values: Vec<f64>,
    /// What such a process says of its values instead.
    pub summary: Option<Spread>,
}

/// What stands for one process.
#[derive(Clone, Copy, PartialEq)]
pub enum Statistic {
    Median,
    /// Its best value: the least, or of a rate the greatest.
    Best,
}

pub struct Sides {
    /// Old, then new.
    pub sides: [Side; 2],
    pub quantity: Quantity,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    /// A time of 0 is no measurement.
    Time,
    /// Such as allocations, of which there may be none.
    Cost,
    /// More is better, so the ratio is that of old to new.
    Rate,
}

pub struct Change {
    /// Old, then new.
    pub n: [usize; 2],
    /// The geometric mean of each side's observations, or the plain mean where any is 0.
    pub values: [f64; 2],
    pub ratio: f64,
    pub interval: [f64; 2],
    pub p: f64,
    pub p_adjusted: f64,
    pub verdict: &'static str,
    pub unit: Option<&'static str>,
    pub notes: Vec<String>,
}

struct Observed {
    /// Each process's statistic, or the values of a process that is alone.
    values: Vec<f64>,
    /// Stands in for those where the one process kept only its mean and deviation.
    summary: Option<Spread>,
    processes: usize,
    dropped: usize,
    /// How much longer a process's first third takes than its last.
    warming: f64,
}

impl Observed {
    fn count(&self) -> usize {
        self.summary.map_or(self.values.len(), |summary| summary.n as usize)
    }

    fn spread(&self, is_logarithmic: bool) -> Spread {
        match self.summary {
            // To first order, a logarithm's deviation is the relative deviation.
            Some(own) if is_logarithmic => {
                Spread { mean: own.mean.ln(), squares: own.squares / own.mean.powi(2), ..own }
            }
            Some(own) => own,
            None if is_logarithmic => Spread::of(&self.values.iter().map(|value| value.ln()).collect::<Vec<_>>()),
            None => Spread::of(&self.values),
        }
    }
}

/// All rows at once, since each p is corrected for the others.
pub fn compare(rows: &[Sides], margin: f64, statistic: Statistic) -> Vec<Change> {
    let mut changes: Vec<Change> = rows.iter().map(|pair| measure(pair, margin, statistic)).collect();
    let adjusted = holm::corrected(&changes.iter().map(|change| change.p).collect::<Vec<_>>());
    for (change, p_adjusted) in changes.iter_mut().zip(adjusted).filter(|(_, p)| !p.is_nan()) {
        let called = 1.0 + if change.unit == Some("process") { margin } else { margin.max(LONE_MARGIN) };
        change.p_adjusted = p_adjusted;
        change.verdict = match change.interval {
            _ if p_adjusted < LEVEL && change.ratio > called => "slower",
            _ if p_adjusted < LEVEL && change.ratio < 1.0 / called => "faster",
            [low, high] if low >= 1.0 / (1.0 + margin) && high <= 1.0 + margin => "same",
            _ => "inconclusive",
        };
    }
    changes
}

fn measure(Sides { sides, quantity }: &Sides, margin: f64, statistic: Statistic) -> Change {
    let both @ [old, new] =
        &sides.each_ref().map(|side| observe(side.as_deref().unwrap_or_default(), *quantity, statistic));
    let n = both.each_ref().map(Observed::count);
    // Zero has no logarithm, so with one the plain means are compared.
    let has_zero = both.iter().any(|side| side.values.contains(&0.0));
    let spreads = both.each_ref().map(|side| side.spread(!has_zero));
    let unknown = f64::NAN;
    let mut change = Change {
        n,
        values: spreads.map(|spread| if has_zero { spread.mean } else { spread.mean.exp() }),
        ratio: unknown,
        interval: [unknown; 2],
        p: unknown,
        p_adjusted: unknown,
        verdict: "inconclusive",
        unit: None,
        notes: Vec::new(),
    };
    if sides.iter().any(Option::is_none) {
        return Change { verdict: if sides[0].is_none() { "added" } else { "removed" }, ..change };
    }
    change.unit = Some(if old.processes > 1 && new.processes > 1 { "process" } else { "iteration" });
    let [before, after] = if *quantity == Quantity::Rate { [spreads[1], spreads[0]] } else { spreads };
    let as_ratio = |difference: f64| match has_zero {
        false => difference.exp(),
        true if difference == 0.0 => 1.0,
        true if difference.is_nan() => f64::NAN,
        true => (1.0 + difference / before.mean).max(0.0),
    };
    if n.iter().all(|&n| n >= 1) {
        change.ratio = as_ratio(after.mean - before.mean);
    }
    if n.iter().all(|&n| n >= 2) {
        let (interval, p) = welch(before, after);
        change.interval = interval.map(as_ratio);
        change.p = p;
    }
    change.notes = both.iter().zip(["old", "new"]).flat_map(|(side, name)| notes(side, name, margin)).collect();
    change
}

fn observe(processes: &[Process], quantity: Quantity, statistic: Statistic) -> Observed {
    let is_measured = |value: &f64| *value > 0.0 || (*value == 0.0 && quantity != Quantity::Time);
    let timed = |process: &Process| process.values.iter().copied().filter(is_measured).collect::<Vec<_>>();
    let kept: Vec<Vec<f64>> = processes.iter().map(timed).filter(|seconds| !seconds.is_empty()).collect();
    let best = if quantity == Quantity::Rate { f64::max } else { f64::min };
    let observations = match (statistic, &kept[..]) {
        (Statistic::Median, [lone]) => lone.clone(),
        (Statistic::Median, _) => kept.iter().map(|values| median(values)).collect(),
        (Statistic::Best, _) => kept.iter().filter_map(|values| values.iter().copied().reduce(best)).collect(),
    };
    let summary = match processes {
        [lone] if statistic == Statistic::Median => {
            lone.summary.filter(|summary| summary.mean > 0.0 && summary.n >= 2.0)
        }
        _ => None,
    };
    let drift = |seconds: &Vec<f64>| {
        median(&seconds[..seconds.len() / 3]) / median(&seconds[seconds.len() - seconds.len() / 3..])
    };
    let warming = median(&kept.iter().filter(|seconds| seconds.len() >= 6).map(drift).collect::<Vec<_>>());
    Observed {
        values: sorted(&observations),
        summary,
        processes: kept.len(),
        dropped: processes.iter().map(|process| process.values.len()).sum::<usize>()
            - kept.iter().map(Vec::len).sum::<usize>(),
        warming: if quantity == Quantity::Rate { 1.0 / warming } else { warming },
    }
}

/// The 95% interval of the difference of the means, and the p-value.
fn welch(old: Spread, new: Spread) -> ([f64; 2], f64) {
    let [old_variance, new_variance] = [old, new].map(|side| side.squares / (side.n - 1.0) / side.n);
    let difference = new.mean - old.mean;
    let error = (old_variance + new_variance).sqrt();
    let freedom = error.powi(4) / (old_variance.powi(2) / (old.n - 1.0) + new_variance.powi(2) / (new.n - 1.0));
    match StudentsT::new(0.0, 1.0, freedom) {
        Ok(student) if error > 0.0 => {
            let reach = student.inverse_cdf(1.0 - LEVEL / 2.0) * error;
            ([difference - reach, difference + reach], two_sided(difference / error, freedom))
        }
        _ => ([difference; 2], f64::from(difference == 0.0)),
    }
}

fn notes(side: &Observed, name: &str, margin: f64) -> impl Iterator<Item = String> {
    let percent = (100.0 * margin.max(LONE_MARGIN)).round();
    let lack = match (side.count(), side.processes) {
        (0, _) => Some(format!("no time ({name})")),
        (1, _) => Some(format!("one value ({name})")),
        (_, 1) => Some(format!(
            "one process ({name}): changes under {percent}% are not called; run the harness 5 times or more and pass every file"
        )),
        _ => None,
    };
    let dropped = (side.dropped > 0)
        .then(|| format!("{} values dropped ({name}), as they are missing or not above 0", side.dropped));
    [lack, dropped, (side.warming > 1.0 + margin).then(|| format!("still warming up ({name})"))].into_iter().flatten()
}
