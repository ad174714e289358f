//! The rows of a batch of records.
//!
//! A stem is an item of the last level but one, with the items above it. Its rows are the items of its lists.
//!
//! ```text
//! record   epoch   steps          stem   picks    rows
//!   0        0     [a, b]           0    [0, 0]     2
//!            1     []               1    [0, 1]     0, or with keep_empty 1
//!   1        2     [c]              2    [1, 2]     1
//! ```

use std::ops::Range;

use anyhow::{Result, ensure};
use arrow::array::{Array, AsArray};
use arrow::datatypes::{Int32Type, Int64Type, UInt8Type};

use super::route::{Lists, RecordSlice};
use crate::api::{Admitted, NO_ITEM, Repeats, Type};

/// How the strands of a scan make rows.
pub struct Layout {
    /// The number of the last level.
    pub depth: usize,
    /// For each branch, its name and a strand that runs through it.
    pub branches: Vec<(String, usize)>,
    /// The values that may pass, of some strands of the levels before the last.
    pub tests: Vec<ColumnTest>,
    pub keeps_empty: bool,
    pub pads: bool,
}

pub struct ColumnTest {
    pub level: usize,
    pub strand: usize,
    pub ty: Type,
    pub admitted: Admitted,
}

impl ColumnTest {
    pub fn can_judge(ty: &Type) -> bool {
        matches!(ty, Type::Boolean | Type::Integer | Type::BigInt | Type::Double | Type::Text)
    }

    pub fn may_pass(&self, records: &RecordSlice, item: u32) -> bool {
        let items = &records.strands[self.strand].items;
        let item = item as usize;
        if item >= items.len() || items.is_null(item) {
            return self.admitted.admits_null();
        }
        let number = match self.ty {
            Type::Text => {
                let text = items.as_binary::<i32>().value(item);
                return self.admitted.admits_texts(text, text);
            }
            Type::Boolean => items.as_primitive::<UInt8Type>().value(item).into(),
            Type::Integer => items.as_primitive::<Int32Type>().value(item).into(),
            Type::Double => f64::from_bits(items.as_primitive::<Int64Type>().value(item).cast_unsigned()),
            _ => items.as_primitive::<Int64Type>().value(item) as f64,
        };
        self.admitted.admits_numbers(number, number)
    }
}

pub struct ItemRows {
    pub records: RecordSlice,
    /// For each level before the last, each stem's item there; `NO_ITEM` below a list that is empty.
    picks: Vec<Vec<u32>>,
    /// For each stem, its rows. None has 0.
    counts: Vec<u32>,
    /// For each branch, each stem's items.
    items: Vec<Vec<Range<u32>>>,
    /// The window: its stems, the rows of the first that came before it, and the rows of each within it.
    stems: Range<usize>,
    given: u32,
    pub repeats: Repeats,
    /// For each branch, the window's items.
    pub stretches: Vec<Vec<Range<u32>>>,
    /// The stem, and the row within it, at which the next window starts.
    next: (usize, u32),
}

impl ItemRows {
    pub fn new(records: RecordSlice, layout: &Layout) -> Result<Self> {
        let mut picks = stems(&records, layout);
        let mut items: Vec<Vec<Range<u32>>> = Vec::new();
        for &(_, strand) in &layout.branches {
            items.push(match picks.last() {
                Some(parents) => {
                    let lists = &records.strands[strand].lists[layout.depth - 1];
                    parents.iter().map(|&parent| items_of(lists, parent)).collect()
                }
                // The records themselves are the items of one stem.
                None => Vec::from([0..records.count as u32; 1]),
            });
        }
        let mut counts: Vec<u32> = items[0].iter().map(|own| own.end - own.start).collect();
        for other in &items[1..] {
            counts.iter_mut().zip(other).for_each(|(count, own)| *count = (*count).max(own.end - own.start));
        }
        if !layout.pads && items.len() > 1 {
            ensure_even(&records, layout, &picks, &counts)?;
        }
        if layout.keeps_empty && layout.depth > 0 {
            counts.iter_mut().for_each(|count| *count = (*count).max(1));
        } else if counts.contains(&0) {
            let has_rows: Vec<bool> = counts.iter().map(|&count| count > 0).collect();
            picks.iter_mut().for_each(|level| keep(level, &has_rows));
            items.iter_mut().for_each(|branch| keep(branch, &has_rows));
            keep(&mut counts, &has_rows);
        }
        let stretches = vec![Vec::new(); items.len()];
        Ok(ItemRows {
            records,
            picks,
            counts,
            items,
            stems: 0..0,
            given: 0,
            repeats: Repeats::default(),
            stretches,
            next: (0, 0),
        })
    }

    /// Moves to the next window of at most `limit` rows, and gives its length, which is 0 at the end.
    pub fn advance(&mut self, limit: usize) -> usize {
        let (first, given) = self.next;
        let lengths = self.counts[first..].iter().map(|&count| count as usize);
        let (finished, row) = self.repeats.fill(lengths, given as usize, limit);
        self.next = (first + finished, row as u32);
        self.stems = first..first + self.repeats.count();
        self.given = given;
        for branch in 0..self.items.len() {
            let mut stretches = std::mem::take(&mut self.stretches[branch]);
            self.find_stretches(branch, &mut stretches);
            self.stretches[branch] = stretches;
        }
        self.repeats.rows()
    }

    /// Each stem of the window, with those of its rows that are in the window.
    fn spans(&self) -> impl Iterator<Item = (usize, Range<u32>)> {
        let mut given = self.given;
        self.stems.clone().zip(self.repeats.ranges()).map(move |(stem, rows)| {
            let start = std::mem::take(&mut given);
            (stem, start..start + rows.len() as u32)
        })
    }

    fn find_stretches(&self, branch: usize, stretches: &mut Vec<Range<u32>>) {
        stretches.clear();
        for (stem, rows) in self.spans() {
            let own = &self.items[branch][stem];
            let there = (own.start + rows.start).min(own.end)..(own.start + rows.end).min(own.end);
            let lacking = rows.len() - there.len();
            match stretches.last_mut() {
                Some(last) if last.end == there.start => last.end = there.end,
                _ => stretches.push(there),
            }
            if lacking > 0 {
                stretches.push(NO_ITEM..NO_ITEM + lacking as u32);
            }
        }
    }

    /// For each stem of the window, its item at a level before the last.
    pub fn picks(&self, level: usize) -> &[u32] {
        &self.picks[level][self.stems.clone()]
    }

    /// The same as positions in their lists. Records count from `first_record`.
    pub fn indexes(&self, level: usize, layout: &Layout, first_record: usize) -> Vec<Option<i64>> {
        if level == 0 {
            return self.picks(0).iter().map(|&record| Some(first_record as i64 + i64::from(record))).collect();
        }
        let starts = &self.records.strands[layout.branches[0].1].lists[level - 1].offsets;
        let index =
            |(&item, &parent): (&u32, &u32)| (item < NO_ITEM).then(|| i64::from(item - starts[parent as usize]));
        self.picks(level).iter().zip(self.picks(level - 1)).map(index).collect()
    }

    /// For each row of the window, its position in its list, counted from `first`.
    pub fn last_indexes(&self, first: usize) -> Vec<Option<i64>> {
        let mut indexes = Vec::with_capacity(self.repeats.rows());
        for (stem, rows) in self.spans() {
            if self.items.iter().all(|branch| branch[stem].is_empty()) {
                indexes.push(None);
            } else {
                indexes.extend(rows.map(|row| Some(first as i64 + i64::from(row))));
            }
        }
        indexes
    }
}

fn items_of(lists: &Lists, parent: u32) -> Range<u32> {
    match lists.offsets.get(parent as usize..parent as usize + 2) {
        Some(&[start, end]) => start..end,
        _ => 0..0,
    }
}

fn keep<T>(all: &mut Vec<T>, flags: &[bool]) {
    let mut flags = flags.iter();
    all.retain(|_| flags.next() == Some(&true));
}

/// The `picks` of all stems that may pass the tests, built level by level.
fn stems(records: &RecordSlice, layout: &Layout) -> Vec<Vec<u32>> {
    let mut picks: Vec<Vec<u32>> = Vec::new();
    for level in 0..layout.depth {
        let mut items: Vec<u32> = Vec::new();
        if let Some(parents) = picks.last() {
            let lists = &records.strands[layout.branches[0].1].lists[level - 1];
            let mut owners = Vec::new();
            for (stem, &parent) in parents.iter().enumerate() {
                let own = items_of(lists, parent);
                if own.is_empty() && layout.keeps_empty {
                    items.push(NO_ITEM);
                }
                items.extend(own);
                owners.resize(items.len(), stem);
            }
            for above in &mut picks {
                *above = owners.iter().map(|&stem| above[stem]).collect();
            }
        } else {
            items.extend(0..records.count as u32);
        }
        picks.push(items);
        for test in layout.tests.iter().filter(|test| test.level == level) {
            let passes: Vec<bool> = picks[level].iter().map(|&item| test.may_pass(records, item)).collect();
            picks.iter_mut().for_each(|picks| keep(picks, &passes));
        }
    }
    picks
}

/// Lists side by side must be as long as each other, unless they are NULL.
fn ensure_even(records: &RecordSlice, layout: &Layout, picks: &[Vec<u32>], counts: &[u32]) -> Result<()> {
    let lists = |strand: usize| &records.strands[strand].lists[layout.depth - 1];
    for (stem, &parent) in picks[layout.depth - 1].iter().enumerate().filter(|&(_, &parent)| parent < NO_ITEM) {
        let parent = parent as usize;
        let present = || layout.branches.iter().filter(|(_, strand)| !lists(*strand).is_null(parent));
        let lengths = || {
            let each = present().map(|(name, strand)| format!("{name} has {}", lists(*strand).length(parent)));
            each.collect::<Vec<_>>().join(", ")
        };
        ensure!(
            present().all(|(_, strand)| lists(*strand).length(parent) == counts[stem]),
            "record {}: the lists differ in length: {}. Fill the shorter with NULL by pad := true",
            records.first + picks[0][stem] as usize,
            lengths()
        );
    }
    Ok(())
}
