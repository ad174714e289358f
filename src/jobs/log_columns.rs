//! The columns that both kinds of job log have after `job_id` and `state`, so that one query serves either.

use super::figures::{Allocation, Figures};
use crate::api::rows::{RowColumn, column};
use crate::api::{Type::*, Value};

pub fn timestamp(seconds: Option<f64>) -> Value<'static> {
    seconds.map(|seconds| Value::Timestamp((seconds * 1e6 + 0.5) as i64)).into()
}

/// The last column of either log.
pub fn allocations<R: 'static>(of_job: fn(&R) -> &[Allocation]) -> RowColumn<R> {
    let fields = [("start_time", Timestamp), ("end_time", Timestamp), ("proc_seconds", Double)];
    let ty = Struct(fields.map(|(name, ty)| (name.into(), ty)).into()).list();
    let meaning = "When a job that was resized, requeued or swapped out held processors; NULL for any other";
    let moment = |seconds: f64| timestamp(Some(seconds).filter(|seconds| !seconds.is_nan()));
    let entry =
        move |own: &Allocation| Value::tuple([moment(own.start), moment(own.end), Value::figure(own.proc_seconds)]);
    column("allocations", ty, meaning, move |job: &R| {
        (of_job(job).len() > 1).then(|| Value::list(of_job(job).iter().map(entry))).into()
    })
}

pub fn columns<R: 'static>(figures: impl Fn(&R) -> &Figures + Copy + Send + Sync + 'static) -> Vec<RowColumn<R>> {
    macro_rules! columns {
        ($($name:literal, $ty:ident, $meaning:literal, |$job:ident| $value:expr;)*) => {
            vec![$(column($name, $ty, $meaning, move |row| { let $job = figures(row); $value.into() })),*]
        };
    }
    columns! {
        "submit_time", Timestamp, "When the job was first submitted", |job| timestamp(job.submit);
        "start_time", Timestamp, "When it first started; NULL if it never did", |job| timestamp(job.start);
        "end_time", Timestamp, "When it ended; NULL if it has not", |job| timestamp(job.end);
        "wait_s", Double, "Seconds from submission to the first start", |job| job.wait;
        "run_s", Double, "Seconds running", |job| job.run;
        "paused_s", Double, "Seconds suspended or swapped out", |job| job.paused;
        "procs", BigInt, "Processors of the first allocation", |job| job.procs;
        "requeued_s", Double, "Seconds back in the queue after the first start", |job| job.requeued;
        "turnaround_s", Double, "Seconds from submission to the end", |job| job.turnaround;
        "proc_seconds", Double, "Processors times seconds running, over all allocations", |job| job.proc_seconds;
    }
}
