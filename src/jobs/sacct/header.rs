//! The columns that the user chose, and how a line divides into them. `sacct` neither quotes nor escapes.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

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

/// What stands in for a delimiter of several characters, such as `^|^`. It is ASCII's own separator of fields.
const STAND_IN: u8 = 0x1f;

pub struct Header {
    pub filename: Arc<str>,
    separator: u8,
    /// The delimiter, if it has several characters. `separator` then stands in for it.
    long_delimiter: Option<String>,
    count: usize,
    positions: [Option<usize>; NAMES.len()],
    /// In lower case, with their positions.
    pub others: Vec<(String, usize)>,
    /// In lower case, with their positions.
    free_text: Vec<(String, usize)>,
    submit_line: Option<usize>,
    /// Whether lines end in a separator, as with `--parsable`. Unknown without a header line.
    is_closed: Option<bool>,
}

impl Header {
    /// Reads up to the header line. A title may come before it, but no record.
    pub fn find(lines: &mut Lines, filename: Arc<str>) -> Result<Self> {
        while lines.advance()? {
            if let Some(delimiter) = long_delimiter(lines.bytes()) {
                let line = with_stand_in(lines.bytes(), &delimiter);
                let header = Header::parse(&String::from_utf8_lossy(&line), STAND_IN, filename)?;
                return Ok(Header { long_delimiter: Some(delimiter), ..header });
            }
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
        if !is_new {
            return Ok(None);
        }
        let header = Header::parse(str::from_utf8(line)?, self.separator, self.filename.clone())?;
        Ok(Some(Header { long_delimiter: self.long_delimiter.clone(), ..header }))
    }

    /// The current line.
    pub fn line<'a>(&self, lines: &'a Lines) -> Cow<'a, [u8]> {
        match &self.long_delimiter {
            Some(delimiter) => with_stand_in(lines.bytes(), delimiter).into(),
            None => line_of(lines, self.separator).into(),
        }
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
            long_delimiter: None,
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
                header.free_text.push((name.clone(), position));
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

    pub fn has_free_text(&self) -> bool {
        !self.free_text.is_empty()
    }

    pub fn has(&self, field: SacctKey) -> bool {
        self.position(field).is_some()
    }

    fn other(&self, name: &str) -> Option<usize> {
        self.others.iter().find(|(known, _)| known == name).map(|&(_, position)| position)
    }

    /// Whether the `next` line goes on with a record that stops within a free-text column, which can hold line ends.
    pub fn goes_on(&self, record: &str, next: &[u8]) -> bool {
        let fields_of = |line: &[u8]| 1 + memchr::memchr_iter(self.separator, line).count();
        let wanted = self.count + usize::from(self.is_closed == Some(true));
        let fields = fields_of(record.as_bytes());
        let is_own_line =
            || (self.has_job_number(next) && next.contains(&self.separator)) || is_header(next, self.separator);
        match self.submit_line.filter(|&position| fields > position) {
            Some(position) => fields < wanted || (position + 1 == wanted && !is_own_line()),
            // Anywhere else, a record that was cut short must not swallow the whole one after it.
            None => {
                let stops_in_text = self.free_text.iter().any(|&(_, position)| position + 1 == fields);
                stops_in_text && fields < wanted && fields + fields_of(next) - 1 <= wanted
            }
        }
    }

    fn has_job_number(&self, line: &[u8]) -> bool {
        let id = self.position(SacctKey::JobId).or(self.position(SacctKey::JobIdRaw)).unwrap_or(0);
        line.split(|&byte| byte == self.separator).nth(id).is_some_and(|id| id.first().is_some_and(u8::is_ascii_digit))
    }

    /// Where each column is in the line. Surplus separators belong to a free-text column. Where several can have them,
    /// those are left empty, or it is an error if one is among `used_texts`.
    pub fn split(&self, line: &str, used_texts: &[String]) -> Result<Vec<Range<usize>>> {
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
        let merged = |&(_, position): &(String, usize)| {
            let whole = fields[position].start..fields[position + surplus].end;
            [&fields[..position], &[whole], &fields[position + surplus + 1..]].concat()
        };
        let is_possible = |fields: &Vec<Range<usize>>| self.free_text.len() == 1 || self.is_plausible(line, fields);
        let readings: Vec<_> = self.free_text.iter().map(merged).filter(is_possible).collect();
        let refusal = || anyhow!("{counts}, and more than one column can hold a {}", mark.escape_default());
        let mut agreed = readings.first().ok_or_else(refusal)?.clone();
        for (position, field) in agreed.iter_mut().enumerate() {
            if readings.iter().any(|other| other[position] != *field) {
                let text = self.free_text.iter().find(|(_, own)| *own == position);
                ensure!(text.is_some_and(|(name, _)| !used_texts.contains(name)), refusal());
                *field = 0..0;
            }
        }
        Ok(agreed)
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
        Some(self.family_of(line, &self.split(line, &[]).ok()?)).filter(|(_, id)| job_id::split(id).1.is_none())
    }
}

/// What stands between the names of a header line, if that has several characters.
fn long_delimiter(line: &[u8]) -> Option<String> {
    let line = str::from_utf8(line).ok()?;
    let mut gaps = line.split(|sign: char| sign.is_ascii_alphanumeric()).filter(|gap| !gap.is_empty());
    let first = gaps.next().filter(|gap| gap.len() > 1 && !gap.contains(char::is_whitespace))?;
    let is_header = gaps.all(|gap| gap == first) && is_header(&with_stand_in(line.as_bytes(), first), STAND_IN);
    is_header.then(|| first.to_owned())
}

fn with_stand_in(line: &[u8], delimiter: &str) -> Vec<u8> {
    String::from_utf8_lossy(line).replace(delimiter, &char::from(STAND_IN).to_string()).into_bytes()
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
