//! Which rows a query wants. `runs :=`, DuckDB's filters and SQLite's constraints all end up here.

use std::cmp::Ordering;
use std::ops::{Range, RangeInclusive};

use super::cells::Cells;
use super::types::Type;
use super::value::Value;

#[derive(Clone)]
pub struct Selection {
    /// The ids of runs, which stay those of the whole source.
    pub runs: Range<i64>,
    /// Share `.0` of `.1` equal ones, of those runs.
    pub shard: (i64, i64),
    /// What the host will check of the rows in any case. A table may skip a row that fails one, but need not.
    pub conditions: Vec<Condition>,
}

#[derive(Clone, PartialEq)]
pub struct Condition {
    pub column: String,
    pub admitted: Admitted,
}

/// The values that may pass a test. It may hold too many, but never too few.
#[derive(Clone, Default, PartialEq)]
pub struct Admitted {
    /// Rounding an integer to a double keeps its order, so these serve both. Booleans are 0 and 1.
    /// The ranges are ascending and apart, and the texts are sorted.
    numbers: Vec<RangeInclusive<f64>>,
    texts: Vec<String>,
    null: bool,
}

impl Default for Selection {
    fn default() -> Self {
        Selection { runs: 0..i64::MAX, shard: (0, 1), conditions: Vec::new() }
    }
}

impl Selection {
    /// The column whose conditions choose among the runs.
    pub const RUN_ID: &str = "run_id";

    pub fn with(mut self, conditions: &[Condition]) -> Self {
        self.conditions.extend_from_slice(conditions);
        self
    }

    /// The selected ids of a source of `total` runs, as ascending ranges.
    pub fn ids(&self, total: i64) -> Vec<Range<i64>> {
        let start = self.runs.start.clamp(0, total);
        let count = i128::from(self.runs.end.clamp(start, total) - start);
        let edge = |share: i64| start + (count * i128::from(share) / i128::from(self.shard.1)) as i64;
        let mut ids = Vec::from([edge(self.shard.0)..edge(self.shard.0 + 1); 1]);
        for condition in self.conditions.iter().filter(|condition| condition.column == Self::RUN_ID) {
            ids = overlaps(&ids, &condition.admitted.whole_numbers()).map(|(_, overlap)| overlap).collect();
        }
        ids
    }

    /// No run from this id on has a bearing on the selection, however many there are.
    pub fn horizon(&self) -> i64 {
        if self.shard.1 == 1 { self.ids(i64::MAX).last().map_or(0, |ids| ids.end) } else { self.runs.end }
    }
}

/// What two lists of ascending ranges have in common, each with the position of its range in the first.
pub fn overlaps<'a>(left: &'a [Range<i64>], right: &'a [Range<i64>]) -> impl Iterator<Item = (usize, Range<i64>)> {
    left.iter().enumerate().flat_map(move |(index, own)| {
        let near = &right[right.partition_point(|other| other.end <= own.start)..];
        let cuts = near.iter().take_while(|other| other.start < own.end);
        cuts.map(move |other| (index, own.start.max(other.start)..own.end.min(other.end)))
            .filter(|cut| !cut.1.is_empty())
    })
}

impl Admitted {
    pub fn null() -> Self {
        Admitted { null: true, ..Admitted::default() }
    }

    /// The values that stand in one of these `orders` to `constant`. `None` where that cannot be told for certain.
    pub fn compared(orders: &[Ordering], constant: &Value) -> Option<Self> {
        /// From here on, several integers round to one double.
        const INEXACT: f64 = (1_u64 << 53) as f64;
        let number = match constant {
            Value::Text(text) if orders == [Ordering::Equal] => {
                return Some(Admitted { texts: vec![text.to_string()], ..Admitted::default() });
            }
            Value::Boolean(flag) => f64::from(*flag),
            Value::Int(_) | Value::Double(_) => constant.number().ok().filter(|number| number.abs() < INEXACT)?,
            _ => return None,
        };
        let range = |order: &Ordering| match order {
            Ordering::Less => f64::NEG_INFINITY..=number.next_down(),
            Ordering::Equal => number..=number,
            Ordering::Greater => number.next_up()..=f64::INFINITY,
        };
        Some(Admitted::any_of([Admitted { numbers: orders.iter().map(range).collect(), ..Admitted::default() }]))
    }

    /// What any of these admits.
    pub fn any_of(all: impl IntoIterator<Item = Admitted>) -> Self {
        let mut united = Admitted::default();
        for other in all {
            united.numbers.extend(other.numbers);
            united.texts.extend(other.texts);
            united.null |= other.null;
        }
        united.texts.sort_unstable();
        united.numbers.sort_unstable_by(|a, b| a.start().total_cmp(b.start()));
        united.numbers.dedup_by(|later, earlier| {
            let overlaps = later.start() <= earlier.end();
            if overlaps {
                *earlier = *earlier.start()..=earlier.end().max(*later.end());
            }
            overlaps
        });
        united
    }

    pub fn admits_null(&self) -> bool {
        self.null
    }

    /// Whether any number from `least` to `greatest` may pass. DuckDB sorts NaN above them all, so that always may.
    pub fn admits_numbers(&self, least: f64, greatest: f64) -> bool {
        let first = self.numbers.partition_point(|range| *range.end() < least);
        self.numbers.get(first).is_some_and(|range| *range.start() <= greatest) || least.is_nan() || greatest.is_nan()
    }

    /// The same for texts, in the order of their bytes.
    pub fn admits_texts(&self, least: &[u8], greatest: &[u8]) -> bool {
        let first = self.texts.partition_point(|text| text.as_bytes() < least);
        self.texts.get(first).is_some_and(|text| text.as_bytes() <= greatest)
    }

    /// Clears the flag of each cell that is not admitted.
    pub fn sift(&self, cells: &Cells, flags: &mut [bool]) {
        let number = |number: f64| self.admits_numbers(number, number);
        let text = |text: &str| self.admits_texts(text.as_bytes(), text.as_bytes());
        // The usual test, such as `np = 2`, needs no search and no branch.
        if let (Cells::Wholes(wholes), [only]) = (cells, &self.numbers[..]) {
            let within = |whole: i64| (*only.start() <= whole as f64) & (whole as f64 <= *only.end());
            return flags.iter_mut().zip(wholes).for_each(|(flag, whole)| *flag &= whole.map_or(self.null, within));
        }
        if let Cells::Wholes(wholes) = cells {
            let admits = |whole: &Option<i64>| whole.map_or(self.null, |whole| number(whole as f64));
            return flags.iter_mut().zip(wholes).for_each(|(flag, whole)| *flag &= admits(whole));
        }
        for (row, flag) in flags.iter_mut().enumerate() {
            *flag &= match cells.get(row, &Type::Any) {
                Value::Null => self.null,
                // DuckDB sorts NaN above every number, and SQLite takes it for NULL.
                Value::Double(double) => number(double),
                Value::Text(cell) => text(&cell),
                _ => true,
            };
        }
    }

    /// As ascending ranges that do not touch.
    fn whole_numbers(&self) -> Vec<Range<i64>> {
        let whole =
            |range: &RangeInclusive<f64>| range.start().ceil() as i64..(range.end().floor() as i64).saturating_add(1);
        let mut ranges: Vec<_> = self.numbers.iter().map(whole).filter(|range| !range.is_empty()).collect();
        ranges.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            earlier.end = if touches { earlier.end.max(later.end) } else { earlier.end };
            touches
        });
        ranges
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::subsequence;

    use super::*;
    use crate::api::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_ids_are_those_of_the_shard_that_pass_every_condition(
            tests in prop::collection::vec(prop::collection::vec(
                (subsequence(vec![Ordering::Less, Ordering::Equal, Ordering::Greater], 1..3), -2..44_i64), 1..4), 0..3),
            share in 0..3_i64,
        ) {
            let condition = |either: &Vec<(Vec<Ordering>, i64)>| {
                let each = either.iter().filter_map(|(orders, id)| Admitted::compared(orders, &Value::Int(*id)));
                Condition { column: "run_id".into(), admitted: Admitted::any_of(each) }
            };
            let selection = Selection { runs: 4..34, shard: (share, 3), conditions: tests.iter().map(condition).collect() };
            let passes = |id: &i64| tests.iter().all(|either| either.iter().any(|(orders, to)| orders.contains(&id.cmp(to))));
            let expected: Vec<i64> = (4 + 10 * share..14 + 10 * share).filter(passes).collect();
            prop_assert_eq!(selection.ids(40).into_iter().flatten().collect::<Vec<_>>(), expected);
        }
    }
}
