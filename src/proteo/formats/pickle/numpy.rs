//! NumPy's arrays and scalars as they are pickled.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};

use super::heap::{Heap, Made, Object};
use crate::api::{Type, Value};

pub struct NdArray<'a> {
    pub shape: Vec<usize>,
    /// Whether the first index varies fastest in `content`.
    pub is_fortran: bool,
    pub content: Content<'a>,
    /// Of a masked array, a byte for each value, which is not 0 where that is missing. Otherwise empty.
    pub mask: Cow<'a, [u8]>,
}

pub enum Content<'a> {
    Objects(&'a [Object]),
    Packed(Dtype, Cow<'a, [u8]>),
}

#[derive(Clone, Copy)]
pub struct Dtype {
    kind: u8,
    size: usize,
    is_big_endian: bool,
    /// Of one unit of a date or a duration.
    nanoseconds: i128,
}

impl<'a> NdArray<'a> {
    pub fn of(heap: &'a Heap, object: Object) -> Result<Self> {
        let made = heap.made(object)?;
        let (shape, dtype, is_fortran, data) = match (made.name, made.arguments, heap.sequence(made.state)) {
            ("_reconstruct" | "_mareconstruct", _, Some(&[_, shape, dtype, order, data, ..])) => {
                (shape, dtype, matches!(order, Object::Bool(true)), data)
            }
            ("_frombuffer", &[data, dtype, shape, order], _)
            | ("_frombuffer", &[data, dtype, shape, order, Object::None], _) => {
                (shape, dtype, heap.text(order)? == "F", data)
            }
            _ => return Err(heap.unexpected(object)),
        };
        let shape: Vec<usize> =
            heap.items(shape)?.iter().map(|&length| Ok(heap.int(length)?.try_into()?)).collect::<Result<_>>()?;
        let content = match heap.sequence(data) {
            Some(objects) => Content::Objects(objects),
            None => Content::Packed(Dtype::of(heap, dtype)?, heap.binary(data)?),
        };
        let mask = if made.name == "_mareconstruct" { heap.binary(heap.item(made.state, 5)?)? } else { Cow::default() };
        // NumPy lists objects in C's order, whatever the flag says of their layout in memory. A mask follows the flag.
        let has_objects = matches!(content, Content::Objects(_));
        ensure!(!(has_objects && is_fortran) || mask.is_empty(), "a masked array of objects is in Fortran's order");
        let array = NdArray { shape, is_fortran: is_fortran && !has_objects, content, mask };
        let declared = array.shape.iter().try_fold(1_usize, |count, &length| count.checked_mul(length));
        ensure!(declared == Some(array.count()), "an array does not hold as many values as its shape calls for");
        Ok(array)
    }

    pub fn count(&self) -> usize {
        match &self.content {
            Content::Objects(objects) => objects.len(),
            Content::Packed(dtype, bytes) => bytes.len() / dtype.size,
        }
    }
}

impl Dtype {
    pub fn of(heap: &Heap, object: Object) -> Result<Self> {
        let made @ Made { name: "dtype", state, .. } = heap.made(object)? else { return Err(heap.unexpected(object)) };
        let code = heap.text(made.argument(0)?)?;
        let (kind, size) = match *code.as_bytes() {
            [kind @ (b'b' | b'i' | b'u'), size @ (b'1' | b'2' | b'4' | b'8')]
            | [kind @ b'f', size @ (b'4' | b'8')]
            | [kind @ (b'M' | b'm'), size @ b'8'] => (kind, usize::from(size - b'0')),
            [b'U', ..] => (b'U', 4 * usize::from(code[1..].parse::<u16>()?.max(1))),
            _ => bail!("it holds NumPy's type {}, which a table of runs does not need", crate::api::quoted(code)),
        };
        let nanoseconds = match kind {
            b'M' | b'm' => unit(&heap.binary(heap.item(heap.item(heap.item(state, 8)?, 1)?, 0)?)?)
                .context("a time has an unknown unit")?,
            _ => 0,
        };
        Ok(Dtype { kind, size, is_big_endian: heap.text(heap.item(state, 1)?)? == ">", nanoseconds })
    }

    pub fn ty(self) -> Type {
        match (self.kind, self.size) {
            (b'b', _) => Type::Boolean,
            (b'i', ..=4) | (b'u', ..=2) => Type::Integer,
            (b'u', 8) => Type::UBigInt,
            (b'i' | b'u', _) => Type::BigInt,
            (b'f', _) => Type::Double,
            (b'M', _) => Type::Timestamp,
            _ => Type::Text,
        }
    }

    /// NaN and NaT are pandas' marks of what is missing, so they become NULL.
    pub fn value(self, bytes: &[u8], index: usize) -> Result<Value<'static>> {
        let bytes = bytes.get(index * self.size..(index + 1) * self.size).context("a number is cut short")?;
        let push = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let unsigned = |bytes: &[u8]| {
            if self.is_big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rev().fold(0, push) }
        };
        let signed = || (unsigned(bytes) << (64 - 8 * self.size)) as i64 >> (64 - 8 * self.size);
        Ok(match self.kind {
            b'b' => (signed() != 0).into(),
            b'i' => signed().into(),
            b'u' => Value::whole(unsigned(bytes)),
            b'f' if self.size == 4 => Value::figure(f32::from_bits(unsigned(bytes) as u32).into()),
            b'f' => Value::figure(f64::from_bits(unsigned(bytes))),
            b'U' => bytes
                .chunks(4)
                .map_while(|code| char::from_u32(unsigned(code) as u32).filter(|&c| c != '\0'))
                .collect::<String>()
                .into(),
            _ if signed() == i64::MIN => Value::Null,
            b'M' => Value::moment(i128::from(signed()) * self.nanoseconds)?,
            _ => duration(i128::from(signed()) * self.nanoseconds),
        })
    }
}

/// In nanoseconds.
pub fn unit(name: &[u8]) -> Option<i128> {
    const SECOND: i128 = 1_000_000_000;
    let units = [
        ("D", 86_400 * SECOND),
        ("h", 3600 * SECOND),
        ("m", 60 * SECOND),
        ("s", SECOND),
        ("ms", 1_000_000),
        ("us", 1000),
        ("ns", 1),
    ];
    units.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, nanoseconds)| nanoseconds)
}

/// As ISO 8601 text.
pub fn duration(nanoseconds: i128) -> Value<'static> {
    format!("PT{}S", nanoseconds as f64 / 1e9).into()
}
