//! What fitting learns from some rows. The states of a table's parts, merged in order, are the state of the whole.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::categories::{Categories, Numeral};
use super::document::Document;
use super::encoder::{BinMethod, Encoder};
use super::spec::{Impute, Plan, Spec, Transform};

#[derive(Serialize, Deserialize)]
pub struct FitState {
    pub spec: serde_json::Value,
    /// All of the table's columns.
    pub columns: Vec<String>,
    /// One for each of `columns`.
    pub statistics: Vec<Statistics>,
}

/// Of the values that are not missing. Only what the column's plan needs is gathered.
#[derive(Default, Serialize, Deserialize)]
pub struct Statistics {
    /// In order of first appearance.
    pub tokens: Categories,
    /// One for each of `tokens`.
    pub token_counts: Vec<u64>,
    /// Whether the tokens are known to be text. Otherwise those of two parts are one if they are the same number.
    #[serde(default)]
    pub is_text: bool,
    pub count: u64,
    pub sum: f64,
    /// The least and the greatest.
    pub range: Option<(f64, f64)>,
    /// The distinct values in order, each with its count.
    pub values: Vec<(f64, u64)>,
}

impl Document for FitState {
    const KIND: &str = "fit state";
    const VERSION: u32 = 1;

    fn validate(&self) -> Result<()> {
        let is_whole = |column: &Statistics| column.tokens.names().len() == column.token_counts.len();
        ensure!(
            self.statistics.len() == self.columns.len() && self.statistics.iter().all(is_whole),
            "its lists differ in length"
        );
        Ok(())
    }
}

impl FitState {
    /// Adds the rows that came after this state's.
    pub fn merge(mut self, later: FitState) -> Result<FitState> {
        ensure!(self.spec == later.spec, "states of different specs cannot be merged");
        ensure!(
            self.columns == later.columns,
            "states of different columns cannot be merged: {:?} and {:?}",
            self.columns,
            later.columns
        );
        self.statistics.iter_mut().zip(later.statistics).for_each(|(own, later)| own.merge(later));
        Ok(self)
    }
}

impl Statistics {
    pub fn add_token(&mut self, token: &str, count: u64) {
        let position = self.tokens.insert(token);
        self.token_counts.resize(self.tokens.names().len(), 0);
        self.token_counts[position] += count;
    }

    pub fn set_values(&mut self, values: &[f64]) {
        // Integers sort much faster than floats. This maps the one order onto the other, and is its own inverse.
        let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
        let mut keys: Vec<i64> = values.iter().map(|value| flip(value.to_bits() as i64)).collect();
        keys.sort_unstable();
        self.values = keys
            .chunk_by(|a, b| a == b)
            .map(|equal| (f64::from_bits(flip(equal[0]) as u64), equal.len() as u64))
            .collect();
    }

    fn merge(&mut self, later: Statistics) {
        self.is_text |= later.is_text;
        let by_value = if self.is_text { Default::default() } else { self.tokens.by_value() };
        for (token, count) in later.tokens.names().iter().zip(later.token_counts) {
            match self.tokens.position(token).or_else(|| by_value.get(&Numeral::of(token)?).copied()) {
                Some(position) => self.token_counts[position] += count,
                None => self.add_token(token, count),
            }
        }
        self.count += later.count;
        self.sum += later.sum;
        self.range = self.range.into_iter().chain(later.range).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        self.values.extend(later.values);
        self.values.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.values = self
            .values
            .chunk_by(|a, b| a.0 == b.0)
            .map(|equal| (equal[0].0, equal.iter().map(|value| value.1).sum()))
            .collect();
    }

    /// The encoder and the fill value.
    pub(super) fn finish(self, plan: &Plan, spec: &Spec) -> Result<(Encoder, Option<String>)> {
        let fill = plan
            .impute
            .as_ref()
            .map(|impute| self.fill(impute).context("it has no values to impute from"))
            .transpose()?;
        let encoder = match plan.transform {
            Transform::Pass => Encoder::Pass,
            Transform::Hash(buckets) => Encoder::Hash { buckets },
            Transform::Bin(method, bins) => {
                Encoder::Bin { method, edges: self.edges(method, bins).context("it has no values to fit bins to")? }
            }
            Transform::Recode => {
                let mut categories = if spec.is_sorted { sorted(self.tokens) } else { self.tokens };
                fill.iter().for_each(|fill| _ = categories.insert(fill));
                Encoder::Recode { categories }
            }
        };
        Ok((encoder, fill))
    }

    fn fill(&self, impute: &Impute) -> Option<String> {
        match impute {
            Impute::Constant(value) => Some(value.clone()),
            Impute::Mean => (self.count > 0).then(|| (self.sum / self.count as f64).to_string()),
            // Of equals `max_by_key` takes the last, so going backwards gives the first to appear.
            Impute::Mode => self
                .tokens
                .names()
                .iter()
                .zip(&self.token_counts)
                .rev()
                .max_by_key(|mode| mode.1)
                .map(|mode| mode.0.clone()),
        }
    }

    fn edges(&self, method: BinMethod, bins: usize) -> Option<Vec<f64>> {
        let (least, greatest) = self.range?;
        if method == BinMethod::Width {
            let bins = if least == greatest { 1 } else { bins };
            let inner = (0..bins).map(|edge| (least + edge as f64 * (greatest - least) / bins as f64).min(greatest));
            return Some(inner.chain([greatest]).collect());
        }
        let mut values = self.values.iter();
        let mut reached = (least, 0);
        let mut edges = vec![least];
        for bin in 1..=bins as u128 {
            while u128::from(reached.1) < (u128::from(self.count) * bin).div_ceil(bins as u128) {
                let &(value, count) = values.next()?;
                reached = (value, reached.1 + count);
            }
            edges.push(reached.0);
        }
        Some(edges)
    }
}

/// By value if all are numbers, so that 2 comes before 10, and else as text.
fn sorted(tokens: Categories) -> Categories {
    let mut names: Vec<String> = tokens.into();
    names.sort_unstable();
    if names.iter().all(|name| name.parse::<f64>().is_ok()) {
        let number = |name: &String| name.parse().unwrap_or(f64::NAN);
        names.sort_by(|a, b| number(a).total_cmp(&number(b)));
    }
    names.try_into().unwrap_or_default()
}
