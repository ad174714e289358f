//! An open Parquet file: its bytes, and a footer that has been checked against the limits.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use bytes::Bytes;
use parquet::basic::{ConvertedType, Repetition};
use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{
    FooterTail, ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader, ParquetStatisticsPolicy,
};
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::{SchemaDescriptor, Type as Node, TypePtr};

use super::chunks::Chunks;
use crate::api::{Files, limits};
use crate::proteo::model::Field;

pub struct Footer {
    pub chunks: Chunks,
    pub metadata: ParquetMetaData,
    /// The file's schema, with its lists in the standard form.
    pub schema: SchemaDescriptor,
    /// A hash of the footer, which holds every size and offset.
    pub stamp: u64,
}

impl Footer {
    pub fn open(files: &Files, path: &str) -> Result<Self> {
        let chunks = Chunks::new(files.open(path)?);
        let footer = read_footer(&chunks).context("not a Parquet file, or a truncated one")?;
        let metadata = decode(&footer).context("the Parquet footer is damaged")?;
        let mut runs = 0_i64;
        for group in metadata.row_groups() {
            let rows = group.num_rows();
            let is_backed = group.columns().iter().all(|column| column.num_values() >= rows);
            ensure!(rows >= 0 && is_backed, "the Parquet footer is damaged: a row group declares {rows} rows");
            runs = runs.saturating_add(rows);
        }
        ensure!(
            runs as usize <= limits::RUNS_PER_FILE,
            "the file declares {runs} runs, past the limit of {}",
            limits::RUNS_PER_FILE
        );
        let schema = SchemaDescriptor::new(standard_lists(&metadata.file_metadata().schema_descr().root_schema_ptr())?);
        Ok(Footer { chunks, metadata, schema, stamp: foldhash::fast::FixedState::default().hash_one(&footer[..]) })
    }

    /// The rows of each row group.
    pub fn row_groups(&self) -> Vec<Range<usize>> {
        let mut end = 0;
        let rows = self.metadata.row_groups().iter().map(|group| group.num_rows() as usize);
        rows.map(|count| {
            end += count;
            end - count..end
        })
        .collect()
    }

    /// How many values a row group declares for a field.
    pub fn values(&self, group: usize, field: Field) -> u64 {
        let columns = self.metadata.row_group(group).columns();
        let column = columns.iter().find(|column| column.column_path().parts()[0].eq_ignore_ascii_case(field.name()));
        column.map_or(0, |column| column.num_values() as u64)
    }
}

/// Old writers nest lists in two levels, the repeated node being the inner list itself. The library takes that only
/// one deep, so such a node is put into the wrapper that the standard form has. No level changes by it.
fn standard_lists(node: &TypePtr) -> Result<TypePtr> {
    if node.is_primitive() {
        return Ok(node.clone());
    }
    let (info, fields) =
        (node.get_basic_info(), node.get_fields().iter().map(standard_lists).collect::<Result<Vec<_>>>()?);
    let mut group =
        Node::group_type_builder(info.name()).with_converted_type(info.converted_type()).with_fields(fields);
    if info.has_repetition()
        && info.repetition() == Repetition::REPEATED
        && info.converted_type() == ConvertedType::LIST
    {
        let list = Arc::new(group.with_repetition(Repetition::REQUIRED).build()?);
        group = Node::group_type_builder("list").with_fields(vec![list]);
    }
    Ok(Arc::new(if info.has_repetition() { group.with_repetition(info.repetition()) } else { group }.build()?))
}

/// The library builds and drops a schema by recursion, so it gets a stack on which any footer of this size is safe.
fn decode(footer: &[u8]) -> Result<ParquetMetaData> {
    let decode = || {
        let options = ParquetMetaDataOptions::new().with_column_stats_policy(ParquetStatisticsPolicy::SkipAll);
        let metadata = ParquetMetaDataReader::decode_metadata_with_options(footer, Some(&options))?;
        let mut level = vec![metadata.file_metadata().schema()];
        for _ in 0..=limits::NESTING {
            level = level
                .iter()
                .filter(|node| node.is_group())
                .flat_map(|node| node.get_fields())
                .map(AsRef::as_ref)
                .collect();
        }
        ensure!(level.is_empty(), "columns are nested past the limit of {} levels", limits::NESTING);
        Ok(metadata)
    };
    let stack = footer.len().saturating_mul(256).clamp(1 << 20, 1 << 30);
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(stack).spawn_scoped(scope, decode)?;
        thread.join().unwrap_or_else(|_| Err(anyhow!("it cannot be decoded")))
    })
}

fn read_footer(chunks: &Chunks) -> Result<Bytes> {
    let tail_start = chunks.len().checked_sub(FOOTER_SIZE as u64).context("it is too short")?;
    let tail = FooterTail::try_from(&chunks.get_bytes(tail_start, FOOTER_SIZE)?[..])
        .map_err(|_| anyhow!("it does not end in PAR1"))?;
    let start = tail_start.checked_sub(tail.metadata_length() as u64).context("it is shorter than its footer")?;
    Ok(chunks.get_bytes(start, tail.metadata_length())?)
}
