//! One line of `sacct`: a step, or one attempt of a job at one size.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use jiff::tz::TimeZone;

use super::header::{Header, SacctKey};
use super::{job_id, units};
use crate::api::quoted;
use crate::jobs::nodelist;
use crate::jobs::state::State;

#[derive(Clone)]
pub struct Entry {
    pub header: Arc<Header>,
    line: Box<str>,
    fields: Vec<Range<usize>>,
    pub numbers: Numbers,
    /// Whether the user has said in which zone its times are.
    pub has_zone: bool,
}

/// Times are seconds since 1970, durations seconds, and sizes bytes.
#[derive(Clone, Copy, Default)]
pub struct Numbers {
    pub submit: Option<f64>,
    pub eligible: Option<f64>,
    pub start: Option<f64>,
    pub end: Option<f64>,
    pub elapsed: Option<f64>,
    pub suspended: Option<f64>,
    pub time_limit: Option<f64>,
    pub total_cpu: Option<f64>,
    pub user_cpu: Option<f64>,
    pub system_cpu: Option<f64>,
    pub nodes: Option<f64>,
    pub cpus: Option<f64>,
    pub max_rss: Option<f64>,
    pub requested_memory: Option<f64>,
    /// The code and the signal.
    pub exit: Option<(i32, i32)>,
}

impl Entry {
    /// A free-text column whose end is in doubt is an error if it is among `used_texts`, and otherwise empty.
    pub fn parse(line: &str, header: &Arc<Header>, zone: Option<&TimeZone>, used_texts: &[String]) -> Result<Self> {
        let mut record = Entry {
            header: header.clone(),
            fields: header.split(line, used_texts)?,
            line: line.into(),
            numbers: Numbers::default(),
            has_zone: zone.is_some(),
        };
        ensure!(
            record.id().starts_with(|c: char| c.is_ascii_digit()),
            "JobID is {}, not a job's number",
            quoted(record.id())
        );
        record.numbers = record.read_numbers(zone.unwrap_or(&TimeZone::UTC))?;
        Ok(record)
    }

    fn read_numbers(&self, zone: &TimeZone) -> Result<Numbers> {
        let time = |field| self.read(field, "a time such as 2025-09-12T14:06:12", |text| units::time(text, zone));
        let duration = |field| self.read(field, "a duration such as 1-02:03:04", units::duration);
        let either = |field, raw, unit| {
            anyhow::Ok(duration(field)?.or(self.read(raw, "a whole number", |text| units::raw_duration(text, unit))?))
        };
        let count = |field, resource| {
            let listed = |list| self.read(list, "a list such as cpu=4,node=1", |text| units::resource(text, resource));
            match self.read(field, "a count", units::size)? {
                None => anyhow::Ok(listed(SacctKey::AllocTres)?.or(listed(SacctKey::ReqTres)?)),
                count => Ok(count),
            }
        };
        let nodes = count(SacctKey::Nodes, "node")?;
        let cpus = count(SacctKey::Cpus, "cpu")?;
        // Older versions give memory per node or per CPU, and put ? after a request that they do not know.
        let memory = |text: &str| {
            let scaled = |each, count: Option<f64>| units::size(each).map(|bytes| Some(bytes? * count?));
            match (text.strip_suffix('n'), text.strip_suffix('c')) {
                (Some(each), _) => scaled(each, nodes),
                (_, Some(each)) => scaled(each, cpus),
                _ if text.ends_with('?') => Some(None),
                _ => units::size(text),
            }
        };
        let exit = |text: &str| {
            text.split_once(':').and_then(|(code, signal)| Some(Some((code.parse().ok()?, signal.parse().ok()?))))
        };
        let elapsed = either(SacctKey::Elapsed, SacctKey::ElapsedRaw, 1.0)?;
        let suspended = duration(SacctKey::Suspended)?;
        let readings =
            [time(SacctKey::Submit)?, time(SacctKey::Eligible)?, time(SacctKey::Start)?, time(SacctKey::End)?];
        let [submit, eligible, start, end] =
            in_order(readings, elapsed.map(|running| running + suspended.unwrap_or(0.0)));
        Ok(Numbers {
            submit,
            eligible,
            start,
            end,
            elapsed,
            suspended,
            time_limit: either(SacctKey::Timelimit, SacctKey::TimelimitRaw, 60.0)?,
            total_cpu: duration(SacctKey::TotalCpu)?,
            user_cpu: duration(SacctKey::UserCpu)?,
            system_cpu: duration(SacctKey::SystemCpu)?,
            max_rss: self.read(SacctKey::MaxRss, "a size such as 128G", memory)?,
            requested_memory: self.read(SacctKey::ReqMem, "a size such as 128G", memory)?,
            exit: self.read(SacctKey::ExitCode, "code:signal", exit)?,
            nodes,
            cpus,
        })
    }

    fn read<T>(&self, field: SacctKey, form: &str, parse: impl Fn(&str) -> Option<Option<T>>) -> Result<Option<T>> {
        self.text(field).map_or(Ok(None), |text| {
            parse(text).ok_or_else(|| anyhow!("{} is {}, not {form}", field.name(), quoted(text)))
        })
    }

    /// `None` if the column is absent or empty.
    pub fn text(&self, field: SacctKey) -> Option<&str> {
        self.at(self.header.position(field)?)
    }

    /// A column that has no `SacctKey`, by its name in lower case.
    pub fn other(&self, name: &str) -> Option<&str> {
        self.at(self.header.others.iter().find(|(known, _)| known == name)?.1)
    }

    fn at(&self, position: usize) -> Option<&str> {
        Some(self.line[self.fields[position].clone()].trim_ascii()).filter(|text| !text.is_empty())
    }

    /// What the records share that may be of one job. They are gathered by it.
    pub fn family(&self) -> (&str, &str) {
        self.header.family_of(&self.line, &self.fields)
    }

    /// What tells the job from others.
    pub fn job_key(&self) -> (&str, &str) {
        (self.family().0, if job_id::array(self.id()).is_some() { self.id() } else { self.family().1 })
    }

    pub fn id(&self) -> &str {
        self.text(SacctKey::JobId).or(self.text(SacctKey::JobIdRaw)).unwrap_or_default()
    }

    pub fn job_id(&self) -> &str {
        job_id::split(self.id()).0
    }

    pub fn step(&self) -> Option<&str> {
        job_id::split(self.id()).1
    }

    /// Whether a resize or a requeue ended the record, so that another follows.
    pub fn has_sequel(&self) -> bool {
        self.is("RESIZING") || self.is("REQUEUED")
    }

    /// The first word of State, without the `+` that marks a cut one.
    pub fn slurm_state(&self) -> Option<&str> {
        Some(self.text(SacctKey::State)?.split(' ').next()?.trim_end_matches('+'))
    }

    pub fn is(&self, slurm_state: &str) -> bool {
        self.slurm_state().is_some_and(|word| word.eq_ignore_ascii_case(slurm_state))
    }

    /// The user id in `CANCELLED by 1234`.
    pub fn cancelled_by(&self) -> Option<i64> {
        self.text(SacctKey::State)?.split(' ').nth(2)?.parse().ok()
    }

    /// The state in which this record leaves the job. `None` for a word that the model has no state for.
    pub fn state(&self) -> Option<State> {
        const STATES: &[(&str, State)] = &[
            ("COMPLETED", State::Success),
            ("CANCELLED", State::Canceled),
            ("FAILED", State::Failed),
            ("TIMEOUT", State::Failed),
            ("PENDING", State::Queued),
            ("RUNNING", State::InExec),
            ("RESIZING", State::InExec),
            ("REQUEUED", State::Queued),
            ("SUSPENDED", State::Paused),
            ("OUT_OF_MEMORY", State::Failed),
            ("DEADLINE", State::Failed),
            ("PREEMPTED", State::Failed),
            ("NODE_FAIL", State::ResourceFailed),
            ("BOOT_FAIL", State::ResourceFailed),
        ];
        let word = self.slurm_state()?;
        STATES.iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|&(_, state)| state)
    }

    pub fn node_list(&self) -> Option<&str> {
        self.text(SacctKey::NodeList).filter(|list| !list.eq_ignore_ascii_case(nodelist::NONE))
    }

    /// Older versions set Start = End on a job that was cancelled in the queue, so Start alone does not tell.
    pub fn never_started(&self) -> bool {
        let Numbers { start, end, elapsed, .. } = self.numbers;
        let took_no_time = start.zip(end).map_or(elapsed == Some(0.0), |(start, end)| start == end);
        let has_no_nodes = match self.text(SacctKey::NodeList) {
            Some(_) => self.node_list().is_none(),
            None => took_no_time && self.step().is_none() && self.is("CANCELLED"),
        };
        has_no_nodes
            || (start.is_none() && self.header.has(SacctKey::Start))
            || self.is("PENDING")
            || self.is("REVOKED")
    }
}

/// Chooses a reading of each of Submit, Eligible, Start and End: the earliest that keep the job's events in order and,
/// if any do, that have it run for `held` seconds.
fn in_order(readings: [Option<[f64; 2]>; 4], held: Option<f64>) -> [Option<f64>; 4] {
    // Each bit of a choice picks one time's later reading.
    let chosen =
        |choice: usize| std::array::from_fn(|index| readings[index].map(|both| both[choice >> (3 - index) & 1]));
    if readings.iter().flatten().all(|[earlier, later]| earlier == later) {
        return chosen(0);
    }
    let misfit = |times: &[Option<f64>; 4]| {
        let span = times[3].zip(times[2]).map(|(end, start)| end - start);
        let lasts_otherwise = span.zip(held).is_some_and(|(span, held)| (span - held).abs() > 1.0);
        (!times.iter().flatten().is_sorted(), lasts_otherwise)
    };
    (0..16).map(chosen).min_by_key(misfit).unwrap_or_default()
}
