//! The fast path: `T_iter` and `T_stages` straight from Parquet's column readers, a run at a time.

use anyhow::{Context, Result, ensure};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::DoubleType;

use super::footer::Footer;
use super::levels::LevelReader;
use super::nesting::{Levels, Nesting};
use super::pages::RowGroup;
use crate::api::limits;
use crate::proteo::formats::row::Layout;
use crate::proteo::model::{Fault, Field, Fields, IterTimes, Record, StageTimes};

/// The two timing columns, where both are nested lists of doubles.
pub struct Leaves {
    t_iter: Leaf,
    t_stages: Leaf,
}

#[derive(Clone)]
struct Leaf {
    field: Field,
    index: usize,
    nesting: Nesting,
}

impl Leaves {
    pub fn find(table: &Footer, layout: &Layout) -> Option<Self> {
        let schema = &table.schema;
        let leaf = |field: Field, depth| {
            let root = layout.position(field)?;
            let index = (0..schema.num_columns()).find(|&index| schema.get_column_root_idx(index) == root)?;
            Some(Leaf { field, index, nesting: Nesting::of(schema.get_column_root(index), depth)? })
        };
        Some(Leaves { t_iter: leaf(Field::TIter, 2)?, t_stages: leaf(Field::TStages, 3)? })
    }
}

/// The timing columns of one row group, as far as a query needs them.
pub struct Timings {
    t_iter: Option<LeafReader>,
    t_stages: Option<LeafReader>,
    /// The next run, within the row group.
    row: usize,
}

impl Timings {
    pub fn open(group: &RowGroup, leaves: &Leaves, fields: Fields) -> Result<Self> {
        let open = |is_wanted: bool, leaf: &Leaf| {
            is_wanted
                .then(|| LeafReader::open(group, leaf, fields.has(leaf.field)).context(leaf.field.name()))
                .transpose()
        };
        Ok(Timings {
            t_iter: open(fields.has(Field::TIter) || !fields.has(Field::TStages), &leaves.t_iter)?,
            t_stages: open(fields.has(Field::TStages), &leaves.t_stages)?,
            row: 0,
        })
    }

    pub fn skip_to(&mut self, row: usize) -> Result<()> {
        for column in self.t_iter.iter_mut().chain(&mut self.t_stages) {
            column.reader.skip(row - self.row).context(column.leaf.field.name())?;
        }
        self.row = row;
        Ok(())
    }

    /// Adds the next run's timings to its record. The columns move on even if that run is bad.
    pub fn complete(&mut self, record: &mut Result<Record, Fault>) -> Result<()> {
        self.row += 1;
        let t_iter = self.t_iter.as_mut().map(LeafReader::read).transpose()?;
        let t_stages = self.t_stages.as_mut().map(LeafReader::read).transpose()?;
        let add = |record: &mut Record| {
            if let Some((nesting, levels, values)) = t_stages {
                record.t_stages = StageTimes { shape: nesting.shape(levels)?, values };
            }
            record.t_iter = match t_iter {
                Some((nesting, levels, values)) => IterTimes { counts: nesting.counts(levels)?, values },
                None => IterTimes { counts: record.t_stages.counts(), values: Vec::new() },
            };
            Ok(())
        };
        if let Ok(Err(fault)) = record.as_mut().map(add) {
            *record = Err(fault);
        }
        Ok(())
    }
}

struct LeafReader {
    leaf: Leaf,
    reader: Decoder,
}

enum Decoder {
    Values { reader: Box<ColumnReaderImpl<DoubleType>>, repetition: Vec<i16>, definition: Vec<i16> },
    Levels(Box<LevelReader>),
}

const TOO_FEW: &str = "it holds fewer runs than the file declares";

impl LeafReader {
    fn open(group: &RowGroup, leaf: &Leaf, needs_values: bool) -> Result<Self> {
        let chunk = group.metadata.column(leaf.index);
        let per_run = (chunk.num_values() / group.metadata.num_rows()) as usize;
        ensure!(
            per_run <= limits::TIMES_PER_RUN,
            "{per_run} values a run are past the limit of {}",
            limits::TIMES_PER_RUN
        );
        let reader = match if needs_values { None } else { LevelReader::open(group, leaf.index)? } {
            Some(levels) => Decoder::Levels(Box::new(levels)),
            None => {
                let reader = Box::new(ColumnReaderImpl::new(chunk.column_descr_ptr(), group.pages(leaf.index)?));
                Decoder::Values { reader, repetition: Vec::new(), definition: Vec::new() }
            }
        };
        Ok(LeafReader { leaf: leaf.clone(), reader })
    }

    fn read(&mut self) -> Result<(&Nesting, Levels<'_>, Vec<f64>)> {
        let (levels, values) = self.reader.read(&self.leaf.nesting).context(self.leaf.field.name())?;
        Ok((&self.leaf.nesting, levels, values))
    }
}

impl Decoder {
    fn skip(&mut self, runs: usize) -> Result<()> {
        match self {
            Decoder::Levels(reader) => reader.skip(runs)?,
            Decoder::Values { reader, .. } => ensure!(reader.skip_records(runs)? == runs, TOO_FEW),
        }
        Ok(())
    }

    fn read(&mut self, nesting: &Nesting) -> Result<(Levels<'_>, Vec<f64>)> {
        match self {
            Decoder::Levels(reader) => Ok((reader.read()?, Vec::new())),
            Decoder::Values { reader, repetition, definition } => {
                // Neighbouring runs are of much the same size.
                let mut values = Vec::with_capacity(definition.len());
                repetition.clear();
                definition.clear();
                ensure!(reader.read_records(1, Some(definition), Some(repetition), &mut values)?.0 == 1, TOO_FEW);
                Ok((Levels { repetition, definition }, nesting.restore_nulls(definition, values)))
            }
        }
    }
}
