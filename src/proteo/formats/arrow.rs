//! Arrow arrays as values, for Parquet and Arrow IPC.

use anyhow::{Context, Result};
use arrow::array::AsArray;
use arrow::array::{Array, ArrayRef, RecordBatch};
use arrow::datatypes::*;
use arrow::datatypes::{DataType, Schema, TimeUnit};
use arrow::error::ArrowError;
use arrow::util::display::array_value_to_string;

use super::row::Layout;
use crate::api::{Type, Value};
use crate::proteo::model::{Fault, Record};

/// Records from batches that hold the columns of `layout` and no others.
pub struct Batches {
    columns: Vec<usize>,
    batches: Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>> + Send>,
    batch: Option<RecordBatch>,
    /// The next row to give, counted from the start of `batch` and possibly past its end.
    row: usize,
}

impl Batches {
    pub fn new(
        layout: &Layout,
        batches: impl Iterator<Item = Result<RecordBatch, ArrowError>> + Send + 'static,
    ) -> Self {
        Batches { columns: layout.columns(), batches: Box::new(batches), batch: None, row: 0 }
    }

    pub fn skip(&mut self, rows: usize) {
        self.row += rows;
    }

    pub fn read(&mut self, layout: &Layout) -> Result<Result<Record, Fault>> {
        let batch = loop {
            match self.batch.take() {
                Some(batch) if self.row < batch.num_rows() => break self.batch.insert(batch),
                Some(batch) => self.row -= batch.num_rows(),
                None => self.batch = Some(self.batches.next().context("the file holds fewer runs than it declares")??),
            }
        };
        let row = self.row;
        self.row += 1;
        Ok(layout.record(|column| value(batch.column(self.columns.partition_point(|&other| other < column)), row)))
    }
}

pub fn names(schema: &Schema) -> Vec<&str> {
    schema.fields().iter().map(|field| field.name().as_str()).collect()
}

pub fn columns(schema: &Schema) -> Vec<(String, Type)> {
    schema.fields().iter().map(|field| (field.name().clone(), type_of(field.data_type()))).collect()
}

/// The type of what `value` gives. Types without a counterpart become text.
fn type_of(arrow: &DataType) -> Type {
    use DataType::*;
    match arrow {
        Null => Type::Any,
        Boolean => Type::Boolean,
        Int8 | Int16 | Int32 | UInt8 | UInt16 => Type::Integer,
        Int64 | UInt32 | UInt64 => Type::BigInt,
        _ if arrow.is_numeric() => Type::Double,
        Binary | LargeBinary | BinaryView => Type::Blob,
        Date32 => Type::Date,
        Timestamp(_, None) => Type::Timestamp,
        Timestamp(_, Some(_)) => Type::TimestampTz,
        List(item) | LargeList(item) | FixedSizeList(item, _) => type_of(item.data_type()).list(),
        Struct(fields) if !fields.is_empty() => Type::Struct(columns(&Schema::new(fields.clone()))),
        Dictionary(_, values) => type_of(values),
        _ => Type::Text,
    }
}

fn value(array: &dyn Array, row: usize) -> Result<Value<'static>> {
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
        UInt64 => Value::Int(at!(UInt64Type).try_into().context("a number is past the limit of BIGINT")?),
        Float32 => Value::Double(at!(Float32Type).into()),
        Float64 => Value::Double(at!(Float64Type)),
        other if other.is_numeric() => Value::Double(array_value_to_string(array, row)?.parse()?),
        Utf8 => array.as_string::<i32>().value(row).to_owned().into(),
        Binary => Value::Blob(array.as_binary::<i32>().value(row).to_vec().into()),
        LargeBinary => Value::Blob(array.as_binary::<i64>().value(row).to_vec().into()),
        BinaryView => Value::Blob(array.as_binary_view().value(row).to_vec().into()),
        Date32 => Value::Date(at!(Date32Type)),
        Timestamp(TimeUnit::Second, _) => Value::Timestamp(at!(TimestampSecondType).saturating_mul(1_000_000)),
        Timestamp(TimeUnit::Millisecond, _) => Value::Timestamp(at!(TimestampMillisecondType).saturating_mul(1000)),
        Timestamp(TimeUnit::Microsecond, _) => Value::Timestamp(at!(TimestampMicrosecondType)),
        Timestamp(TimeUnit::Nanosecond, _) => Value::Timestamp(at!(TimestampNanosecondType).div_euclid(1000)),
        List(_) => {
            let (list, offsets) = (array.as_list::<i32>(), array.as_list::<i32>().value_offsets());
            items(list.values(), offsets[row] as usize..offsets[row + 1] as usize)?
        }
        LargeList(_) => {
            let (list, offsets) = (array.as_list::<i64>(), array.as_list::<i64>().value_offsets());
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

fn items(array: &ArrayRef, rows: std::ops::Range<usize>) -> Result<Value<'static>> {
    // A list of NULLs takes no space in a file, whatever length it claims.
    anyhow::ensure!(rows.len() <= crate::api::limits::TIMES_PER_RUN, "a list is longer than the limit");
    match array.as_primitive_opt::<Float64Type>() {
        Some(doubles) if doubles.null_count() == 0 => Ok(Value::Doubles(doubles.values()[rows].to_vec().into())),
        _ => Ok(Value::List(rows.map(|row| value(array, row)).collect::<Result<_>>()?)),
    }
}
