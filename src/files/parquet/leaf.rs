//! One leaf column of one row group, read a stretch of rows at a time. What lies between two stretches is not decoded.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use parquet::basic::{ConvertedType, Encoding, Type as Physical};
use parquet::data_type::{ByteArrayType, DoubleType, Int32Type, Int64Type};
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor};

use super::columnar::Columnar;
use super::levels;
use super::nesting::{Growing, Nesting};
use super::pages::{PageHeader, PageKind, Pages};
use super::values::{Primitive, Values};
use crate::api::limits;

pub trait LeafReader: Send {
    /// These stretches of rows, end to end. They count from the start of the row group, and each lies after all
    /// that were read before it.
    fn read(&mut self, stretches: &[Range<usize>], needs_values: bool) -> Result<Columnar>;
}

/// A column that is plain numbers or texts within any number of lists.
pub struct Leaf {
    pub index: usize,
    descriptor: ColumnDescPtr,
    nesting: Nesting,
    open: fn(&Leaf, Pages) -> Box<dyn LeafReader>,
}

impl Leaf {
    /// The column at `root`, if it is this leaf and nothing else.
    pub fn of_column(schema: &SchemaDescriptor, root: usize, depth: usize) -> Option<Self> {
        let mut leaves = (0..schema.num_columns()).filter(|&index| schema.get_column_root_idx(index) == root);
        let only = leaves.next().filter(|_| leaves.next().is_none())?;
        Leaf::at(schema, only).filter(|leaf| leaf.depth() == depth)
    }

    pub fn at(schema: &SchemaDescriptor, index: usize) -> Option<Self> {
        let descriptor = schema.column(index);
        let nesting = Nesting::of(schema.root_schema(), descriptor.path().parts(), descriptor.self_type())?;
        // Of the logical types that have no converted type, only that of a column without values is plain.
        let is_bare =
            descriptor.logical_type_ref().is_none_or(|logical| *logical == parquet::basic::LogicalType::Unknown);
        let open: fn(&Leaf, Pages) -> _ = match (descriptor.physical_type(), descriptor.converted_type(), is_bare) {
            (Physical::DOUBLE, ..) => Leaf::reader::<DoubleType>,
            (Physical::INT64, ConvertedType::NONE, true) | (Physical::INT64, ConvertedType::INT_64, _) => {
                Leaf::reader::<Int64Type>
            }
            (Physical::INT32, ConvertedType::NONE, true) | (Physical::INT32, ConvertedType::INT_32, _) => {
                Leaf::reader::<Int32Type>
            }
            (Physical::BYTE_ARRAY, ConvertedType::UTF8, _) => Leaf::reader::<ByteArrayType>,
            _ => return None,
        };
        Some(Leaf { index, descriptor, nesting, open })
    }

    pub fn is_double(&self) -> bool {
        self.descriptor.physical_type() == Physical::DOUBLE
    }

    pub fn is_text(&self) -> bool {
        self.descriptor.physical_type() == Physical::BYTE_ARRAY
    }

    /// One of its values as statistics store it, if they are numbers.
    pub fn number(&self, stored: &[u8]) -> Option<f64> {
        match self.descriptor.physical_type() {
            Physical::DOUBLE => Some(f64::from_le_bytes(stored.try_into().ok()?)),
            Physical::INT64 => Some(i64::from_le_bytes(stored.try_into().ok()?) as f64),
            Physical::INT32 => Some(i32::from_le_bytes(stored.try_into().ok()?).into()),
            _ => None,
        }
    }

    /// How many lists lie around it.
    pub fn depth(&self) -> usize {
        self.nesting.depth()
    }

    pub fn open(&self, pages: Pages) -> Box<dyn LeafReader> {
        (self.open)(self, pages)
    }

    fn reader<T: Primitive>(&self, pages: Pages) -> Box<dyn LeafReader> {
        let entries = Entries { pages, nesting: self.nesting.clone(), dictionary: None, page: Page::default(), row: 0 };
        Box::new(Typed::<T> {
            entries,
            descriptor: self.descriptor.clone(),
            dictionary: T::Dictionary::default(),
            decoder: None,
        })
    }
}

/// The levels of a column, page by page. Runs are counted in the levels, as a header's count may be wrong and a row
/// may go on in the next page.
struct Entries {
    /// It is dropped before `pages`, which can then keep its memory.
    page: Page,
    pages: Pages,
    nesting: Nesting,
    /// Until it is read.
    dictionary: Option<PageHeader>,
    /// The row that starts at the next entry.
    row: usize,
}

#[derive(Default)]
struct Page {
    header: PageHeader,
    repetition: Vec<u8>,
    /// Empty where every entry has a value, as in most pages.
    definition: Vec<u8>,
    /// The first entry that has not been passed.
    next: usize,
    /// Version 1 only: the encoded values.
    values: Option<Bytes>,
}

impl Page {
    fn add_levels(&self, entries: Range<usize>, growing: &mut Growing) {
        if self.definition.is_empty() {
            growing.extend_with_values(&self.repetition[entries]);
        } else {
            growing.extend(&self.repetition[entries.clone()], &self.definition[entries]);
        }
    }
}

impl Entries {
    /// The next entries of one page that belong to rows before `end`. `None` once there are no more.
    fn next_before(&mut self, end: usize, before_turning: impl FnOnce()) -> Result<Option<Range<usize>>> {
        if self.page.next == self.page.repetition.len() {
            // Only a list can go on in the next page.
            if self.row == end && (self.nesting.depth() == 0 || end == 0) {
                return Ok(None);
            }
            before_turning();
            if !self.turn_page()? {
                ensure!(self.row == end, "it holds fewer rows than the file declares");
                return Ok(None);
            }
        }
        let (length, rows) = levels::take_rows(&self.page.repetition[self.page.next..], end - self.row);
        self.page.next += length;
        self.row += rows;
        Ok((length > 0).then_some(self.page.next - length..self.page.next))
    }

    fn turn_page(&mut self) -> Result<bool> {
        let page = &mut self.page;
        let highest = [self.nesting.depth() as u8, self.nesting.present];
        page.values = None;
        page.header = loop {
            match self.pages.next_header()? {
                Some(header) if header.kind == PageKind::Dictionary => self.dictionary = Some(header),
                Some(header) => break header,
                None => return Ok(false),
            }
        };
        let [repetition, definition] = if page.header.kind == PageKind::Version2 {
            let mut both = self.pages.levels(&page.header)?;
            [both.split_to(page.header.level_bytes[0]), both]
        } else {
            let mut encodings = page.header.level_encodings()?.into_iter().zip(highest);
            ensure!(
                encodings.all(|(encoding, highest)| encoding == Encoding::RLE || highest == 0),
                "its levels are not RLE"
            );
            let content = page.values.insert(self.pages.content(&page.header)?);
            [levels::split_off(content, highest[0])?, levels::split_off(content, highest[1])?]
        };
        levels::decode(repetition, highest[0], page.header.entries, &mut page.repetition)?;
        ensure!(self.row > 0 || page.repetition[0] == 0, "its levels are damaged");
        let present = self.nesting.present;
        if present == 0 || levels::decoder(definition.clone(), present)?.repeats(present, page.header.entries)? {
            page.definition.clear();
        } else {
            levels::decode(definition, present, page.header.entries, &mut page.definition)?;
        }
        page.next = 0;
        Ok(true)
    }

    /// How many of these entries of the current page have a value.
    fn values_among(&self, entries: Range<usize>) -> usize {
        if self.page.definition.is_empty() {
            return entries.len();
        }
        levels::count(&self.page.definition[entries], self.nesting.present)
    }
}

struct Typed<T: Primitive> {
    /// Of the current page, with the entry whose value comes next. It is dropped before `entries`, as `page` is.
    decoder: Option<(Values<T>, usize)>,
    /// Empty until a page needs it. It too is dropped before `entries`.
    dictionary: T::Dictionary,
    entries: Entries,
    descriptor: ColumnDescPtr,
}

impl<T: Primitive> LeafReader for Typed<T> {
    fn read(&mut self, stretches: &[Range<usize>], needs_values: bool) -> Result<Columnar> {
        let nesting = self.entries.nesting.clone();
        let mut growing = Growing::new(&nesting);
        let mut values = Vec::new();
        let mut total = 0;
        for rows in stretches {
            while self.entries.next_before(rows.start, || self.decoder = None)?.is_some() {}
            while let Some(entries) = self.entries.next_before(rows.end, || self.decoder = None)? {
                total += entries.len();
                ensure!(
                    total <= 2 * limits::TIMES_PER_RUN,
                    "a row is past the limit of {} values",
                    limits::TIMES_PER_RUN
                );
                self.entries.page.add_levels(entries.clone(), &mut growing);
                if needs_values {
                    self.decode(entries, &mut values)?;
                }
            }
        }
        let mut column = growing.finish().context("its levels are damaged")?;
        if needs_values {
            column.items = T::items(spread(values, &column.nulls[nesting.depth()]));
        }
        Ok(column)
    }
}

impl<T: Primitive> Typed<T> {
    /// Adds the values of these entries of the current page.
    fn decode(&mut self, entries: Range<usize>, values: &mut Vec<T::T>) -> Result<()> {
        let count = self.entries.values_among(entries.clone());
        if count == 0 {
            return Ok(());
        }
        let (mut decoder, next) = match self.decoder.take() {
            Some(open) => open,
            None => (self.open_values()?, 0),
        };
        decoder.read(self.entries.values_among(next..entries.start), count, &self.dictionary, values)?;
        self.decoder = Some((decoder, entries.end));
        Ok(())
    }

    fn open_values(&mut self) -> Result<Values<T>> {
        let count = self.entries.values_among(0..self.entries.page.header.entries);
        let Entries { pages, page, dictionary, .. } = &mut self.entries;
        let encoding = page.header.encoding()?;
        if matches!(encoding, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY)
            && let Some(header) = dictionary.take()
        {
            let words = T::dictionary(&self.descriptor, pages.lasting_content(&header)?, header.entries);
            self.dictionary = words.context("its dictionary is cut short")?;
        }
        let bytes = page.values.take().map_or_else(|| pages.content(&page.header), Ok)?;
        Values::new(&self.descriptor, encoding, bytes, count)
    }
}

/// Parquet stores no value for a NULL. This leaves room for one at each of these positions.
fn spread<T: Default>(values: Vec<T>, nulls: &[u32]) -> Vec<T> {
    if nulls.is_empty() {
        return values;
    }
    let mut spread = Vec::with_capacity(values.len() + nulls.len());
    let mut values = values.into_iter();
    for &null in nulls {
        spread.extend(values.by_ref().take(null as usize - spread.len()));
        spread.push(T::default());
    }
    spread.extend(values);
    spread
}
