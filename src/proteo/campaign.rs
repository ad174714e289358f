//! A source as one sequence of runs: numbered across its files, and shared out among threads.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, anyhow};

use super::formats::format::{Reader, Request, Size};
use super::formats::inputs::{format_of, run_files};
use super::formats::row::is_extra;
use super::model::{Fault, Record, Rejection, Run};
use crate::api::{Files, Selection, Type, contain};

pub struct Campaign {
    files: Files,
    paths: Vec<String>,
}

impl Campaign {
    pub fn find(files: &Files, source: &[String]) -> Result<Self> {
        Ok(Campaign { files: files.clone(), paths: run_files(files.as_ref(), source)? })
    }

    /// Scaled up from the first file.
    pub fn size(&self) -> Size {
        let first = &self.paths[0];
        let size = contain(|| format_of(first).size(&self.files, first)).unwrap_or_default();
        let scale = |count: u64| count.saturating_mul(self.paths.len() as u64);
        Size { runs: scale(size.runs), iterations: scale(size.iterations), stages: scale(size.stages) }
    }

    /// The user's own columns, over all files. An unreadable file is left for the scan to report.
    pub fn extras(&self) -> Vec<(String, Type)> {
        let mut extras: Vec<(String, Type)> = Vec::new();
        for path in &self.paths {
            let columns = contain(|| format_of(path).columns(&self.files, path)).unwrap_or_default();
            for (name, ty) in columns.into_iter().filter(|(name, _)| is_extra(name)) {
                match extras.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(&name)) {
                    Some((_, known)) => *known = ty.unify(known.clone()),
                    None => extras.push((name, ty)),
                }
            }
        }
        extras
    }

    /// Counts the runs of each file, which gives every run its id before any is read.
    pub fn plan(self, request: Request, selection: &Selection) -> Arc<Schedule> {
        let (mut parts, mut total) = (Vec::new(), 0);
        for path in self.paths {
            // A file past the last selected run has no bearing on any id.
            if total >= selection.runs.end {
                break;
            }
            let survey = contain(|| format_of(&path).survey(&self.files, &path));
            let (counts, stamp) = match survey {
                Ok(survey) => (survey.parts, Ok(survey.stamp)),
                Err(error) => (vec![0], Err(error.into())),
            };
            let input = Arc::new(Input { path: path.into(), first_id: total, stamp });
            for count in counts {
                parts.push(Part { input: input.clone(), ids: total..total + count as i64 });
                total += count as i64;
            }
        }
        let ids = selection.ids(total);
        parts.retain_mut(|part| {
            part.ids = part.ids.start.max(ids.start)..part.ids.end.min(ids.end);
            // An unreadable file could have held any run, so every selection reports it.
            !part.ids.is_empty() || part.input.stamp.is_err()
        });
        Arc::new(Schedule { files: self.files, request, parts, next: AtomicUsize::new(0) })
    }
}

struct Input {
    path: Arc<str>,
    first_id: i64,
    /// The file's stamp when its runs were counted, or why they could not be.
    stamp: Result<u64, Fault>,
}

#[derive(Clone)]
struct Part {
    input: Arc<Input>,
    ids: Range<i64>,
}

/// The parts of one scan. Threads claim them in order, so a single thread sees the runs in order.
pub struct Schedule {
    files: Files,
    request: Request,
    parts: Vec<Part>,
    next: AtomicUsize,
}

impl Schedule {
    pub fn part_count(&self) -> usize {
        self.parts.len()
    }

    /// One thread's share of the runs.
    pub fn runs(self: &Arc<Self>) -> Runs {
        Runs { plan: self.clone(), part: None, reader: None }
    }
}

pub struct Runs {
    plan: Arc<Schedule>,
    /// What is left of the part being read.
    part: Option<Part>,
    /// Kept from part to part of one file. After a failure it is the fault of each run left in the part.
    reader: Option<Result<Box<dyn Reader>, Fault>>,
}

impl Runs {
    fn enter(&mut self, part: &Part, stamp: u64) -> Result<Box<dyn Reader>, Fault> {
        let Input { path, first_id, .. } = part.input.as_ref();
        let is_same_file = self.part.as_ref().is_some_and(|last| Arc::ptr_eq(&last.input, &part.input));
        let mut reader = match self.reader.take().filter(|_| is_same_file) {
            Some(Ok(reader)) => reader,
            _ => match contain(|| Ok(format_of(path).open(&self.plan.files, path, &self.plan.request)))?? {
                (reader, current) if current == stamp => reader,
                _ => return Err(anyhow!("the file changed while it was being read; run the query again").into()),
            },
        };
        contain(|| reader.seek((part.ids.start - first_id) as usize..(part.ids.end - first_id) as usize))?;
        Ok(reader)
    }
}

fn read(reader: &mut Result<Box<dyn Reader>, Fault>) -> Result<Record, Fault> {
    let open = reader.as_mut().map_err(|fault| fault.clone())?;
    contain(|| open.read()).unwrap_or_else(|error| {
        let fault = Fault::from(error);
        *reader = Err(fault.clone());
        Err(fault)
    })
}

impl Iterator for Runs {
    type Item = Result<Run, Rejection>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let (Some(part), Some(reader)) = (&mut self.part, &mut self.reader)
                && let Some(id) = part.ids.next()
            {
                let filename = part.input.path.clone();
                return Some(match read(reader) {
                    Ok(record) => Run::new(id, filename, record, self.plan.request.fields),
                    Err(fault) => Err(Rejection { filename, run_id: Some(id), faults: vec![fault] }),
                });
            }
            let Some(part) = self.plan.parts.get(self.plan.next.fetch_add(1, Ordering::Relaxed)).cloned() else {
                self.reader = None;
                return None;
            };
            match &part.input.stamp {
                Ok(stamp) => self.reader = Some(self.enter(&part, *stamp)),
                Err(fault) => {
                    return Some(Err(Rejection {
                        filename: part.input.path.clone(),
                        run_id: None,
                        faults: vec![fault.clone()],
                    }));
                }
            }
            self.part = Some(part);
        }
    }
}
