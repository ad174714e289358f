//! `read_swf`: a row for each job of a log in the Standard Workload Format.

use anyhow::Result;

use super::job_columns::{self, timestamp};
use super::rows::{self, Column, column};
use super::{Arguments, Function, Parameter, Table};
use crate::files::Files;
use crate::jobs::State;
use crate::sources::swf::{Field, Job, Log};
use crate::sources::text_files;
use crate::value::Type::*;

pub const FUNCTION: Function = Function {
    name: "read_swf",
    help: "A row for each job of a log in the Standard Workload Format, plain or gzipped.",
    example: "FROM read_swf('examples/jobs.swf')",
    options: &[Parameter::IgnoreErrors, Parameter::Filename],
    headings: |arguments| Ok(rows::headings(&columns(arguments)?)),
    bind,
};

fn bind(files: &Files, arguments: &Arguments) -> Result<Box<dyn Table>> {
    let (files, source, ignore_errors) =
        (files.clone(), arguments.source.clone(), arguments.flag(Parameter::IgnoreErrors)?);
    text_files(files.as_ref(), &source)?;
    Ok(rows::table(columns(arguments)?, move || {
        let (files, mut paths, mut log) = (files.clone(), text_files(files.as_ref(), &source)?.into_iter(), None);
        let mut next = move || loop {
            if let Some(job) = log.as_mut().map_or(Ok(None), Log::next_job)? {
                return Ok(Some(job));
            }
            let Some(path) = paths.next() else { return Ok(None) };
            log = Some(Log::open(files.as_ref(), &path, ignore_errors)?);
        };
        Ok(Box::new(std::iter::from_fn(move || next().transpose())))
    }))
}

fn columns(arguments: &Arguments) -> Result<Vec<Column<Job>>> {
    let whole = |name, field, meaning| column(name, BigInt, meaning, move |job: &Job| job.line.whole(field).into());
    let real = |name, field, meaning| column(name, Double, meaning, move |job: &Job| job.line.get(field).into());
    let mut all = vec![
        whole("job_id", Field::Job, "The job's number"),
        column("state", Text, "SUCCESS, FAILED, CANCELED or PAUSED; NULL if unknown", |job: &Job| {
            job.state.map(State::name).into()
        }),
    ];
    all.extend(job_columns::columns(|job: &Job| &job.figures));
    all.extend([
        whole("status", Field::Status, "The status code as logged"),
        column("parts", Integer, "In how many parts the job ran", |job: &Job| job.parts.into()),
        real("submit_s", Field::Submit, "Submit time as logged: seconds since the log's start"),
        real("cpu_s", Field::CpuTime, "CPU seconds, averaged over processors"),
        real("memory_kb", Field::Memory, "Memory used, averaged over processors"),
        whole("requested_procs", Field::RequestedProcs, "Processors requested"),
        real("time_limit_s", Field::RequestedTime, "Seconds requested"),
        real("requested_memory_kb", Field::RequestedMemory, "Memory requested for each processor"),
        whole("user_id", Field::User, "The user's number"),
        whole("group_id", Field::Group, "The group's number"),
        whole("executable_id", Field::Executable, "The executable's number"),
        whole("queue_id", Field::Queue, "The queue's number"),
        whole("partition_id", Field::Partition, "The partition's number"),
        whole("preceding_job_id", Field::PrecedingJob, "The job that this one followed"),
        real("think_time_s", Field::ThinkTime, "Seconds between that job's end and this one's submission"),
        column(
            "log_start",
            Timestamp,
            "The header's UnixStartTime, in UTC. Where NULL, times count from 1970",
            |job: &Job| timestamp(job.log_start),
        ),
    ]);
    all.extend(
        arguments
            .flag(Parameter::Filename)?
            .then(|| column("filename", Text, "The log", |job: &Job| (*job.filename).into())),
    );
    Ok(all)
}
