//! The records of `sacct` outputs as text, each with the header that it stands under.

use std::sync::Arc;

use anyhow::{Context, Result};
use jiff::tz::TimeZone;

use super::header::Header;
use crate::files::{Lines, Storage};

/// A record that would go on past this is left as it is, and then found malformed.
const RECORD_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub struct Logs {
    pub storage: Storage,
    pub paths: Vec<String>,
    /// The columns of output that was made with `--noheader`.
    pub names: Option<String>,
    pub zone: Option<TimeZone>,
    /// The columns that the query uses, as `sacct` names them, in lower case.
    pub used_texts: Vec<String>,
    pub ignore_errors: bool,
}

/// Those of all files, numbered.
pub struct AllLines {
    logs: Logs,
    opened: usize,
    log: Option<SacctLog>,
    position: usize,
}

impl AllLines {
    pub fn new(logs: Logs) -> Self {
        AllLines { logs, opened: 0, log: None, position: 0 }
    }

    pub fn next(&mut self) -> Result<Option<(usize, &SacctLog)>> {
        while !self
            .log
            .as_mut()
            .map_or(Ok(false), |log| log.advance().with_context(|| log.header.filename.to_string()))?
        {
            let Some(path) = self.logs.paths.get(self.opened) else { return Ok(None) };
            self.log = Some(SacctLog::open(&self.logs, path)?);
            self.opened += 1;
        }
        self.position += 1;
        Ok(self.log.as_ref().map(|log| (self.position, log)))
    }
}

pub struct SacctLog {
    lines: Lines,
    /// Whether `lines` is already on the line after the record.
    is_ahead: bool,
    pub header: Arc<Header>,
    /// Slurm passes users' bytes through. Those that are not UTF-8 become the replacement character.
    pub record: String,
    /// The number of its first line.
    pub line: usize,
}

impl SacctLog {
    pub fn open(logs: &Logs, path: &str) -> Result<Self> {
        let mut lines = Lines::open(&logs.storage, path).context(path.to_owned())?;
        let header = match &logs.names {
            Some(names) => Header::given(names, path.into()).context("names")?,
            None => Header::find(&mut lines, path.into()).context(path.to_owned())?,
        };
        Ok(SacctLog { lines, is_ahead: false, header: Arc::new(header), record: String::new(), line: 0 })
    }

    fn advance(&mut self) -> Result<bool> {
        while std::mem::take(&mut self.is_ahead) || self.lines.advance()? {
            self.line = self.lines.number();
            // Several outputs may have been appended to one file.
            let line = self.header.line(&self.lines);
            if let Some(header) = self.header.replacement(&line).with_context(|| format!("line {}", self.line))? {
                self.header = Arc::new(header);
            } else if !self.header.is_empty_row(&line) {
                return self.take_record().map(|()| true);
            }
        }
        Ok(false)
    }

    fn take_record(&mut self) -> Result<()> {
        self.record.clear();
        loop {
            let line = self.header.line(&self.lines);
            match str::from_utf8(&line) {
                Ok(text) => self.record += text,
                Err(_) => self.record += &String::from_utf8_lossy(&line),
            }
            self.is_ahead = self.header.has_free_text() && self.lines.advance()?;
            if !self.is_ahead
                || self.record.len() > RECORD_BYTES
                || !self.header.goes_on(&self.record, &self.header.line(&self.lines))
            {
                return Ok(());
            }
            self.record.push('\n');
        }
    }
}
