//! The columns that the user chose, and how a line divides into them. `sacct` neither quotes nor escapes.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::api::{limits, quoted};
use crate::files::Lines;

macro_rules! fields {
    ($($field:ident = $($name:literal)|+,)*) => {
        /// The columns that are understood. The others are passed on as text.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum SacctKey { $($field,)* }

        /// Each field's name, then its synonyms.
        const NAMES: &[&[&str]] = &[$(&[$($name),+],)*];
    };
}

fields! {
    JobId = "JobID",
    JobIdRaw = "JobIDRaw",
    Cluster = "Cluster",
    Partition = "Partition",
    User = "User",
    Account = "Account",
    JobName = "JobName",
    State = "State",
    ExitCode = "ExitCode",
    Submit = "Submit",
    Eligible = "Eligible",
    Start = "Start",
    End = "End",
    Elapsed = "Elapsed",
    ElapsedRaw = "ElapsedRaw",
    Suspended = "Suspended",
    Timelimit = "Timelimit",
    TimelimitRaw = "TimelimitRaw",
    TotalCpu = "TotalCPU",
    UserCpu = "UserCPU",
    SystemCpu = "SystemCPU",
    Nodes = "NNodes" | "AllocNodes",
    Cpus = "NCPUS" | "AllocCPUS",
    NodeList = "NodeList",
    AllocTres = "AllocTRES",
    ReqTres = "ReqTRES",
    MaxRss = "MaxRSS",
    ReqMem = "ReqMem",
}

impl SacctKey {
    pub fn name(self) -> &'static str {
        NAMES[self as usize][0]
    }
}

/// The columns that can hold the separator.
const FREE_TEXT: &[&str] = &["jobname", "comment", "admincomment", "systemcomment", "constraints", "submitline"];

pub struct Header {
    pub filename: Arc<str>,
    count: usize,
    positions: [Option<usize>; NAMES.len()],
    /// In lower case, with their positions.
    pub others: Vec<(String, usize)>,
    free_text: Vec<usize>,
    /// Whether lines end in a separator, as with `--parsable`. Unknown without a header line.
    is_closed: Option<bool>,
}

impl Header {
    /// Reads up to the header line. A title may come before it, but no record.
    pub fn find(lines: &mut Lines, filename: Arc<str>) -> Result<Self> {
        while lines.advance()? {
            let line = lines.text()?;
            if is_header(lines.bytes()) {
                return Header::parse(line, filename);
            }
            if line.split('|').filter(|field| !field.is_empty()).count() > 1 {
                break;
            }
        }
        bail!(
            "no header line with JobID and | between its names. Use sacct --parsable2, or after --noheader pass names := 'JobID,State,...'"
        )
    }

    /// From the list that was given to `sacct --format`.
    pub fn given(names: &str, filename: Arc<str>) -> Result<Self> {
        let names: Vec<&str> = names.split([',', '|']).map(|name| name.split('%').next().unwrap_or(name)).collect();
        Ok(Header { is_closed: None, ..Header::parse(&names.join("|"), filename)? })
    }

    /// The new header, if this line is one. A job's number rules that out at a glance.
    pub fn replacement(&self, line: &[u8]) -> Result<Option<Self>> {
        let id = self.position(SacctKey::JobId).or(self.position(SacctKey::JobIdRaw)).unwrap_or(0);
        let is_job =
            line.split(|&byte| byte == b'|').nth(id).is_some_and(|id| id.first().is_some_and(u8::is_ascii_digit));
        let is_new = !is_job && is_header(line) && !line.iter().any(u8::is_ascii_digit);
        is_new.then(|| Header::parse(str::from_utf8(line)?, self.filename.clone())).transpose()
    }

    fn parse(line: &str, filename: Arc<str>) -> Result<Self> {
        let is_closed = Some(line.ends_with('|'));
        let mut header =
            Header { filename, count: 0, positions: [None; _], others: vec![], free_text: vec![], is_closed };
        for (position, name) in
            line.strip_suffix('|').unwrap_or(line).split('|').map(|name| name.trim().to_lowercase()).enumerate()
        {
            ensure!(position < limits::COLUMNS, "more columns than the limit of {}", limits::COLUMNS);
            header.count += 1;
            header.free_text.extend(FREE_TEXT.contains(&name.as_str()).then_some(position));
            match NAMES.iter().position(|names| names.iter().any(|known| known.eq_ignore_ascii_case(&name))) {
                Some(field) => _ = header.positions[field].get_or_insert(position),
                None if name.is_empty() => {}
                None => header.others.push((name, position)),
            }
        }
        ensure!(
            header.has(SacctKey::JobId) || header.has(SacctKey::JobIdRaw),
            "there is neither JobID nor JobIDRaw in {}",
            quoted(line)
        );
        Ok(header)
    }

    pub fn position(&self, field: SacctKey) -> Option<usize> {
        self.positions[field as usize]
    }

    pub fn has(&self, field: SacctKey) -> bool {
        self.position(field).is_some()
    }

    fn submit_line(&self) -> Option<usize> {
        self.others.iter().find(|(name, _)| name == "submitline").map(|&(_, position)| position)
    }

    pub fn has_submit_line(&self) -> bool {
        self.submit_line().is_some()
    }

    /// Whether the text stops early and within SubmitLine, which can hold line ends.
    pub fn ends_in_submit_line(&self, text: &str) -> bool {
        let fields = text.split('|').count();
        fields < self.count + usize::from(self.is_closed == Some(true))
            && self.submit_line().is_some_and(|position| fields > position)
    }

    /// Where each column is in the line. Surplus separators belong to the free-text column, if there is just one.
    pub fn split(&self, line: &str) -> Result<Vec<Range<usize>>> {
        let mut fields = Vec::with_capacity(self.count + 1);
        let mut start = 0;
        for end in memchr::memchr_iter(b'|', line.as_bytes()).chain([line.len()]) {
            fields.push(start..end);
            start = end + 1;
        }
        if self.is_closed.unwrap_or(fields.len() > self.count && line.ends_with('|')) {
            ensure!(line.ends_with('|'), "the line does not end in |, as the header does");
            fields.pop();
        }
        match (fields.len().checked_sub(self.count), &self.free_text[..]) {
            (Some(0), _) => {}
            (Some(surplus), &[position]) => {
                fields[position].end = fields[position + surplus].end;
                fields.drain(position + 1..=position + surplus);
            }
            (Some(_), [_, _, ..]) => {
                bail!("{} fields for {} columns, and more than one column can hold a |", fields.len(), self.count)
            }
            _ => bail!("{} fields for {} columns", fields.len(), self.count),
        }
        Ok(fields)
    }

    /// The cluster and the number that a job's records share.
    pub fn key_of<'a>(&self, line: &'a str, fields: &[Range<usize>]) -> (&'a str, &'a str) {
        let text = |field| Some(line[fields[self.position(field)?].clone()].trim_ascii());
        (
            text(SacctKey::Cluster).unwrap_or_default(),
            text(SacctKey::JobIdRaw).or(text(SacctKey::JobId)).unwrap_or_default(),
        )
    }

    /// The same from a bare line. `None` for a step, or a line that cannot be split.
    pub fn job_key<'a>(&self, line: &'a str) -> Option<(&'a str, &'a str)> {
        Some(self.key_of(line, &self.split(line).ok()?)).filter(|(_, id)| !id.contains('.'))
    }
}

fn is_header(line: &[u8]) -> bool {
    let is_id = |name: &[u8]| {
        [SacctKey::JobId, SacctKey::JobIdRaw]
            .iter()
            .any(|id| name.trim_ascii().eq_ignore_ascii_case(id.name().as_bytes()))
    };
    line.split(|&byte| byte == b'|').any(is_id)
}
