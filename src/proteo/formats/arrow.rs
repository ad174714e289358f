//! Arrow arrays as runs and as values, for Arrow IPC, and for what is unusual in Parquet or a pickle.

use std::ops::Range;

use anyhow::Result;
use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use arrow::datatypes::*;
use arrow::util::display::array_value_to_string;

use super::row::{Placement, is_extra};
use crate::api::{Type, Value};
use crate::files::arrow_types;
use crate::files::parquet::{Columnar, Items};
use crate::files::spelling::Spelling;
use crate::proteo::model::{Batch, Item};

/// Adds the runs of `table`, which has the columns of `placement` and no others, to a batch that has counted them.
pub fn add(table: &RecordBatch, placement: &Placement, batch: &mut Batch) {
    let columns = placement.columns();
    let array = |column: usize| table.column(columns.partition_point(|&other| other < column));
    let mut rest = placement.clone();
    for (field, column) in rest.take_out(|field, column| columnar(array(column), field.depth())) {
        column.add_to(batch, field);
    }
    let is_field = |column: usize| rest.fields.iter().any(|&(field, own)| own == column && field.item() != Item::Label);
    let cell = |column: usize, row: usize| {
        let cell = value(array(column), row)?;
        if is_field(column) && has_decimals(array(column).data_type()) { as_numbers(cell) } else { Ok(cell) }
    };
    (0..table.num_rows()).for_each(|row| rest.add(batch, row, |column| cell(column, row)));
}

fn has_decimals(ty: &DataType) -> bool {
    match ty {
        DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            has_decimals(item.data_type())
        }
        _ => ty.is_numeric() && !ty.is_integer() && !ty.is_floating(),
    }
}

/// Proteo's own columns are numbers, also where SQL has stored them as decimals.
fn as_numbers(cell: Value<'static>) -> Result<Value<'static>> {
    Ok(match cell {
        Value::Text(digits) => Value::Double(digits.parse()?),
        Value::List(items) => Value::List(items.into_iter().map(as_numbers).collect::<Result<_>>()?),
        other => other,
    })
}

/// `None` unless the array is `depth` lists around numbers of the usual types.
fn columnar(array: &ArrayRef, depth: usize) -> Option<Columnar> {
    fn rebased<T: ArrowNativeType>(offsets: &[T]) -> Option<(Vec<u32>, Range<usize>)> {
        let inner = offsets.first()?.as_usize()..offsets.last()?.as_usize();
        u32::try_from(inner.len()).ok()?;
        Some((offsets.iter().map(|offset| (offset.as_usize() - inner.start) as u32).collect(), inner))
    }
    let nulls =
        |array: &ArrayRef| array.nulls().map_or(Vec::new(), |valid| (!valid.inner()).set_indices_u32().collect());
    let mut column = Columnar::default();
    let mut array = array.clone();
    for _ in 0..depth {
        let ((offsets, inner), values) = match array.as_list_opt::<i32>() {
            Some(list) => (rebased(list.value_offsets())?, list.values()),
            None => {
                array.as_list_opt::<i64>().and_then(|list| Some((rebased(list.value_offsets())?, list.values())))?
            }
        };
        let null_lists: Vec<u32> = nulls(&array);
        // Arrow lets a list that is NULL cover items, which a store does not.
        if null_lists.iter().any(|&list| offsets[list as usize] < offsets[list as usize + 1]) {
            return None;
        }
        column.nulls.push(null_lists);
        column.offsets.push(offsets);
        array = values.slice(inner.start, inner.len());
    }
    column.items = match array.data_type() {
        DataType::Float64 => Items::Reals(array.as_primitive::<Float64Type>().values().to_vec()),
        DataType::Int64 => Items::Wholes(array.as_primitive::<Int64Type>().values().to_vec()),
        DataType::Int32 => {
            Items::Wholes(array.as_primitive::<Int32Type>().values().iter().map(|&whole| whole.into()).collect())
        }
        _ => return None,
    };
    column.nulls.push(nulls(&array));
    Some(column)
}

pub fn names(schema: &Schema) -> Vec<&str> {
    schema.fields().iter().map(|field| field.name().as_str()).collect()
}

/// `spelling` is asked about each leaf of the schema in turn.
pub fn extras(schema: &Schema, spelling: &mut dyn FnMut(&Field) -> Option<Spelling>) -> Vec<(String, Type)> {
    let columns = schema.fields().iter().map(|field| (field.name().clone(), arrow_types::of_field(field, spelling)));
    columns.filter(|(name, _)| is_extra(name)).collect()
}

pub fn type_of(stored: &DataType) -> Type {
    arrow_types::of_field(&Field::new("", stored.clone(), true), &mut |_| None)
}

/// A decimal, a time and a moment with nanoseconds come as their texts, which lose nothing.
pub fn value(array: &dyn Array, row: usize) -> Result<Value<'static>> {
    use DataType::*;
    if array.data_type() == &Null || array.is_null(row) {
        return Ok(Value::Null);
    }
    macro_rules! at {
        ($arrow:ty) => {
            array.as_primitive::<$arrow>().value(row)
        };
    }
    Ok(match array.data_type() {
        Boolean => array.as_boolean().value(row).into(),
        Int8 => Value::Int(at!(Int8Type).into()),
        Int16 => Value::Int(at!(Int16Type).into()),
        Int32 => Value::Int(at!(Int32Type).into()),
        Int64 => Value::Int(at!(Int64Type)),
        UInt8 => Value::Int(at!(UInt8Type).into()),
        UInt16 => Value::Int(at!(UInt16Type).into()),
        UInt32 => Value::Int(at!(UInt32Type).into()),
        UInt64 => Value::whole(at!(UInt64Type)),
        Float32 => Value::Double(at!(Float32Type).into()),
        Float64 => Value::Double(at!(Float64Type)),
        Float16 => Value::Double(at!(Float16Type).into()),
        Utf8 => array.as_string::<i32>().value(row).to_owned().into(),
        Binary => Value::Blob(array.as_binary::<i32>().value(row).to_vec().into()),
        LargeBinary => Value::Blob(array.as_binary::<i64>().value(row).to_vec().into()),
        BinaryView => Value::Blob(array.as_binary_view().value(row).to_vec().into()),
        FixedSizeBinary(_) => Value::Blob(array.as_fixed_size_binary().value(row).to_vec().into()),
        Date32 => Value::Date(at!(Date32Type)),
        Date64 => Value::Date(at!(Date64Type).div_euclid(86_400_000).try_into()?),
        Timestamp(TimeUnit::Second, _) => Value::moment(i128::from(at!(TimestampSecondType)) * 1_000_000_000)?,
        Timestamp(TimeUnit::Millisecond, _) => Value::moment(i128::from(at!(TimestampMillisecondType)) * 1_000_000)?,
        Timestamp(TimeUnit::Microsecond, _) => Value::Timestamp(at!(TimestampMicrosecondType)),
        Timestamp(TimeUnit::Nanosecond, _) => Value::moment(at!(TimestampNanosecondType).into())?,
        Duration(_) | Interval(_) => {
            let cast = arrow::compute::cast(&array.slice(row, 1), &Interval(IntervalUnit::MonthDayNano))?;
            anyhow::ensure!(cast.is_valid(0), "a duration is past the limit of INTERVAL");
            let own = cast.as_primitive::<IntervalMonthDayNanoType>().value(0);
            Value::interval(own.months.into(), own.days.into(), own.nanoseconds as f64 / 1e9)
        }
        Map(..) => {
            let entries: ArrayRef = std::sync::Arc::new(array.as_map().value(row));
            items(&entries, 0..entries.len())?
        }
        List(_) => {
            let list = array.as_list::<i32>();
            let offsets = array.as_list::<i32>().value_offsets();
            items(list.values(), offsets[row] as usize..offsets[row + 1] as usize)?
        }
        LargeList(_) => {
            let list = array.as_list::<i64>();
            let offsets = array.as_list::<i64>().value_offsets();
            items(list.values(), offsets[row] as usize..offsets[row + 1] as usize)?
        }
        FixedSizeList(_, length) => items(&array.as_fixed_size_list().value(row), 0..*length as usize)?,
        Struct(fields) if !fields.is_empty() => {
            let cells = fields.iter().zip(array.as_struct().columns());
            Value::Struct(
                cells
                    .map(|(field, cells)| Ok((field.name().clone().into(), value(cells, row)?)))
                    .collect::<Result<_>>()?,
            )
        }
        Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            value(dictionary.values(), value(dictionary.keys(), row)?.integer()? as usize)?
        }
        _ => array_value_to_string(array, row)?.into(),
    })
}

fn items(array: &ArrayRef, rows: Range<usize>) -> Result<Value<'static>> {
    // A list of NULLs takes no space in a file, whatever length it claims.
    anyhow::ensure!(rows.len() <= crate::api::limits::TIMES_PER_RUN, "a list is longer than the limit");
    match array.as_primitive_opt::<Float64Type>() {
        Some(doubles) if doubles.null_count() == 0 => Ok(Value::Doubles(doubles.values()[rows].to_vec().into())),
        _ => Ok(Value::List(rows.map(|row| value(array, row)).collect::<Result<_>>()?)),
    }
}
