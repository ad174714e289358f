//! An open Parquet file. Of its footer only the schema and a few numbers for each row group stay in memory.

use std::fmt;
use std::hash::BuildHasher;
use std::ops::{Deref, Range};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use arrow::datatypes::{DataType, FieldRef, Fields, Schema, TimeUnit};
use parquet::arrow::parquet_to_arrow_schema;
use parquet::basic::{ConvertedType, LogicalType, Repetition, Type as Physical};
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::schema::types::{SchemaDescriptor, Type as Node, TypePtr};

use super::thrift::Thrift;
use crate::api::{File, limits};
use crate::files::spelling::Spelling;
use crate::files::{Storage, read_range};

const DAMAGED: &str = "the Parquet footer is damaged";
const NOT_PARQUET: &str = "not a Parquet file, or a truncated one";
const ENCRYPTED: &str = "the Parquet file is encrypted; write a plain copy with a tool that has its keys";

pub struct Footer {
    pub file: Arc<dyn File>,
    contents: Arc<Contents>,
}

/// What a footer says. A query needs it to be planned, to count the runs and on each thread, and parses it once.
pub struct Contents {
    /// With its lists in the standard form.
    pub schema: Arc<SchemaDescriptor>,
    /// For each leaf column.
    pub spellings: Vec<Option<Spelling>>,
    pub groups: Vec<RowGroup>,
    /// A hash of the footer, which holds every size and offset.
    pub stamp: u64,
    /// The value of `Footer::HISTORY_KEY` in its metadata.
    pub history: Option<String>,
    /// The columns whose values `groups` count.
    counted: &'static [&'static str],
}

impl Deref for Footer {
    type Target = Contents;

    fn deref(&self) -> &Contents {
        &self.contents
    }
}

pub struct RowGroup {
    pub rows: Range<usize>,
    /// How many values it declares for each of the columns that were named when the file was opened.
    pub values: Vec<usize>,
    /// Where its part of the footer lies in the file.
    place: Range<u64>,
}

/// One leaf column of one row group.
#[derive(Clone, Copy, Default)]
pub struct Chunk {
    pub codec: i64,
    pub values: usize,
    pub unpacked_bytes: usize,
    pub start: u64,
    pub bytes: u64,
    /// What its statistics say, where they are there. The bounds are as stored, and only if they are short.
    pub nulls: Option<usize>,
    pub least: Option<Extreme>,
    pub greatest: Option<Extreme>,
}

#[derive(Clone, Copy)]
pub struct Extreme {
    length: u8,
    bytes: [u8; 31],
}

impl Extreme {
    fn new(stored: &[u8]) -> Option<Self> {
        let mut bytes = [0; 31];
        bytes.get_mut(..stored.len())?.copy_from_slice(stored);
        Some(Extreme { length: stored.len() as u8, bytes })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}

impl Chunk {
    pub fn place(&self) -> Range<u64> {
        self.start..self.start.saturating_add(self.bytes)
    }
}

/// The error for a file that neither starts nor ends as Parquet does.
#[derive(Debug)]
pub struct NotParquet;

impl fmt::Display for NotParquet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{NOT_PARQUET}: it does not end in PAR1")
    }
}

impl Footer {
    /// Under this key, `convert` stores where a file's runs come from.
    pub const HISTORY_KEY: &str = "iter_expand_history";

    pub fn open(storage: &Storage, path: &str, counted: &'static [&'static str]) -> Result<Self> {
        let file = storage.open(path)?;
        let place = locate(&file)?;
        let footer = read_range(&file, place.clone())?;
        let stamp = foldhash::fast::FixedState::default().hash_one(&footer);
        let parse = || Contents::parse(&footer, place.end, stamp, counted);
        let mut contents = storage.digest(path, parse)?;
        if contents.stamp != stamp || contents.counted != counted {
            contents = Arc::new(parse()?);
        }
        Ok(Footer { file, contents })
    }

    /// The columns as Arrow's. Spark's INT96 comes in microseconds, as nanoseconds would wrap outside 1677 to 2262.
    pub fn arrow_schema(&self) -> Result<Schema> {
        let schema = parquet_to_arrow_schema(&self.schema, None)?;
        let mut leaves = self.schema.columns().iter();
        let mut is_int96 = || leaves.next().is_some_and(|leaf| leaf.physical_type() == Physical::INT96);
        Ok(Schema::new(schema.fields().iter().map(|field| in_microseconds(field, &mut is_int96)).collect::<Fields>()))
    }

    /// The leaves of these columns.
    pub fn leaves_of(&self, columns: &[usize]) -> Vec<usize> {
        (0..self.schema.num_columns())
            .filter(|&leaf| columns.contains(&self.schema.get_column_root_idx(leaf)))
            .collect()
    }

    pub fn chunks(&self, group: &RowGroup) -> Result<Vec<Chunk>> {
        let found = row_group(&mut Thrift { rest: &read_range(&self.file, group.place.clone())? });
        found.map(|(_, chunks)| chunks).filter(|chunks| chunks.len() == self.schema.num_columns()).context(DAMAGED)
    }
}

impl Contents {
    /// `end` is where the footer ends in its file. The field ids here and below are those of `parquet.thrift`.
    fn parse(footer: &[u8], end: u64, stamp: u64, counted: &'static [&'static str]) -> Result<Self> {
        // The library builds and drops a schema by recursion.
        let depth = depth_of_schema(footer).context(DAMAGED)?;
        ensure!(depth <= limits::NESTING, "columns are nested past the limit of {} levels", limits::NESTING);
        let stored = ParquetMetaDataReader::decode_schema(footer).context(DAMAGED)?;
        let mut contents = Contents {
            schema: Arc::new(SchemaDescriptor::new(standard_lists(&stored.root_schema_ptr())?)),
            spellings: spellings_below(stored.root_schema()),
            groups: Vec::new(),
            stamp,
            history: None,
            counted,
        };
        let mut declared = 0;
        let mut are_groups_sound = false;
        let mut is_encrypted = false;
        let read = Thrift { rest: footer }.fields(|thrift, id, kind| {
            match id {
                3 => declared = thrift.count()?,
                4 => {
                    let start = thrift.rest;
                    are_groups_sound = contents.add_groups(thrift, end).is_some();
                    if !are_groups_sound {
                        // They may be encrypted, which a later field says.
                        thrift.rest = start;
                        thrift.skip(kind)?;
                    }
                }
                5 => contents.history = history(thrift)?,
                _ => {
                    is_encrypted |= id == 8;
                    thrift.skip(kind)?;
                }
            }
            Some(())
        });
        ensure!(!is_encrypted, ENCRYPTED);
        ensure!(read.is_some() && are_groups_sound, DAMAGED);
        let rows = contents.rows();
        ensure!(
            rows <= limits::RUNS_PER_FILE,
            "the file declares {rows} rows, past the limit of {}",
            limits::RUNS_PER_FILE
        );
        ensure!(rows == declared || declared == 0, "{DAMAGED}: it declares {declared} rows, and its row groups {rows}");
        Ok(contents)
    }

    fn add_groups(&mut self, thrift: &mut Thrift, footer_end: u64) -> Option<()> {
        let leaves = self.schema.columns();
        let leaf = |name: &&str| leaves.iter().position(|leaf| leaf.path().parts()[0].eq_ignore_ascii_case(name));
        let counted: Vec<Option<usize>> = self.counted.iter().map(leaf).collect();
        let position = |rest: &[u8]| footer_end - rest.len() as u64;
        thrift.list(|thrift, _| {
            let start = position(thrift.rest);
            let (count, chunks) = row_group(thrift)?;
            if chunks.len() != self.schema.num_columns() || chunks.iter().any(|chunk| chunk.values < count) {
                return None;
            }
            let rows = self.rows()..self.rows().checked_add(count)?;
            let values = counted.iter().map(|leaf| leaf.map_or(0, |leaf| chunks[leaf].values)).collect();
            self.groups.push(RowGroup { rows, values, place: start..position(thrift.rest) });
            Some(())
        })
    }

    pub fn rows(&self) -> usize {
        self.groups.last().map_or(0, |group| group.rows.end)
    }
}

/// `is_wanted` is asked about each leaf in turn, depth first.
fn in_microseconds(field: &FieldRef, is_wanted: &mut dyn FnMut() -> bool) -> FieldRef {
    let ty = match field.data_type() {
        DataType::Struct(parts) => {
            DataType::Struct(parts.iter().map(|part| in_microseconds(part, is_wanted)).collect())
        }
        DataType::List(item) => DataType::List(in_microseconds(item, is_wanted)),
        DataType::Map(entry, is_sorted) => DataType::Map(in_microseconds(entry, is_wanted), *is_sorted),
        _ if is_wanted() => DataType::Timestamp(TimeUnit::Microsecond, None),
        _ => return field.clone(),
    };
    Arc::new(field.as_ref().clone().with_data_type(ty))
}

/// A file ends in its footer, the footer's length, and `PAR1`.
fn locate(file: &Arc<dyn File>) -> Result<Range<u64>> {
    let end = file.size().checked_sub(8).context("it is too short").context(NOT_PARQUET)?;
    let tail = read_range(file, end..file.size())?;
    ensure!(!tail.ends_with(b"PARE"), ENCRYPTED);
    if !tail.ends_with(b"PAR1") {
        ensure!(read_range(file, 0..4)? == b"PAR1", NotParquet);
        bail!("{NotParquet}");
    }
    let length = u32::from_le_bytes(tail[..4].try_into()?);
    Ok(end.checked_sub(length.into()).context("it is shorter than its footer").context(NOT_PARQUET)?..end)
}

/// It reads no further than the schema.
fn depth_of_schema(footer: &[u8]) -> Option<usize> {
    let mut depth = None;
    Thrift { rest: footer }.fields(|thrift, id, kind| {
        if id != 2 {
            return thrift.skip(kind);
        }
        depth = schema_depth(thrift);
        None
    });
    depth
}

/// From the list of keys and values.
fn history(thrift: &mut Thrift) -> Option<Option<String>> {
    let mut history = None;
    thrift.list(|pair, _| {
        let mut is_history = false;
        pair.fields(|pair, id, kind| match id {
            1 => pair.bytes().map(|key| is_history = key == Footer::HISTORY_KEY.as_bytes()),
            2 if is_history => pair.bytes().map(|value| history = Some(String::from_utf8_lossy(value).into_owned())),
            _ => pair.skip(kind),
        })
    })?;
    Some(history)
}

/// The nodes of a schema are listed depth first, each with its number of children.
fn schema_depth(thrift: &mut Thrift) -> Option<usize> {
    let mut children_left = Vec::<usize>::new();
    let mut depth = 0;
    thrift.list(|node, _| {
        while children_left.pop_if(|left| *left == 0).is_some() {}
        children_left.last_mut().into_iter().for_each(|left| *left -= 1);
        depth = depth.max(children_left.len());
        let mut children = 0;
        node.fields(
            |node, id, kind| if id == 5 { node.count().map(|count| children = count) } else { node.skip(kind) },
        )?;
        children_left.push(children);
        (children <= node.rest.len()).then_some(())
    })?;
    Some(depth)
}

fn row_group(thrift: &mut Thrift) -> Option<(usize, Vec<Chunk>)> {
    let mut rows = None;
    let mut chunks = Vec::new();
    thrift.fields(|group, id, kind| match id {
        1 => group.list(|column, _| {
            column.fields(
                |column, id, kind| {
                    if id == 3 { chunk(column).map(|chunk| chunks.push(chunk)) } else { column.skip(kind) }
                },
            )
        }),
        3 => group.count().map(|count| rows = Some(count)),
        _ => group.skip(kind),
    })?;
    Some((rows?, chunks))
}

fn chunk(thrift: &mut Thrift) -> Option<Chunk> {
    let mut chunk = Chunk::default();
    let mut dictionary = 0;
    thrift.fields(|thrift, id, kind| {
        match id {
            4 => chunk.codec = thrift.int()?,
            5 => chunk.values = thrift.count()?,
            6 => chunk.unpacked_bytes = thrift.count()?,
            7 => chunk.bytes = thrift.count()? as u64,
            9 => chunk.start = thrift.count()? as u64,
            11 => dictionary = thrift.count()? as u64,
            // Fields 1 and 2 are older bounds, which writers sorted in different ways.
            12 => thrift.fields(|statistics, id, kind| match id {
                3 => statistics.int().map(|nulls| chunk.nulls = nulls.try_into().ok()),
                5 => statistics.bytes().map(|stored| chunk.greatest = Extreme::new(stored)),
                6 => statistics.bytes().map(|stored| chunk.least = Extreme::new(stored)),
                _ => statistics.skip(kind),
            })?,
            _ => thrift.skip(kind)?,
        }
        Some(())
    })?;
    // Some writers say 0 where there is no dictionary.
    Some(Chunk { start: if dictionary > 0 { dictionary } else { chunk.start }, ..chunk })
}

/// Of each leaf, depth first.
fn spellings_below(group: &Node) -> Vec<Option<Spelling>> {
    let is_variant = matches!(group.get_basic_info().logical_type_ref(), Some(LogicalType::Variant { .. }));
    let of_field = |field: &TypePtr| match field.name() {
        _ if field.is_group() => spellings_below(field),
        "metadata" if is_variant => vec![Some(Spelling::VariantMetadata)],
        _ => vec![spelling(field)],
    };
    group.get_fields().iter().flat_map(of_field).collect()
}

fn spelling(leaf: &Node) -> Option<Spelling> {
    let info = leaf.get_basic_info();
    match (info.converted_type(), info.logical_type_ref()) {
        (ConvertedType::INTERVAL, _) => Some(Spelling::Interval),
        (_, Some(LogicalType::Uuid)) => Some(Spelling::Uuid),
        (ConvertedType::JSON, _) => Some(Spelling::Json),
        _ => None,
    }
}

/// Old writers nest lists in two levels, the repeated node being the inner list or map itself. The library takes that only
/// one deep, so such a node is put into the wrapper that the standard form has. No level changes by it.
fn standard_lists(node: &TypePtr) -> Result<TypePtr> {
    if node.get_basic_info().converted_type() == ConvertedType::INTERVAL {
        // The library would drop an interval's months, so it is read as its twelve bytes.
        let bytes = Node::primitive_type_builder(node.name(), Physical::FIXED_LEN_BYTE_ARRAY).with_length(12);
        return Ok(Arc::new(bytes.with_repetition(node.get_basic_info().repetition()).build()?));
    }
    if matches!(node.get_basic_info().converted_type(), ConvertedType::JSON | ConvertedType::ENUM) {
        // The library checks that bytes are UTF-8 only where they are declared to be that.
        let text = Node::primitive_type_builder(node.name(), Physical::BYTE_ARRAY);
        let text = text.with_converted_type(ConvertedType::UTF8).with_repetition(node.get_basic_info().repetition());
        return Ok(Arc::new(text.build()?));
    }
    if node.is_primitive() {
        return Ok(node.clone());
    }
    let info = node.get_basic_info();
    let fields = node.get_fields().iter().map(standard_lists).collect::<Result<Vec<_>>>()?;
    let mut group =
        Node::group_type_builder(info.name()).with_converted_type(info.converted_type()).with_fields(fields);
    if info.has_repetition()
        && info.repetition() == Repetition::REPEATED
        && matches!(info.converted_type(), ConvertedType::LIST | ConvertedType::MAP)
    {
        let list = Arc::new(group.with_repetition(Repetition::REQUIRED).build()?);
        group = Node::group_type_builder("list").with_fields(vec![list]);
    }
    Ok(Arc::new(if info.has_repetition() { group.with_repetition(info.repetition()) } else { group }.build()?))
}
