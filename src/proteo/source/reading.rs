//! One scan of a source. Threads claim its parts in order, and each turns its part into validated batches.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail, ensure};

use super::numbering::{Numbering, RunFile};
use super::partitions::Constants;
use super::sharing::{SharedPart, Sharing};
use crate::api::{Fatal, contain, overlaps};
use crate::files::threads::cores;
use crate::proteo::formats::format::{Narrow, OTHER_READERS, Reader, Reading, Request};
use crate::proteo::model::{Batch, Fault, Rejection, codes, has_sound_settings, validate};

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
        Batches { schedule: self.clone(), claimed: 0..0, part: None, reader: None, shared: None }
    }

    /// Skipping bad files must not turn a source that is all bad into one without runs.
    pub fn ensure_readable(&self) -> Result<()> {
        let mut first = None;
        for file in &self.numbering.files {
            let Err(fault) = self.open(file, &self.reading.request)? else { return Ok(()) };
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

    /// The first batch of these runs of a file. `reader` is that file's, if it is open already.
    fn read(
        &self,
        reading: &Reading,
        position: usize,
        ids: &Range<i64>,
        reader: &mut Option<Box<dyn Reader>>,
        narrow: Narrow,
    ) -> Result<Batch> {
        let file = &self.numbering.files[position];
        let Reading { request, dialect } = reading;
        let mut batch = Batch::new(file.path.clone(), ids.start, request.fields);
        let reader = match reader {
            Some(open) => open,
            None => match self.open(file, request)? {
                Ok(opened) => reader.insert(opened),
                Err(fault) => {
                    batch.rejections.push(Rejection { filename: file.path.clone(), run_id: None, faults: vec![fault] });
                    return Ok(batch);
                }
            },
        };
        let constants = Constants::of(&file.path);
        let narrow: Narrow = &|batch| {
            constants.supply(batch, request);
            batch.even_out();
            if has_sound_settings(batch) {
                codes::settle_dialects(batch, *dialect);
                narrow(batch);
            }
        };
        let runs = (ids.start - file.ids.start) as usize..(ids.end - file.ids.start) as usize;
        let outcome = contain(|| reader.read(runs, &mut batch, narrow));
        outcome.context(Unfinished { filename: file.path.clone(), run_id: ids.start })?;
        constants.supply(&mut batch, request);
        validate(&mut batch);
        codes::settle_dialects(&mut batch, *dialect);
        Ok(batch)
    }

    fn open(&self, file: &RunFile, request: &Request) -> Result<Result<Box<dyn Reader>, Fault>> {
        let request = Request {
            supplied: Constants::of(&file.path).fields(),
            is_open_ended: file.is_open_ended,
            ..request.clone()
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
    const CLAIMS_PER_CORE: usize = 4;
    let most_parts = parts.len().div_ceil(CLAIMS_PER_CORE * cores());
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
    /// The part whose shared batches come before `part`, and how many of them have been given.
    shared: Option<(Arc<SharedPart>, usize)>,
}

impl Batches {
    /// Takes the next claim, and gives its position.
    pub fn claim(&mut self) -> Option<usize> {
        let position = self.schedule.next.fetch_add(1, Ordering::Relaxed);
        self.part = None;
        self.shared = None;
        let Some(claim) = self.schedule.claims.get(position) else {
            self.reader = None;
            return None;
        };
        self.claimed = claim.clone();
        Some(position)
    }

    /// The next batch of the claim. A file that cannot be opened is a rejection in one without runs. After any other
    /// error, no one can tell which runs are lost.
    pub fn next(&mut self, narrow: Narrow) -> Result<Option<Batch>> {
        let Some((position, ids)) = self.part.take().or_else(|| self.next_part()) else { return Ok(None) };
        let mut reader = self.reader.take().filter(|(file, _)| *file == position).map(|(_, reader)| reader);
        let batch = self.schedule.read(&self.schedule.reading, position, &ids, &mut reader, narrow)?;
        self.reader = reader.map(|reader| (position, reader));
        self.part = rest(&ids, &batch).map(|ids| (position, ids));
        Ok(Some(batch))
    }

    fn next_part(&mut self) -> Option<(usize, Range<i64>)> {
        Some(self.schedule.parts[self.claimed.next()?].clone())
    }

    /// As `next`, but a file that is slow to decode is decoded once for all scans that share `sharing`.
    pub fn next_shared(&mut self, sharing: &Sharing, narrow: Narrow) -> Result<Option<Arc<Batch>>> {
        loop {
            if self.part.is_none() {
                let Some((position, ids)) = self.next_part() else { return Ok(None) };
                let file = &self.schedule.numbering.files[position];
                self.shared = file.format.is_slow().then(|| (sharing.part(&file.path, &ids), 0));
                self.part = Some((position, ids));
            }
            let (Some((shared, given)), Some((position, ids))) = (&mut self.shared, &self.part) else {
                return Ok(self.next(narrow)?.map(Arc::new));
            };
            let read = |reader: &mut _| self.schedule.read(&sharing.reading, *position, ids, reader, &|_| {});
            match shared.batch(*given, sharing, |batch| rest(ids, batch).is_none(), read) {
                Some(batch) => {
                    *given += 1;
                    self.part = rest(ids, &batch).map(|ids| (*position, ids));
                    return Ok(Some(batch));
                }
                None => self.shared = None,
            }
        }
    }
}

/// What is left of a part after this batch.
fn rest(ids: &Range<i64>, batch: &Batch) -> Option<Range<i64>> {
    (ids.start + 1..ids.end).contains(&batch.next_id()).then(|| batch.next_id()..ids.end)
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
