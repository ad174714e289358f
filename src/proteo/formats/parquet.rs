//! Parquet as a `Format`: which columns take which way, and how many runs are read at a time.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, ensure};

use crate::api::{Fatal, Type, limits};
use crate::files::parquet::{ArrowColumns, Footer, Leaf, LeafReader, NotParquet, Pages, RowGroup};
use crate::files::{Storage, prefetching};
use crate::proteo::formats::arrow;
use crate::proteo::formats::format::{Format, Narrow, OTHER_READERS, Reader, Request, Size, Survey, even_parts};
use crate::proteo::formats::row::Placement;
use crate::proteo::model::{Batch, Field, Fields};

/// A row group is cut into parts of about this many iterations, so that threads can share a large one.
const PART_ITERATIONS: usize = 1 << 20;
/// Each part passes over the runs before it, so their number is bounded.
const MOST_PARTS: usize = 32;

const COUNTED: &[&str] = &[Field::TIter.name(), Field::TStages.name()];

pub struct Parquet;

fn footer(storage: &Storage, path: &str) -> Result<Footer> {
    let with_advice =
        |error: anyhow::Error| if error.is::<NotParquet>() { anyhow!("{error}. {OTHER_READERS}") } else { error };
    Footer::open(storage, path, COUNTED).map_err(with_advice)
}

impl Format for Parquet {
    fn name(&self) -> &'static str {
        "parquet"
    }

    fn is_slow(&self) -> bool {
        false
    }

    fn survey(&self, storage: &Storage, path: &str) -> Result<Survey> {
        let footer = footer(storage, path)?;
        // Each part of a remote row group would fetch all of it.
        let most_parts = if footer.file.is_remote() { 1 } else { MOST_PARTS };
        let parts =
            |group: &RowGroup| even_parts(group.rows.len(), (group.values[0] / PART_ITERATIONS).clamp(1, most_parts));
        Ok(Survey {
            parts: footer.groups.iter().flat_map(parts).collect(),
            stamp: footer.stamp,
            history: footer.history.clone(),
        })
    }

    fn open(&self, storage: &Storage, path: &str, request: &Request) -> Result<(Box<dyn Reader>, u64)> {
        let footer = footer(storage, path)?;
        let fields = request.fields;
        let names: Vec<&str> = footer.schema.root_schema().get_fields().iter().map(|column| column.name()).collect();
        let mut others = Placement::new(&names, request)?;
        let mut leaves = others.take_out(|field, root| Leaf::of_column(&footer.schema, root, field.depth()));
        // One of the two is enough to count the iterations.
        let counted = if fields.has(Field::TStages) { Field::TStages } else { Field::TIter };
        leaves.retain(|&(field, _)| fields.has(field) || field == counted);
        leaves.sort_by_key(|(field, _)| Field::TIMES.contains(field));
        let stamp = footer.stamp;
        Ok((Box::new(ParquetReader { footer, fields, leaves, others, group: None }), stamp))
    }

    fn size(&self, storage: &Storage, path: &str) -> Result<Size> {
        let footer = footer(storage, path)?;
        let [iterations, stages] =
            [0, 1].map(|time| footer.groups.iter().map(|group| group.values[time] as u64).fold(0, u64::saturating_add));
        Ok(Size { runs: footer.rows() as u64, iterations, stages })
    }

    fn extras(&self, storage: &Storage, path: &str) -> Result<Vec<(String, Type)>> {
        let footer = footer(storage, path)?;
        let mut spellings = footer.spellings.iter();
        Ok(arrow::extras(&footer.arrow_schema()?, &mut |_| *spellings.next()?))
    }
}

struct ParquetReader {
    footer: Footer,
    fields: Fields,
    /// The timing columns come last.
    leaves: Vec<(Field, Leaf)>,
    others: Placement,
    group: Option<OpenGroup>,
}

struct OpenGroup {
    runs: Range<usize>,
    /// How many runs make a batch.
    step: usize,
    leaves: Vec<Box<dyn LeafReader>>,
    others: Option<ArrowColumns>,
}

impl Reader for ParquetReader {
    fn read(&mut self, runs: Range<usize>, batch: &mut Batch, narrow: Narrow) -> Result<()> {
        let outcome = self.read_unwatched(runs, batch, narrow);
        ensure!(!self.footer.file.was_touched(), Fatal::Changed);
        outcome
    }
}

impl ParquetReader {
    fn read_unwatched(&mut self, runs: Range<usize>, batch: &mut Batch, narrow: Narrow) -> Result<()> {
        let group = match self.group.take().filter(|group| group.runs.contains(&runs.start)) {
            Some(group) => group,
            None => self.open_group(
                &self.footer.groups[self.footer.groups.partition_point(|group| group.rows.end <= runs.start)],
            )?,
        };
        let group = self.group.insert(group);
        let start = runs.start - group.runs.start;
        let most = runs.len().min(group.step);
        let others = group.others.as_mut().map(|others| others.read(start, most)).transpose()?;
        let count = others.as_ref().map_or(most, |table| table.num_rows());
        let first_id = batch.next_id();
        batch.add_runs(count);
        others.iter().for_each(|table| arrow::add(table, &self.others, batch));
        let first_time = self.leaves.iter().position(|(field, _)| Field::TIMES.contains(field));
        let mut rows = Vec::from_iter(Some(start..start + count));
        for (index, (&(field, _), reader)) in self.leaves.iter().zip(&mut group.leaves).enumerate() {
            if Some(index) == first_time {
                narrow(batch);
                if batch.count() == 0 {
                    break;
                }
                if batch.count() < count {
                    let row = |id: i64| start + (id - first_id) as usize;
                    let stretches = batch.ids.chunk_by(|id, next| id + 1 == *next);
                    rows = stretches.map(|ids| row(ids[0])..row(ids[0]) + ids.len()).collect();
                }
            }
            reader.read(&rows, self.fields.has(field)).context(field.name())?.add_to(batch, field);
        }
        Ok(())
    }

    fn open_group(&self, group: &RowGroup) -> Result<OpenGroup> {
        let chunks = self.footer.chunks(group)?;
        let runs = group.rows.len();
        let per_run = group.values[0].max(group.values[1]) / runs;
        ensure!(
            per_run <= limits::TIMES_PER_RUN,
            "{per_run} values a run are past the limit of {}",
            limits::TIMES_PER_RUN
        );
        // A level takes a byte, and a value eight more.
        let bytes = |(field, leaf): &(Field, Leaf)| {
            chunks[leaf.index].values / runs * if self.fields.has(*field) { 8 } else { 1 }
        };
        let is_all_plain = !self.others.fields.iter().any(|(field, _)| Field::TIMES.contains(field));
        let widest = self.leaves.iter().map(bytes).max().unwrap_or(0).max(if is_all_plain { 1 } else { 64 << 10 });
        let step = (Batch::BYTES / widest).clamp(1, Batch::RUNS);
        let other_leaves = self.footer.leaves_of(&self.others.columns());
        let all_leaves = self.leaves.iter().map(|(_, leaf)| &leaf.index).chain(&other_leaves);
        let file = prefetching(&self.footer.file, all_leaves.map(|&leaf| chunks[leaf].place()).collect());
        let mut leaves = Vec::new();
        for (field, leaf) in &self.leaves {
            leaves.push(leaf.open(Pages::new(&file, chunks[leaf.index]).context(field.name())?));
        }
        let mut others = None;
        if !other_leaves.is_empty() {
            others = Some(ArrowColumns::open(&self.footer, &file, &chunks, runs, other_leaves, step)?);
        }
        Ok(OpenGroup { runs: group.rows.clone(), step, leaves, others })
    }
}
