//! `read_swf`: a row for each job of a log in the Standard Workload Format.

use anyhow::Result;

use super::log_columns;
use super::log_columns::timestamp;
use super::state::State;
use super::swf::{SwfJob, SwfKey, SwfLog};
use crate::api::rows::{RowColumn, column};
use crate::api::{Arguments, Files, Function, Parameter, Table, Type::*, rows};
use crate::files::{Storage, text_files};

pub const FUNCTION: Function = Function {
    name: "read_swf",
    help: "A row for each job of a log in the Standard Workload Format, plain or gzipped.",
    example: "FROM read_swf('examples/jobs.swf')",
    options: &[Parameter::IGNORE_ERRORS, Parameter::FILENAME],
    headings: |arguments| Ok(rows::headings(&columns(arguments)?)),
    bind,
    fixed_shapes: &[],
};

fn bind(files: &Files, arguments: &Arguments) -> Result<Box<dyn Table>> {
    let bound = Storage::for_planning(files);
    let source = arguments.source.clone();
    let ignore_errors = arguments.flag(Parameter::IGNORE_ERRORS)?;
    text_files(&bound, &source)?;
    Ok(rows::table(columns(arguments)?, move |statement| {
        let storage = bound.during(statement);
        let mut paths = text_files(&storage, &source)?.into_iter();
        let mut log = None;
        let mut next = move || loop {
            if let Some(job) = log.as_mut().map_or(Ok(None), SwfLog::next_job)? {
                return Ok(Some(job));
            }
            let Some(path) = paths.next() else { return Ok(None) };
            log = Some(SwfLog::open(&storage, &path, ignore_errors)?);
        };
        Ok(Box::new(std::iter::from_fn(move || next().transpose())))
    }))
}

fn columns(arguments: &Arguments) -> Result<Vec<RowColumn<SwfJob>>> {
    let whole = |name, field, meaning| column(name, BigInt, meaning, move |job: &SwfJob| job.line.whole(field).into());
    let real = |name, field, meaning| column(name, Double, meaning, move |job: &SwfJob| job.line.get(field).into());
    let mut all = vec![
        whole("job_id", SwfKey::Job, "The job's number"),
        column("state", Text, "SUCCESS, FAILED, CANCELED or PAUSED; NULL if unknown", |job: &SwfJob| {
            job.state.map(State::name).into()
        }),
    ];
    all.extend(log_columns::columns(|job: &SwfJob| &job.figures));
    all.extend([
        whole("status", SwfKey::Status, "The status code as logged"),
        column("parts", Integer, "In how many parts the job ran", |job: &SwfJob| job.parts.into()),
        real("submit_s", SwfKey::Submit, "Submit time as logged: seconds since the log's start"),
        real("cpu_s", SwfKey::CpuTime, "CPU seconds, averaged over processors"),
        real("memory_kb", SwfKey::Memory, "Memory used, averaged over processors"),
        whole("requested_procs", SwfKey::RequestedProcs, "Processors requested"),
        real("time_limit_s", SwfKey::RequestedTime, "Seconds requested"),
        real("requested_memory_kb", SwfKey::RequestedMemory, "Memory requested for each processor"),
        whole("user_id", SwfKey::User, "The user's number"),
        whole("group_id", SwfKey::Group, "The group's number"),
        whole("executable_id", SwfKey::Executable, "The executable's number"),
        whole("queue_id", SwfKey::Queue, "The queue's number"),
        whole("partition_id", SwfKey::Partition, "The partition's number"),
        whole("preceding_job_id", SwfKey::PrecedingJob, "The job that this one followed"),
        real("think_time_s", SwfKey::ThinkTime, "Seconds between that job's end and this one's submission"),
        column(
            "log_start",
            Timestamp,
            "The header's UnixStartTime, in UTC. Where NULL, times count from 1970",
            |job: &SwfJob| timestamp(job.log_start),
        ),
    ]);
    all.extend(
        arguments
            .flag(Parameter::FILENAME)?
            .then(|| column("filename", Text, "The log", |job: &SwfJob| (*job.filename).into())),
    );
    all.push(log_columns::allocations(|job: &SwfJob| &job.allocations));
    Ok(all)
}
