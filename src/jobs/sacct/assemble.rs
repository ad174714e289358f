//! From the records that share a job number to rows: resizes and requeues are one job, a reused number is another.
//!
//! ```text
//! 42 RESIZING   4 nodes ─┐ attempt 1, segment 1
//! 42 NODE_FAIL  2 nodes  ├ attempt 1, segment 2     one job
//! 42 COMPLETED  4 nodes ─┘ attempt 2, segment 3
//! 42 COMPLETED  a year on                           another
//! ```

use std::collections::VecDeque;

use super::entry::Entry;
use super::header::SacctKey;
use super::overlaps;
use super::span::Span;
use crate::jobs::figures::{Allocation, Figures};
use crate::jobs::lifecycle::Lifecycle;
use crate::jobs::state::State;

/// Slurm forgets a finished job within minutes, so a record this long after one is no further attempt of it.
const REQUEUE_WINDOW_S: f64 = 86_400.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Job,
    Segment,
    Step,
}

pub struct SacctRow {
    /// The last record that the row covers.
    pub record: Entry,
    pub figures: Figures,
    /// Of the first allocation.
    pub nodes: Option<f64>,
    pub node_seconds: Option<f64>,
    /// How many there are in a job's row; which one this is, from 1, in a segment's.
    pub attempts: usize,
    pub segments: usize,
    pub allocations: Vec<Allocation>,
}

pub fn jobs(mut records: Vec<Entry>, level: Level, rows: &mut VecDeque<SacctRow>) {
    overlaps::settle(&mut records);
    let mut job: Option<Assembly> = None;
    for record in records {
        let mut current = match job.take() {
            Some(job) if job.row.as_ref().is_some_and(|row| continues(&row.record, &record)) => job,
            ended => {
                rows.extend(ended.and_then(|job| job.row).filter(|_| level != Level::Segment));
                Assembly::default()
            }
        };
        if level == Level::Segment && !record.never_started() {
            rows.extend(current.segment(&record));
        }
        current.add(record);
        job = Some(current);
    }
    rows.extend(job.and_then(|job| job.row).filter(|_| level != Level::Segment));
}

/// Whether two records in order are of one job.
fn continues(earlier: &Entry, later: &Entry) -> bool {
    let is_same = |field| earlier.text(field).zip(later.text(field)).is_none_or(|(a, b)| a == b);
    let gap = later.numbers.submit.or(later.numbers.start).zip(earlier.numbers.end).map(|(begin, end)| begin - end);
    let is_soon = gap.map_or(earlier.is("NODE_FAIL") || earlier.is("PREEMPTED"), |gap| gap < REQUEUE_WINDOW_S);
    earlier.job_key() == later.job_key() && is_same(SacctKey::User) && (earlier.has_sequel() || is_soon)
}

#[derive(Default)]
struct Assembly {
    lifecycle: Lifecycle,
    /// The job so far.
    row: Option<SacctRow>,
}

impl Assembly {
    /// The record before, if the job was resized at its end.
    fn resized(&self) -> Option<&Entry> {
        self.row.as_ref().map(|row| &row.record).filter(|record| record.is("RESIZING"))
    }

    fn span(&self, record: &Entry) -> Span {
        let Some(before) = self.resized() else { return Span::of(record) };
        Span::of(record).since_resize(
            record.numbers.submit.or(before.numbers.end),
            before.numbers.suspended.unwrap_or(self.lifecycle.paused),
        )
    }

    /// The record as a row of its own.
    fn segment(&self, record: &Entry) -> Option<SacctRow> {
        let mut alone = Assembly::default();
        alone.apply(record.clone(), self.span(record));
        let mut row = alone.row?;
        row.figures.end = record.numbers.end.or(row.figures.end);
        row.attempts = self.row.as_ref().map_or(0, |row| row.attempts) + usize::from(self.resized().is_none());
        row.segments = self.row.as_ref().map_or(0, |row| row.segments) + 1;
        Some(row)
    }

    fn add(&mut self, record: Entry) {
        let span = self.span(&record);
        self.apply(record, span);
    }

    fn apply(&mut self, record: Entry, span: Span) {
        let is_resized = self.resized().is_some();
        self.replay(&record, span, is_resized);
        self.row = Some(self.totals(record, span, is_resized));
    }

    /// Tells the lifecycle the events that the record implies. An unknown time goes as NaN, and makes unknown
    /// whatever depends on it.
    fn replay(&mut self, record: &Entry, span: Span, is_resized: bool) {
        let numbers = record.numbers;
        let lifecycle = &mut self.lifecycle;
        let start = span.start.unwrap_or(f64::NAN);
        if !is_resized {
            lifecycle.apply(numbers.submit.unwrap_or(if self.row.is_some() { start } else { f64::NAN }), State::Queued);
        }
        let unknown_state = if numbers.end.is_some() { State::Failed } else { State::InExec };
        let state = record.state().unwrap_or(unknown_state);
        if !record.never_started() {
            lifecycle.apply(start, if is_resized { State::NewPhase } else { State::InExec });
            lifecycle.apply(start + span.seconds.unwrap_or(f64::NAN), state);
            lifecycle.count_as_paused(span.paused);
        } else if state.is_end() {
            lifecycle.apply(numbers.end.unwrap_or(f64::NAN), state);
        }
    }

    /// The row so far with this record added. The lifecycle has been told of it.
    fn totals(&self, record: Entry, span: Span, is_resized: bool) -> SacctRow {
        let numbers = record.numbers;
        let has_started = !record.never_started();
        let lifecycle = &self.lifecycle;
        let before = self.row.as_ref();
        let known = |seconds: Option<f64>| seconds.filter(|seconds| !seconds.is_nan());
        // Without the zone, a change of the clocks can make a time look negative. It is then unknown.
        let duration = |seconds: Option<f64>| seconds.filter(|&seconds| seconds >= 0.0);
        // A total of running seconds, each weighted by `rate`.
        let sum = |so_far: fn(&SacctRow) -> Option<f64>, rate: Option<f64>| {
            let own = if has_started { (span.seconds? - span.paused) * rate? } else { 0.0 };
            known(Some(before.map_or(Some(0.0), so_far)? + own))
        };
        let has_gone_back = lifecycle.wait().is_some_and(|wait| wait < 0.0) || lifecycle.requeued < 0.0;
        let mut allocations = before.map_or(Vec::new(), |row| row.allocations.clone());
        if has_started {
            let [start, seconds, cpus] = [span.start, span.seconds, numbers.cpus].map(|own| own.unwrap_or(f64::NAN));
            allocations.push(Allocation { start, end: start + seconds, proc_seconds: (seconds - span.paused) * cpus });
        }
        let first_allocation = before.filter(|row| row.segments > 0);
        let figures = Figures {
            submit: known(lifecycle.submit),
            start: known(lifecycle.start),
            end: lifecycle.end.and(numbers.end.or(known(lifecycle.end))),
            wait: duration(lifecycle.wait()),
            run: sum(|row| row.figures.run, Some(1.0)),
            paused: known(Some(lifecycle.paused)),
            requeued: duration(Some(lifecycle.requeued)),
            turnaround: duration(lifecycle.turnaround()).filter(|_| !has_gone_back),
            procs: first_allocation.map_or(numbers.cpus.map(|cpus| cpus.round() as i64), |row| row.figures.procs),
            proc_seconds: sum(|row| row.figures.proc_seconds, numbers.cpus),
        };
        SacctRow {
            figures,
            nodes: first_allocation.map_or(numbers.nodes, |row| row.nodes),
            node_seconds: sum(|row| row.node_seconds, numbers.nodes),
            attempts: before.map_or(0, |row| row.attempts) + usize::from(has_started && !is_resized),
            segments: before.map_or(0, |row| row.segments) + usize::from(has_started),
            allocations,
            record,
        }
    }
}
