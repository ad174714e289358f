//! One field of all runs of a batch, flat in memory.
//!
//! ```text
//! T_iter of two runs   [[a, b], [c]]   [[], [d]]
//! offsets[0]           0 2 4           where each run's groups start
//! offsets[1]           0 2 3 3 4       where each group's items start
//! reals                a b c d
//! ```

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;

use super::field::{Field, Item};
use crate::api::{Value, limits, quoted};

/// The default is that of a field which was not read or which the file lacks: NULL in every run.
#[derive(Clone, Default)]
pub struct Store {
    /// For each run, whether it lacks the field. It then has an empty list, or one item that means nothing.
    pub nulls: Vec<bool>,
    /// One for each level of lists, outermost first.
    pub offsets: Vec<Vec<u32>>,
    /// The items that are integers. For text, positions in `words`.
    pub wholes: Vec<i64>,
    /// Empty where only the lengths of the lists were asked for.
    pub reals: Vec<f64>,
    pub words: Vec<String>,
    positions: HashMap<String, i64>,
}

impl Store {
    pub fn new(field: Field) -> Self {
        Store { offsets: vec![vec![0]; field.depth()], ..Store::default() }
    }

    pub fn is_null(&self, run: usize) -> bool {
        self.nulls.get(run).is_none_or(|&is_null| is_null)
    }

    pub fn has_values(&self) -> bool {
        self.nulls.contains(&false)
    }

    /// What list `index` of a level holds: lists of the next level, or items.
    #[inline]
    pub fn range(&self, level: usize, index: usize) -> Range<usize> {
        self.offsets[level][index] as usize..self.offsets[level][index + 1] as usize
    }

    /// The items below some lists of a level.
    pub fn items(&self, level: usize, lists: Range<usize>) -> Range<usize> {
        self.offsets[level..]
            .iter()
            .fold(lists, |lists, offsets| offsets[lists.start] as usize..offsets[lists.end] as usize)
    }

    pub fn word(&self, item: usize) -> &str {
        &self.words[self.wholes[item] as usize]
    }

    pub fn item(&self, field: Field, item: usize) -> Value<'_> {
        match field.item() {
            Item::Real => Value::figure(self.reals[item]),
            Item::Int32 | Item::Int64 => self.wholes[item].into(),
            Item::Strategy | Item::Dialect | Item::Label => self.word(item).into(),
        }
    }

    /// The position of a text in `words`, once it is known to be such an item.
    pub fn intern(&mut self, item: Item, text: &str) -> Result<i64> {
        if let Some(&position) = self.positions.get(text) {
            return Ok(position);
        }
        self.words.push(match item {
            Item::Strategy if text.split('/').all(|code| code.parse::<u32>().is_ok()) => text.into(),
            Item::Strategy => bail!("expected a strategy such as 0 or 1/2, found {}", quoted(text)),
            Item::Dialect if matches!(text, "C" | "D" | "E" | "c" | "d" | "e") => text.to_ascii_uppercase(),
            Item::Dialect => bail!("expected C, D or E, found {}", quoted(text)),
            _ => text.into(),
        });
        Ok(*self.positions.entry(text.into()).or_insert(self.words.len() as i64 - 1))
    }

    /// Ends a list of a level after what has been added so far. The outermost ends the run.
    pub fn close(&mut self, level: usize) {
        let end = self.offsets.get(level + 1).map_or(self.wholes.len().max(self.reals.len()), |inner| inner.len() - 1);
        self.offsets[level].push(end as u32);
        if level == 0 {
            self.nulls.push(false);
        }
    }

    pub fn push_null(&mut self, field: Field) {
        match self.offsets.first_mut() {
            Some(offsets) => offsets.push(offsets[offsets.len() - 1]),
            None if field.item() == Item::Real => self.reals.push(f64::NAN),
            None => self.wholes.push(0),
        }
        self.nulls.push(true);
    }

    /// Adds a run's cell, whatever types its writer chose. After an error, which says in which element of the
    /// outermost list it lies, the run has NULL.
    pub fn push(&mut self, field: Field, cell: &Value) -> Result<(), (Option<usize>, anyhow::Error)> {
        // pandas fills the gaps of joined tables with NaN, also in place of a list.
        if field.is_optional() && (cell.is_null() || matches!(cell, Value::Double(number) if number.is_nan())) {
            self.push_null(field);
            return Ok(());
        }
        let pushed = match field.depth() {
            0 => self.push_item(field.item(), cell).map(|()| self.nulls.push(false)).map_err(|error| (None, error)),
            _ => cell.items().map_err(|error| (None, error)).and_then(|items| {
                let mut each = items.iter().enumerate();
                each.try_for_each(|(index, item)| self.push_at(field, 1, item).map_err(|error| (Some(index), error)))?;
                self.close(0);
                Ok(())
            }),
        };
        pushed.inspect_err(|_| {
            self.drop_unclosed();
            self.push_null(field);
        })
    }

    fn push_at(&mut self, field: Field, level: usize, value: &Value) -> Result<()> {
        if level == field.depth() {
            return self.push_item(field.item(), value);
        }
        if level + 1 == field.depth() && field.item() == Item::Real {
            self.reals.extend_from_slice(&value.numbers()?);
        } else {
            for (index, item) in value.items()?.iter().enumerate() {
                self.push_at(field, level + 1, item).with_context(|| format!("element {index}"))?;
            }
        }
        ensure!(
            self.reals.len() <= 2 * limits::TIMES_PER_RUN,
            "it is past the limit of {} times",
            limits::TIMES_PER_RUN
        );
        self.close(level);
        Ok(())
    }

    fn push_item(&mut self, item: Item, value: &Value) -> Result<()> {
        let whole = match (item, value) {
            (Item::Real, _) => return value.number().map(|number| self.reals.push(number)),
            (Item::Int64, _) => value.integer()?,
            (Item::Int32, _) => i32::try_from(value.integer()?)
                .ok()
                .with_context(|| format!("{value} is past the limit of a 32-bit integer"))?
                .into(),
            (_, Value::Text(text)) => self.intern(item, text)?,
            (Item::Strategy, _) => self.intern(item, &value.integer()?.to_string())?,
            _ => self.intern(item, &value.to_string())?,
        };
        self.wholes.push(whole);
        Ok(())
    }

    fn drop_unclosed(&mut self) {
        let mut count = self.nulls.len();
        for offsets in &mut self.offsets {
            offsets.truncate(count + 1);
            count = offsets[count] as usize;
        }
        self.wholes.truncate(count);
        self.reals.truncate(count);
    }

    /// Keeps only these runs, which must be ascending.
    pub fn retain(&mut self, runs: &[usize]) {
        if self.nulls.is_empty() {
            return;
        }
        self.nulls = runs.iter().map(|&run| self.nulls[run]).collect();
        let mut kept: Vec<Range<usize>> = runs.iter().map(|&run| run..run + 1).collect();
        for offsets in &mut self.offsets {
            let lengths = kept.iter().cloned().flatten().map(|list| offsets[list + 1] - offsets[list]);
            let ends = lengths.scan(0, |end, length| Some(*end + length).inspect(|&next| *end = next));
            let packed = [0].into_iter().chain(ends).collect();
            kept.iter_mut().for_each(|lists| *lists = offsets[lists.start] as usize..offsets[lists.end] as usize);
            *offsets = packed;
        }
        fn gather<T: Copy>(items: &[T], kept: &[Range<usize>]) -> Vec<T> {
            kept.iter().flat_map(|range| items.get(range.clone()).unwrap_or_default()).copied().collect()
        }
        self.wholes = gather(&self.wholes, &kept);
        self.reals = gather(&self.reals, &kept);
    }

    pub fn bytes(&self) -> usize {
        8 * (self.wholes.len() + self.reals.len()) + 4 * self.offsets.iter().map(Vec::len).sum::<usize>()
    }
}
