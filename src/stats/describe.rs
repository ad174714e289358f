//! The figures that describe a sample.

use statrs::statistics::Statistics;

use super::median::{log_median_error, median};
use super::sample::sorted;

pub struct Description {
    pub n: usize,
    pub median: f64,
    pub mean: f64,
    pub stddev: f64,
    /// The least value, the first and third quartiles, and the greatest.
    pub range: [f64; 4],
    pub log_median_error: f64,
}

/// The values are sorted first, so that even the last bits do not depend on the order in which threads brought them.
pub fn describe(sample: &[f64]) -> Description {
    let values = sorted(sample);
    let quantile = |share: f64| {
        let place = share * values.len().saturating_sub(1) as f64;
        let at = |place: f64| values.get(place as usize).copied().unwrap_or(f64::NAN);
        at(place.floor()) + place.fract() * (at(place.ceil()) - at(place.floor()))
    };
    Description {
        n: values.len(),
        median: median(&values),
        mean: values.iter().mean(),
        stddev: values.iter().std_dev(),
        range: [0.0, 0.25, 0.75, 1.0].map(quantile),
        log_median_error: log_median_error(&values),
    }
}
