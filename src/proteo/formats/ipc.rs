//! Arrow IPC as a `Format`.

use std::ops::Range;

use ::arrow::array::RecordBatch;
use ::arrow::ipc::reader::FileDecoder;
use anyhow::{Context, Result, ensure};

use super::arrow;
use super::format::{Format, IsWanted, Reader, Request, Survey};
use super::row::Placement;
use crate::api::{Fatal, Type, limits};
use crate::files::Storage;
use crate::files::ipc::Messages;
use crate::files::spelling::{Spelling, spell_out};
use crate::proteo::model::Batch;

pub struct Ipc;

impl Format for Ipc {
    fn name(&self) -> &'static str {
        "arrow"
    }

    fn is_slow(&self) -> bool {
        false
    }

    fn survey(&self, storage: &Storage, path: &str) -> Result<Survey> {
        let messages = Messages::open(storage, path)?;
        let runs = messages.blocks.iter().filter_map(|(_, rows)| *rows).fold(0, usize::saturating_add);
        ensure!(
            runs <= limits::RUNS_PER_FILE,
            "the file declares {runs} runs, past the limit of {}",
            limits::RUNS_PER_FILE
        );
        Ok(Survey {
            history: None,
            parts: messages.blocks.iter().filter_map(|(_, rows)| *rows).collect(),
            stamp: messages.file.size(),
        })
    }

    fn open(&self, storage: &Storage, path: &str, request: &Request) -> Result<(Box<dyn Reader>, u64)> {
        let messages = Messages::open(storage, path)?;
        let placement = Placement::new(&arrow::names(&messages.schema), request)?;
        let decoder = FileDecoder::new(messages.schema.clone(), messages.version).with_projection(placement.columns());
        let stamp = messages.file.size();
        Ok((Box::new(IpcReader { messages, decoder, placement, next_block: 0, next_run: 0, table: None }), stamp))
    }

    fn extras(&self, storage: &Storage, path: &str) -> Result<Vec<(String, Type)>> {
        Ok(arrow::extras(&Messages::open(storage, path)?.schema))
    }
}

struct IpcReader {
    messages: Messages,
    decoder: FileDecoder,
    placement: Placement,
    next_block: usize,
    /// The first run of that block.
    next_run: usize,
    /// The runs before it.
    table: Option<RecordBatch>,
}

impl Reader for IpcReader {
    fn read(&mut self, runs: Range<usize>, batch: &mut Batch, _: IsWanted) -> Result<()> {
        while self.next_run <= runs.start {
            let (block, rows) = self.messages.blocks.get(self.next_block).ok_or(Fatal::Changed)?;
            self.next_block += 1;
            self.next_run += rows.unwrap_or(0);
            if rows.is_none() {
                self.decoder.read_dictionary(block, &self.messages.read(block)?)?;
            } else if self.next_run > runs.start {
                let stored = self.decoder.read_record_batch(block, &self.messages.read(block)?)?;
                self.table = stored.map(|stored| spell_out(&stored, &mut Spelling::of_arrow)).transpose()?;
            }
        }
        ensure!(!self.messages.file.was_touched(), Fatal::Changed);
        let table = self.table.as_ref().context("a message holds no rows")?;
        let bytes_per_run = self.messages.blocks[self.next_block - 1].0.bodyLength() as usize / table.num_rows();
        let count = runs.len().min((Batch::BYTES / bytes_per_run.max(1)).clamp(1, Batch::RUNS));
        batch.add_runs(count);
        arrow::add(&table.slice(runs.start + table.num_rows() - self.next_run, count), &self.placement, batch);
        Ok(())
    }
}
