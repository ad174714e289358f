//! The median, and how uncertain it is.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal};

use super::sample::{present, sorted};

pub fn median(sample: &[f64]) -> f64 {
    let mut values = present(sample);
    let count = values.len();
    if count == 0 {
        return f64::NAN;
    }
    let (below, &mut upper, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    if count % 2 == 1 { upper } else { below.iter().copied().fold(f64::NEG_INFINITY, f64::max).midpoint(upper) }
}

/// The standard error of the logarithm of the median, by Price and Bonett's method: the width of a distribution-free
/// interval between two order statistics, divided by the normal quantiles that match its exact coverage.
pub fn log_median_error(sample: &[f64]) -> f64 {
    let values = sorted(sample);
    let count = values.len();
    let rank = (((count + 1) as f64 / 2.0 - (count as f64).sqrt()).round() as usize).max(1);
    match Binomial::new(0.5, count as u64) {
        Ok(below_median) if count >= 2 && values[rank - 1] > 0.0 => {
            let z = Normal::standard().inverse_cdf(1.0 - below_median.cdf(rank as u64 - 1));
            (values[count - rank].ln() - values[rank - 1].ln()) / (2.0 * z)
        }
        _ => f64::NAN,
    }
}

/// The 95% interval of a ratio of two medians, from the standard errors of their logarithms.
pub fn ratio_interval(ratio: f64, error: f64, other_error: f64) -> [f64; 2] {
    const NORMAL_975: f64 = 1.959963984540054;
    let reach = (NORMAL_975 * error.hypot(other_error)).exp();
    [ratio / reach, ratio * reach]
}
