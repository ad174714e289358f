//! From the records that share a job number to rows: resizes and requeues are one job, a reused number is another.

use std::collections::VecDeque;

use super::entry::Entry;
use super::header::SacctKey;
use crate::jobs::figures::Figures;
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
}

pub fn jobs(mut records: Vec<Entry>, level: Level, rows: &mut VecDeque<SacctRow>) {
    records.sort_by(|a, b| a.numbers.submit.unwrap_or(0.0).total_cmp(&b.numbers.submit.unwrap_or(0.0)));
    // Outputs that overlap in time both hold the jobs that ran then. The later knows more.
    records.dedup_by(|later, earlier| {
        let is_repeat = is_repeat(earlier, later);
        if is_repeat && (later.numbers.end.is_some() || earlier.numbers.end.is_none()) {
            std::mem::swap(later, earlier);
        }
        is_repeat
    });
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

fn is_repeat(earlier: &Entry, later: &Entry) -> bool {
    let (a, b) = (earlier.numbers, later.numbers);
    // A resize or requeue in the second of submission leaves Submit as it was.
    let is_over = a.end.is_none() || b.end.is_none() || a.end == b.end;
    let goes_on = (earlier.is("RESIZING") || earlier.is("REQUEUED"))
        && (earlier.slurm_state(), a.nodes) != (later.slurm_state(), b.nodes);
    earlier.job_key() == later.job_key() && a.submit.is_some() && a.submit == b.submit && is_over && !goes_on
}

fn continues(earlier: &Entry, later: &Entry) -> bool {
    let is_same = |field| earlier.text(field).zip(later.text(field)).is_none_or(|(a, b)| a == b);
    let gap = later.numbers.submit.or(later.numbers.start).zip(earlier.numbers.end).map(|(begin, end)| begin - end);
    let is_soon = gap.map_or(earlier.is("NODE_FAIL") || earlier.is("PREEMPTED"), |gap| gap < REQUEUE_WINDOW_S);
    earlier.job_key() == later.job_key()
        && is_same(SacctKey::User)
        && (earlier.is("RESIZING") || earlier.is("REQUEUED") || is_soon)
}

/// The time for which one record held its allocation.
#[derive(Clone, Copy)]
struct Span {
    start: Option<f64>,
    /// Paused time included.
    seconds: Option<f64>,
    paused: f64,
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
        let numbers = record.numbers;
        let between = numbers.end.zip(numbers.start).map(|(end, start)| end - start);
        let paused = numbers
            .suspended
            .or(between.zip(numbers.elapsed).map(|(whole, running)| (whole - running).max(0.0)))
            .unwrap_or(0.0);
        // Elapsed stays right across a change of the clocks, which End - Start does not.
        let seconds = numbers.elapsed.map(|running| running + paused).or(between);
        let start = numbers.start.or(numbers.end.zip(seconds).map(|(end, seconds)| end - seconds));
        let Some(before) = self.resized() else { return Span { start, seconds, paused } };
        // After a resize, Start may still be the job's first, and then the durations count from there too.
        match (start, numbers.submit.or(before.numbers.end)) {
            (Some(start), Some(resize)) if start < resize => Span {
                start: Some(resize),
                seconds: seconds.map(|seconds| seconds - (resize - start)),
                paused: (paused - before.numbers.suspended.unwrap_or(self.lifecycle.paused)).max(0.0),
            },
            (Some(_), Some(_)) => Span { start, seconds, paused },
            _ => Span { start: None, seconds: None, paused },
        }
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

    /// An unknown time goes to the lifecycle as NaN, and makes unknown whatever depends on it.
    fn apply(&mut self, record: Entry, span: Span) {
        let (numbers, has_started, is_resized) = (record.numbers, !record.never_started(), self.resized().is_some());
        let (lifecycle, time) = (&mut self.lifecycle, |seconds: Option<f64>| seconds.unwrap_or(f64::NAN));
        let (start, running) = (time(span.start), if has_started { time(span.seconds) - span.paused } else { 0.0 });
        if !is_resized {
            lifecycle.apply(numbers.submit.unwrap_or(if self.row.is_some() { start } else { f64::NAN }), State::Queued);
        }
        let unknown_state = if numbers.end.is_some() { State::Failed } else { State::InExec };
        let state = record.state().unwrap_or(unknown_state);
        if has_started {
            lifecycle.apply(start, if is_resized { State::NewPhase } else { State::InExec });
            lifecycle.apply(start + time(span.seconds), state);
            lifecycle.count_as_paused(span.paused);
        } else if state.is_end() {
            lifecycle.apply(time(numbers.end), state);
        }

        let known = |seconds: Option<f64>| seconds.filter(|seconds| !seconds.is_nan());
        let before = self.row.take();
        let sum = |get: fn(&SacctRow) -> Option<f64>, rate: Option<f64>| {
            known(Some(before.as_ref().map_or(Some(0.0), get)? + if has_started { running * rate? } else { 0.0 }))
        };
        let first = before.as_ref().filter(|row| row.segments > 0);
        let figures = Figures {
            submit: known(lifecycle.submit),
            start: known(lifecycle.start),
            end: lifecycle.end.and(numbers.end.or(known(lifecycle.end))),
            wait: known(lifecycle.wait()),
            run: sum(|row| row.figures.run, Some(1.0)),
            paused: known(Some(lifecycle.paused)),
            requeued: known(Some(lifecycle.requeued)),
            turnaround: known(lifecycle.turnaround()),
            procs: first.map_or(numbers.cpus.map(|cpus| cpus.round() as i64), |row| row.figures.procs),
            proc_seconds: sum(|row| row.figures.proc_seconds, numbers.cpus),
        };
        self.row = Some(SacctRow {
            figures,
            nodes: first.map_or(numbers.nodes, |row| row.nodes),
            node_seconds: sum(|row| row.node_seconds, numbers.nodes),
            attempts: before.as_ref().map_or(0, |row| row.attempts) + usize::from(has_started && !is_resized),
            segments: before.as_ref().map_or(0, |row| row.segments) + usize::from(has_started),
            record,
        });
    }
}
