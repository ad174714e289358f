//! Writing cells into DuckDB's flat vectors.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use libduckdb_sys::*;

use crate::api::{Cells, Type, Value};

/// A vector that is being filled. Every write is checked against its type and its capacity.
pub struct Output<'a> {
    raw: duckdb_vector,
    ty: &'a Type,
    capacity: usize,
    data: *mut u8,
    /// Null until the first NULL is written.
    validity: *mut u64,
    /// How many list elements have been written, at any depth.
    pub elements: usize,
}

impl<'a> Output<'a> {
    /// # Safety
    /// `raw` must be a flat vector of `result_type(ty)` with room for `capacity` rows, that outlives the result and
    /// that nothing else uses meanwhile.
    pub unsafe fn new(raw: duckdb_vector, ty: &'a Type, capacity: usize) -> Self {
        let data = match ty {
            Type::Struct(_) => std::ptr::null_mut(),
            // SAFETY: by the contract.
            _ => unsafe { duckdb_vector_get_data(raw).cast() },
        };
        Output { raw, ty, capacity, data, validity: std::ptr::null_mut(), elements: 0 }
    }

    pub fn fill(&mut self, rows: Range<usize>, cells: &Cells) -> Result<()> {
        match (cells, self.ty) {
            (Cells::Same(value), _) => self.repeat(rows, value)?,
            (Cells::Counting(first), Type::Integer) => {
                self.slots::<i32>(rows).iter_mut().zip(*first as i32..).for_each(|(slot, count)| *slot = count);
            }
            (Cells::Integers(integers), Type::Integer) => self.slots(rows).copy_from_slice(integers),
            (Cells::Wholes(integers), Type::BigInt | Type::Timestamp | Type::Integer) => {
                if *self.ty == Type::Integer {
                    for (slot, integer) in self.slots::<i32>(rows.clone()).iter_mut().zip(integers) {
                        *slot = integer.unwrap_or(0).try_into()?;
                    }
                } else {
                    self.slots(rows.clone())
                        .iter_mut()
                        .zip(integers)
                        .for_each(|(slot, integer)| *slot = integer.unwrap_or(0));
                }
                self.set_nulls(rows.start, integers, Option::is_none);
            }
            (Cells::Doubles(numbers), Type::Double) => self.doubles(rows.start, numbers),
            (Cells::DoubleLists { values, width }, Type::List(_)) => {
                let start = self.append(&Value::from(*values))?.offset;
                for (index, entry) in self.slots(rows).iter_mut().enumerate() {
                    *entry = duckdb_list_entry { offset: start + (index * width) as u64, length: *width as u64 };
                }
            }
            (Cells::Each(values), _) => rows.zip(values).try_for_each(|(row, value)| self.set(row, value))?,
            _ => bail!("cells do not fit a column of {}", self.ty),
        }
        Ok(())
    }

    /// Writes the value once and copies its entry, so that all the rows share one string or one range of elements.
    fn repeat(&mut self, rows: Range<usize>, value: &Value) -> Result<()> {
        fn spread<T: Copy>(slots: &mut [T]) {
            slots.fill(slots[0]);
        }
        if value.is_null() {
            self.set_null(rows);
            return Ok(());
        }
        self.set(rows.start, value)?;
        match self.ty {
            Type::Boolean => spread(self.slots::<u8>(rows)),
            Type::Integer | Type::Date => spread(self.slots::<i32>(rows)),
            Type::BigInt | Type::Double | Type::Timestamp | Type::TimestampTz => spread(self.slots::<i64>(rows)),
            Type::Text | Type::Any | Type::Blob | Type::List(_) => spread(self.slots::<[u64; 2]>(rows)),
            Type::Enum(_) | Type::Struct(_) => rows.skip(1).try_for_each(|row| self.set(row, value))?,
        }
        Ok(())
    }

    pub fn set(&mut self, row: usize, value: &Value) -> Result<()> {
        match (value, self.ty) {
            (Value::Null, _) => self.set_null(row..row + 1),
            (Value::Boolean(flag), Type::Boolean) => *self.slot(row) = u8::from(*flag),
            (Value::Int(int), Type::Integer) => *self.slot(row) = i32::try_from(*int)?,
            (Value::Int(int), Type::BigInt) => *self.slot(row) = *int,
            // DuckDB stores an ENUM in the narrowest unsigned integer that can count its states.
            (&Value::Int(state), Type::Enum(states)) if (state as usize) < states.len() => match states.len() {
                ..=0xff => *self.slot(row) = state as u8,
                0x100..=0xffff => *self.slot(row) = state as u16,
                _ => *self.slot(row) = state as u32,
            },
            (Value::Double(number), Type::Double) => *self.slot(row) = *number,
            (Value::Date(days), Type::Date) => *self.slot(row) = *days,
            (Value::Timestamp(micros), Type::Timestamp | Type::TimestampTz) => *self.slot(row) = *micros,
            (Value::Text(text), Type::Text | Type::Any) => self.bytes(row, text.as_bytes()),
            (Value::Blob(bytes), Type::Blob) => self.bytes(row, bytes),
            (Value::Doubles(_) | Value::List(_), Type::List(_)) => *self.slot(row) = self.append(value)?,
            (Value::Struct(values), Type::Struct(fields)) if values.len() == fields.len() => {
                for (index, (_, value)) in values.iter().enumerate() {
                    self.field(index, &fields[index].1).set(row, value)?;
                }
            }
            _ => bail!("{} does not fit a column of {}", value.brief(), self.ty),
        }
        Ok(())
    }

    fn doubles(&mut self, start: usize, numbers: &[f64]) {
        self.slots(start..start + numbers.len()).copy_from_slice(numbers);
        self.set_nulls(start, numbers, |number| number.is_nan());
    }

    /// Most stretches have no NULL, which one pass without branches shows.
    fn set_nulls<T>(&mut self, start: usize, cells: &[T], is_null: impl Fn(&T) -> bool) {
        if cells.iter().fold(false, |any, cell| any | is_null(cell)) {
            let mask = self.mask();
            (start..).zip(cells).for_each(|(row, cell)| mask[row / 64] &= !(u64::from(is_null(cell)) << (row % 64)));
        }
    }

    fn mask(&mut self) -> &mut [u64] {
        // SAFETY: once writable, the mask has a bit for each row of the vector's capacity, and stays where it is.
        unsafe {
            if self.validity.is_null() {
                duckdb_vector_ensure_validity_writable(self.raw);
                self.validity = duckdb_vector_get_validity(self.raw);
            }
            std::slice::from_raw_parts_mut(self.validity, self.capacity.div_ceil(64))
        }
    }

    fn bytes(&mut self, row: usize, bytes: &[u8]) {
        assert!(row < self.capacity);
        // SAFETY: the vector holds strings and has this row. DuckDB copies the bytes.
        unsafe {
            duckdb_vector_assign_string_element_len(self.raw, row as idx_t, bytes.as_ptr().cast(), bytes.len() as idx_t)
        }
    }

    /// Adds a list's elements to the child vector, and gives the entry that points at them.
    fn append(&mut self, list: &Value) -> Result<duckdb_list_entry> {
        let (length, item) = match (list, self.ty) {
            (Value::Doubles(numbers), Type::List(item)) if **item == Type::Double => (numbers.len(), item),
            (Value::List(items), Type::List(item)) => (items.len(), item),
            _ => bail!("{} does not fit a column of {}", list.brief(), self.ty),
        };
        // SAFETY: this is a list vector. Reserving may move the child's data, so the child is fetched afterwards.
        let (start, mut child) = unsafe {
            let start = duckdb_list_vector_get_size(self.raw) as usize;
            let end = (start + length) as idx_t;
            let grew = duckdb_list_vector_reserve(self.raw, end) == DuckDBSuccess
                && duckdb_list_vector_set_size(self.raw, end) == DuckDBSuccess;
            ensure!(grew, "out of memory for a list of {length} values");
            (start, Output::new(duckdb_list_vector_get_child(self.raw), item, start + length))
        };
        match list {
            Value::Doubles(numbers) if length > 0 => child.doubles(start, numbers),
            Value::List(items) => (start..).zip(items).try_for_each(|(row, value)| child.set(row, value))?,
            _ => {}
        }
        self.elements += length + child.elements;
        Ok(duckdb_list_entry { offset: start as u64, length: length as u64 })
    }

    fn set_null(&mut self, rows: Range<usize>) {
        assert!(rows.end <= self.capacity);
        let mask = self.mask();
        let mut row = rows.start;
        while row < rows.end {
            let count = (64 - row % 64).min(rows.end - row);
            mask[row / 64] &= !((u64::MAX >> (64 - count)) << (row % 64));
            row += count;
        }
        match self.ty {
            // DuckDB expects the fields of a NULL struct to be NULL.
            Type::Struct(fields) => {
                fields.iter().enumerate().for_each(|(index, (_, ty))| self.field(index, ty).set_null(rows.clone()))
            }
            Type::List(_) => self.slots(rows).fill([0_u64; 2]),
            _ => {}
        }
    }

    fn field(&mut self, index: usize, ty: &'a Type) -> Output<'a> {
        // SAFETY: callers pass a field of this struct, whose vector has the struct's capacity.
        unsafe { Output::new(duckdb_struct_vector_get_child(self.raw, index as idx_t), ty, self.capacity) }
    }

    fn slot<T>(&mut self, row: usize) -> &mut T {
        &mut self.slots(row..row + 1)[0]
    }

    /// `T` must have the size of this type's entries; every caller has matched on the type.
    fn slots<T>(&mut self, rows: Range<usize>) -> &mut [T] {
        assert!(rows.end <= self.capacity);
        // SAFETY: the rows are within the capacity, and `T` is a plain type of the entries' size.
        unsafe { std::slice::from_raw_parts_mut(self.data.cast::<T>().add(rows.start), rows.len()) }
    }
}
