//! The shape of one run's nested list, from Parquet's repetition and definition levels.
//!
//! Each entry has both. The repetition level is the depth of the deepest list that the entry continues: 0 starts a
//! run, 1 a group, 2 an iteration, 3 a further stage. The definition level says how much of the path to it exists.

use anyhow::{Result, bail};
use parquet::basic::{Repetition, Type as Physical};
use parquet::schema::types::Type as Node;

use crate::proteo::model::{Fault, Tile};

/// What the definition levels of a column of nested lists of doubles mean.
#[derive(Clone)]
pub struct Nesting {
    /// Per list, outermost first: the lowest level at which it has an element. One lower, it is empty; below that, NULL.
    filled: Vec<i16>,
    /// The level of a value that is not NULL.
    pub present: i16,
}

impl Nesting {
    /// Fits two- and three-level lists alike. `None` unless the column is `depth` lists around a double.
    pub fn of(column: &Node, depth: usize) -> Option<Self> {
        let (mut node, mut nesting) = (column, Nesting { filled: Vec::new(), present: 0 });
        loop {
            let repetition = node.get_basic_info().repetition();
            nesting.present += i16::from(repetition != Repetition::REQUIRED);
            if repetition == Repetition::REPEATED {
                nesting.filled.push(nesting.present);
            }
            if node.is_primitive() {
                return (node.get_physical_type() == Physical::DOUBLE && nesting.filled.len() == depth)
                    .then_some(nesting);
            }
            let [child] = node.get_fields() else { return None };
            node = child;
        }
    }

    /// Whether the list at `depth` that starts with this definition level has elements.
    fn is_filled(&self, depth: usize, definition: i16) -> Result<bool> {
        match definition - self.filled[depth] {
            0.. => Ok(true),
            -1 => Ok(false),
            _ => bail!("expected a list, found NULL"),
        }
    }

    /// Calls `group` with the levels of each group's entries; an empty group has none.
    fn each_group(&self, name: &str, levels: Levels, mut group: impl FnMut(Levels) -> Result<()>) -> Result<(), Fault> {
        let fault = |error| Fault::new("bad_value", format!("{name}: {error:#}"));
        if !self.is_filled(0, levels.definition[0]).map_err(fault)? {
            return Ok(());
        }
        let (mut start, mut index) = (0, 0);
        while start < levels.repetition.len() {
            let end = start + 1 + count_while_at_least(&levels.repetition[start + 1..], 2);
            let entries = |is_filled| levels.slice(if is_filled { start..end } else { 0..0 });
            self.is_filled(1, levels.definition[start])
                .map(entries)
                .and_then(&mut group)
                .map_err(|error| fault(error).in_group(index))?;
            (start, index) = (end, index + 1);
        }
        Ok(())
    }

    /// Iterations per group, from the levels of `T_iter`.
    pub fn counts(&self, levels: Levels) -> Result<Vec<usize>, Fault> {
        let mut counts = Vec::new();
        self.each_group("T_iter", levels, |group| {
            counts.push(group.repetition.len());
            Ok(())
        })?;
        Ok(counts)
    }

    /// Blocks per group, from the levels of `T_stages`.
    pub fn shape(&self, levels: Levels) -> Result<Vec<Vec<Tile>>, Fault> {
        let mut shape = Vec::new();
        self.each_group("T_stages", levels, |group| {
            shape.push(self.blocks(group)?);
            Ok(())
        })?;
        Ok(shape)
    }

    fn blocks(&self, Levels { repetition, definition }: Levels) -> Result<Vec<Tile>> {
        let mut blocks = Vec::new();
        let width_at = |start: usize| 1 + repetition[start + 1..].iter().take_while(|&&level| level == 3).count();
        // In the usual group the levels repeat with the first iteration's period, which one comparison shows.
        if let Some(period) = (!repetition.is_empty()).then(|| width_at(0))
            && repetition.len() % period == 0
            && repetition[1..].starts_with(repetition.get(period + 1..).unwrap_or_default())
            && definition.iter().fold(i16::MAX, |least, &level| least.min(level)) >= self.filled[2]
        {
            return Ok(vec![Tile { iterations: repetition.len() / period, stages: period }]);
        }
        let mut start = 0;
        while start < repetition.len() {
            let width = width_at(start);
            let stages = if self.is_filled(2, definition[start])? { width } else { 0 };
            Tile { iterations: 1, stages }.append_to(&mut blocks);
            start += width;
        }
        Ok(blocks)
    }

    /// Puts NaN among the values wherever the file has NULL.
    pub fn restore_nulls(&self, definition: &[i16], values: Vec<f64>) -> Vec<f64> {
        if values.len() == definition.len() {
            return values;
        }
        let (slot, mut values) = (self.filled[self.filled.len() - 1], values.into_iter());
        let slots = definition.iter().filter(|&&level| level >= slot);
        slots.map(|&level| (level == self.present).then(|| values.next()).flatten().unwrap_or(f64::NAN)).collect()
    }
}

#[derive(Clone, Copy)]
pub struct Levels<'a> {
    pub repetition: &'a [i16],
    pub definition: &'a [i16],
}

impl Levels<'_> {
    fn slice(self, range: std::ops::Range<usize>) -> Self {
        Levels { repetition: &self.repetition[range.clone()], definition: &self.definition[range] }
    }
}

/// Whole stretches are tested without branching, which the compiler turns into vector instructions.
pub fn count_while_at_least(levels: &[i16], floor: i16) -> usize {
    const STRETCH: usize = 32;
    let is_above = |stretch: &&[i16]| stretch.iter().fold(true, |all, &level| all & (level >= floor));
    let skipped = levels.chunks_exact(STRETCH).take_while(is_above).count() * STRETCH;
    skipped + levels[skipped..].iter().take_while(|&&level| level >= floor).count()
}
