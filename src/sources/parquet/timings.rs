//! The fast path: `T_iter` and `T_stages` straight from Parquet's column readers, a run at a time.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::DoubleType;
use parquet::file::serialized_reader::SerializedPageReader;

use super::footer::Table;
use super::levels::{Levels, Nesting};
use crate::limits;
use crate::runs::{Fault, Field, Fields, IterTimes, Record, StageTimes};
use crate::sources::row::Layout;

/// The two timing columns, where both are nested lists of doubles.
pub struct Leaves {
    t_iter: Leaf,
    t_stages: Leaf,
}

#[derive(Clone)]
struct Leaf {
    name: &'static str,
    index: usize,
    nesting: Nesting,
}

impl Leaves {
    pub fn find(table: &Table, layout: &Layout) -> Option<Self> {
        let schema = table.metadata.parquet_schema();
        let leaf = |field: Field, depth| {
            let root = layout.position(field)?;
            let index = (0..schema.num_columns()).find(|&index| schema.get_column_root_idx(index) == root)?;
            Some(Leaf { name: field.name(), index, nesting: Nesting::of(schema.get_column_root(index), depth)? })
        };
        Some(Leaves { t_iter: leaf(Field::TIter, 2)?, t_stages: leaf(Field::TStages, 3)? })
    }
}

/// The timing columns of one row group, as far as a query needs them.
pub struct Timings {
    t_iter: Option<Column>,
    t_stages: Option<Column>,
    /// The next run, within the row group.
    row: usize,
}

impl Timings {
    pub fn open(table: &Table, group: usize, leaves: &Leaves, fields: Fields) -> Result<Self> {
        let open = |is_wanted: bool, leaf| is_wanted.then(|| Column::open(table, group, leaf)).transpose();
        Ok(Timings {
            t_iter: open(fields.has(Field::TIter) || !fields.has(Field::TStages), &leaves.t_iter)?,
            t_stages: open(fields.has(Field::TStages), &leaves.t_stages)?,
            row: 0,
        })
    }

    pub fn skip_to(&mut self, row: usize) -> Result<()> {
        for column in self.t_iter.iter_mut().chain(&mut self.t_stages) {
            let skipped = column.reader.skip_records(row - self.row).context(column.leaf.name)?;
            ensure!(skipped == row - self.row, "{} holds fewer runs than the file declares", column.leaf.name);
        }
        self.row = row;
        Ok(())
    }

    /// Adds the next run's timings to its record. The columns move on even if that run is bad.
    pub fn complete(&mut self, record: Result<Record, Fault>) -> Result<Result<Record, Fault>> {
        self.row += 1;
        let t_iter = self.t_iter.as_mut().map(Column::read).transpose()?;
        let t_stages = self.t_stages.as_mut().map(Column::read).transpose()?;
        Ok(record.and_then(|mut record| {
            if let Some((nesting, levels, values)) = t_stages {
                record.t_stages = StageTimes { shape: nesting.shape(levels)?, values };
            }
            record.t_iter = match t_iter {
                Some((nesting, levels, values)) => IterTimes { counts: nesting.counts(levels)?, values },
                None => IterTimes { counts: record.t_stages.counts(), values: Vec::new() },
            };
            Ok(record)
        }))
    }
}

struct Column {
    leaf: Leaf,
    reader: ColumnReaderImpl<DoubleType>,
    repetition: Vec<i16>,
    definition: Vec<i16>,
}

impl Column {
    fn open(table: &Table, group: usize, leaf: &Leaf) -> Result<Self> {
        let group = table.metadata.metadata().row_group(group);
        let (chunk, rows) = (group.column(leaf.index), group.num_rows() as usize);
        let per_run = chunk.num_values() as usize / rows;
        ensure!(
            per_run <= limits::TIMES_PER_RUN,
            "{} holds {per_run} values a run, past the limit of {}",
            leaf.name,
            limits::TIMES_PER_RUN
        );
        let pages = SerializedPageReader::new(Arc::new(table.chunks.clone()), chunk, rows, None)?;
        let reader = ColumnReaderImpl::new(chunk.column_descr_ptr(), Box::new(pages));
        Ok(Column { leaf: leaf.clone(), reader, repetition: Vec::new(), definition: Vec::new() })
    }

    fn read(&mut self) -> Result<(&Nesting, Levels<'_>, Vec<f64>)> {
        // Neighbouring runs are of much the same size.
        let mut values = Vec::with_capacity(self.definition.len());
        self.repetition.clear();
        self.definition.clear();
        let read = self.reader.read_records(1, Some(&mut self.definition), Some(&mut self.repetition), &mut values);
        let (records, ..) = read.with_context(|| format!("{} is damaged", self.leaf.name))?;
        ensure!(records == 1, "{} holds fewer runs than the file declares", self.leaf.name);
        let levels = Levels { repetition: &self.repetition, definition: &self.definition };
        Ok((&self.leaf.nesting, levels, self.leaf.nesting.restore_nulls(&self.definition, values)))
    }
}
