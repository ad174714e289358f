//! The columns that the user chose, and how a line divides into them. `sacct` neither quotes nor escapes.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::{job_id, units};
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
const FREE_TEXT: &[&str] = &[
    "jobname",
    "comment",
    "admincomment",
    "systemcomment",
    "constraints",
    "submitline",
    "licenses",
    "extra",
    "workdir",
    "stdin",
    "stdout",
    "stderr",
    "container",
];

/// What `--delimiter` or a spreadsheet may have put between fields. Node lists and TRES hold commas, so those will not do.
const SEPARATORS: [u8; 3] = *b"|;\t";

pub struct Header {
    pub filename: Arc<str>,
    separator: u8,
    count: usize,
    positions: [Option<usize>; NAMES.len()],
    /// In lower case, with their positions.
    pub others: Vec<(String, usize)>,
    free_text: Vec<usize>,
    submit_line: Option<usize>,
    /// Whether lines end in a separator, as with `--parsable`. Unknown without a header line.
    is_closed: Option<bool>,
}

impl Header {
    /// Reads up to the header line. A title may come before it, but no record.
    pub fn find(lines: &mut Lines, filename: Arc<str>) -> Result<Self> {
        while lines.advance()? {
            if let Some(separator) = SEPARATORS.into_iter().find(|&separator| is_header(lines.bytes(), separator)) {
                return Header::parse(&String::from_utf8_lossy(line_of(lines, separator)), separator, filename);
            }
            if lines.bytes().split(|&byte| byte == b'|').filter(|field| !field.is_empty()).count() > 1 {
                break;
            }
        }
        bail!(
            "no header line with JobID and |, ; or tabs between its names, in UTF-8. Use sacct --parsable2, or after --noheader pass names := 'JobID,State,...'"
        )
    }

    /// From the list that was given to `sacct --format`.
    pub fn given(names: &str, filename: Arc<str>) -> Result<Self> {
        let names: Vec<&str> = names.split([',', '|']).map(|name| name.split('%').next().unwrap_or(name)).collect();
        Ok(Header { is_closed: None, ..Header::parse(&names.join("|"), b'|', filename)? })
    }

    /// The new header, if this line is one. A job's number rules that out at a glance.
    pub fn replacement(&self, line: &[u8]) -> Result<Option<Self>> {
        let is_new =
            !self.has_job_number(line) && is_header(line, self.separator) && !line.iter().any(u8::is_ascii_digit);
        is_new.then(|| Header::parse(str::from_utf8(line)?, self.separator, self.filename.clone())).transpose()
    }

    /// The current line.
    pub fn line<'a>(&self, lines: &'a Lines) -> &'a [u8] {
        line_of(lines, self.separator)
    }

    pub fn is_empty_row(&self, line: &[u8]) -> bool {
        line.iter().all(|&byte| byte == self.separator)
    }

    fn parse(line: &str, separator: u8, filename: Arc<str>) -> Result<Self> {
        let mark = char::from(separator);
        let is_closed = Some(line.ends_with(mark));
        let mut header = Header {
            filename,
            separator,
            count: 0,
            positions: [None; _],
            others: vec![],
            free_text: vec![],
            submit_line: None,
            is_closed,
        };
        for (position, name) in
            line.strip_suffix(mark).unwrap_or(line).split(mark).map(|name| name.trim().to_lowercase()).enumerate()
        {
            ensure!(position < limits::COLUMNS, "more columns than the limit of {}", limits::COLUMNS);
            header.count += 1;
            if FREE_TEXT.contains(&name.as_str()) {
                header.free_text.push(position);
            }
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
        Ok(Header { submit_line: header.other("submitline"), ..header })
    }

    pub fn position(&self, field: SacctKey) -> Option<usize> {
        self.positions[field as usize]
    }

    pub fn has_submit_line(&self) -> bool {
        self.submit_line.is_some()
    }

    pub fn has(&self, field: SacctKey) -> bool {
        self.position(field).is_some()
    }

    fn other(&self, name: &str) -> Option<usize> {
        self.others.iter().find(|(known, _)| known == name).map(|&(_, position)| position)
    }

    /// Whether the `next` line goes on with a record that stops within SubmitLine, which can hold line ends.
    pub fn goes_on(&self, record: &str, next: &[u8]) -> bool {
        let Some(position) = self.submit_line else { return false };
        let fields = record.split(char::from(self.separator)).count();
        let is_short = fields < self.count + usize::from(self.is_closed == Some(true));
        let is_last = position + 1 == self.count && self.is_closed != Some(true);
        fields > position
            && (is_short
                || is_last
                    && !(self.has_job_number(next) && next.contains(&self.separator))
                    && !is_header(next, self.separator))
    }

    fn has_job_number(&self, line: &[u8]) -> bool {
        let id = self.position(SacctKey::JobId).or(self.position(SacctKey::JobIdRaw)).unwrap_or(0);
        line.split(|&byte| byte == self.separator).nth(id).is_some_and(|id| id.first().is_some_and(u8::is_ascii_digit))
    }

    /// Where each column is in the line. Surplus separators belong to a free-text column, if only one can have them.
    pub fn split(&self, line: &str) -> Result<Vec<Range<usize>>> {
        let mut fields = Vec::with_capacity(self.count + 1);
        let mut start = 0;
        let mark = char::from(self.separator);
        for end in memchr::memchr_iter(self.separator, line.as_bytes()).chain([line.len()]) {
            fields.push(start..end);
            start = end + 1;
        }
        if self.is_closed.unwrap_or(fields.len() > self.count && line.ends_with(mark)) {
            ensure!(line.ends_with(mark), "the line does not end in {}, as the header does", mark.escape_default());
            fields.pop();
        }
        if fields.len() == self.count {
            return Ok(fields);
        }
        let counts = format!("{} fields for {} columns", fields.len(), self.count);
        ensure!(fields.len() > self.count && !self.free_text.is_empty(), counts);
        let surplus = fields.len() - self.count;
        let merged = |&position: &usize| {
            let whole = fields[position].start..fields[position + surplus].end;
            [&fields[..position], &[whole], &fields[position + surplus + 1..]].concat()
        };
        let mut readings = self
            .free_text
            .iter()
            .map(merged)
            .filter(|fields| self.free_text.len() == 1 || self.is_plausible(line, fields));
        match (readings.next(), readings.next()) {
            (Some(only), None) => Ok(only),
            _ => bail!("{counts}, and more than one column can hold a {}", mark.escape_default()),
        }
    }

    /// Whether the columns that have a form hold something of that form.
    fn is_plausible(&self, line: &str, fields: &[Range<usize>]) -> bool {
        use SacctKey::*;
        let holds = |position: Option<usize>, test: fn(&str) -> bool| {
            position
                .map(|position| line[fields[position].clone()].trim_ascii())
                .is_none_or(|text| text.is_empty() || test(text))
        };
        let is_figure: fn(&str) -> bool =
            |text| text.starts_with(|c: char| c.is_ascii_digit()) || text == "None" || units::is_unset(text);
        [JobId, JobIdRaw, ExitCode, Submit, Eligible, Start, End, Elapsed, ElapsedRaw, Timelimit, Nodes, Cpus]
            .iter()
            .all(|&key| holds(self.position(key), is_figure))
            && holds(self.position(State), |text| {
                text.bytes().take(6).all(|byte| byte.is_ascii_uppercase() || byte == b'_')
            })
            && holds(self.other("workdir"), |text| text.starts_with('/'))
    }

    /// The cluster and the number of a job or, since a task changes its own when it starts, of its array.
    pub fn family_of<'a>(&self, line: &'a str, fields: &[Range<usize>]) -> (&'a str, &'a str) {
        let text = |field| Some(line[fields[self.position(field)?].clone()].trim_ascii());
        let id = text(SacctKey::JobId);
        let raw = text(SacctKey::JobIdRaw);
        let array = id.filter(|id| job_id::split(id).1.is_none()).and_then(job_id::array);
        (text(SacctKey::Cluster).unwrap_or_default(), array.or(raw).or(id).unwrap_or_default())
    }

    /// The same from a bare line. `None` for a step, or a line that cannot be split.
    pub fn family<'a>(&self, line: &'a str) -> Option<(&'a str, &'a str)> {
        Some(self.family_of(line, &self.split(line).ok()?)).filter(|(_, id)| job_id::split(id).1.is_none())
    }
}

fn line_of(lines: &Lines, separator: u8) -> &[u8] {
    if separator == b'\t' { lines.bytes_with_tabs() } else { lines.bytes() }
}

fn is_header(line: &[u8], separator: u8) -> bool {
    let is_id = |name: &[u8]| {
        [SacctKey::JobId, SacctKey::JobIdRaw]
            .iter()
            .any(|id| name.trim_ascii().eq_ignore_ascii_case(id.name().as_bytes()))
    };
    line.split(|&byte| byte == separator).any(is_id)
}
