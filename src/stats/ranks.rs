//! Tests on ranks: Kruskal-Wallis for any difference among groups, and Conover-Iman for which pairs differ.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use statrs::distribution::{ChiSquared, ContinuousCDF, StudentsT};

use super::sample::Test;
use crate::api::limits;

pub struct Ranks {
    /// In the order of their labels.
    groups: Vec<RankedSample>,
    count: usize,
    /// The sum of squared distances from the mean rank. Tied values share their average rank.
    spread: f64,
    /// The part of that which lies within the groups.
    spread_within: f64,
}

struct RankedSample {
    label: String,
    count: f64,
    mean_rank: f64,
}

pub struct Comparison {
    pub labels: [String; 2],
    pub t: f64,
    /// Two-sided, not corrected.
    pub p: f64,
    pub p_holm: f64,
}

impl Ranks {
    pub fn new<'a>(sample: impl Iterator<Item = (&'a str, f64)>) -> Result<Self> {
        let mut sample: Vec<_> = sample.filter(|(_, value)| !value.is_nan()).collect();
        sample.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        let (mut by_label, mut below) = (BTreeMap::<&str, Vec<f64>>::new(), 0);
        for ties in sample.chunk_by(|a, b| a.1 == b.1) {
            for (label, _) in ties {
                by_label.entry(label).or_default().push(below as f64 + (ties.len() + 1) as f64 / 2.0);
            }
            below += ties.len();
        }
        ensure!(
            by_label.len() <= limits::COMPARED,
            "{} groups are past the limit of {}",
            by_label.len(),
            limits::COMPARED
        );
        let mut ranks = Ranks { groups: Vec::new(), count: sample.len(), spread: 0.0, spread_within: 0.0 };
        for (label, own) in by_label {
            let spread_around = |centre: f64| own.iter().map(|rank| (rank - centre).powi(2)).sum::<f64>();
            let (count, mean_rank) = (own.len() as f64, own.iter().sum::<f64>() / own.len() as f64);
            ranks.spread += spread_around(ranks.middle());
            ranks.spread_within += spread_around(mean_rank);
            ranks.groups.push(RankedSample { label: label.into(), count, mean_rank });
        }
        Ok(ranks)
    }

    fn middle(&self) -> f64 {
        (self.count + 1) as f64 / 2.0
    }

    /// False with one group, one value in each group, or all values equal.
    fn is_testable(&self) -> bool {
        self.groups.len() > 1 && self.count > self.groups.len() && self.spread > 0.0
    }

    /// H as a ratio of spreads, which equals the textbook's sum of squared rank sums with its correction for ties.
    pub fn kruskal_wallis(&self) -> Test {
        let between: f64 =
            self.groups.iter().map(|group| group.count * (group.mean_rank - self.middle()).powi(2)).sum();
        match ChiSquared::new(self.groups.len() as f64 - 1.0) {
            Ok(chi_squared) if self.is_testable() => {
                let h = (self.count - 1) as f64 * between / self.spread;
                Test { statistic: h, p: chi_squared.sf(h), n: self.count }
            }
            _ => Test::undefined(self.count),
        }
    }

    /// Each pair of groups once, in the order of their labels.
    pub fn conover_iman(&self) -> Vec<Comparison> {
        let freedom = (self.count - self.groups.len()) as f64;
        let student = StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| self.is_testable());
        let mut pairs = Vec::new();
        for (index, a) in self.groups.iter().enumerate() {
            for b in &self.groups[index + 1..] {
                let error = (self.spread_within / freedom * (1.0 / a.count + 1.0 / b.count)).sqrt();
                let t = (a.mean_rank - b.mean_rank).abs() / error;
                let p = student.filter(|_| !t.is_nan()).map_or(f64::NAN, |student| 2.0 * student.sf(t));
                pairs.push(Comparison { labels: [a.label.clone(), b.label.clone()], t, p, p_holm: f64::NAN });
            }
        }
        correct_by_holm(&mut pairs);
        pairs
    }
}

fn correct_by_holm(pairs: &mut [Comparison]) {
    let mut tested: Vec<&mut Comparison> = pairs.iter_mut().filter(|pair| !pair.p.is_nan()).collect();
    tested.sort_by(|a, b| a.p.total_cmp(&b.p));
    let (count, mut highest) = (tested.len(), 0.0_f64);
    for (index, pair) in tested.into_iter().enumerate() {
        highest = highest.max(pair.p * (count - index) as f64).min(1.0);
        pair.p_holm = highest;
    }
}
