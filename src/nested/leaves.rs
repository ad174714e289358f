//! Values that are no lists or structs, in the type of their column. No conversion loses a digit.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use arrow::array::{Array, ArrayRef, AsArray, Decimal128Array, Float64Array, StringArray, make_array, new_null_array};
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{DataType, Decimal128Type, Float64Type, IntervalMonthDayNanoType, IntervalUnit, TimeUnit};
use arrow::util::display::FormatOptions;
use parquet_variant_compute::{VariantArray, unshred_variant, variant_to_json};

use crate::api::cells::{interval, uuid};
use crate::api::{Kept, Type};
use crate::files::spelling::Spelling;

/// Below this size, a DOUBLE holds every whole number.
pub const EXACT_IN_DOUBLE: f64 = (1_u64 << 53) as f64;

/// In the layout that `Cells::Picked` calls for.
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
    let target = arrow_type(ty);
    match (array.data_type(), ty) {
        (DataType::FixedSizeBinary(_), Type::Kept(Kept::Uuid | Kept::Interval)) => Ok(array.clone()),
        (stored, Type::Blob) if stored.is_binary() => cast(array, &target),
        _ if ty.is_string() => cast(&as_text(array)?, &target),
        // A zone says how to show an instant, and changes nothing in its number.
        (&DataType::Timestamp(unit, Some(_)), _) => cast(&relabelled(array, DataType::Timestamp(unit, None))?, &target),
        // The library's own cast to a finer unit would wrap.
        (DataType::Date32 | DataType::Date64, _) if *ty != Type::Date => {
            cast(&cast(array, &DataType::Timestamp(TimeUnit::Millisecond, None))?, &target)
        }
        (DataType::Boolean, _) => cast(&cast(array, &DataType::UInt8)?, &target),
        (stored, Type::Double) if !stored.is_floating() => as_doubles(array),
        _ => cast(array, &target),
    }
}

fn as_text(array: &ArrayRef) -> Result<ArrayRef> {
    const CLASH: &str =
        "this file has lists or structs where others have plain values, so they cannot be read together";
    match *array.data_type() {
        DataType::Struct(_) => {
            let variants = unshred_variant(&VariantArray::try_new(array).ok().context(CLASH)?)?;
            Ok(Arc::new(variant_to_json(&variants.into())?))
        }
        DataType::FixedSizeBinary(length) => {
            let spelling = if length == 16 { Spelling::Uuid } else { Spelling::Interval };
            Ok(Arc::new(spelling.texts(array.as_fixed_size_binary())?))
        }
        DataType::Timestamp(unit, Some(_)) => {
            cast(&relabelled(array, DataType::Timestamp(unit, Some("+00:00".into())))?, &DataType::Utf8)
        }
        ref stored => {
            ensure!(!stored.is_nested(), CLASH);
            cast(array, &DataType::Utf8)
        }
    }
}

/// Of whole numbers or decimals.
fn as_doubles(array: &ArrayRef) -> Result<ArrayRef> {
    if array.data_type().is_integer() {
        let doubles = cast(array, &DataType::Float64)?;
        if doubles.as_primitive::<Float64Type>().iter().flatten().all(|double| double.abs() < EXACT_IN_DOUBLE) {
            return Ok(doubles);
        }
    }
    let texts = cast(array, &DataType::Utf8)?;
    let texts: &StringArray = texts.as_string();
    Ok(Arc::new(texts.iter().map(|text| text.map(as_double).transpose()).collect::<Result<Float64Array>>()?))
}

/// The DOUBLE that is this number, or that prints as it. The text has no exponent.
pub fn as_double(text: &str) -> Result<f64> {
    let double: f64 = text.parse()?;
    let digits = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text };
    ensure!(
        digits == double.to_string() || digits == format!("{double:.0}"),
        "{text} would lose digits as a DOUBLE, which other values of its column need"
    );
    Ok(double)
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
    let format_options = FormatOptions::new()
        .with_timestamp_format(Some("%Y-%m-%d %H:%M:%S%.f"))
        .with_timestamp_tz_format(Some("%Y-%m-%d %H:%M:%S%.f+00"));
    Ok(cast_with_options(array, target, &CastOptions { safe: false, format_options })?)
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

/// UUIDs and intervals.
fn wide(array: &ArrayRef) -> Result<ArrayRef> {
    let Some(stored) = array.as_fixed_size_binary_opt() else {
        let parts = array.as_primitive::<IntervalMonthDayNanoType>();
        let are_whole = parts.iter().flatten().all(|own| own.nanoseconds % 1000 == 0);
        ensure!(are_whole, "an INTERVAL would lose its nanoseconds");
        let bits: Decimal128Array = parts.unary(|own| interval(own.months, own.days, own.nanoseconds / 1000));
        return Ok(Arc::new(bits));
    };
    ensure!(matches!(stored.value_length(), 12 | 16), "a UUID or an interval has a wrong length");
    let bits = |bytes: &[u8]| match bytes.as_chunks().0 {
        &[months, days, millis] => {
            let micros = 1000 * i64::from(u32::from_le_bytes(millis));
            Ok(interval(i32::from_le_bytes(months), i32::from_le_bytes(days), micros))
        }
        _ => Ok(uuid(u128::from_be_bytes(bytes.try_into().context("a UUID has a wrong length")?))),
    };
    Ok(Arc::new(stored.iter().map(|bytes| bytes.map(bits).transpose()).collect::<Result<Decimal128Array>>()?))
}
