//! The object in a cell as a value.

use anyhow::{Context, Result, bail, ensure};
use jiff::civil::{Date, Time};
use jiff::tz::Offset;
use num_bigint::BigInt;

use super::heap::{Heap, Made, Node, Object};
use super::numpy::{self, Content, Dtype, NdArray};
use crate::api::Value;

pub fn value(heap: &Heap, object: Object) -> Result<Value<'_>> {
    Ok(match (object, heap.node(object)) {
        (Object::None, _) => Value::Null,
        (Object::Bool(flag), _) => flag.into(),
        (Object::Int(int), _) => int.into(),
        (Object::Wide(start, length), _) => {
            Value::whole(&BigInt::from_signed_bytes_le(&heap.bytes[start..][..length as usize]))
        }
        (Object::Float(number), _) => Value::figure(number),
        (Object::Text(..), _) => heap.text(object)?.into(),
        (Object::Bytes(..), _) => Value::Blob(heap.binary(object)?),
        (_, Some(Node::Dict(entries))) => {
            let field = |entry: &[Object]| Ok((value(heap, entry[0])?.to_string().into(), value(heap, entry[1])?));
            Value::Struct(entries.chunks_exact(2).map(field).collect::<Result<_>>()?)
        }
        (_, Some(Node::Global(_))) if heap.name(object) == Some("NA") => Value::Null,
        (_, Some(Node::Call { .. })) => made_value(heap, object, heap.made(object)?)?,
        _ => list(heap, heap.items(object)?)?,
    })
}

fn list<'a>(heap: &'a Heap, items: &[Object]) -> Result<Value<'a>> {
    let number = |item: &Object| if let Object::Float(number) = *item { number } else { f64::NAN };
    if !items.is_empty() && items.iter().all(|item| matches!(item, Object::Float(_))) {
        return Ok(Value::Doubles(items.iter().map(number).collect()));
    }
    Ok(Value::List(items.iter().map(|&item| value(heap, item)).collect::<Result<_>>()?))
}

fn made_value<'a>(heap: &'a Heap, object: Object, made: Made<'a>) -> Result<Value<'a>> {
    let int = |index| heap.int(made.argument(index)?).map(i128::from);
    // pandas 1 has only nanoseconds. Later versions add NumPy's number of the unit.
    let nanoseconds = |unit_at: usize| {
        let unit = made.arguments.get(unit_at).map_or(Ok(10), |&unit| heap.int(unit))?;
        Ok::<_, anyhow::Error>(int(0)? * 1000_i128.pow(10 - unit.clamp(7, 10) as u32))
    };
    match made.name {
        "_reconstruct" | "_frombuffer" | "_mareconstruct" => {
            NdArray::of(heap, object).and_then(|array| nested(heap, &array, 0, 0))
        }
        "scalar" => Dtype::of(heap, made.argument(0)?)?.value(&heap.binary(made.argument(1)?)?, 0),
        "encode" | "bytes" => Ok(Value::Blob(heap.binary(object)?)),
        "set" | "frozenset" => value(heap, made.argument(0)?),
        "Interval" => Ok(interval(
            &value(heap, made.argument(0)?)?,
            &value(heap, made.argument(1)?)?,
            heap.text(made.argument(2)?)?,
        )),
        "_nat_unpickle" | "__nat_unpickle" | "MaskedConstant" => Ok(Value::Null),
        "_unpickle_timestamp" => Value::moment(nanoseconds(3)?),
        "_timedelta_unpickle" => Ok(numpy::duration(nanoseconds(1)?)),
        "timedelta" => Ok(numpy::duration((int(0)? * 86_400 + int(1)?) * 1_000_000_000 + int(2)? * 1000)),
        "Decimal" => Ok(Some(heap.text(made.argument(0)?)?).filter(|&digits| digits != "NaN").into()),
        "date" | "time" | "datetime" => calendar(heap, made),
        _ => Err(heap.unexpected(object)),
    }
}

/// As pandas prints it, such as `(0, 1]`. `closed` names the ends that belong to it.
pub fn interval(left: &Value, right: &Value, closed: &str) -> Value<'static> {
    if left.is_null() {
        return Value::Null;
    }
    let opening = if matches!(closed, "left" | "both") { '[' } else { '(' };
    let closing = if matches!(closed, "right" | "both") { ']' } else { ')' };
    format!("{opening}{left}, {right}{closing}").into()
}

/// The part of an array at one of its axes, whose first value is at `start`.
fn nested<'a>(heap: &'a Heap, array: &NdArray<'a>, axis: usize, start: usize) -> Result<Value<'a>> {
    let Some(&length) = array.shape.get(axis) else { return element(heap, array, start) };
    // An array without values takes no space, however long its other axes are.
    let is_backed = array.count() > 0 || array.shape.len() == 1 || array.shape[0] == 0;
    ensure!(array.shape.len() <= 3 && is_backed, "an array has a shape that no run has");
    let step: usize = if array.is_fortran { &array.shape[..axis] } else { &array.shape[axis + 1..] }.iter().product();
    Ok(Value::packed(
        (0..length).map(|index| nested(heap, array, axis + 1, start + index * step)).collect::<Result<_>>()?,
    ))
}

fn element<'a>(heap: &'a Heap, array: &NdArray<'a>, index: usize) -> Result<Value<'a>> {
    if array.mask.get(index).is_some_and(|&is_masked| is_masked != 0) {
        return Ok(Value::Null);
    }
    match &array.content {
        Content::Objects(objects) => value(heap, objects[index]),
        Content::Packed(dtype, bytes) => dtype.value(bytes, index),
    }
}

/// The classes of `datetime` are made from their fields as bytes, the highest first, and perhaps a time zone.
fn calendar(heap: &Heap, made: Made) -> Result<Value<'static>> {
    let date =
        |[high, low, month, day]: [u8; 4]| Date::new(i16::from_be_bytes([high, low]), (month & 0x7f) as i8, day as i8);
    let time = |[hour, minute, second, a, b, c]: [u8; 6]| {
        Time::new(
            (hour & 0x7f) as i8,
            minute as i8,
            second as i8,
            i32::from_be_bytes([0, a, b, c]).saturating_mul(1000),
        )
    };
    let bytes = heap.binary(made.argument(0)?)?;
    if made.name == "time" {
        return Ok(time(bytes[..].try_into()?)?.to_string().into());
    }
    let (day, clock) = bytes.split_first_chunk().context("a date is cut short")?;
    let moment = date(*day)?.to_datetime(if made.name == "date" { Time::midnight() } else { time(clock.try_into()?)? });
    let offset = match made.arguments.get(1).map(|&zone| heap.made(zone)).transpose()? {
        None | Some(Made { name: "_UTC", .. }) => 0,
        Some(zone @ Made { name: "timezone", .. }) => {
            let span = heap.made(zone.argument(0)?)?;
            heap.int(span.argument(0)?)?.saturating_mul(86_400).saturating_add(heap.int(span.argument(1)?)?)
        }
        Some(_) => {
            bail!("a datetime among other objects has a named time zone; convert its column with pandas.to_datetime")
        }
    };
    let micros = Offset::from_seconds(offset.try_into()?)?.to_timestamp(moment)?.as_microsecond();
    Ok(if made.name == "date" { Value::Date((micros / 86_400_000_000) as i32) } else { Value::Timestamp(micros) })
}
