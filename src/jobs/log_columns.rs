//! The columns that both kinds of job log have after `job_id` and `state`, so that one query serves either.

use super::figures::Figures;
use crate::api::rows::{RowColumn, column};
use crate::api::{Type::*, Value};

pub fn timestamp(seconds: Option<f64>) -> Value<'static> {
    seconds.map(|seconds| Value::Timestamp((seconds * 1e6 + 0.5) as i64)).into()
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
