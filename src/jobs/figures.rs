//! What every job log says of a job.

/// A stretch in which a job held processors. An unknown figure is NaN.
#[derive(Clone, Copy)]
pub struct Allocation {
    pub start: f64,
    pub end: f64,
    pub proc_seconds: f64,
}

/// Times are seconds since 1970. Whatever the log does not tell is `None`.
#[derive(Clone, Copy, Default)]
pub struct Figures {
    pub submit: Option<f64>,
    pub start: Option<f64>,
    pub end: Option<f64>,
    pub wait: Option<f64>,
    pub run: Option<f64>,
    pub paused: Option<f64>,
    pub requeued: Option<f64>,
    pub turnaround: Option<f64>,
    /// Of the first allocation.
    pub procs: Option<i64>,
    pub proc_seconds: Option<f64>,
}
