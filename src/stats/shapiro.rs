//! The Shapiro-Wilk test of normality, by Royston's approximations (algorithm AS R94), whose constants these are.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use statrs::distribution::{ContinuousCDF, Normal};

use super::sample::{Test, sorted};

/// Undefined below three values, and when all are equal.
pub fn shapiro_wilk(sample: &[f64]) -> Test {
    let values = sorted(sample);
    let n = values.len();
    if n < 3 || values[0] == values[n - 1] || !(values[n - 1] - values[0]).is_finite() {
        return Test::undefined(n);
    }
    let mean = values.iter().sum::<f64>() / n as f64;
    let spread: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let slope: f64 =
        weights(n).iter().enumerate().map(|(index, weight)| weight * (values[n - 1 - index] - values[index])).sum();
    let w = (slope * slope / spread).min(1.0);
    Test { statistic: w, p: p_value(w, n), n }
}

/// The weights of the upper half of the sample, largest first. The lower half mirrors them.
fn weights(n: usize) -> Vec<f64> {
    const CORRECTIONS: [[f64; 6]; 2] = [
        [0.0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056],
        [0.0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633],
    ];
    if n == 3 {
        return vec![FRAC_1_SQRT_2];
    }
    let score = |index: usize| -Normal::standard().inverse_cdf((index as f64 + 0.625) / (n as f64 + 0.25));
    let scores: Vec<f64> = (0..n / 2).map(score).collect();
    let squares = |half: &[f64]| 2.0 * half.iter().map(|value| value * value).sum::<f64>();
    // The outermost weights are fitted; the rest are scaled so that all the squares add up to 1.
    let (outer, inner) = scores.split_at(if n > 5 { 2 } else { 1 });
    let fit = |(score, correction): (&f64, &[f64; 6])| {
        score / squares(&scores).sqrt() + polynomial(correction, (n as f64).powf(-0.5))
    };
    let mut weights: Vec<f64> = outer.iter().zip(&CORRECTIONS).map(fit).collect();
    let scale = ((1.0 - squares(&weights)) / squares(inner)).sqrt();
    weights.extend(inner.iter().map(|score| score * scale));
    weights
}

fn p_value(w: f64, n: usize) -> f64 {
    let size = n as f64;
    let log_rest = (1.0 - w).ln();
    let (normalised, mean, log_deviation) = match n {
        3 => return (6.0 / PI * (w.sqrt().asin() - PI / 3.0)).max(0.0),
        4..=11 => (
            -(polynomial(&[-2.273, 0.459], size) - log_rest).max(0.0).ln(),
            polynomial(&[0.544, -0.39978, 0.025054, -6.714e-4], size),
            polynomial(&[1.3822, -0.77857, 0.062767, -0.0020322], size),
        ),
        _ => (
            log_rest,
            polynomial(&[-1.5861, -0.31082, -0.083751, 0.0038915], size.ln()),
            polynomial(&[-0.4803, -0.082676, 0.0030302], size.ln()),
        ),
    };
    Normal::standard().sf((normalised - mean) / log_deviation.exp())
}

/// Lowest power first.
fn polynomial(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
}
