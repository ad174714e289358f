//! Arrow IPC files, which pandas and polars call Feather.

use std::ops::Range;

use ::arrow::ipc::reader::FileReader;
use anyhow::{Context, Result, ensure};

use super::arrow;
use super::arrow::Batches;
use super::format::{Format, Reader, Request, Survey};
use super::row::Layout;
use crate::api::{Files, Type, limits};
use crate::files::Stream;
use crate::proteo::model::{Fault, Record};

pub struct Ipc;

/// The reader of these columns, and the file's size.
fn open(files: &Files, path: &str, columns: Option<Vec<usize>>) -> Result<(FileReader<Stream>, u64)> {
    let file = files.open(path)?;
    let size = file.size();
    Ok((FileReader::try_new(Stream::new(file, 0), columns).context("not an Arrow IPC file, or one cut short")?, size))
}

impl Format for Ipc {
    fn survey(&self, files: &Files, path: &str) -> Result<Survey> {
        let (batches, stamp) = open(files, path, Some(vec![]))?;
        let mut runs = 0_usize;
        for batch in batches {
            runs = runs.saturating_add(batch?.num_rows());
        }
        ensure!(
            runs <= limits::RUNS_PER_FILE,
            "the file declares {runs} runs, past the limit of {}",
            limits::RUNS_PER_FILE
        );
        Ok(Survey { parts: vec![runs], stamp })
    }

    fn open(&self, files: &Files, path: &str, request: &Request) -> Result<(Box<dyn Reader>, u64), Fault> {
        let layout = Layout::new(&arrow::names(&open(files, path, None)?.0.schema()), request)?;
        let (batches, stamp) = open(files, path, Some(layout.columns()))?;
        Ok((Box::new(IpcReader { batches: Batches::new(&layout, batches), layout }), stamp))
    }

    fn columns(&self, files: &Files, path: &str) -> Result<Vec<(String, Type)>> {
        Ok(arrow::columns(&open(files, path, None)?.0.schema()))
    }
}

struct IpcReader {
    layout: Layout,
    batches: Batches,
}

impl Reader for IpcReader {
    fn seek(&mut self, runs: Range<usize>) -> Result<()> {
        self.batches.skip(runs.start);
        Ok(())
    }

    fn read(&mut self) -> Result<Result<Record, Fault>> {
        self.batches.read(&self.layout)
    }
}
