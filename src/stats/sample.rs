//! Samples of plain numbers. NaN in a sample is a missing value, and NaN as a result means "undefined".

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
