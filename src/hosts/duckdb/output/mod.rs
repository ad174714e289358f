//! Writing cells into DuckDB's flat vectors, which both APIs lay out alike.
//!
//! Under v1, a call that allocates throws a C++ exception at `memory_limit`. That must unwind to DuckDB, and would
//! abort the process if it met a panic guard. So this code runs outside the guard, and must not panic.

#![deny(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod arrays;
mod kept;

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use crate::api::{Cells, Repeats, Type, Value};

/// A flat vector under one of the APIs.
///
/// # Safety
/// The pointers must be those of the vector's entries and of its writable mask, good until its parent grows.
pub unsafe trait Vector: Sized {
    fn data(&self) -> Result<*mut u8>;

    fn validity(&self) -> Result<*mut u64>;

    /// Copies bytes to where the vector keeps them alive, and gives their entry. It may overwrite that of `row`.
    ///
    /// # Safety
    /// The vector must hold strings, and have this row.
    unsafe fn keep(&self, row: usize, bytes: &[u8]) -> Result<Pair>;

    /// Makes room for more elements, and gives their vector and where they start.
    ///
    /// # Safety
    /// The vector must hold lists.
    unsafe fn grow(&self, more: usize) -> Result<(Self, usize)>;

    /// # Safety
    /// The vector must hold structs that have this field.
    unsafe fn field(&self, index: usize) -> Result<Self>;
}

/// The entry of a string, or the offset and length of a list.
pub type Pair = [u64; 2];

/// What entries are written as. Any bits are a value of these types.
trait Plain: Copy + Default {}
impl Plain for u8 {}
impl Plain for u16 {}
impl Plain for i32 {}
impl Plain for i64 {}
impl Plain for f64 {}
impl Plain for Pair {}

/// A vector that is being filled. Every write is checked against the size of its entries and its capacity.
pub struct Output<'a, V> {
    vector: V,
    ty: &'a Type,
    capacity: usize,
    data: *mut u8,
    /// Null until the first NULL is written.
    validity: *mut u64,
    /// How many list elements have been written, at any depth.
    elements: usize,
}

/// Where some cells go: from a row on, each once or as often as `repeats` says.
#[derive(Clone, Copy)]
struct Target<'a> {
    start: usize,
    repeats: Option<&'a Repeats>,
}

impl<'a, V: Vector> Output<'a, V> {
    /// # Safety
    /// `vector` must be of `ty`, have room for `capacity` rows, outlive the result, and have no other user meanwhile.
    pub unsafe fn new(vector: V, ty: &'a Type, capacity: usize) -> Result<Self> {
        let data = if ty.width() == 0 { std::ptr::null_mut() } else { vector.data()? };
        Ok(Output { vector, ty, capacity, data, validity: std::ptr::null_mut(), elements: 0 })
    }

    pub fn elements(&self) -> usize {
        self.elements
    }

    pub fn write(&mut self, start: usize, cells: &Cells) -> Result<()> {
        let (cells, to) = match cells {
            Cells::Repeated(cells, repeats) => (&**cells, Target { start, repeats: Some(repeats) }),
            _ => (cells, Target { start, repeats: None }),
        };
        match (cells, self.ty) {
            (Cells::Integers(integers), Type::Integer) => self.put(to, integers.iter().copied()),
            (Cells::Wholes(wholes), Type::Boolean) => self.put_optional(to, wholes, |&flag| u8::from(flag != 0)),
            (Cells::Wholes(wholes), Type::Integer) => {
                let fits = |whole: &Option<i64>| i32::try_from(whole.unwrap_or(0)).is_ok();
                ensure!(
                    wholes.iter().fold(true, |all, whole| all & fits(whole)),
                    "a number is past the limit of INTEGER"
                );
                self.put_optional(to, wholes, |&whole| whole as i32)
            }
            (Cells::Wholes(wholes), Type::BigInt | Type::Timestamp) => self.put_optional(to, wholes, |&whole| whole),
            (Cells::Doubles(numbers), Type::Double) => self.doubles(to, numbers),
            (Cells::Words { words, picks }, Type::Text) => {
                let mut entries = vec![None; words.len()];
                for &pick in picks.iter().flatten() {
                    if let (Some(entry @ None), Some(word)) = (entries.get_mut(pick as usize), words.get(pick as usize))
                    {
                        *entry = Some(self.string(start, word.as_bytes())?);
                    }
                }
                ensure!(picks.iter().flatten().all(|&pick| (pick as usize) < words.len()), "a row lacks its text");
                self.put_optional(to, picks, |&pick| entries.get(pick as usize).copied().flatten().unwrap_or_default())
            }
            (Cells::Lists { items, ranges }, Type::List(_)) => {
                let count = items.rows();
                let is_within = |range: &Range<u32>| (range.start <= range.end) & (range.end as usize <= count);
                ensure!(ranges.iter().flatten().fold(true, |all, range| all & is_within(range)), "a list lacks items");
                let [first, _] = self.append(count, |child, first| child.write(first, items))?;
                self.put_optional(to, ranges, |range| {
                    [first + u64::from(range.start), (range.end - range.start).into()]
                })
            }
            (Cells::Structs(fields), Type::Struct(_)) if to.repeats.is_none() => {
                fields.iter().enumerate().try_for_each(|(index, cells)| self.field(index)?.write(start, cells))
            }
            (Cells::Picked(items, picks), _) => self.picked(to, *items, picks),
            (Cells::Stretches(items, stretches), _) if to.repeats.is_none() => self.stretches(to, *items, stretches),
            (Cells::Each(values), _) => {
                let Some(repeats) = to.repeats else {
                    return (start..).zip(values).try_for_each(|(row, value)| self.set(row, value));
                };
                ensure!(values.len() == repeats.count(), "a row lacks its cell");
                for (rows, value) in repeats.ranges().zip(values) {
                    self.set_all(start + rows.start..start + rows.end, value)?;
                }
                Ok(())
            }
            _ => bail!("cells do not fit a column of {}", self.ty),
        }
    }

    /// The rows share one entry, and so one copy of a text or a list.
    fn set_all(&mut self, rows: Range<usize>, value: &Value) -> Result<()> {
        fn repeat<T: Plain>(slots: &mut [T]) {
            slots.fill(slots.first().copied().unwrap_or_default());
        }
        match self.ty.width() {
            1 | 4 | 8 | 16 if !value.is_null() => self.set(rows.start, value)?,
            _ => return rows.into_iter().try_for_each(|row| self.set(row, value)),
        }
        match self.ty.width() {
            1 => self.slots::<u8>(rows.start, rows.len()).map(repeat),
            4 => self.slots::<i32>(rows.start, rows.len()).map(repeat),
            8 => self.slots::<i64>(rows.start, rows.len()).map(repeat),
            _ => self.slots::<Pair>(rows.start, rows.len()).map(repeat),
        }
    }

    pub fn set(&mut self, row: usize, value: &Value) -> Result<()> {
        let to = Target { start: row, repeats: None };
        let pair = match (value, self.ty) {
            (Value::Null, _) => return self.set_null(row),
            (_, Type::Kept(kept)) => return self.set_kept(row, value, *kept),
            (Value::Boolean(flag), Type::Boolean) => return self.put_one(row, u8::from(*flag)),
            (Value::Int(int), Type::Integer) => return self.put_one(row, i32::try_from(*int)?),
            (Value::Int(int), Type::BigInt | Type::UBigInt) => return self.put_one(row, *int),
            (Value::Text(digits), Type::UBigInt) => return self.put_one(row, digits.parse::<u64>()?.cast_signed()),
            (&Value::Int(state), Type::Enum(states)) if (state as usize) < states.len() => {
                return match self.ty.width() {
                    1 => self.put_one(row, state as u8),
                    2 => self.put_one(row, state as u16),
                    _ => self.put_one(row, state as i32),
                };
            }
            (Value::Double(number), Type::Double) => return self.put_one(row, *number),
            (Value::Date(days), Type::Date) => return self.put_one(row, *days),
            (Value::Timestamp(micros), Type::Timestamp | Type::TimestampTz) => return self.put_one(row, *micros),
            (Value::Struct(values), Type::Struct(fields)) if values.len() == fields.len() => {
                return values
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, (_, value))| self.field(index)?.set(row, value));
            }
            (Value::Text(text), Type::Text | Type::Any) => self.string(row, text.as_bytes())?,
            (Value::Blob(bytes), Type::Blob) => self.string(row, bytes)?,
            (Value::Doubles(numbers), Type::List(item)) if **item == Type::Double => {
                self.append(numbers.len(), |child, start| child.doubles(Target { start, ..to }, numbers))?
            }
            (Value::List(items), Type::List(_) | Type::Map(_)) => self.append(items.len(), |child, start| {
                (start..).zip(items).try_for_each(|(row, item)| child.set(row, item))
            })?,
            _ => bail!("{} does not fit a column of {}", value.brief(), self.ty),
        };
        self.put_one(row, pair)
    }

    fn doubles(&mut self, to: Target, numbers: &[f64]) -> Result<()> {
        self.put(to, numbers.iter().copied())?;
        self.put_nulls(to, numbers, |number| number.is_nan())
    }

    fn put_optional<C, T: Plain>(&mut self, to: Target, cells: &[Option<C>], entry: impl Fn(&C) -> T) -> Result<()> {
        self.put(to, cells.iter().map(|cell| cell.as_ref().map(&entry).unwrap_or_default()))?;
        self.put_nulls(to, cells, Option::is_none)
    }

    fn put_one<T: Plain>(&mut self, row: usize, entry: T) -> Result<()> {
        self.slots(row, 1).map(|slot| slot.fill(entry))
    }

    fn put<T: Plain>(&mut self, to: Target, entries: impl ExactSizeIterator<Item = T>) -> Result<()> {
        ensure!(to.repeats.is_none_or(|repeats| repeats.count() == entries.len()), "a row lacks its cell");
        let slots = self.slots(to.start, to.repeats.map_or(entries.len(), Repeats::rows))?;
        match to.repeats {
            None => slots.iter_mut().zip(entries).for_each(|(slot, entry)| *slot = entry),
            // A whole block is written for each cell, and the next cell overwrites the excess. That seldom branches.
            Some(repeats) if repeats.are_short() && size_of::<T>() <= 8 => {
                const BLOCK: usize = 16;
                for (rows, entry) in repeats.ranges().zip(entries) {
                    match slots.get_mut(rows.start..).and_then(<[T]>::first_chunk_mut::<BLOCK>) {
                        Some(block) if rows.len() <= BLOCK => *block = [entry; BLOCK],
                        _ => slots.get_mut(rows).unwrap_or_default().fill(entry),
                    }
                }
            }
            Some(repeats) if repeats.are_short() => {
                let entries: Vec<T> = entries.collect();
                for (slot, &owner) in slots.iter_mut().zip(repeats.owners()) {
                    let Some(entry) = entries.get(owner as usize) else { bail!("a row lacks its cell") };
                    *slot = *entry;
                }
            }
            Some(repeats) => {
                repeats
                    .ranges()
                    .zip(entries)
                    .for_each(|(rows, entry)| slots.get_mut(rows).unwrap_or_default().fill(entry));
            }
        }
        Ok(())
    }

    /// Most cells have no NULL among them, which one pass without branches shows.
    fn put_nulls<C>(&mut self, to: Target, cells: &[C], is_null: impl Fn(&C) -> bool) -> Result<()> {
        if !cells.iter().fold(false, |any, cell| any | is_null(cell)) {
            return Ok(());
        }
        let mask = self.mask()?;
        match to.repeats {
            None => clear_stretches(mask, to.start, cells.iter().map(|cell| (1, is_null(cell)))),
            Some(repeats) => {
                let stretches = repeats.ranges().zip(cells).map(|(rows, cell)| (rows.len(), is_null(cell)));
                clear_stretches(mask, to.start, stretches);
            }
        }
        Ok(())
    }

    fn set_null(&mut self, row: usize) -> Result<()> {
        ensure!(row < self.capacity, "a row is past the end of its vector");
        clear_stretches(self.mask()?, row, [(1, true)].into_iter());
        match self.ty {
            // DuckDB expects the fields of a NULL struct to be NULL.
            Type::Struct(fields) => (0..fields.len()).try_for_each(|index| self.field(index)?.set_null(row)),
            Type::List(_) | Type::Map(_) => self.put_one(row, Pair::default()),
            ty if ty.is_string() => self.put_one(row, Pair::default()),
            _ => Ok(()),
        }
    }

    /// The entry for these bytes. Up to twelve stand in the entry itself, after their length.
    fn string(&mut self, row: usize, bytes: &[u8]) -> Result<Pair> {
        let length = u32::try_from(bytes.len())?;
        if length <= 12 {
            return Ok(string_entry(length, bytes));
        }
        ensure!(self.ty.is_string() && row < self.capacity, "no room for a string");
        // SAFETY: as just checked.
        unsafe { self.vector.keep(row, bytes) }
    }

    /// Has `fill` write `count` more list elements from a position on, and gives the entry that points at them.
    fn append(&mut self, count: usize, fill: impl FnOnce(&mut Self, usize) -> Result<()>) -> Result<Pair> {
        let (Type::List(item) | Type::Map(item)) = self.ty else {
            bail!("a list does not fit a column of {}", self.ty)
        };
        // SAFETY: this is a list vector, whose child has just been given that room.
        let (mut child, start) = unsafe {
            let (child, start) = self.vector.grow(count)?;
            (Output::new(child, item, start + count)?, start)
        };
        fill(&mut child, start)?;
        self.elements += count + child.elements;
        Ok([start as u64, count as u64])
    }

    fn field(&mut self, index: usize) -> Result<Self> {
        let Type::Struct(fields) = self.ty else { bail!("a struct does not fit a column of {}", self.ty) };
        let (_, ty) = fields.get(index).context("no such field")?;
        // SAFETY: this struct has that field, whose vector has the struct's capacity.
        unsafe { Output::new(self.vector.field(index)?, ty, self.capacity) }
    }

    fn mask(&mut self) -> Result<&mut [u64]> {
        if self.validity.is_null() {
            self.validity = self.vector.validity()?;
        }
        // SAFETY: a writable mask has a bit for each row of the vector's capacity.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.validity, self.capacity.div_ceil(64)) })
    }

    #[inline]
    fn slots<T: Plain>(&mut self, start: usize, count: usize) -> Result<&mut [T]> {
        let has_room = start <= self.capacity && count <= self.capacity - start;
        ensure!(has_room && size_of::<T>() == self.ty.width(), "cells do not fit their vector of {}", self.ty);
        if count == 0 {
            return Ok(&mut []);
        }
        // SAFETY: the rows are within the capacity, and `T` is a plain type of the entries' size.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.data.cast::<T>().add(start), count) })
    }
}

/// A string's length, followed by up to twelve bytes.
pub fn string_entry(length: u32, rest: &[u8]) -> Pair {
    let mut entry = [0; 16];
    entry.iter_mut().zip(length.to_le_bytes().iter().chain(rest)).for_each(|(slot, byte)| *slot = *byte);
    let bits = u128::from_le_bytes(entry);
    [bits as u64, (bits >> 64) as u64]
}

/// Marks rows as NULL from `start` on. Each stretch is a number of rows, and whether they are. A word of the mask is
/// put together first, and written once.
#[inline]
fn clear_stretches(mask: &mut [u64], start: usize, stretches: impl Iterator<Item = (usize, bool)>) {
    let mut words = mask.iter_mut().skip(start / 64);
    let mut clear = |nulls: u64| words.next().into_iter().for_each(|word| *word &= !nulls);
    let mut nulls = 0;
    let mut filled = start % 64;
    for (rows, is_null) in stretches {
        let pattern = if is_null { u64::MAX } else { 0 };
        // The pattern goes on to the end of the word, where the next stretch overwrites it.
        nulls ^= (nulls ^ pattern) & (u64::MAX << filled);
        filled += rows;
        while filled >= 64 {
            clear(nulls);
            nulls = pattern;
            filled -= 64;
        }
    }
    clear(nulls & !(u64::MAX << filled));
}
