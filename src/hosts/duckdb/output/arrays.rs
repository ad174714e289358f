//! Writing the items of Arrow arrays. `Cells::Picked` says how they are laid out.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use arrow::array::{Array, AsArray};
use arrow::datatypes::{ArrowPrimitiveType, Decimal128Type, Int32Type, Int64Type, UInt8Type, UInt16Type};

use super::{Output, Pair, Plain, Target, Vector};
use crate::api::{NO_ITEM, Type};

fn values<T: ArrowPrimitiveType>(items: &dyn Array) -> Result<&[T::Native]> {
    Ok(items.as_primitive_opt::<T>().context("an array does not fit its column")?.values())
}

fn at<T: Copy + Default>(values: &[T]) -> impl Fn(&u32) -> T {
    |&pick| values.get(pick as usize).copied().unwrap_or_default()
}

impl<V: Vector> Output<'_, V> {
    pub(super) fn picked(&mut self, to: Target, items: &dyn Array, picks: &[u32]) -> Result<()> {
        match self.ty {
            Type::Struct(_) => {
                let fields = items.as_struct_opt().context("an array holds no structs")?.columns();
                for (index, field) in fields.iter().enumerate() {
                    self.field(index)?.picked(to, field, picks)?;
                }
            }
            Type::List(_) | Type::Map(_) => self.picked_lists(to, items, picks)?,
            ty if ty.is_string() => self.picked_strings(to, items, picks)?,
            ty => match ty.width() {
                1 => self.put(to, picks.iter().map(at(values::<UInt8Type>(items)?)))?,
                2 => self.put(to, picks.iter().map(at(values::<UInt16Type>(items)?)))?,
                4 => self.put(to, picks.iter().map(at(values::<Int32Type>(items)?)))?,
                8 => self.put(to, picks.iter().map(at(values::<Int64Type>(items)?)))?,
                _ => {
                    let wide = picks.iter().map(at(values::<Decimal128Type>(items)?));
                    self.put(to, wide.map(|bits| [bits as u64, (bits >> 64) as u64]))?
                }
            },
        }
        let count = items.len() as u32;
        match items.nulls().filter(|nulls| nulls.null_count() > 0) {
            None => self.put_nulls(to, picks, |&pick| pick >= count),
            Some(nulls) => self.put_nulls(to, picks, |&pick| pick >= count || nulls.is_null(pick as usize)),
        }
    }

    /// Numbers without NULL among them are copied in bulk.
    pub(super) fn stretches(&mut self, to: Target, items: &dyn Array, stretches: &[Range<u32>]) -> Result<()> {
        let is_whole = items.null_count() == 0 && stretches.iter().all(|stretch| stretch.start < NO_ITEM);
        match self.ty.width() {
            4 if is_whole => self.copy(to.start, values::<Int32Type>(items)?, stretches),
            8 if is_whole => self.copy(to.start, values::<Int64Type>(items)?, stretches),
            _ => self.picked(to, items, &stretches.iter().cloned().flatten().collect::<Vec<u32>>()),
        }
    }

    fn copy<T: Plain>(&mut self, mut row: usize, values: &[T], stretches: &[Range<u32>]) -> Result<()> {
        for stretch in stretches {
            let Some(own) = values.get(stretch.start as usize..stretch.end as usize) else {
                bail!("an array lacks items")
            };
            self.slots(row, own.len())?.copy_from_slice(own);
            row += own.len();
        }
        Ok(())
    }

    /// Rows that pick one item in turn share one copy of it.
    fn picked_strings(&mut self, to: Target, items: &dyn Array, picks: &[u32]) -> Result<()> {
        let strings = items.as_binary_opt::<i32>().context("an array holds no strings")?;
        let mut entries: Vec<Pair> = Vec::with_capacity(picks.len());
        let mut latest = (NO_ITEM, Pair::default());
        for &pick in picks {
            if pick != latest.0 {
                let bytes = if (pick as usize) < strings.len() { strings.value(pick as usize) } else { &[] };
                latest = (pick, self.string(to.start, bytes)?);
            }
            entries.push(latest.1);
        }
        self.put(to, entries.into_iter())
    }

    fn picked_lists(&mut self, to: Target, items: &dyn Array, picks: &[u32]) -> Result<()> {
        let lists = items.as_list_opt::<i32>().context("an array holds no lists")?;
        let mut elements = Vec::new();
        let mut entries = Vec::with_capacity(picks.len());
        for &pick in picks {
            let before = elements.len();
            if let Some(&[start, end]) = lists.value_offsets().get(pick as usize..pick as usize + 2) {
                elements.extend(start as u32..end as u32);
            }
            entries.push([before as u64, (elements.len() - before) as u64]);
        }
        let fill = |child: &mut Self, start| child.picked(Target { start, repeats: None }, lists.values(), &elements);
        let [first, _] = self.append(elements.len(), fill)?;
        self.put(to, entries.into_iter().map(|[start, length]| [first + start, length]))
    }
}
