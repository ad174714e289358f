//! The Arrow arrays within a pickle. pandas 3 keeps every column of strings in one, where pyarrow is installed.

use anyhow::{Context, Result, ensure};
use arrow::array::{ArrayData, ArrayRef, make_array};
use arrow::buffer::Buffer;
use arrow::datatypes::{DataType, TimeUnit};

use super::heap::{Heap, Object};
use crate::api::quoted;

/// The chunks of an array, or the array itself.
pub fn chunks(heap: &Heap, object: Object) -> Result<Vec<ArrayRef>> {
    let made = heap.made(object)?;
    let chunks = if made.name == "chunked_array" { heap.items(made.argument(0)?)? } else { &[object] };
    chunks.iter().map(|&chunk| data(heap, heap.made(chunk)?.argument(0)?).map(make_array)).collect()
}

fn data(heap: &Heap, state: Object) -> Result<ArrayData> {
    let &[ty, length, _, offset, buffers, children, _] = heap.items(state)? else { return Err(heap.unexpected(state)) };
    let buffer = |&buffer: &Object| match buffer {
        Object::None => Ok(None),
        _ => Ok(Some(Buffer::from(&heap.binary(heap.made(buffer)?.argument(0)?)?[..]))),
    };
    let mut buffers = heap.items(buffers)?.iter().map(buffer).collect::<Result<Vec<_>>>()?.into_iter();
    let children = heap.items(children)?.iter().map(|&child| data(heap, child)).collect::<Result<_>>()?;
    let (length, offset): (u32, u32) = (heap.int(length)?.try_into()?, heap.int(offset)?.try_into()?);
    // An array of NULL has no buffer to hold its length against.
    ensure!(u64::from(length) <= 8 * heap.bytes.len() as u64, "an array is longer than the file");
    let validity = buffers.next().flatten();
    let buffers = buffers.map(Option::unwrap_or_default).collect();
    Ok(ArrayData::try_new(data_type(heap, ty)?, length as usize, validity, offset as usize, buffers, children)?)
}

fn data_type(heap: &Heap, object: Object) -> Result<DataType> {
    use DataType::*;
    let made = heap.made(object)?;
    let item = || data_type(heap, heap.made(made.argument(0)?)?.argument(1)?);
    let alias = || heap.text(made.argument(0)?);
    Ok(match made.name {
        "list_" => DataType::new_list(item()?, true),
        "large_list" => DataType::new_large_list(item()?, true),
        "timestamp" => {
            let units = [
                ("s", TimeUnit::Second),
                ("ms", TimeUnit::Millisecond),
                ("us", TimeUnit::Microsecond),
                ("ns", TimeUnit::Nanosecond),
            ];
            let unit = units
                .into_iter()
                .find(|unit| alias().is_ok_and(|name| name == unit.0))
                .context("a time has an unknown unit")?;
            Timestamp(unit.1, heap.text(made.argument(1)?).ok().map(Into::into))
        }
        "type_for_alias" => match alias()? {
            "string" => Utf8,
            "large_string" => LargeUtf8,
            "double" => Float64,
            "float" => Float32,
            "bool" => Boolean,
            "date32[day]" => Date32,
            other => [Null, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64]
                .into_iter()
                .find(|ty| ty.to_string().eq_ignore_ascii_case(other))
                .with_context(|| {
                    format!("it holds Arrow's type {}, which a table of runs does not need", quoted(other))
                })?,
        },
        _ => return Err(heap.unexpected(object)),
    })
}
