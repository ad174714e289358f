//! A pickle as a `Format`. It is loaded whole and once, and threads then share out its runs.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::frame::Frame;
use crate::api::Type;
use crate::files::Storage;
use crate::proteo::formats::format::{Format, Narrow, Reader, Request, Survey, even_parts, fill};
use crate::proteo::formats::row::{Placement, is_extra};
use crate::proteo::model::{Batch, Field};

/// The size of file that is worth a part of its own.
const PART_BYTES: u64 = 4 << 20;

pub struct Pickle;

fn load(storage: &Storage, path: &str) -> Result<Arc<Frame>> {
    storage.digest(path, || Frame::load(storage.read_all(path)?))
}

impl Format for Pickle {
    fn name(&self) -> &'static str {
        "pickle"
    }

    fn survey(&self, storage: &Storage, path: &str) -> Result<Survey> {
        let frame = load(storage, path)?;
        let runs = frame.runs;
        Ok(Survey {
            history: frame.history.clone(),
            parts: even_parts(runs, 1 + (storage.size(path)? / PART_BYTES) as usize).collect(),
            stamp: runs as u64,
        })
    }

    fn open(&self, storage: &Storage, path: &str, request: &Request) -> Result<(Box<dyn Reader>, u64)> {
        let frame = load(storage, path)?;
        let placement = Placement::new(&frame.names.iter().map(String::as_str).collect::<Vec<_>>(), request)?;
        let stamp = frame.runs as u64;
        Ok((Box::new(PickleReader { frame, placement }), stamp))
    }

    fn extras(&self, storage: &Storage, path: &str) -> Result<Vec<(String, Type)>> {
        let frame = load(storage, path)?;
        Ok(frame
            .names
            .iter()
            .enumerate()
            .filter(|(_, name)| is_extra(name))
            .map(|(column, name)| (name.clone(), frame.ty(column)))
            .collect())
    }

    /// Proteo's scripts leave their derived tables beside the runs.
    fn is_stray(&self, storage: &Storage, path: &str) -> bool {
        load(storage, path)
            .is_ok_and(|frame| frame.names.iter().all(|name| Field::named(name) != Some(Field::TotalGroups)))
    }
}

struct PickleReader {
    frame: Arc<Frame>,
    placement: Placement,
}

impl Reader for PickleReader {
    fn read(&mut self, runs: Range<usize>, batch: &mut Batch, _: Narrow) -> Result<()> {
        fill(runs, batch, |run, index, batch| {
            self.placement.add(batch, index, |column| self.frame.cell(column, run));
            Ok(())
        })
    }
}
