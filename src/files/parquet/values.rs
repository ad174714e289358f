//! The values of one page. They are added to a vector as they are decoded, so no memory is cleared for them first.

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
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

    type Dictionary: Default + Send;

    fn dictionary(column: &ColumnDescPtr, bytes: Bytes, count: usize) -> Result<Self::Dictionary>;

    fn pick(
        positions: &mut Hybrid,
        dictionary: &Self::Dictionary,
        count: usize,
        values: &mut Vec<Self::T>,
    ) -> Result<()>;

    fn items(values: Vec<Self::T>) -> Items;
}

/// A dictionary of numbers is used where it lies.
macro_rules! number {
    ($physical:ty, $native:ty, $items:expr) => {
        impl Primitive for $physical {
            const EXTEND: Option<Extend<$native>> =
                Some(|values, bytes| values.extend(bytes.as_chunks().0.iter().copied().map(<$native>::from_le_bytes)));

            type Dictionary = Bytes;

            fn dictionary(_: &ColumnDescPtr, bytes: Bytes, count: usize) -> Result<Bytes> {
                ensure!(count <= bytes.len() / size_of::<$native>(), CUT_SHORT);
                Ok(bytes.slice(..count * size_of::<$native>()))
            }

            fn pick(positions: &mut Hybrid, dictionary: &Bytes, count: usize, values: &mut Vec<$native>) -> Result<()> {
                positions.pick(dictionary.as_chunks().0, <$native>::from_le_bytes, count, values)
            }

            fn items(values: Vec<$native>) -> Items {
                $items(values)
            }
        }
    };
}

number!(DoubleType, f64, Items::Reals);
number!(Int64Type, i64, Items::Wholes);
number!(Int32Type, i32, widened);

fn widened(values: Vec<i32>) -> Items {
    Items::Wholes(values.into_iter().map(i64::from).collect())
}

impl Primitive for ByteArrayType {
    const EXTEND: Option<Extend<ByteArray>> = None;

    type Dictionary = Vec<ByteArray>;

    fn dictionary(column: &ColumnDescPtr, bytes: Bytes, count: usize) -> Result<Vec<ByteArray>> {
        // Each text starts with four bytes of length.
        ensure!(count <= bytes.len() / 4, CUT_SHORT);
        let mut words = Vec::new();
        Values::<Self>::new(column, Encoding::PLAIN, bytes, count)?.read(0, count, &Vec::new(), &mut words)?;
        Ok(words)
    }

    fn pick(positions: &mut Hybrid, words: &Vec<ByteArray>, count: usize, values: &mut Vec<ByteArray>) -> Result<()> {
        positions.pick(words, |word| word, count, values)
    }

    fn items(values: Vec<ByteArray>) -> Items {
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
    pub fn read(
        &mut self,
        skipped: usize,
        count: usize,
        dictionary: &T::Dictionary,
        values: &mut Vec<T::T>,
    ) -> Result<()> {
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
                T::pick(positions, dictionary, count, values)?;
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
