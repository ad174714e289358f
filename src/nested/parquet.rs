//! Routes through a Parquet file. Plain leaves go through our own decoder, and all else through Arrow's reader.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use arrow::array::{ArrayRef, BinaryBuilder, Float64Array, Int64Array, StringArray, StructArray};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::{DataType, Schema};

use super::arrays::{Follower, nothing};
use super::form::Form;
use super::leaves::laid_out;
use super::route::{Lists, RecordSlice, Route, Step, Strand};
use crate::api::{Admitted, Fatal, limits};
use crate::files::parquet::{ArrowColumns, Chunk, Columnar, Footer, Items, Leaf, LeafReader, Pages, RowGroup};
use crate::files::{Storage, prefetching};

/// A batch has about this many values in its longest column, so that it stays in the cache.
const BATCH_VALUES: usize = 1 << 15;

pub struct ParquetFile {
    pub footer: Footer,
    pub schema: Schema,
}

/// How one route is read from one file.
pub enum Way {
    /// With whether its values are wanted.
    Plain(Leaf, bool),
    /// These leaves. There are none if the file lacks even the route's first field.
    ByArrow(Vec<usize>),
}

impl Way {
    pub fn leaves(&self) -> &[usize] {
        match self {
            Way::Plain(leaf, _) => std::slice::from_ref(&leaf.index),
            Way::ByArrow(leaves) => leaves,
        }
    }
}

impl ParquetFile {
    pub fn open(storage: &Storage, path: &str) -> Result<Self> {
        let footer = Footer::open(storage, path, &[])?;
        Ok(ParquetFile { schema: footer.arrow_schema()?, footer })
    }

    /// Of its longest column, scaled up from the first row group.
    pub fn most_values(&self) -> Result<u64> {
        let Some(group) = self.footer.groups.first() else { return Ok(0) };
        let most = self.footer.chunks(group)?.iter().map(|chunk| chunk.values).max().unwrap_or(0);
        Ok((most as u64).saturating_mul(self.footer.groups.len() as u64))
    }

    pub fn way(&self, route: &Route) -> Way {
        let records = DataType::Struct(self.schema.fields().clone());
        let mut ty = &records;
        let mut first = 0;
        let mut along = Vec::new();
        let mut is_complete = true;
        for step in &route.steps {
            // Arrow's reader needs a map's keys and values together, and `*` needs all fields of a struct. Where the
            // file has something else than the route expects, `follow` looks whether that has any values.
            let all_of_it = |first: usize| Way::ByArrow((first..first + leaf_count(ty)).collect());
            match (step, ty) {
                (Step::Field(spellings), DataType::Struct(fields)) => {
                    let mut named = fields.iter().enumerate().filter(|(_, field)| spellings.has(field.name()));
                    let Some((position, field)) = named.next() else {
                        is_complete = false;
                        break;
                    };
                    if named.next().is_some() {
                        return all_of_it(first);
                    }
                    first += fields[..position].iter().map(|before| leaf_count(before.data_type())).sum::<usize>();
                    ty = field.data_type();
                }
                (Step::Items, DataType::List(item)) => ty = item.data_type(),
                _ => return all_of_it(first),
            }
            along.push(step);
        }
        let leaves = first..first + leaf_count(ty);
        if is_complete {
            let plain = |index| Leaf::at(&self.footer.schema, index).filter(|leaf| leaf.depth() == route.depth());
            let leaf = match &route.form {
                Form::Unread => leaves.clone().find_map(plain),
                // A number that the query wants as text must keep its own type until then, and its statistics say nothing.
                Form::Leaf(wanted) if !ty.is_nested() => {
                    plain(first).filter(|leaf| leaf.is_text() == wanted.is_string())
                }
                _ => return Way::ByArrow(leaves.collect()),
            };
            if let Some(leaf) = leaf {
                return Way::Plain(leaf, route.leaf_type().is_some());
            }
        }
        // Only the lists on the way are needed, which any one leaf below them shows.
        Way::ByArrow(if along.contains(&&Step::Items) || is_complete {
            any_leaf(ty, first).collect()
        } else {
            Vec::new()
        })
    }
}

fn leaf_count(ty: &DataType) -> usize {
    match ty {
        DataType::Struct(fields) => fields.iter().map(|field| leaf_count(field.data_type())).sum(),
        DataType::List(item) | DataType::Map(item, _) => leaf_count(item.data_type()),
        _ => 1,
    }
}

/// The first leaf of a type, or all of a map if that comes first.
fn any_leaf(ty: &DataType, first: usize) -> Range<usize> {
    match ty {
        DataType::Struct(fields) if !fields.is_empty() => any_leaf(fields[0].data_type(), first),
        DataType::List(item) => any_leaf(item.data_type(), first),
        _ => first..first + leaf_count(ty),
    }
}

/// Whether a row group's statistics leave room for a row that passes.
pub fn may_pass(leaf: &Leaf, chunk: &Chunk, admitted: &Admitted) -> bool {
    let Some((least, greatest)) = chunk.least.zip(chunk.greatest) else { return true };
    if admitted.admits_null() {
        return true;
    }
    match (leaf.number(least.bytes()), leaf.number(greatest.bytes())) {
        // The bounds of doubles do not count NaN, which passes every test for being greater.
        (Some(_), Some(_)) if leaf.is_double() && admitted.admits_numbers(f64::INFINITY, f64::INFINITY) => true,
        (Some(least), Some(greatest)) => admitted.admits_numbers(least, greatest),
        _ => !leaf.is_text() || admitted.admits_texts(least.bytes(), greatest.bytes()),
    }
}

/// Some rows of one row group.
pub struct GroupReader {
    file: Arc<ParquetFile>,
    /// The first row of the group within the file, and those of its own that are left to read.
    first: usize,
    rows: Range<usize>,
    /// How many rows make a batch.
    step: usize,
    /// For each route, its reader and whether its values are wanted, unless it goes by Arrow.
    plain: Vec<Option<(Box<dyn LeafReader>, bool)>>,
    others: Option<ArrowColumns>,
}

impl GroupReader {
    pub fn open(file: Arc<ParquetFile>, group: &RowGroup, rows: Range<usize>, ways: &[Way]) -> Result<Self> {
        let chunks = file.footer.chunks(group)?;
        let used = || ways.iter().flat_map(Way::leaves).map(|&leaf| &chunks[leaf]);
        let per_row = |values: usize| values.div_ceil(group.rows.len().max(1));
        let longest = per_row(used().map(|chunk| chunk.values).max().unwrap_or(0));
        ensure!(
            longest <= limits::TIMES_PER_RUN,
            "{longest} values a record are past the limit of {}",
            limits::TIMES_PER_RUN
        );
        // Many or long texts count as many values.
        let weight = longest.max(per_row(used().map(|chunk| chunk.unpacked_bytes / 256 + chunk.values / 32).sum()));
        let step = (BATCH_VALUES / weight.max(1)).max(1);
        let stored = prefetching(&file.footer.file, used().map(Chunk::place).collect());
        let mut plain = Vec::new();
        let mut by_arrow = Vec::new();
        for way in ways {
            plain.push(match way {
                Way::Plain(leaf, needs_values) => {
                    Some((leaf.open(Pages::new(&stored, chunks[leaf.index])?), *needs_values))
                }
                Way::ByArrow(leaves) => {
                    by_arrow.extend(leaves);
                    None
                }
            });
        }
        let mut others = None;
        if !by_arrow.is_empty() {
            others =
                Some(ArrowColumns::open(&file.footer, &stored, &chunks, group.rows.len(), by_arrow, step)?.unspelt());
        }
        Ok(GroupReader { first: group.rows.start, file, rows, step, plain, others })
    }

    /// The first `early` routes are read first. Unless `is_wanted` then says otherwise, the batch is passed over.
    pub fn next(
        &mut self,
        routes: &[Route],
        early: usize,
        is_wanted: &dyn Fn(&RecordSlice) -> bool,
    ) -> Result<Option<RecordSlice>> {
        while !self.rows.is_empty() {
            let first = self.first + self.rows.start;
            let records = self.batch(routes, early, is_wanted).with_context(|| format!("from record {first} on"));
            ensure!(!self.file.footer.file.was_touched(), Fatal::Changed);
            if let Some(records) = records? {
                return Ok(Some(records));
            }
        }
        Ok(None)
    }

    fn batch(
        &mut self,
        routes: &[Route],
        early: usize,
        is_wanted: &dyn Fn(&RecordSlice) -> bool,
    ) -> Result<Option<RecordSlice>> {
        let start = self.rows.start;
        let most = self.rows.len().min(self.step);
        let table: ArrayRef = match &mut self.others {
            Some(others) => Arc::new(StructArray::from(others.read(start, most)?)),
            None => nothing(most),
        };
        let mut records = RecordSlice { first: self.first + start, count: table.len(), strands: Vec::new() };
        self.rows.start += records.count;
        let mut follower = Follower::new(&table);
        for (position, (route, plain)) in routes.iter().zip(&mut self.plain).enumerate() {
            if position == early && !is_wanted(&records) {
                return Ok(None);
            }
            let strand = match plain {
                Some((reader, needs_values)) => reader
                    .read(std::slice::from_ref(&(start..start + records.count)), *needs_values)
                    .and_then(|leaf| strand(leaf, route, records.count)),
                None => follower.follow(route),
            };
            records.strands.push(strand.with_context(|| route.to_string())?);
        }
        Ok(Some(records))
    }
}

fn strand(mut leaf: Columnar, route: &Route, records: usize) -> Result<Strand> {
    let count = leaf.offsets.last().and_then(|offsets| offsets.last()).map_or(records, |&end| end as usize);
    let nulls = leaf.nulls.pop().filter(|nulls| !nulls.is_empty()).map(|nulls| {
        let mut nulls = nulls.into_iter().peekable();
        NullBuffer::new(BooleanBuffer::collect_bool(count, |item| nulls.next_if_eq(&(item as u32)).is_none()))
    });
    let lists = leaf.offsets.into_iter().zip(leaf.nulls).map(|(offsets, nulls)| Lists { offsets, nulls }).collect();
    let Some(ty) = route.leaf_type() else { return Ok(Strand { lists, items: nothing(count) }) };
    let items: ArrayRef = match leaf.items {
        Items::Unread => nothing(count),
        Items::Wholes(wholes) => Arc::new(Int64Array::try_new(wholes.into(), nulls)?),
        Items::Reals(reals) => Arc::new(Float64Array::try_new(reals.into(), nulls)?),
        Items::Texts(texts) => {
            let mut bytes = BinaryBuilder::with_capacity(count, 8 * count);
            for (item, text) in texts.iter().enumerate() {
                bytes.append_option(nulls.as_ref().is_none_or(|nulls| nulls.is_valid(item)).then(|| text.data()));
            }
            Arc::new(StringArray::try_from_binary(bytes.finish())?)
        }
    };
    Ok(Strand { lists, items: laid_out(&items, ty)? })
}
