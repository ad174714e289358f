//! The measured times of a run, flat in memory, with their shape beside them. NaN is a missing time.

use anyhow::{Context, Result};

use super::cell::Stored;
use crate::api::{Type, Value};

/// `T_iter`: group, then iteration.
#[derive(Clone, Default)]
pub struct IterTimes {
    /// Iterations per group.
    pub counts: Vec<usize>,
    /// Empty when only the counts were asked for.
    pub values: Vec<f64>,
}

/// `T_stages`: group, then iteration, then stage.
#[derive(Clone, Default)]
pub struct StageTimes {
    /// Per group. Neighbouring blocks differ in `stages`, and none is empty.
    pub shape: Vec<Vec<Tile>>,
    pub values: Vec<f64>,
}

/// Consecutive iterations with the same number of stages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    pub iterations: usize,
    pub stages: usize,
}

impl Tile {
    pub fn append_to(self, blocks: &mut Vec<Tile>) {
        match blocks.last_mut() {
            _ if self.iterations == 0 => {}
            Some(last) if last.stages == self.stages => last.iterations += self.iterations,
            _ => blocks.push(self),
        }
    }
}

impl IterTimes {
    pub fn by_group(&self) -> impl Iterator<Item = &[f64]> {
        let mut rest = &self.values[..];
        self.counts.iter().map(move |&count| rest.split_off(..count).unwrap_or_default())
    }
}

impl StageTimes {
    /// Iterations per group.
    pub fn counts(&self) -> Vec<usize> {
        self.shape.iter().map(|blocks| blocks.iter().map(|block| block.iterations).sum()).collect()
    }

    pub fn by_group(&self) -> impl Iterator<Item = &[f64]> {
        let mut rest = &self.values[..];
        self.shape.iter().map(move |blocks| {
            let count = blocks.iter().map(|block| block.iterations * block.stages).sum();
            rest.split_off(..count).unwrap_or_default()
        })
    }
}

impl Stored for IterTimes {
    fn ty() -> Type {
        Type::Double.list().list()
    }

    fn from_value(value: &Value) -> Result<Self> {
        let mut times = IterTimes::default();
        for (group, iterations) in value.items()?.iter().enumerate() {
            let iterations = iterations.numbers().with_context(|| format!("group {group}"))?;
            times.counts.push(iterations.len());
            times.values.extend_from_slice(&iterations);
        }
        Ok(times)
    }

    fn to_value(&self) -> Value<'_> {
        Value::list(self.by_group())
    }

    fn length(&self) -> Option<usize> {
        Some(self.counts.len())
    }
}

impl Stored for StageTimes {
    fn ty() -> Type {
        Type::Double.list().list().list()
    }

    fn from_value(value: &Value) -> Result<Self> {
        let mut times = StageTimes::default();
        for (group, iterations) in value.items()?.iter().enumerate() {
            let mut blocks = Vec::new();
            for (index, stages) in iterations.items().with_context(|| format!("group {group}"))?.iter().enumerate() {
                let stages = stages.numbers().with_context(|| format!("group {group}, iteration {index}"))?;
                Tile { iterations: 1, stages: stages.len() }.append_to(&mut blocks);
                times.values.extend_from_slice(&stages);
            }
            times.shape.push(blocks);
        }
        Ok(times)
    }

    fn to_value(&self) -> Value<'_> {
        Value::list(self.shape.iter().zip(self.by_group()).map(|(blocks, mut rest)| {
            let widths = blocks.iter().flat_map(|block| std::iter::repeat_n(block.stages, block.iterations));
            Value::list(widths.map(|stages| rest.split_off(..stages)))
        }))
    }

    fn length(&self) -> Option<usize> {
        Some(self.shape.len())
    }
}
