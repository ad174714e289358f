//! One scan of a source. Threads claim its parts in order, and each turns its part into validated batches.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail, ensure};

use super::numbering::{Numbering, RunFile};
use super::partitions::Constants;
use crate::api::{Fatal, contain, overlaps};
use crate::proteo::formats::format::{IsWanted, OTHER_READERS, Reader, Request};
use crate::proteo::model::{Batch, Fault, Rejection, codes, has_sound_settings, validate};

#[derive(Clone, Default)]
pub struct Reading {
    pub request: Request,
    /// The dialect of the runs that do not show theirs.
    pub dialect: Option<&'static str>,
}

pub struct Schedule {
    pub numbering: Arc<Numbering>,
    reading: Reading,
    /// Each with the position of its file. That of an unreadable file has no ids.
    parts: Vec<(usize, Range<i64>)>,
    /// The parts that a thread takes at once.
    claims: Vec<Range<usize>>,
    next: AtomicUsize,
}

impl Schedule {
    pub fn new(numbering: Arc<Numbering>, reading: Reading, ids: &[Range<i64>]) -> Arc<Self> {
        let selected = overlaps(ids, &numbering.parts)
            .map(|(_, ids)| (numbering.owners[numbering.parts.partition_point(|part| part.end <= ids.start)], ids));
        // An unreadable file could have held any run, so every selection reports it.
        let unreadable = numbering.files.iter().enumerate().filter(|(_, file)| file.stamp.is_err());
        let mut parts: Vec<_> = selected.chain(unreadable.map(|(index, file)| (index, file.ids.clone()))).collect();
        parts.sort_by_key(|(file, _)| *file);
        Arc::new(Schedule { numbering, reading, claims: claims(&parts), parts, next: AtomicUsize::new(0) })
    }

    pub fn claim_count(&self) -> usize {
        self.claims.len()
    }

    /// One thread's share of the runs.
    pub fn batches(self: &Arc<Self>) -> Batches {
        Batches { schedule: self.clone(), claimed: 0..0, part: None, reader: None }
    }

    /// Skipping bad files must not turn a source that is all bad into one without runs.
    pub fn ensure_readable(&self) -> Result<()> {
        let mut first = None;
        for file in &self.numbering.files {
            let Err(fault) = self.open(file)? else { return Ok(()) };
            if self.reading.request.pairing.excuses(&fault) {
                return Ok(());
            }
            first.get_or_insert(Rejection { filename: file.path.clone(), run_id: None, faults: vec![fault] });
        }
        first.map_or(Ok(()), |rejection| {
            ensure!(rejection.faults[0].check != Fault::NO_RUNS, "{rejection}\n{OTHER_READERS}.");
            bail!("{rejection}\nNo file of the source can be read, so there are no runs to keep.")
        })
    }

    fn open(&self, file: &RunFile) -> Result<Result<Box<dyn Reader>, Fault>> {
        let request = Request {
            supplied: Constants::of(&file.path).fields(),
            is_open_ended: file.is_open_ended,
            ..self.reading.request.clone()
        };
        let open = || {
            let stamp = file.stamp.clone()?;
            let (reader, current) = file.format.open(&self.numbering.storage, &file.path, &request)?;
            ensure!(current == stamp, Fatal::Changed);
            Ok(reader)
        };
        match contain(open) {
            Ok(reader) => Ok(Ok(reader)),
            // It could be counted, so if that gives another result now, the fault is not the file's.
            Err(_) if self.has_changed(file) => Err(Fatal::Changed).with_context(|| file.path.clone()),
            Err(error) => Fault::unless_fatal(error).map(Err).with_context(|| file.path.clone()),
        }
    }

    fn has_changed(&self, file: &RunFile) -> bool {
        let now =
            || contain(|| file.format.survey(&self.numbering.storage, &file.path)).ok().map(|survey| survey.stamp);
        file.stamp.as_ref().is_ok_and(|&stamp| now() != Some(stamp))
    }
}

/// DuckDB keeps buffers for each claim until it can put them in order, so thousands of small parts go some to a claim.
fn claims(parts: &[(usize, Range<i64>)]) -> Vec<Range<usize>> {
    /// Enough to keep all threads busy.
    const CLAIMS: usize = 128;
    let most_parts = parts.len().div_ceil(CLAIMS);
    let mut claims: Vec<Range<usize>> = Vec::new();
    let mut runs = 0;
    for (position, (_, ids)) in parts.iter().enumerate() {
        runs += ids.end - ids.start;
        match claims.last_mut() {
            Some(claim) if claim.len() < most_parts && runs <= Batch::RUNS as i64 => claim.end += 1,
            _ => {
                claims.push(position..position + 1);
                runs = ids.end - ids.start;
            }
        }
    }
    claims
}

pub struct Batches {
    schedule: Arc<Schedule>,
    /// The parts of this thread's claim that it has not begun.
    claimed: Range<usize>,
    /// What is left of the part being read.
    part: Option<(usize, Range<i64>)>,
    /// Kept from part to part of one file, with that file's position.
    reader: Option<(usize, Box<dyn Reader>)>,
}

impl Batches {
    /// Takes the next claim, and gives its position.
    pub fn claim(&mut self) -> Option<usize> {
        let position = self.schedule.next.fetch_add(1, Ordering::Relaxed);
        self.part = None;
        let Some(claim) = self.schedule.claims.get(position) else {
            self.reader = None;
            return None;
        };
        self.claimed = claim.clone();
        Some(position)
    }

    /// The next batch of the claim. A file that cannot be opened is a rejection in one without runs. After any other
    /// error, no one can tell which runs are lost.
    pub fn next(&mut self, is_wanted: &dyn Fn(&Batch) -> bool) -> Result<Option<Batch>> {
        let next_part = || Some(self.schedule.parts[self.claimed.next()?].clone());
        let Some((position, ids)) = self.part.take().or_else(next_part) else { return Ok(None) };
        self.reader.take_if(|(file, _)| *file != position);
        let (file, Reading { request, dialect }) = (&self.schedule.numbering.files[position], &self.schedule.reading);
        let mut batch = Batch::new(file.path.clone(), ids.start, request.fields);
        let mut reader =
            match self.reader.take().map_or_else(|| self.schedule.open(file), |(_, reader)| Ok(Ok(reader)))? {
                Ok(reader) => reader,
                Err(fault) => {
                    batch.rejections.push(Rejection { filename: file.path.clone(), run_id: None, faults: vec![fault] });
                    return Ok(Some(batch));
                }
            };
        let constants = Constants::of(&file.path);
        let is_wanted: IsWanted = &|batch| {
            constants.supply(batch, request);
            batch.even_out();
            !has_sound_settings(batch) || {
                codes::settle_dialects(batch, *dialect);
                is_wanted(batch)
            }
        };
        let runs = (ids.start - file.ids.start) as usize..(ids.end - file.ids.start) as usize;
        let outcome = contain(|| reader.read(runs, &mut batch, is_wanted));
        outcome.context(Unfinished { filename: file.path.clone(), run_id: ids.start })?;
        constants.supply(&mut batch, request);
        validate(&mut batch);
        codes::settle_dialects(&mut batch, *dialect);
        if (ids.start + 1..ids.end).contains(&batch.next_id()) {
            self.part = Some((position, batch.next_id()..ids.end));
        }
        self.reader = Some((position, reader));
        Ok(Some(batch))
    }
}

/// Where the reading of a file broke off.
#[derive(Debug)]
pub struct Unfinished {
    pub filename: Arc<str>,
    pub run_id: i64,
}

impl std::fmt::Display for Unfinished {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}, from run {} on", self.filename, self.run_id)
    }
}
