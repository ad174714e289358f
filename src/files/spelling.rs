//! UUIDs and Parquet's intervals as text. Arrow holds both as bare bytes, and only the file's schema says what they are.

use std::sync::Arc;

use anyhow::{Context, Result};
use arrow::array::{Array, ArrayRef, AsArray, FixedSizeBinaryArray, RecordBatch, StringArray, make_array};
use arrow::datatypes::{DataType, Field, FieldRef, Schema};

use crate::api::Value;

#[derive(Clone, Copy, Hash)]
pub enum Spelling {
    Uuid,
    /// Months, days and milliseconds.
    Interval,
    /// It is text already.
    Json,
    /// The leaf that marks the struct around it as a VARIANT.
    VariantMetadata,
}

impl Spelling {
    /// By the name of the extension type that Arrow files give a field.
    pub fn of_arrow(field: &Field) -> Option<Self> {
        match field.extension_type_name()? {
            "arrow.uuid" => Some(Spelling::Uuid),
            "arrow.json" => Some(Spelling::Json),
            _ => None,
        }
    }

    pub fn texts(self, stored: &FixedSizeBinaryArray) -> Result<StringArray> {
        stored.iter().map(|bytes| bytes.map(|bytes| self.text(bytes)).transpose()).collect()
    }

    fn text(self, bytes: &[u8]) -> Result<String> {
        let value = match (self, bytes.as_chunks().0) {
            (Spelling::Interval, &[months, days, milliseconds]) => {
                let [months, days, milliseconds] = [months, days, milliseconds].map(u32::from_le_bytes);
                Value::interval(months.into(), days.into(), f64::from(milliseconds) / 1e3)
            }
            _ => {
                Value::uuid(u128::from_be_bytes(bytes.try_into().context("a UUID or an interval has a wrong length")?))
            }
        };
        Ok(value.to_string())
    }
}

/// `spelling` is asked about each leaf of the table in turn, depth first.
pub fn spell_out(table: &RecordBatch, spelling: &mut dyn FnMut(&Field) -> Option<Spelling>) -> Result<RecordBatch> {
    let mut fields = Vec::new();
    let mut columns = Vec::new();
    for (field, column) in table.schema_ref().fields().iter().zip(table.columns()) {
        let column = spelt(field, column, spelling)?.unwrap_or_else(|| column.clone());
        fields.push(retyped(field, &column));
        columns.push(column);
    }
    if columns.is_empty() {
        return Ok(table.clone());
    }
    Ok(RecordBatch::try_new(Arc::new(Schema::new(fields)), columns)?)
}

fn retyped(field: &Field, array: &ArrayRef) -> FieldRef {
    Arc::new(Field::new(field.name(), array.data_type().clone(), field.is_nullable()))
}

/// `None` if nothing in it is to be spelt out.
fn spelt(
    field: &Field,
    array: &ArrayRef,
    spelling: &mut dyn FnMut(&Field) -> Option<Spelling>,
) -> Result<Option<ArrayRef>> {
    let children = match field.data_type() {
        DataType::Struct(fields) => fields.to_vec(),
        DataType::List(item) | DataType::LargeList(item) | DataType::Map(item, _) => vec![item.clone()],
        _ => {
            let Some((spelling, bytes)) = spelling(field).zip(array.as_fixed_size_binary_opt()) else {
                return Ok(None);
            };
            return Ok(Some(Arc::new(spelling.texts(bytes)?)));
        }
    };
    let data = array.to_data();
    let mut fields = Vec::new();
    let mut arrays = Vec::new();
    let mut has_changed = false;
    for (child, child_data) in children.iter().zip(data.child_data()) {
        let stored = make_array(child_data.clone());
        let new = spelt(child, &stored, spelling)?;
        has_changed |= new.is_some();
        let new = new.unwrap_or(stored);
        fields.push(retyped(child, &new));
        arrays.push(new.to_data());
    }
    if !has_changed {
        return Ok(None);
    }
    let ty = match field.data_type() {
        DataType::Struct(_) => DataType::Struct(fields.into()),
        DataType::List(_) => DataType::List(fields.remove(0)),
        DataType::LargeList(_) => DataType::LargeList(fields.remove(0)),
        _ => DataType::Map(fields.remove(0), false),
    };
    Ok(Some(make_array(data.into_builder().data_type(ty).child_data(arrays).build()?)))
}
