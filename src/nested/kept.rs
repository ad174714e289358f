//! The types of Parquet and Arrow as DuckDB's, and their values as DuckDB lays them out.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use arrow::array::{Array, ArrayRef, AsArray, Decimal128Array, make_array, new_null_array};
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{DataType, Decimal128Type, IntervalMonthDayNanoType, IntervalUnit, TimeUnit};

use crate::api::{Kept, Type};

/// Values that are no lists or structs, in the layout that `Cells::Picked` calls for.
pub fn laid_out(array: &ArrayRef, ty: &Type) -> Result<ArrayRef> {
    let layout = match ty.width() {
        _ if ty.is_string() => DataType::Binary,
        1 => DataType::UInt8,
        2 => DataType::UInt16,
        4 => DataType::Int32,
        8 => DataType::Int64,
        _ => DataType::Decimal128(38, 0),
    };
    if array.logical_null_count() == array.len() {
        return Ok(new_null_array(&layout, array.len()));
    }
    let typed = converted_or_null(array, ty)?;
    let typed = match ty {
        &Type::Kept(Kept::Decimal(digits, _)) => narrowed(&typed, digits, ty.width())?,
        Type::Kept(Kept::Uuid | Kept::Interval) => wide(&typed)?,
        _ => typed,
    };
    if *typed.data_type() == layout {
        return Ok(typed);
    }
    relabelled(&typed, layout)
}

/// Values as the one Arrow type that stands for `ty`, so that those of several fields can be put together.
pub fn converted_or_null(array: &ArrayRef, ty: &Type) -> Result<ArrayRef> {
    if array.logical_null_count() == array.len() {
        return Ok(new_null_array(&arrow_type(ty), array.len()));
    }
    match array.data_type() {
        // A zone says how to show an instant, and changes nothing in its number.
        &DataType::Timestamp(unit, Some(_)) => {
            cast(&relabelled(array, DataType::Timestamp(unit, None))?, &arrow_type(ty))
        }
        DataType::FixedSizeBinary(_) if *ty != Type::Blob => Ok(array.clone()),
        _ => cast(array, &arrow_type(ty)),
    }
}

fn arrow_type(ty: &Type) -> DataType {
    let micros = TimeUnit::Microsecond;
    match ty {
        Type::Boolean | Type::Kept(Kept::UTinyInt) => DataType::UInt8,
        Type::Kept(Kept::TinyInt) => DataType::Int8,
        Type::Kept(Kept::SmallInt) => DataType::Int16,
        Type::Kept(Kept::USmallInt) => DataType::UInt16,
        Type::Integer => DataType::Int32,
        Type::Kept(Kept::UInteger) => DataType::UInt32,
        Type::BigInt => DataType::Int64,
        Type::UBigInt => DataType::UInt64,
        Type::Kept(Kept::Float) => DataType::Float32,
        Type::Double => DataType::Float64,
        Type::Date => DataType::Date32,
        Type::Kept(Kept::Time) => DataType::Time64(micros),
        Type::Kept(Kept::TimeNs) => DataType::Time64(TimeUnit::Nanosecond),
        Type::Kept(Kept::TimestampNs | Kept::TimestampTzNs) => DataType::Timestamp(TimeUnit::Nanosecond, None),
        Type::Timestamp | Type::TimestampTz => DataType::Timestamp(micros, None),
        &Type::Kept(Kept::Decimal(digits, scale)) => DataType::Decimal128(digits, scale.cast_signed()),
        Type::Kept(Kept::Uuid) => DataType::FixedSizeBinary(16),
        Type::Kept(Kept::Interval) => DataType::Interval(IntervalUnit::MonthDayNano),
        Type::Blob => DataType::Binary,
        _ => DataType::Utf8,
    }
}

/// A value that does not fit is an error, and never NULL.
pub fn cast(array: &ArrayRef, target: &DataType) -> Result<ArrayRef> {
    Ok(cast_with_options(array, target, &CastOptions { safe: false, ..CastOptions::default() })?)
}

/// The same bytes, as another type of the same width.
fn relabelled(array: &ArrayRef, ty: DataType) -> Result<ArrayRef> {
    Ok(make_array(array.to_data().into_builder().data_type(ty).build()?))
}

/// DuckDB keeps a decimal as its digits, in the narrowest integer that can hold them.
fn narrowed(decimals: &ArrayRef, digits: u8, width: usize) -> Result<ArrayRef> {
    decimals.as_primitive::<Decimal128Type>().validate_decimal_precision(digits)?;
    let digits = relabelled(decimals, DataType::Decimal128(38, 0))?;
    match width {
        2 => cast(&digits, &DataType::Int16),
        4 => cast(&digits, &DataType::Int32),
        8 => cast(&digits, &DataType::Int64),
        _ => Ok(digits),
    }
}

/// DuckDB keeps a UUID with its top bit flipped, and an interval as months, days and microseconds.
fn wide(array: &ArrayRef) -> Result<ArrayRef> {
    let interval = |months: i32, days: i32, micros: i64| {
        i128::from(months.cast_unsigned()) | i128::from(days.cast_unsigned()) << 32 | i128::from(micros) << 64
    };
    let Some(stored) = array.as_fixed_size_binary_opt() else {
        let parts = array.as_primitive::<IntervalMonthDayNanoType>();
        let bits: Decimal128Array = parts.unary(|own| interval(own.months, own.days, own.nanoseconds / 1000));
        return Ok(Arc::new(bits));
    };
    ensure!(matches!(stored.value_length(), 12 | 16), "a UUID or an interval has a wrong length");
    let bits = |bytes: &[u8]| match bytes.as_chunks().0 {
        &[months, days, millis] => {
            let micros = 1000 * i64::from(u32::from_le_bytes(millis));
            Ok(interval(i32::from_le_bytes(months), i32::from_le_bytes(days), micros))
        }
        _ => Ok(i128::from_be_bytes(bytes.try_into().context("a UUID has a wrong length")?) ^ i128::MIN),
    };
    Ok(Arc::new(stored.iter().map(|bytes| bytes.map(bits).transpose()).collect::<Result<Decimal128Array>>()?))
}
