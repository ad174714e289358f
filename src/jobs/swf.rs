//! The Standard Workload Format of the Parallel Workloads Archive: 18 numbers a line, with -1 for unknown.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::figures::{Allocation, Figures};
use super::lifecycle::Lifecycle;
use super::state::State;
use crate::api::quoted;
use crate::files::{Lines, Storage, decimal, malformed};

#[derive(Clone, Copy)]
pub enum SwfKey {
    Job,
    Submit,
    Wait,
    Run,
    Procs,
    CpuTime,
    Memory,
    RequestedProcs,
    RequestedTime,
    RequestedMemory,
    Status,
    User,
    Group,
    Executable,
    Queue,
    Partition,
    PrecedingJob,
    ThinkTime,
}

const FIELDS: usize = SwfKey::ThinkTime as usize + 1;

/// Only times and memory may have a fraction.
const WHOLE: [SwfKey; 10] = {
    use SwfKey::*;
    [Job, Procs, RequestedProcs, Status, User, Group, Executable, Queue, Partition, PrecedingJob]
};

/// NaN where the log has -1, or another negative number: real logs hold 0 less a start time for a run that never ended.
#[derive(Clone, Copy)]
pub struct SwfLine([f64; FIELDS]);

impl SwfLine {
    fn parse(mut rest: &[u8]) -> Result<Self> {
        let mut line = SwfLine([f64::NAN; FIELDS]);
        // Some logs add fields of their own after the 18th.
        for (index, slot) in line.0.iter_mut().enumerate() {
            rest = rest.trim_ascii_start();
            ensure!(!rest.is_empty(), "{index} fields, where SWF has {FIELDS}");
            let number = decimal::take(&mut rest).map_or_else(|| other_number(&mut rest, index), Ok)?;
            *slot = if number < 0.0 { f64::NAN } else { number };
        }
        for field in WHOLE {
            let number = line.get(field).unwrap_or(0.0);
            ensure!(number as i64 as f64 == number, "field {} is {number}, not a whole number", field as usize + 1);
        }
        Ok(line)
    }

    pub fn get(&self, field: SwfKey) -> Option<f64> {
        Some(self.0[field as usize]).filter(|number| !number.is_nan())
    }

    pub fn whole(&self, field: SwfKey) -> Option<i64> {
        self.get(field).map(|number| number as i64)
    }

    /// Whether this is one part of a job that was swapped out.
    fn is_part(&self) -> bool {
        matches!(self.whole(SwfKey::Status), Some(2..=4))
    }

    fn state(&self) -> Option<State> {
        match self.whole(SwfKey::Status)? {
            1 | 3 => Some(State::Success),
            0 | 4 => Some(State::Failed),
            2 => Some(State::Paused),
            5 => Some(State::Canceled),
            _ => None,
        }
    }
}

/// A field that is not a plain decimal, such as `1e5`.
fn other_number(rest: &mut &[u8], index: usize) -> Result<f64> {
    let word = decimal::take_word(rest);
    let number = word.parse().ok().filter(|number: &f64| number.abs() < 1e15);
    number.with_context(|| {
        format!("field {} is {}, not a number; SWF is ASCII, with blanks between fields", index + 1, quoted(&word))
    })
}

pub struct SwfJob {
    pub figures: Figures,
    pub state: Option<State>,
    /// The job's summary line, or else its first part with the status of its last.
    pub line: SwfLine,
    pub parts: usize,
    /// Empty unless it ran in several parts.
    pub allocations: Vec<Allocation>,
    /// The header's UnixStartTime.
    pub log_start: Option<f64>,
    pub filename: Arc<str>,
}

pub struct SwfLog {
    path: Arc<str>,
    lines: Lines,
    ignore_errors: bool,
    start: Option<f64>,
    /// The lines read and not yet given as a job.
    pending: Vec<SwfLine>,
    has_jobs: bool,
    /// Until there is a job.
    first_fault: Option<anyhow::Error>,
}

impl SwfLog {
    pub fn open(storage: &Storage, path: &str, ignore_errors: bool) -> Result<Self> {
        let lines = Lines::open(storage, path).context(path.to_owned())?;
        Ok(SwfLog {
            path: path.into(),
            lines,
            ignore_errors,
            start: None,
            pending: Vec::new(),
            has_jobs: false,
            first_fault: None,
        })
    }

    pub fn next_job(&mut self) -> Result<Option<SwfJob>> {
        // A comment between two jobs belongs to the later one, as where logs were joined.
        let mut start = self.start;
        let mut complete = self.pending.len();
        while let Some(line) = self.next_line()? {
            let goes_on = |last: &SwfLine| {
                let has_ended = matches!(last.whole(SwfKey::Status), Some(3 | 4)) && line.is_part();
                last.get(SwfKey::Job) == line.get(SwfKey::Job) && (last.is_part() || line.is_part()) && !has_ended
            };
            let is_same_job = self.pending.last().is_none_or(goes_on);
            self.pending.push(line);
            if !is_same_job {
                break;
            }
            complete += 1;
            start = self.start;
        }
        let job = (complete > 0).then(|| job(&self.pending[..complete], start, self.path.clone()));
        self.pending.drain(..complete);
        Ok(job)
    }

    fn next_line(&mut self) -> Result<Option<SwfLine>> {
        while self.lines.advance().with_context(|| self.path.to_string())? {
            let line = match self.lines.bytes().strip_prefix(b";") {
                Some(comment) => start_time(comment).map(|start| self.start = start.or(self.start)).map(|()| None),
                None => SwfLine::parse(self.lines.bytes()).map(Some),
            };
            match line {
                Ok(None) => {}
                Ok(line) => {
                    self.has_jobs = true;
                    self.first_fault = None;
                    return Ok(line);
                }
                Err(error) => self.pass_over(error)?,
            }
        }
        ensure!(self.lines.number() > 0 || self.ignore_errors, "{}: the file is empty", self.path);
        match self.first_fault.take() {
            Some(fault) => Err(fault),
            None => Ok(None),
        }
    }

    /// One line before the jobs may be a title, or name the fields. A file in which no job follows is no log, though.
    fn pass_over(&mut self, error: anyhow::Error) -> Result<()> {
        let is_title = !self.has_jobs
            && self.first_fault.is_none()
            && self.lines.bytes().first().is_some_and(u8::is_ascii_alphabetic);
        let error = malformed(&self.path, self.lines.number(), error);
        if !is_title && !self.ignore_errors {
            return Err(self.first_fault.take().unwrap_or(error));
        }
        self.first_fault = self.first_fault.take().or(Some(error)).filter(|_| !self.has_jobs);
        Ok(())
    }
}

/// Other comments are free text in any encoding, and are not looked at.
fn start_time(comment: &[u8]) -> Result<Option<f64>> {
    let mut halves = comment.splitn(2, |&byte| byte == b':').map(<[u8]>::trim_ascii);
    let (Some(key), Some(value)) = (halves.next(), halves.next()) else { return Ok(None) };
    if !key.eq_ignore_ascii_case(b"UnixStartTime") || value.is_empty() {
        return Ok(None);
    }
    let value = str::from_utf8(value)?.split_whitespace().next().unwrap_or_default();
    let seconds: i64 =
        value.parse().ok().with_context(|| format!("UnixStartTime is {}, not a number", quoted(value)))?;
    Ok((seconds != -1).then_some(seconds as f64))
}

/// A job is its parts or its summary, never both. The parts tell more, so they are used if they reach the end.
fn job(lines: &[SwfLine], log_start: Option<f64>, filename: Arc<str>) -> SwfJob {
    let summary = lines.iter().find(|line| !line.is_part());
    let uses_parts = summary.is_none() || lines.iter().any(|line| matches!(line.whole(SwfKey::Status), Some(3 | 4)));
    let parts = || lines.iter().filter(|line| line.is_part() == uses_parts);
    let mut line = *summary.unwrap_or(&lines[0]);
    if summary.is_none() {
        line.0[SwfKey::Status as usize] = lines[lines.len() - 1].0[SwfKey::Status as usize];
    }
    let submit =
        lines.iter().find_map(|line| line.get(SwfKey::Submit)).map(|seconds| seconds + log_start.unwrap_or(0.0));

    // The clock starts at submission. An unknown time is NaN, and makes unknown whatever depends on it.
    let mut lifecycle = Lifecycle::default();
    let mut clock = 0.0;
    let mut run = 0.0;
    let mut proc_seconds = 0.0;
    let mut allocations = Vec::new();
    lifecycle.apply(clock, State::Queued);
    for (index, part) in parts().enumerate() {
        let [wait, seconds, procs] = [SwfKey::Wait, SwfKey::Run, SwfKey::Procs].map(|field| part.0[field as usize]);
        clock += wait;
        let never_ran = seconds.is_nan() && (procs.is_nan() || procs == 0.0 || part.state() == Some(State::Canceled));
        if !never_ran {
            lifecycle.apply(clock, if index == 0 { State::InExec } else { State::Resumed });
            if uses_parts {
                let start = submit.unwrap_or(f64::NAN) + clock;
                allocations.push(Allocation { start, end: start + seconds, proc_seconds: seconds * procs });
            }
            clock += seconds;
        }
        // A job of unknown status has ended too, though the log does not say how.
        lifecycle.apply(clock, part.state().unwrap_or(State::Failed));
        run += seconds;
        proc_seconds += seconds * procs;
    }
    let known = |seconds: f64| Some(seconds).filter(|seconds| !seconds.is_nan());
    let at = |seconds: Option<f64>| known(submit? + seconds?);
    let first = parts().next().unwrap_or(&line);
    let figures = Figures {
        submit,
        start: at(lifecycle.start),
        end: at(lifecycle.end),
        wait: first.get(SwfKey::Wait),
        run: known(run),
        paused: known(lifecycle.paused),
        requeued: known(lifecycle.requeued),
        turnaround: lifecycle.turnaround().and_then(known),
        procs: first.whole(SwfKey::Procs),
        proc_seconds: known(proc_seconds),
    };
    SwfJob { figures, state: line.state(), line, parts: parts().count(), allocations, log_start, filename }
}
