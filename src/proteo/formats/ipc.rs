//! Arrow IPC as a `Format`.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::arrow;
use super::format::{Format, Narrow, Reader, Request, Survey};
use super::row::Placement;
use crate::api::{Fatal, Type, limits};
use crate::files::Storage;
use crate::files::ipc::Messages;
use crate::files::scan::{ArrowBlocks, ArrowTable};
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
        let stamp = messages.file.size();
        let blocks = ArrowBlocks::new(messages, placement.columns());
        Ok((Box::new(IpcReader { blocks, placement, table: None }), stamp))
    }

    fn extras(&self, storage: &Storage, path: &str) -> Result<Vec<(String, Type)>> {
        Ok(arrow::extras(&Messages::open(storage, path)?.schema, &mut Spelling::of_arrow))
    }
}

struct IpcReader {
    blocks: ArrowBlocks,
    placement: Placement,
    /// The one that was read last.
    table: Option<ArrowTable>,
}

impl Reader for IpcReader {
    fn read(&mut self, runs: Range<usize>, batch: &mut Batch, _: Narrow) -> Result<()> {
        let table = match self.table.take().filter(|table| runs.start < table.first + table.rows.num_rows()) {
            Some(table) => table,
            None => {
                let stored = self.blocks.next_from(runs.start)?.ok_or(Fatal::Changed)?;
                ArrowTable { rows: spell_out(&stored.rows, &mut Spelling::of_arrow)?, ..stored }
            }
        };
        let table = self.table.insert(table);
        let bytes_per_run = table.bytes / table.rows.num_rows();
        let count = runs.len().min((Batch::BYTES / bytes_per_run.max(1)).clamp(1, Batch::RUNS));
        batch.add_runs(count);
        arrow::add(&table.rows.slice(runs.start - table.first, count), &self.placement, batch);
        Ok(())
    }
}
