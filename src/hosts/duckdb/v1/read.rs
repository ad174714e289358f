//! Reading the arguments of scalar functions out of DuckDB's vectors, whatever their type.

use std::ffi::c_void;
use std::marker::PhantomData;

use anyhow::{Result, bail};
use libduckdb_sys::*;

use super::calls::owned_string;
use crate::api::Value;
use crate::hosts::duckdb::handle::Owned;

/// A flat vector, with its type looked up once.
pub struct InputVector<'a> {
    /// The chunk that it belongs to.
    chunk: PhantomData<&'a duckdb_data_chunk>,
    data: *const c_void,
    validity: *const u64,
    encoding: Encoding<'a>,
}

enum Encoding<'a> {
    Plain(duckdb_type),
    /// The integer type that holds it, and what to divide by.
    Decimal(duckdb_type, f64),
    Enum(duckdb_type, Vec<String>),
    List(Box<InputVector<'a>>),
    Array(Box<InputVector<'a>>, usize),
    Struct(Vec<(String, InputVector<'a>)>),
}

impl<'a> InputVector<'a> {
    /// # Safety
    /// `chunk` must hold a scalar function's arguments, this one among them, for as long as it is borrowed.
    pub unsafe fn argument(chunk: &'a duckdb_data_chunk, index: idx_t) -> Self {
        // SAFETY: by the contract, and the C API makes every argument flat.
        unsafe { InputVector::new(duckdb_data_chunk_get_vector(*chunk, index)) }
    }

    /// # Safety
    /// `vector` must be flat, and a part of the chunk.
    unsafe fn new(vector: duckdb_vector) -> Self {
        // SAFETY: by the contract; each accessor matches the vector's type.
        unsafe {
            let ty = Owned::new(duckdb_vector_get_column_type(vector), duckdb_destroy_logical_type);
            let encoding = match duckdb_get_type_id(ty.raw()) {
                DUCKDB_TYPE_DUCKDB_TYPE_DECIMAL => Encoding::Decimal(
                    duckdb_decimal_internal_type(ty.raw()),
                    10_f64.powi(duckdb_decimal_scale(ty.raw()).into()),
                ),
                DUCKDB_TYPE_DUCKDB_TYPE_ENUM => {
                    let name = |index: u32| owned_string(duckdb_enum_dictionary_value(ty.raw(), index.into()));
                    Encoding::Enum(
                        duckdb_enum_internal_type(ty.raw()),
                        (0..duckdb_enum_dictionary_size(ty.raw())).map(name).collect(),
                    )
                }
                DUCKDB_TYPE_DUCKDB_TYPE_LIST => {
                    Encoding::List(Box::new(InputVector::new(duckdb_list_vector_get_child(vector))))
                }
                DUCKDB_TYPE_DUCKDB_TYPE_ARRAY => Encoding::Array(
                    Box::new(InputVector::new(duckdb_array_vector_get_child(vector))),
                    duckdb_array_type_array_size(ty.raw()) as usize,
                ),
                DUCKDB_TYPE_DUCKDB_TYPE_STRUCT => {
                    let field = |index| {
                        (
                            owned_string(duckdb_struct_type_child_name(ty.raw(), index)),
                            InputVector::new(duckdb_struct_vector_get_child(vector, index)),
                        )
                    };
                    Encoding::Struct((0..duckdb_struct_type_child_count(ty.raw())).map(field).collect())
                }
                id => Encoding::Plain(id),
            };
            let has_data = !matches!(encoding, Encoding::Array(..) | Encoding::Struct(_));
            let data = if has_data { duckdb_vector_get_data(vector) } else { std::ptr::null_mut() };
            InputVector { chunk: PhantomData, data, validity: duckdb_vector_get_validity(vector), encoding }
        }
    }

    /// # Safety
    /// The vector must have this row.
    pub unsafe fn get(&self, row: usize) -> Result<Value<'_>> {
        // SAFETY: by the contract. List entries and array sizes lie within their child vectors.
        unsafe {
            if !self.is_valid(row) {
                return Ok(Value::Null);
            }
            Ok(match &self.encoding {
                Encoding::Plain(id) => self.plain(*id, row)?,
                Encoding::Decimal(id, unit) => (self.integer(*id, row)? as f64 / unit).into(),
                Encoding::Enum(id, names) => names.get(self.integer(*id, row)? as usize).into(),
                Encoding::List(items) => {
                    let entry: duckdb_list_entry = self.at(row);
                    items.slice(entry.offset as usize, entry.length as usize)?
                }
                Encoding::Array(items, length) => items.slice(row * length, *length)?,
                Encoding::Struct(fields) => {
                    let mut values = Vec::with_capacity(fields.len());
                    for (name, field) in fields {
                        values.push((name.into(), field.get(row)?));
                    }
                    Value::Struct(values)
                }
            })
        }
    }

    /// The first `rows` rows. Doubles and text, which encoding takes by the million, get a loop of their own.
    ///
    /// # Safety
    /// The vector must have these rows.
    pub unsafe fn all(&self, rows: usize) -> Result<Vec<Value<'_>>> {
        // SAFETY: by the contract, and each arm reads the vector's own type. DuckDB holds only valid UTF-8 as VARCHAR.
        unsafe {
            let valid = (0..rows).map(|row| self.is_valid(row).then_some(row));
            match self.encoding {
                Encoding::Plain(DUCKDB_TYPE_DUCKDB_TYPE_DOUBLE) => {
                    Ok(valid.map(|row| row.map(|row| self.at::<f64>(row)).into()).collect())
                }
                Encoding::Plain(DUCKDB_TYPE_DUCKDB_TYPE_VARCHAR) => {
                    Ok(valid.map(|row| row.map(|row| str::from_utf8_unchecked(self.bytes(row))).into()).collect())
                }
                _ => (0..rows).map(|row| self.get(row)).collect(),
            }
        }
    }

    unsafe fn is_valid(&self, row: usize) -> bool {
        // SAFETY: a mask, if there is one, has a bit for each row.
        self.validity.is_null() || unsafe { (*self.validity.add(row / 64) >> (row % 64)) & 1 == 1 }
    }

    unsafe fn slice(&self, start: usize, length: usize) -> Result<Value<'_>> {
        // SAFETY: the caller's rows exist.
        unsafe {
            if matches!(self.encoding, Encoding::Plain(DUCKDB_TYPE_DUCKDB_TYPE_DOUBLE)) && length > 0 {
                let numbers = std::slice::from_raw_parts(self.data.cast::<f64>().add(start), length);
                // `Doubles` cannot tell NaN from NULL.
                if (start..).zip(numbers).all(|(row, number)| self.is_valid(row) && !number.is_nan()) {
                    return Ok(numbers.into());
                }
            }
            let mut items = Vec::with_capacity(length);
            for row in start..start + length {
                items.push(self.get(row)?);
            }
            Ok(Value::List(items))
        }
    }

    unsafe fn plain(&self, id: duckdb_type, row: usize) -> Result<Value<'_>> {
        // SAFETY: each arm reads the C type that DuckDB documents for `id`.
        unsafe {
            Ok(match id {
                DUCKDB_TYPE_DUCKDB_TYPE_SQLNULL => Value::Null,
                DUCKDB_TYPE_DUCKDB_TYPE_BOOLEAN => (self.at::<u8>(row) != 0).into(),
                DUCKDB_TYPE_DUCKDB_TYPE_INTEGER => self.at::<i32>(row).into(),
                DUCKDB_TYPE_DUCKDB_TYPE_BIGINT => self.at::<i64>(row).into(),
                DUCKDB_TYPE_DUCKDB_TYPE_FLOAT => f64::from(self.at::<f32>(row)).into(),
                DUCKDB_TYPE_DUCKDB_TYPE_DOUBLE => self.at::<f64>(row).into(),
                DUCKDB_TYPE_DUCKDB_TYPE_VARCHAR => str::from_utf8(self.bytes(row))?.into(),
                DUCKDB_TYPE_DUCKDB_TYPE_BLOB => Value::Blob(self.bytes(row).into()),
                DUCKDB_TYPE_DUCKDB_TYPE_DATE => Value::Date(self.at(row)),
                DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP | DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_TZ => {
                    Value::Timestamp(self.at(row))
                }
                DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_S => Value::Timestamp(self.at::<i64>(row).saturating_mul(1_000_000)),
                DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_MS => Value::Timestamp(self.at::<i64>(row).saturating_mul(1000)),
                DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_NS => Value::Timestamp(self.at::<i64>(row).div_euclid(1000)),
                // DuckDB flips the first bit of a UUID, so that it sorts as a signed number.
                DUCKDB_TYPE_DUCKDB_TYPE_UUID => Value::uuid(self.at::<u128>(row) ^ (1 << 127)),
                DUCKDB_TYPE_DUCKDB_TYPE_TIME => {
                    let since_midnight = jiff::SignedDuration::from_micros(self.at(row));
                    jiff::civil::Time::midnight().wrapping_add(since_midnight).to_string().into()
                }
                DUCKDB_TYPE_DUCKDB_TYPE_INTERVAL => {
                    let duckdb_interval { months, days, micros } = self.at(row);
                    Value::interval(months.into(), days.into(), micros as f64 / 1e6)
                }
                _ => match self.integer(id, row) {
                    Ok(integer) => i64::try_from(integer).map_or(Value::Double(integer as f64), Value::Int),
                    // Refused only by a function that looks at it, so that a row may have columns of any type.
                    Err(_) => Value::Blob(b"a value of an unsupported type".into()),
                },
            })
        }
    }

    unsafe fn integer(&self, id: duckdb_type, row: usize) -> Result<i128> {
        // SAFETY: each arm reads the C type that DuckDB documents for `id`.
        unsafe {
            Ok(match id {
                DUCKDB_TYPE_DUCKDB_TYPE_TINYINT => self.at::<i8>(row).into(),
                DUCKDB_TYPE_DUCKDB_TYPE_SMALLINT => self.at::<i16>(row).into(),
                DUCKDB_TYPE_DUCKDB_TYPE_INTEGER => self.at::<i32>(row).into(),
                DUCKDB_TYPE_DUCKDB_TYPE_BIGINT => self.at::<i64>(row).into(),
                DUCKDB_TYPE_DUCKDB_TYPE_UTINYINT => self.at::<u8>(row).into(),
                DUCKDB_TYPE_DUCKDB_TYPE_USMALLINT => self.at::<u16>(row).into(),
                DUCKDB_TYPE_DUCKDB_TYPE_UINTEGER => self.at::<u32>(row).into(),
                DUCKDB_TYPE_DUCKDB_TYPE_UBIGINT => self.at::<u64>(row).into(),
                DUCKDB_TYPE_DUCKDB_TYPE_HUGEINT => {
                    let halves: duckdb_hugeint = self.at(row);
                    (i128::from(halves.upper) << 64) | i128::from(halves.lower)
                }
                _ => bail!("not an integer"),
            })
        }
    }

    unsafe fn bytes(&self, row: usize) -> &[u8] {
        // SAFETY: a string is stored in its 16-byte entry or in memory that the vector keeps alive.
        unsafe {
            let string = &(*self.data.cast::<duckdb_string_t>().add(row)).value;
            let length = string.inlined.length as usize;
            let start = if length <= string.inlined.inlined.len() {
                string.inlined.inlined.as_ptr()
            } else {
                string.pointer.ptr
            };
            std::slice::from_raw_parts(start.cast(), length)
        }
    }

    unsafe fn at<T: Copy>(&self, row: usize) -> T {
        // SAFETY: the caller names the vector's own C type, and a row that exists.
        unsafe { self.data.cast::<T>().add(row).read_unaligned() }
    }
}
