//! Tests on ranks: Kruskal-Wallis for any difference among groups, and Conover-Iman for which pairs differ.

use anyhow::{Result, ensure};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::holm;
use super::sample::{Test, pairs, two_sided};
use crate::api::limits;

pub struct Ranks {
    groups: Vec<RankedSample>,
    count: usize,
    /// The sum of squared distances from the mean rank. Tied values share their average rank.
    spread: f64,
    /// The part of that which lies within the groups.
    spread_within: f64,
}

struct RankedSample {
    count: f64,
    mean_rank: f64,
}

pub struct Comparison {
    pub groups: [usize; 2],
    pub t: f64,
    /// Two-sided, not corrected.
    pub p: f64,
    pub p_holm: f64,
}

impl Ranks {
    /// No group may be empty or hold NaN.
    pub fn new(groups: &[Vec<f64>]) -> Result<Self> {
        ensure!(groups.len() <= limits::COMPARED, "{} groups are past the limit of {}", groups.len(), limits::COMPARED);
        let mut sample: Vec<_> = groups
            .iter()
            .enumerate()
            .flat_map(|(group, values)| values.iter().map(move |&value| (group, value)))
            .collect();
        sample.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        let mut by_group = vec![Vec::new(); groups.len()];
        let mut below = 0;
        for ties in sample.chunk_by(|a, b| a.1 == b.1) {
            ties.iter().for_each(|&(group, _)| by_group[group].push(below as f64 + (ties.len() + 1) as f64 / 2.0));
            below += ties.len();
        }
        let mut ranks = Ranks { groups: Vec::new(), count: sample.len(), spread: 0.0, spread_within: 0.0 };
        for own in by_group {
            let spread_around = |centre: f64| own.iter().map(|rank| (rank - centre).powi(2)).sum::<f64>();
            let count = own.len() as f64;
            let mean_rank = own.iter().sum::<f64>() / own.len() as f64;
            ranks.spread += spread_around(ranks.middle());
            ranks.spread_within += spread_around(mean_rank);
            ranks.groups.push(RankedSample { count, mean_rank });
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

    fn t(&self, a: usize, b: usize) -> f64 {
        let a = &self.groups[a];
        let b = &self.groups[b];
        (a.mean_rank - b.mean_rank).abs()
            / (self.spread_within / self.freedom() * (1.0 / a.count + 1.0 / b.count)).sqrt()
    }

    fn freedom(&self) -> f64 {
        (self.count - self.groups.len()) as f64
    }

    fn p(&self, t: f64) -> f64 {
        if self.is_testable() { two_sided(t, self.freedom()) } else { f64::NAN }
    }

    /// Each pair of groups once, in their order.
    pub fn conover_iman(&self) -> Vec<Comparison> {
        let each = || pairs(self.groups.len()).map(|pair @ [a, b]| (pair, self.t(a, b)));
        let p: Vec<f64> = each().map(|(_, t)| self.p(t)).collect();
        each()
            .zip(holm::corrected(&p))
            .zip(p)
            .map(|(((groups, t), p_holm), p)| Comparison { groups, t, p, p_holm })
            .collect()
    }

    /// Each group's p against one of them, plain and corrected over all pairs. The pairs share their degrees of
    /// freedom, so t puts them in order, and few of the others' p are needed.
    pub fn against(&self, best: usize) -> Vec<[f64; 2]> {
        let mut all: Vec<_> =
            pairs(self.groups.len()).map(|pair @ [a, b]| (self.t(a, b), pair)).filter(|(t, _)| !t.is_nan()).collect();
        all.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let places = || (0..all.len()).filter(|&place| self.is_testable() && all[place].1.contains(&best));
        let mut found = vec![[f64::NAN; 2]; self.groups.len()];
        for (place, corrected) in places().zip(holm::corrected_at(places(), all.len(), |place| self.p(all[place].0))) {
            let (t, [a, b]) = all[place];
            found[a + b - best] = [self.p(t), corrected];
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::api::testing::seeded;

    #[test]
    fn h_is_the_textbooks_with_its_correction_for_ties() {
        // Ranks 1, 2.5 and 2.5, 4: H = (12 / 20 * (3.5² + 6.5²) / 2 - 15) / (1 - 6 / 60).
        assert!(
            (Ranks::new(&[vec![1.0, 2.0], vec![2.0, 3.0]]).unwrap().kruskal_wallis().statistic - 1.5).abs() < 1e-12
        );
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn only_the_order_counts_and_one_groups_pairs_are_those_among_all(groups in vec(vec(0..12_i32, 2..7), 2..6)) {
            let ranks = |scale: fn(f64) -> f64| Ranks::new(&groups.iter().map(|own| own.iter().map(|&x| scale(x.into())).collect()).collect::<Vec<_>>()).unwrap();
            let all = ranks(|x| x).conover_iman().into_iter().filter(|pair| pair.groups[0] == 0).map(|pair| [pair.p, pair.p_holm]);
            for (expected, found) in all.flatten().zip(ranks(f64::exp).against(0)[1..].concat()) {
                prop_assert!((expected - found).abs() < 1e-12 || expected.is_nan() && found.is_nan());
            }
        }
    }
}
