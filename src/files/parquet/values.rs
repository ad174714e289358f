//! The values of one page. They are added to a vector as they are decoded, so no memory is cleared for them first.

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::data_type::{ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
use parquet::encodings::decoding::{Decoder, get_decoder};
use parquet::schema::types::ColumnDescPtr;

use super::columnar::Items;
use super::hybrid::Hybrid;

const CUT_SHORT: &str = "a page holds fewer values than its levels call for";

/// Adds the numbers that stand end to end in these bytes.
type Extend<T> = fn(&mut Vec<T>, &[u8]);

/// A physical type that is read here.
pub trait Primitive: DataType {
    /// Only numbers have it.
    const EXTEND: Option<Extend<Self::T>>;

    fn items(values: Vec<Self::T>) -> Items;
}

impl Primitive for DoubleType {
    const EXTEND: Option<Extend<f64>> =
        Some(|values, bytes| values.extend(bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes)));

    fn items(values: Vec<f64>) -> Items {
        Items::Reals(values)
    }
}

impl Primitive for Int64Type {
    const EXTEND: Option<Extend<i64>> =
        Some(|values, bytes| values.extend(bytes.as_chunks().0.iter().copied().map(i64::from_le_bytes)));

    fn items(values: Vec<i64>) -> Items {
        Items::Wholes(values)
    }
}

impl Primitive for Int32Type {
    const EXTEND: Option<Extend<i32>> =
        Some(|values, bytes| values.extend(bytes.as_chunks().0.iter().copied().map(i32::from_le_bytes)));

    fn items(values: Vec<i32>) -> Items {
        Items::Wholes(values.into_iter().map(i64::from).collect())
    }
}

impl Primitive for ByteArrayType {
    const EXTEND: Option<Extend<Self::T>> = None;

    fn items(values: Vec<Self::T>) -> Items {
        Items::Texts(values)
    }
}

pub enum Values<T: Primitive> {
    /// Numbers end to end: those that are left.
    Plain(Bytes, Extend<T::T>),
    Picked(Hybrid),
    Other(Box<dyn Decoder<T>>),
}

impl<T: Primitive> Values<T> {
    pub fn new(column: &ColumnDescPtr, encoding: Encoding, bytes: Bytes, count: usize) -> Result<Self> {
        Ok(match (encoding, T::EXTEND) {
            (Encoding::PLAIN, Some(extend)) => Values::Plain(bytes, extend),
            (Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY, _) => {
                let width = *bytes.first().context(CUT_SHORT)?;
                Values::Picked(Hybrid::new(bytes.slice(1..), width)?)
            }
            _ => {
                let mut decoder = get_decoder::<T>(column.clone(), encoding)?;
                decoder.set_data(bytes, count)?;
                Values::Other(decoder)
            }
        })
    }

    /// Passes over `skipped` values, and adds the next `count`.
    pub fn read(&mut self, skipped: usize, count: usize, dictionary: &[T::T], values: &mut Vec<T::T>) -> Result<()> {
        match self {
            Values::Plain(bytes, extend) => {
                let start = skipped * size_of::<T::T>();
                let end = start + count * size_of::<T::T>();
                extend(values, bytes.get(start..end).context(CUT_SHORT)?);
                *bytes = bytes.slice(end..);
            }
            Values::Picked(positions) => {
                positions.skip(skipped)?;
                values.reserve(count);
                positions.pick(dictionary, count, values)?;
            }
            Values::Other(decoder) => {
                ensure!(skipped == 0 || decoder.skip(skipped)? == skipped, CUT_SHORT);
                let before = values.len();
                values.resize(before + count, T::T::default());
                ensure!(decoder.get(&mut values[before..])? == count, CUT_SHORT);
            }
        }
        Ok(())
    }
}
