//! Tests on means: one-way ANOVA for any difference among groups, and Student's t for which pairs differ.

use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::holm;
use super::sample::{Spread, Test, pairs, two_sided};

pub fn anova(groups: &[Spread]) -> Test {
    let sum = |term: &dyn Fn(&Spread) -> f64| groups.iter().map(term).sum::<f64>();
    let n = sum(&|group| group.n);
    let count = groups.len() as f64;
    let mean = sum(&|group| group.n * group.mean) / n;
    let f = sum(&|group| group.n * (group.mean - mean).powi(2))
        / (count - 1.0)
        / (sum(&|group| group.squares) / (n - count));
    match FisherSnedecor::new(count - 1.0, n - count) {
        Ok(fisher) if !f.is_nan() => Test { statistic: f, p: fisher.sf(f), n: n as usize },
        _ => Test::undefined(n as usize),
    }
}

/// Each group's p against one of them, plain and corrected over all pairs. Each pair pools its own variance.
pub fn against(groups: &[Spread], best: usize) -> Vec<[f64; 2]> {
    let student = |[a, b]: [Spread; 2]| {
        let freedom = a.n + b.n - 2.0;
        two_sided((a.mean - b.mean) / ((a.squares + b.squares) / freedom * (1.0 / a.n + 1.0 / b.n)).sqrt(), freedom)
    };
    let p: Vec<f64> = pairs(groups.len()).map(|pair| student(pair.map(|group| groups[group]))).collect();
    let mut found = vec![[f64::NAN; 2]; groups.len()];
    for ([a, b], both) in
        pairs(groups.len()).zip(p.iter().zip(holm::corrected(&p))).filter(|(pair, _)| pair.contains(&best))
    {
        found[a + b - best] = [*both.0, both.1];
    }
    found
}
