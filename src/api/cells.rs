//! One column of some rows, in the form that is cheapest to write.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use arrow::array::Array;

use super::types::Type;
use super::value::Value;

/// This position, like any after it, is in no array. It stands for NULL.
pub const NO_ITEM: u32 = 1 << 31;

pub enum Cells<'a> {
    /// For an INTEGER column, without NULL.
    Integers(Vec<i32>),
    /// For BIGINT and INTEGER columns, as 0 or 1 for BOOLEAN, and as microseconds for TIMESTAMP.
    Wholes(Vec<Option<i64>>),
    /// NaN stands for NULL.
    Doubles(Cow<'a, [f64]>),
    /// Texts that recur. A row picks one of `words`.
    Words {
        words: Cow<'a, [String]>,
        picks: Vec<Option<u32>>,
    },
    /// A row is a range of `items`. Ranges may overlap, and need not cover all items.
    Lists {
        items: Box<Cells<'a>>,
        ranges: Vec<Option<Range<u32>>>,
    },
    /// The cells of each field, of which there is at least one. No struct is NULL.
    Structs(Vec<Cells<'a>>),
    Each(Vec<Value<'a>>),
    /// The items of an array at these positions. The array is laid out as DuckDB lays out the column's type: a value
    /// of fixed width is an integer of that width, whatever it means.
    Picked(&'a dyn Array, &'a [u32]),
    /// The same for stretches of items, end to end. One that starts at `NO_ITEM` or later is so many NULLs.
    Stretches(&'a dyn Array, &'a [Range<u32>]),
    /// Each of these cells stands for some consecutive rows.
    Repeated(Box<Cells<'a>>, &'a Repeats),
}

/// How many rows each cell stands for. All columns of the same rows share one.
#[derive(Default)]
pub struct Repeats {
    /// Where the rows of each cell end.
    ends: Vec<u32>,
    owners: OnceCell<Vec<u32>>,
}

impl Repeats {
    pub fn clear(&mut self) {
        self.ends.clear();
        self.owners.take();
    }

    pub fn push(&mut self, rows: usize) {
        self.ends.push((self.rows() + rows) as u32);
    }

    /// Starts anew with cells of these lengths, without the first `skipped` rows, until it has `limit` rows. Gives
    /// where the rest begins: after how many whole cells, and at which row of the next.
    #[inline]
    pub fn fill(&mut self, lengths: impl Iterator<Item = usize>, skipped: usize, limit: usize) -> (usize, usize) {
        self.clear();
        let mut end = 0;
        for length in lengths {
            end += length;
            let rows = end - skipped;
            self.ends.push(rows.min(limit) as u32);
            if rows > limit {
                return (self.count() - 1, length - (rows - limit));
            }
            if rows == limit {
                break;
            }
        }
        (self.count(), 0)
    }

    pub fn rows(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }

    /// How many cells there are.
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// The rows of each cell. None is empty.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.ends.iter().map(move |&end| std::mem::replace(&mut start, end as usize)..end as usize)
    }

    /// Whether the ranges are so short that a loop over rows, which never branches, beats a loop over them.
    pub fn are_short(&self) -> bool {
        self.rows() < 24 * self.ends.len()
    }

    /// A row's cell, and its position among that cell's rows.
    pub fn locate(&self, row: usize) -> (usize, usize) {
        let cell = self.ends.partition_point(|&end| end as usize <= row);
        (cell, row - cell.checked_sub(1).map_or(0, |before| self.ends[before] as usize))
    }

    /// Each row's cell.
    pub fn owners(&self) -> &[u32] {
        self.owners.get_or_init(|| {
            // A whole block is written for each cell, and the next cell overwrites the excess. That seldom branches.
            const BLOCK: usize = 16;
            let mut owners = vec![0; self.rows() + BLOCK];
            for (rows, owner) in self.ranges().zip(0..) {
                if rows.len() <= BLOCK {
                    owners[rows.start..][..BLOCK].fill(owner);
                } else {
                    owners[rows].fill(owner);
                }
            }
            owners.truncate(self.rows());
            owners
        })
    }
}

impl Cells<'_> {
    pub fn rows(&self) -> usize {
        match self {
            Cells::Integers(cells) => cells.len(),
            Cells::Wholes(cells) => cells.len(),
            Cells::Doubles(cells) => cells.len(),
            Cells::Words { picks, .. } => picks.len(),
            Cells::Lists { ranges, .. } => ranges.len(),
            Cells::Structs(fields) => fields.first().map_or(0, Cells::rows),
            Cells::Each(cells) => cells.len(),
            Cells::Picked(_, picks) => picks.len(),
            Cells::Stretches(_, stretches) => stretches.iter().map(Range::len).sum(),
            Cells::Repeated(_, repeats) => repeats.rows(),
        }
    }

    /// One cell of a column of `ty`.
    pub fn get(&self, row: usize, ty: &Type) -> Value<'_> {
        match (self, ty) {
            (Cells::Integers(cells), _) => cells[row].into(),
            (Cells::Wholes(cells), Type::Boolean) => cells[row].map(|flag| flag != 0).into(),
            (Cells::Wholes(cells), Type::Timestamp) => cells[row].map(Value::Timestamp).into(),
            (Cells::Wholes(cells), _) => cells[row].into(),
            (Cells::Doubles(cells), _) => Value::figure(cells[row]),
            (Cells::Words { words, picks }, _) => picks[row].map(|pick| &words[pick as usize]).into(),
            (Cells::Lists { items, ranges }, _) => {
                let list = |range: Range<u32>| Value::list(range.map(|item| items.get(item as usize, ty.item())));
                ranges[row].clone().map(list).into()
            }
            (Cells::Each(cells), _) => cells[row].clone(),
            (Cells::Structs(_) | Cells::Picked(..) | Cells::Stretches(..), _) => {
                unreachable!("only DuckDB is given these")
            }
            (Cells::Repeated(cells, repeats), _) => cells.get(repeats.owners()[row] as usize, ty),
        }
    }
}

/// A UUID as `Cells::Picked` has it. DuckDB flips the top bit, so that UUIDs sort as their texts do.
pub fn uuid(bits: u128) -> i128 {
    bits.cast_signed() ^ i128::MIN
}

/// The same of an interval.
pub fn interval(months: i32, days: i32, micros: i64) -> i128 {
    i128::from(months.cast_unsigned()) | i128::from(days.cast_unsigned()) << 32 | i128::from(micros) << 64
}
