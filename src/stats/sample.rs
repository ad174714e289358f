//! Samples of plain numbers. NaN in a sample is a missing value, and NaN as a result means "undefined".

use statrs::distribution::{ContinuousCDF, StudentsT};

#[derive(Clone, Copy)]
pub struct Test {
    pub statistic: f64,
    pub p: f64,
    /// The values that took part.
    pub n: usize,
}

impl Test {
    pub fn undefined(n: usize) -> Self {
        Test { statistic: f64::NAN, p: f64::NAN, n }
    }
}

pub fn present(sample: &[f64]) -> Vec<f64> {
    sample.iter().copied().filter(|value| !value.is_nan()).collect()
}

pub fn sorted(sample: &[f64]) -> Vec<f64> {
    let mut values = present(sample);
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Each pair among `count` once.
pub fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| [a, b]))
}

/// The p-value of Student's t.
pub fn two_sided(t: f64, freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| !t.is_nan()).map_or(f64::NAN, |student| 2.0 * student.sf(t.abs()))
}

#[derive(Clone, Copy)]
pub struct Spread {
    pub n: f64,
    pub mean: f64,
    /// The sum of squared distances from the mean.
    pub squares: f64,
}

impl Spread {
    pub fn of(values: &[f64]) -> Self {
        let n = values.len() as f64;
        let first = values.first().copied().unwrap_or(f64::NAN);
        // Taken from the first, so that equal values have no spread at all.
        let mean = first + values.iter().map(|value| value - first).sum::<f64>() / n;
        Spread { n, mean, squares: values.iter().map(|value| (value - mean).powi(2)).sum() }
    }
}
