//! The batches that the scans of one statement share. An analysis scans its source up to ten times, and text, raw
//! results and pickles would be parsed for each.
//!
//! Sharing only ever saves work. Where it cannot serve, a scan reads on by itself, and meets any error there.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use foldhash::HashMap;

use crate::api::{Statement, locked};
use crate::proteo::formats::format::{Reader, Reading, Request};
use crate::proteo::model::{Batch, Fields, Rejection};

/// Past this, nothing more is kept.
const MOST_BYTES: usize = 256 << 20;
/// What a batch takes besides its values.
const EMPTY_BATCH_BYTES: usize = 8 << 10;

/// A file, and the ids of some of its runs.
type PartKey = (Arc<str>, Range<i64>);

pub struct Sharing {
    /// It asks for every field.
    pub reading: Reading,
    /// The scans ask for every field too, so they would reject the same runs.
    keeps_rejections: bool,
    parts: Mutex<HashMap<PartKey, Arc<SharedPart>>>,
    bytes: AtomicUsize,
}

impl Sharing {
    /// That of all scans of the statement that read this source in this way. They may not use the user's own columns.
    pub fn of(statement: &Statement, paths: &[String], own: &Reading, ignores_errors: bool) -> Result<Arc<Self>> {
        let pairing = own.request.pairing.clone();
        statement.once(&format!("{paths:?} {pairing:?} {:?} {ignores_errors}", own.dialect), || {
            let request = Request { fields: Fields::all(), pairing, ..Request::default() };
            Ok(Sharing {
                reading: Reading { request, dialect: own.dialect },
                keeps_rejections: ignores_errors,
                parts: Mutex::default(),
                bytes: AtomicUsize::new(0),
            })
        })
    }

    pub fn part(&self, path: &Arc<str>, ids: &Range<i64>) -> Arc<SharedPart> {
        locked(&self.parts).entry((path.clone(), ids.clone())).or_default().clone()
    }
}

#[derive(Default)]
pub struct SharedPart(Mutex<Decoded>);

#[derive(Default)]
struct Decoded {
    batches: Vec<Arc<Batch>>,
    reader: Option<Box<dyn Reader>>,
    is_closed: bool,
}

impl SharedPart {
    /// The batch at `position`. The first scan to get there decodes it with `read`, and the others wait for that.
    pub fn batch(
        &self,
        position: usize,
        sharing: &Sharing,
        is_last: impl FnOnce(&Batch) -> bool,
        read: impl FnOnce(&mut Option<Box<dyn Reader>>) -> Result<Batch>,
    ) -> Option<Arc<Batch>> {
        let mut decoded = locked(&self.0);
        if position == decoded.batches.len() && !decoded.is_closed {
            decoded.is_closed = true;
            let mut reader = decoded.reader.take();
            if sharing.bytes.load(Ordering::Relaxed) > MOST_BYTES {
                return None;
            }
            let batch = read(&mut reader).ok()?;
            // A scan that reads fewer fields may have no fault to find with the run.
            let excuses = |bad: &Rejection| sharing.reading.request.pairing.excuses(&bad.faults[0]);
            if !sharing.keeps_rejections && !batch.rejections.iter().all(excuses) {
                return None;
            }
            sharing.bytes.fetch_add(EMPTY_BATCH_BYTES + batch.bytes(), Ordering::Relaxed);
            if !is_last(&batch) {
                decoded.is_closed = false;
                decoded.reader = reader;
            }
            decoded.batches.push(Arc::new(batch));
        }
        decoded.batches.get(position).cloned()
    }
}
