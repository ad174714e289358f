//! Parquet runs tables. The two timing columns, nearly all of a file, take a fast path; Arrow reads the rest.

use std::ops::Range;

use anyhow::{Context, Result};
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowSelector};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels, parquet_to_arrow_schema};

use super::footer::Footer;
use super::leaf::{Leaves, Timings};
use super::pages::RowGroup;
use crate::api::{Files, Type};
use crate::proteo::formats::arrow;
use crate::proteo::formats::arrow::Batches;
use crate::proteo::formats::format::{Format, Reader, Request, Size, Survey};
use crate::proteo::formats::row::Layout;
use crate::proteo::model::{Fault, Field, Fields, Record};

/// A row group is cut into parts of about this many iterations, so that threads can share a large one.
const PART_ITERATIONS: u64 = 1 << 20;
/// Each part skips the runs before it, so their number is bounded.
const MOST_PARTS: u64 = 32;

pub struct Parquet;

impl Format for Parquet {
    fn survey(&self, files: &Files, path: &str) -> Result<Survey> {
        let table = Footer::open(files, path)?;
        let mut parts = Vec::new();
        for (group, rows) in table.row_groups().into_iter().enumerate() {
            let count = (table.values(group, Field::TIter) / PART_ITERATIONS).clamp(1, MOST_PARTS) as usize;
            parts.extend((0..count).map(|part| rows.len() * (part + 1) / count - rows.len() * part / count));
        }
        Ok(Survey { parts, stamp: table.stamp })
    }

    fn open(&self, files: &Files, path: &str, request: &Request) -> Result<(Box<dyn Reader>, u64), Fault> {
        let table = Footer::open(files, path)?;
        let names: Vec<&str> = table.schema.root_schema().get_fields().iter().map(|column| column.name()).collect();
        let mut layout = Layout::new(&names, request)?;
        let leaves = Leaves::find(&table, &layout);
        if leaves.is_some() {
            layout.omit_timings();
        }
        let stamp = table.stamp;
        Ok((
            Box::new(ParquetReader { table, layout, fields: request.fields, leaves, timings: None, batches: None }),
            stamp,
        ))
    }

    fn size(&self, files: &Files, path: &str) -> Result<Size> {
        let table = Footer::open(files, path)?;
        let groups = table.row_groups();
        let values = |field| (0..groups.len()).map(|group| table.values(group, field)).fold(0, u64::saturating_add);
        let runs = groups.last().map_or(0, |rows| rows.end as u64);
        Ok(Size { runs, iterations: values(Field::TIter), stages: values(Field::TStages) })
    }

    fn columns(&self, files: &Files, path: &str) -> Result<Vec<(String, Type)>> {
        Ok(arrow::columns(&parquet_to_arrow_schema(&Footer::open(files, path)?.schema, None)?))
    }
}

struct ParquetReader {
    table: Footer,
    layout: Layout,
    fields: Fields,
    /// Set if the timing columns are wanted and can take the fast path.
    leaves: Option<Leaves>,
    /// With the row group that they are in.
    timings: Option<(usize, Timings)>,
    batches: Option<Batches>,
}

impl Reader for ParquetReader {
    fn seek(&mut self, runs: Range<usize>) -> Result<()> {
        let mut groups = self.table.row_groups().into_iter().enumerate();
        let (group, rows) = groups.find(|(_, rows)| rows.contains(&runs.start)).context("no such run")?;
        let offset = runs.start - rows.start;
        let pages = RowGroup { table: &self.table, metadata: self.table.metadata.row_group(group) };
        if let Some(leaves) = &self.leaves {
            let mut timings = match self.timings.take() {
                Some((current, timings)) if current == group => timings,
                _ => Timings::open(&pages, leaves, self.fields)?,
            };
            timings.skip_to(offset)?;
            self.timings = Some((group, timings));
        }
        let schema = &self.table.schema;
        let columns =
            parquet_to_arrow_field_levels(schema, ProjectionMask::roots(schema, self.layout.columns()), None)?;
        let batch_runs = if self.layout.position(Field::TIter).is_some() { 16 } else { 1024 };
        let selection = vec![RowSelector::skip(offset), RowSelector::select(runs.len())].into();
        let batches = ParquetRecordBatchReader::try_new_with_row_groups(&columns, &pages, batch_runs, Some(selection))?;
        self.batches = Some(Batches::new(&self.layout, batches));
        Ok(())
    }

    fn read(&mut self) -> Result<Result<Record, Fault>> {
        let mut record = self.batches.as_mut().context("no part is open")?.read(&self.layout)?;
        if let Some((_, timings)) = &mut self.timings {
            timings.complete(&mut record)?;
        }
        Ok(record)
    }
}
