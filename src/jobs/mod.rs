//! Scheduler jobs, after the task model of the DCworms simulator. Events and both kinds of log drive one `Lifecycle`.

mod dcworms;
mod figures;
mod history;
mod lifecycle;
mod log_columns;
mod nodelist;
mod read_sacct;
mod read_swf;
mod sacct;
mod scalars;
mod state;
mod swf;

use crate::api::{Subject, scripts};

pub const SUBJECT: Subject = Subject {
    name: "jobs",
    scalars: scalars::scalars,
    functions: &[&read_swf::FUNCTION, &read_sacct::FUNCTION],
    macros: scripts!("jobs":
        job_histories, job_lifecycle, job_stretches, job_resources, job_profiles, utilisation, wait_by_size,
    ),
    ..Subject::EMPTY
};
