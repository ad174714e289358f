//! Statistics over plain numbers. NaN in a sample is a missing value, and NaN as a result means "undefined".

mod describe;
mod median;
mod ranks;
mod shapiro;

pub use describe::{Description, describe};
use median::log_median_error;
pub use median::median;
pub use ranks::{Comparison, Ranks};
pub use shapiro::shapiro_wilk;

pub struct Test {
    pub statistic: f64,
    pub p: f64,
    /// The values that took part.
    pub n: usize,
}

impl Test {
    fn undefined(n: usize) -> Self {
        Test { statistic: f64::NAN, p: f64::NAN, n }
    }
}

fn present(sample: &[f64]) -> Vec<f64> {
    sample.iter().copied().filter(|value| !value.is_nan()).collect()
}

fn sorted(sample: &[f64]) -> Vec<f64> {
    let mut values = present(sample);
    values.sort_unstable_by(f64::total_cmp);
    values
}
