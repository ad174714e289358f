//! `read_sacct`: a row for each job, segment or step of Slurm's accounting output.

use anyhow::{Context, Result};
use jiff::tz::TimeZone;

use super::log_columns;
use super::log_columns::timestamp;
use super::sacct::assemble::{Level, SacctRow};
use super::sacct::header::SacctKey;
use super::sacct::logs::Logs;
use super::state::State;
use crate::api::rows::{RowColumn, column};
use crate::api::{Arguments, Files, Function, Parameter, Table, Type, Type::*, Value, rows};
use crate::files::{Storage, text_files};

const LEVEL: Parameter = Parameter { name: "level", ty: || Text };
const NAMES: Parameter = Parameter { name: "names", ty: || Text };
const TIMEZONE: Parameter = Parameter { name: "timezone", ty: || Text };

pub const FUNCTION: Function = Function {
    name: "read_sacct",
    help: "A row for each job in the output of sacct --parsable2 or --parsable, or for each segment or step.",
    example: "FROM read_sacct('examples/jobs.sacct')",
    options: &[Parameter::IGNORE_ERRORS, Parameter::FILENAME, LEVEL, NAMES, TIMEZONE],
    headings: |arguments| Ok([rows::headings(&columns(level(arguments)?)), vec![allocations().heading()]].concat()),
    bind,
    fixed_shapes: &[],
};

fn level(arguments: &Arguments) -> Result<Level> {
    Ok(match arguments.choice(LEVEL, &["job", "segment", "step"])? {
        "job" => Level::Job,
        "segment" => Level::Segment,
        _ => Level::Step,
    })
}

fn bind(files: &Files, arguments: &Arguments) -> Result<Box<dyn Table>> {
    let zone = arguments.get(TIMEZONE, |name| TimeZone::get(name.text()?).context("unknown time zone"))?;
    let level = level(arguments)?;
    let source = arguments.source.clone();
    let storage = Storage::for_planning(files);
    let logs = Logs {
        paths: logs_of(&storage, &source)?,
        storage,
        names: arguments.get(NAMES, Value::text)?.map(String::from),
        zone,
        used_texts: Vec::new(),
        ignore_errors: arguments.flag(Parameter::IGNORE_ERRORS)?,
    };
    let mut all = columns(level);
    all.extend(
        arguments
            .flag(Parameter::FILENAME)?
            .then(|| field("filename", Text, "The log", |row| (*row.record.header.filename).into())),
    );
    for name in logs.other_columns()? {
        let is_taken = rows::headings(&all).iter().any(|heading| heading.name == name);
        all.push(column(
            &if is_taken { format!("sacct_{name}") } else { name.clone() },
            Text,
            "",
            move |row: &SacctRow| row.record.other(&name).into(),
        ));
    }
    all.push(allocations());
    Ok(rows::table_of_used(all, move |statement, used| {
        let storage = logs.storage.during(statement);
        let used_texts = used.iter().map(|column| column.trim_start_matches("sacct_").replace('_', "")).collect();
        Ok(Box::new(Logs { paths: logs_of(&storage, &source)?, storage, used_texts, ..logs.clone() }.rows(level)?))
    }))
}

fn allocations() -> RowColumn<SacctRow> {
    log_columns::allocations(|row: &SacctRow| &row.allocations)
}

/// A call of `sacct` that failed leaves a file of no bytes. Among other logs, that is one without jobs.
fn logs_of(storage: &Storage, source: &[String]) -> Result<Vec<String>> {
    let all = text_files(storage, source)?;
    let mut filled = all.clone();
    filled.retain(|path| !matches!(storage.size(path), Ok(0)));
    Ok(if filled.is_empty() { all } else { filled })
}

fn field(name: &str, ty: Type, meaning: &'static str, get: fn(&SacctRow) -> Value) -> RowColumn<SacctRow> {
    column(name, ty, meaning, get)
}

fn whole(number: Option<f64>) -> Value<'static> {
    number.map(|number| number.round() as i64).into()
}

fn columns(level: Level) -> Vec<RowColumn<SacctRow>> {
    let text =
        |name, source, meaning| column(name, Text, meaning, move |row: &SacctRow| row.record.text(source).into());
    let mut all = vec![
        field("job_id", Text, "JobID without its step: 123, 123_4, 123_[1-5] or 123+1", |row| {
            row.record.job_id().into()
        }),
        field("state", Text, "The lifecycle's state, or Slurm's own word where there is none for it", |row| {
            row.record.state().map(State::name).or(row.record.slurm_state()).into()
        }),
    ];
    all.extend(log_columns::columns(|row: &SacctRow| &row.figures));
    all.extend([
        field("nodes", BigInt, "Nodes of the first allocation", |row| whole(row.nodes)),
        field("node_seconds", Double, "Nodes times seconds running, over all allocations", |row| {
            row.node_seconds.into()
        }),
    ]);
    all.extend(match level {
        Level::Job => vec![
            field("attempts", Integer, "How often the job started", |row| row.attempts.into()),
            field("segments", Integer, "How many allocations it had", |row| row.segments.into()),
        ],
        Level::Segment => vec![
            field("attempt_idx", Integer, "Which start of the job, from 0", |row| row.attempts.checked_sub(1).into()),
            field("segment_idx", Integer, "Which allocation of the job, from 0", |row| {
                row.segments.checked_sub(1).into()
            }),
        ],
        Level::Step => {
            vec![field("step_id", Text, "A number, batch, extern or interactive", |row| row.record.step().into())]
        }
    });
    all.extend([
        field(
            "slurm_state",
            Text,
            "The first word of State. This and what follows are of the job's last record",
            |row| row.record.slurm_state().into(),
        ),
        field("cancelled_by", BigInt, "The user id after CANCELLED by", |row| row.record.cancelled_by().into()),
        field("exit_code", Integer, "ExitCode before its colon", |row| {
            row.record.numbers.exit.map(|exit| exit.0).into()
        }),
        field("exit_signal", Integer, "ExitCode after its colon", |row| {
            row.record.numbers.exit.map(|exit| exit.1).into()
        }),
        text("job_id_raw", SacctKey::JobIdRaw, "JobIDRaw"),
        field("array_job_id", BigInt, "The array that this task belongs to", |row| id_part(row, '_', 0)),
        field("array_task_id", BigInt, "The task's index; NULL on the one row of an array's pending tasks", |row| {
            id_part(row, '_', 1)
        }),
        field("het_job_id", BigInt, "The heterogeneous job that this is part of", |row| id_part(row, '+', 0)),
        field("het_offset", BigInt, "Which part", |row| id_part(row, '+', 1)),
        text("job_name", SacctKey::JobName, "JobName"),
        text("user_name", SacctKey::User, "User"),
        text("account", SacctKey::Account, "Account"),
        text("cluster", SacctKey::Cluster, "Cluster"),
        text("partition", SacctKey::Partition, "Partition"),
        field("node_list", Text, "NodeList, for expand_nodelist; NULL if none was assigned", |row| {
            row.record.node_list().into()
        }),
        text("alloc_tres", SacctKey::AllocTres, "AllocTRES"),
        text("req_tres", SacctKey::ReqTres, "ReqTRES"),
        field("eligible_time", Timestamp, "Eligible", |row| timestamp(row.record.numbers.eligible)),
        field("time_limit_s", Double, "Timelimit or TimelimitRaw; NULL if there is none", |row| {
            row.record.numbers.time_limit.into()
        }),
        field("total_cpu_s", Double, "TotalCPU", |row| row.record.numbers.total_cpu.into()),
        field("user_cpu_s", Double, "UserCPU", |row| row.record.numbers.user_cpu.into()),
        field("system_cpu_s", Double, "SystemCPU", |row| row.record.numbers.system_cpu.into()),
        field("max_rss_bytes", BigInt, "MaxRSS, which only steps have", |row| whole(row.record.numbers.max_rss)),
        field("req_mem_bytes", BigInt, "ReqMem, for the whole job", |row| whole(row.record.numbers.requested_memory)),
    ]);
    all
}

fn id_part(row: &SacctRow, separator: char, part: usize) -> Value<'static> {
    row.record.job_id().split_once(separator).and_then(|(job, index)| [job, index][part].parse::<i64>().ok()).into()
}
