//! The contest of anyone's values, among which may be infinity and NaN, as where a training run diverged.

use anyhow::Result;

use super::contest::Rules;
use super::median::{log_median_error, median, ratio_interval};

/// Ranks and medians need numbers in order. These stand for infinity, and for NaN, which is worse still.
const INFINITE_COST: f64 = 1e300;
const UNDEFINED_COST: f64 = 1e304;

pub struct Placing {
    pub n: usize,
    /// `None` without values.
    pub median: Option<f64>,
    pub rank: Option<usize>,
    pub is_tied: Option<bool>,
    /// Its median over the best's, and the ends of that ratio's interval. NaN where there is none.
    pub ratio: f64,
    pub interval: [f64; 2],
}

pub fn placings(samples: &[Vec<f64>], level: f64, is_higher_better: bool) -> Result<Vec<Placing>> {
    let sign = if is_higher_better { -1.0 } else { 1.0 };
    let cost = |&value: &f64| {
        if value.is_nan() { UNDEFINED_COST } else { (sign * value).clamp(-INFINITE_COST, INFINITE_COST) }
    };
    let value = |cost: f64| match cost {
        _ if cost > INFINITE_COST => f64::NAN,
        _ if cost.abs() >= INFINITE_COST / 2.0 => sign * cost * f64::INFINITY,
        _ => sign * cost,
    };
    let costs: Vec<Vec<f64>> = samples.iter().map(|sample| sample.iter().map(cost).collect()).collect();
    let standings = Rules::new("ranks", level, 0.0)?.judge(&costs.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    let figures = |costs: &Vec<f64>| {
        let error = log_median_error(&costs.iter().map(|cost| sign * cost).collect::<Vec<_>>());
        (value(median(costs)), error)
    };
    let figures: Vec<(f64, f64)> = costs.iter().map(figures).collect();
    let best = standings.iter().position(|standing| standing.rank == Some(1));
    let (best_median, best_error) = best.map_or((f64::NAN, f64::NAN), |best| figures[best]);
    let mut placings = Vec::new();
    for ((sample, standing), (median, error)) in samples.iter().zip(standings).zip(figures) {
        let ratio = if median > 0.0 && best_median > 0.0 { median / best_median } else { f64::NAN };
        placings.push(Placing {
            n: sample.len(),
            median: (!sample.is_empty()).then_some(median),
            rank: standing.rank,
            is_tied: standing.is_tied,
            ratio,
            interval: if standing.rank == Some(1) { [ratio; 2] } else { ratio_interval(ratio, error, best_error) },
        });
    }
    Ok(placings)
}
