//! A histogram with logarithmic buckets, in which every value is within 0.5% of its bucket's middle.

use std::collections::BTreeMap;

/// The ratio of a bucket's edges. The error is at most (GROWTH - 1) / (GROWTH + 1). Part of the stored format.
const GROWTH: f64 = 1.01;
/// Keeps the number of the smallest double's bucket above 0. Part of the stored format.
const OFFSET: f64 = 100_000.0;

/// Buckets are numbered in the order of their values: below 0 for negative ones, and 0 for zero alone.
pub fn bucket(value: f64) -> i32 {
    if value == 0.0 { 0 } else { ((value.abs().ln() / GROWTH.ln()).ceil() + OFFSET).copysign(value) as i32 }
}

fn middle(bucket: i32) -> f64 {
    let lower_edge = GROWTH.powf(f64::from(bucket).abs() - OFFSET - 1.0);
    lower_edge * (2.0 * GROWTH / (GROWTH + 1.0)) * f64::from(bucket.signum())
}

#[derive(Default)]
pub struct Histogram(BTreeMap<i32, i64>);

impl Histogram {
    pub fn add(&mut self, bucket: i32, count: i64) {
        *self.0.entry(bucket).or_default() += count;
    }

    /// Buckets and their counts, in order.
    pub fn iter(&self) -> impl Iterator<Item = (i32, i64)> {
        self.0.iter().map(|(&bucket, &count)| (bucket, count))
    }

    /// Roughly the value that has `rank` others below it.
    pub fn at_rank(&self, mut rank: i64) -> f64 {
        let holds_rank = |&(_, count): &(i32, i64)| {
            rank -= count;
            rank < 0
        };
        self.iter().find(holds_rank).map_or(f64::NAN, |(bucket, _)| middle(bucket))
    }
}
