//! Mergeable summaries: however some values are split, their merged summaries give the figures of all of them.

use anyhow::{Result, ensure};

use super::histogram::{Histogram, bucket};

/// NaN and the infinities are counted apart, so that every stored number is finite and survives JSON.
#[derive(Default)]
pub struct Summary {
    pub nulls: i64,
    pub nans: i64,
    pub negative_infinities: i64,
    pub positive_infinities: i64,
    /// All that follows is of the finite values only.
    pub finite: i64,
    pub sum: f64,
    /// What rounding has taken from `sum`.
    pub comp: f64,
    /// The sum of squared distances from the mean.
    pub m2: f64,
    /// The least and the greatest.
    pub range: Option<(f64, f64)>,
    pub histogram: Histogram,
}

impl Summary {
    /// NaN stands for NULL here. Sorted, the values of a bucket come together, and the order in which threads
    /// brought them does not matter.
    pub fn of(values: &[f64]) -> Self {
        let (mut finite, others): (Vec<f64>, Vec<f64>) = values.iter().partition(|value| value.is_finite());
        finite.sort_unstable_by(f64::total_cmp);
        let mut summary = Summary::default();
        let mut rest = &finite[..];
        others.into_iter().for_each(|value| summary.add(Some(value).filter(|value| !value.is_nan())));
        while let Some(&least) = rest.first() {
            let own = bucket(least);
            let near = rest.iter().take_while(|&&value| value - least <= 0.02 * least.abs()).count();
            let together;
            (together, rest) = rest.split_at(rest[..near].partition_point(|&value| bucket(value) == own));
            let count = together.len() as f64;
            let above = together.iter().map(|value| value - least).sum::<f64>();
            let sum = count * least + above;
            let m2 = together.iter().map(|value| (value - least - above / count).powi(2)).sum();
            summary.merge_moments(&Summary {
                finite: count as i64,
                sum,
                m2,
                range: Some((least, together[together.len() - 1])),
                ..Summary::default()
            });
            summary.histogram.add(own, count as i64);
        }
        summary
    }

    pub fn add(&mut self, value: Option<f64>) {
        match value {
            None => self.nulls += 1,
            Some(f64::NEG_INFINITY) => self.negative_infinities += 1,
            Some(f64::INFINITY) => self.positive_infinities += 1,
            Some(value) if value.is_nan() => self.nans += 1,
            Some(value) => {
                self.merge_moments(&Summary {
                    finite: 1,
                    sum: value,
                    range: Some((value, value)),
                    ..Summary::default()
                });
                self.histogram.add(bucket(value), 1);
            }
        }
    }

    /// Rounding depends on the order of the parts, and threads bring them in any, so they are put in a fixed one.
    pub fn merged(mut parts: Vec<Summary>) -> Self {
        parts.sort_unstable_by_key(|part| (part.finite, [part.sum, part.comp, part.m2].map(f64::to_bits)));
        let mut merged = Summary::default();
        parts.iter().for_each(|part| merged.merge(part));
        merged
    }

    fn merge(&mut self, other: &Summary) {
        self.nulls += other.nulls;
        self.nans += other.nans;
        self.negative_infinities += other.negative_infinities;
        self.positive_infinities += other.positive_infinities;
        self.merge_moments(other);
        other.histogram.iter().for_each(|(bucket, count)| self.histogram.add(bucket, count));
    }

    /// Neumaier's compensated sum, and Chan's update of the squared distances.
    fn merge_moments(&mut self, other: &Summary) {
        let own_count = self.finite as f64;
        let other_count = other.finite as f64;
        if self.finite > 0 && other.finite > 0 {
            let distance = (other.sum + other.comp) / other_count - (self.sum + self.comp) / own_count;
            self.m2 += distance * distance * (own_count * other_count / (own_count + other_count));
        }
        self.m2 += other.m2;
        let sum = self.sum + other.sum;
        let (big, small) =
            if self.sum.abs() >= other.sum.abs() { (self.sum, other.sum) } else { (other.sum, self.sum) };
        self.comp = if sum.is_finite() { self.comp + other.comp + ((big - sum) + small) } else { 0.0 };
        self.sum = sum;
        self.finite += other.finite;
        self.range = self.range.into_iter().chain(other.range).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }

    /// The values that are not NULL.
    pub fn n(&self) -> i64 {
        self.finite + self.nans + self.negative_infinities + self.positive_infinities
    }

    pub fn total(&self) -> Option<f64> {
        let others = [
            (self.nans, f64::NAN),
            (self.negative_infinities, f64::NEG_INFINITY),
            (self.positive_infinities, f64::INFINITY),
        ];
        let present = others.into_iter().filter(|&(count, _)| count > 0);
        (self.n() > 0).then(|| present.fold(self.sum + self.comp, |sum, (_, value)| sum + value))
    }

    pub fn mean(&self) -> Option<f64> {
        Some(self.total()? / self.n() as f64)
    }

    /// `lost` is 1 for a sample and 0 for a population.
    pub fn variance(&self, lost: i64) -> Option<f64> {
        (self.n() > lost).then(|| if self.n() > self.finite { f64::NAN } else { self.m2 / (self.n() - lost) as f64 })
    }

    /// Interpolates between ranks as `quantile_cont` does. Exact at 0 and 1, which give the least and the greatest.
    pub fn quantile(&self, share: f64) -> Result<Option<f64>> {
        ensure!((0.0..=1.0).contains(&share), "a quantile must be from 0 to 1, found {share}");
        let place = share * (self.n() - 1) as f64;
        let lower = self.at_rank(place.floor() as i64);
        let upper = self.at_rank(place.ceil() as i64);
        Ok((self.n() > 0)
            .then(|| if place.fract() == 0.0 { lower } else { lower * (1.0 - place.fract()) + upper * place.fract() }))
    }

    /// In DuckDB's order, where NaN is the greatest.
    fn at_rank(&self, rank: i64) -> f64 {
        match (rank - self.negative_infinities, self.range) {
            (..0, _) => f64::NEG_INFINITY,
            (0, Some((least, _))) => least,
            (rank, Some((_, greatest))) if rank == self.finite - 1 => greatest,
            (rank, Some((least, greatest))) if rank < self.finite => {
                self.histogram.at_rank(rank).clamp(least, greatest)
            }
            (rank, _) if rank < self.finite + self.positive_infinities => f64::INFINITY,
            _ => f64::NAN,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::api::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn however_values_are_split_their_summaries_merge_to_the_same(parts in prop::collection::vec(prop::collection::vec(-40..400_i32, 1..60), 1..5)) {
            let values: Vec<f64> = parts.concat().into_iter().map(f64::from).collect();
            let merged = Summary::merged(parts.iter().map(|part| Summary::of(&part.iter().map(|&value| value.into()).collect::<Vec<_>>())).collect());
            let mut added = Summary::default();
            values.iter().for_each(|&value| added.add(Some(value)));
            let n = values.len() as f64;
            let sum = values.iter().sum::<f64>();
            let squares = values.iter().map(|value| value * value).sum::<f64>() - sum * sum / n;
            prop_assert_eq!((merged.finite as f64, merged.sum + merged.comp, merged.range), (n, sum, added.range));
            prop_assert!((merged.m2 - squares).abs() < 1e-6 && merged.histogram.iter().eq(added.histogram.iter()));
        }
    }
}
