//! The tables of an Arrow IPC file, one after another.

use anyhow::{Result, ensure};
use arrow::array::RecordBatch;
use arrow::ipc::reader::FileDecoder;

use crate::api::Fatal;
use crate::files::ipc::Messages;

pub struct ArrowBlocks {
    messages: Messages,
    decoder: FileDecoder,
    next_block: usize,
    /// The position in the file of that block's first row.
    next_row: usize,
}

pub struct ArrowTable {
    pub rows: RecordBatch,
    /// The position in the file of its first row.
    pub first: usize,
    /// Its size as stored.
    pub bytes: usize,
}

impl ArrowBlocks {
    /// The tables will have only these columns.
    pub fn new(messages: Messages, columns: Vec<usize>) -> Self {
        let decoder = FileDecoder::new(messages.schema.clone(), messages.version).with_projection(columns);
        ArrowBlocks { messages, decoder, next_block: 0, next_row: 0 }
    }

    /// The next table that has the row at position `row`, or a later one. Those before it are not decoded.
    pub fn next_from(&mut self, row: usize) -> Result<Option<ArrowTable>> {
        while let Some((block, count)) = self.messages.blocks.get(self.next_block) {
            let first = self.next_row;
            self.next_block += 1;
            self.next_row += count.unwrap_or(0);
            if count.is_some() && self.next_row <= row.max(first) {
                continue;
            }
            let stored = self.messages.read(block)?;
            ensure!(!self.messages.file.was_touched(), Fatal::Changed);
            if count.is_none() {
                self.decoder.read_dictionary(block, &stored)?;
            } else if let Some(rows) = self.decoder.read_record_batch(block, &stored)? {
                return Ok(Some(ArrowTable { rows, first, bytes: stored.len() }));
            }
        }
        Ok(None)
    }
}
