//! What the many small scans of one join share, so that each part is counted and decoded once.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use foldhash::HashMap;

use super::numbering::Numbering;
use super::reading::Schedule;
use crate::api::{locked, overlaps};
use crate::proteo::formats::format::Reading;
use crate::proteo::model::Batch;

/// Past this, all is forgotten.
const MOST_BYTES: usize = 256 << 20;

type Part = Arc<[Arc<Batch>]>;

pub struct Recent {
    pub numbering: Arc<Numbering>,
    pub reading: Reading,
    /// The batches of each part by its position, and the bytes of all.
    parts: Mutex<(HashMap<usize, Part>, usize)>,
}

impl Recent {
    pub fn new(numbering: Arc<Numbering>, reading: Reading) -> Self {
        Recent { numbering, reading, parts: Mutex::default() }
    }

    /// The batches that may hold these runs, in order, each with the ids that are wanted of it.
    pub fn batches(
        self: Arc<Self>,
        ids: &[Range<i64>],
    ) -> impl Iterator<Item = Result<(Arc<Batch>, Range<i64>)>> + Send + use<> {
        let stretches: Vec<_> = overlaps(ids, &self.numbering.parts).map(|(_, ids)| ids).collect();
        stretches.into_iter().flat_map(move |ids| {
            match self.part(self.numbering.parts.partition_point(|part| part.end <= ids.start)) {
                Ok(batches) => {
                    let [first, last] = [ids.start, ids.end - 1]
                        .map(|id| batches.partition_point(|batch| batch.next_id() <= id).min(batches.len() - 1));
                    batches[first..=last].iter().map(|batch| Ok((batch.clone(), ids.clone()))).collect()
                }
                Err(error) => vec![Err(error)],
            }
        })
    }

    fn part(&self, position: usize) -> Result<Part> {
        let (parts, bytes) = &mut *locked(&self.parts);
        if let Some(batches) = parts.get(&position) {
            return Ok(batches.clone());
        }
        if *bytes > MOST_BYTES {
            (*parts, *bytes) = Default::default();
        }
        let mut reader =
            Schedule::new(self.numbering.clone(), self.reading.clone(), &self.numbering.parts[position..=position])
                .batches();
        let mut batches = Vec::new();
        while reader.claim().is_some() {
            while let Some(batch) = reader.next(&|_| {})? {
                *bytes += batch.bytes();
                // The first scan of the join has reported the files that cannot be counted.
                batches.extend(
                    (*batch.filename == *self.numbering.files[self.numbering.owners[position]].path)
                        .then(|| Arc::new(batch)),
                );
            }
        }
        Ok(parts.entry(position).or_insert(batches.into()).clone())
    }
}
