//! The output of Slurm's `sacct --parsable2` and `--parsable`.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashMap;
use jiff::tz::TimeZone;

use super::assemble::{self, Level, SacctRow};
use super::entry::Entry;
use super::header::Header;
use crate::files::{Lines, Storage};

#[derive(Clone)]
pub struct Logs {
    pub storage: Storage,
    pub paths: Vec<String>,
    /// The columns of output that was made with `--noheader`.
    pub names: Option<String>,
    pub zone: TimeZone,
    pub ignore_errors: bool,
}

impl Logs {
    /// The columns that have no `Field`, over all files, in lower case.
    pub fn other_columns(&self) -> Result<Vec<String>> {
        let mut others = Vec::new();
        for path in &self.paths {
            for (name, _) in &SacctLog::open(self, path)?.header.others {
                if !others.contains(name) {
                    others.push(name.clone());
                }
            }
        }
        Ok(others)
    }

    /// A job's records can lie far apart, as `sacct` sorts by submit time. So a first pass notes where each repeated
    /// job is last seen, and only those jobs wait in memory, each until its last record.
    pub fn rows(self, level: Level) -> Result<impl Iterator<Item = Result<SacctRow>> + Send> {
        let last_seen = if level == Level::Step { HashMap::default() } else { self.repeated_jobs()? };
        let mut rows = Assembler {
            lines: AllLines::new(self),
            level,
            last_seen,
            waiting: HashMap::default(),
            ready: VecDeque::new(),
        };
        Ok(std::iter::from_fn(move || rows.next().transpose()))
    }

    /// By the hash of a job's key. The bit set takes some jobs for repeated that are not, which costs an entry only.
    fn repeated_jobs(&self) -> Result<HashMap<u64, usize>> {
        const WORDS: usize = 1 << 20;
        let (mut seen, mut last_seen, mut lines) =
            (vec![0_u64; WORDS], HashMap::default(), AllLines::new(self.clone()));
        while let Some((position, log)) = lines.next()? {
            let Some(key) = log.text().ok().and_then(|text| log.header.job_key(text)) else { continue };
            let hash = hash(key);
            let (word, bit) = (&mut seen[(hash >> 6) as usize % WORDS], 1 << (hash % 64));
            if *word & bit != 0 {
                last_seen.insert(hash, position);
            }
            *word |= bit;
        }
        Ok(last_seen)
    }
}

fn hash(key: (&str, &str)) -> u64 {
    foldhash::quality::FixedState::default().hash_one(key)
}

struct Assembler {
    lines: AllLines,
    level: Level,
    last_seen: HashMap<u64, usize>,
    waiting: HashMap<u64, Vec<Entry>>,
    ready: VecDeque<SacctRow>,
}

impl Assembler {
    fn next(&mut self) -> Result<Option<SacctRow>> {
        while self.ready.is_empty() {
            let (zone, ignore_errors) = (self.lines.logs.zone.clone(), self.lines.logs.ignore_errors);
            let Some((position, log)) = self.lines.next()? else {
                // These jobs' last lines were malformed.
                let mut rest: Vec<_> = self.waiting.drain().collect();
                rest.sort_unstable_by_key(|(hash, _)| self.last_seen[hash]);
                rest.into_iter().for_each(|(_, records)| assemble::jobs(records, self.level, &mut self.ready));
                break;
            };
            let record = match log.text().and_then(|text| Entry::parse(text, &log.header, &zone)) {
                Ok(record) => record,
                Err(_) if ignore_errors => continue,
                Err(error) => return Err(log.lines.malformed(&log.header.filename, error)),
            };
            if record.step().is_some() != (self.level == Level::Step) {
                continue;
            }
            let hash = hash(record.job_key());
            match self.last_seen.get(&hash) {
                Some(&last) if position < last => self.waiting.entry(hash).or_default().push(record),
                _ => {
                    let mut records = self.waiting.remove(&hash).unwrap_or_default();
                    records.push(record);
                    assemble::jobs(records, self.level, &mut self.ready);
                }
            }
        }
        Ok(self.ready.pop_front())
    }
}

/// The records of all files as text, numbered.
struct AllLines {
    logs: Logs,
    opened: usize,
    log: Option<SacctLog>,
    position: usize,
}

impl AllLines {
    fn new(logs: Logs) -> Self {
        AllLines { logs, opened: 0, log: None, position: 0 }
    }

    fn next(&mut self) -> Result<Option<(usize, &SacctLog)>> {
        while !self.log.as_mut().map_or(Ok(false), SacctLog::advance)? {
            let Some(path) = self.logs.paths.get(self.opened) else { return Ok(None) };
            (self.log, self.opened) = (Some(SacctLog::open(&self.logs, path)?), self.opened + 1);
        }
        self.position += 1;
        Ok(self.log.as_ref().map(|log| (self.position, log)))
    }
}

struct SacctLog {
    lines: Lines,
    header: Arc<Header>,
    /// The current record, if it spans several lines.
    joined: Option<String>,
}

impl SacctLog {
    fn open(logs: &Logs, path: &str) -> Result<Self> {
        let mut lines = Lines::open(&logs.storage, path).context(path.to_owned())?;
        let header = match &logs.names {
            Some(names) => Header::given(names, path.into()).context("names")?,
            None => Header::find(&mut lines, path.into()).context(path.to_owned())?,
        };
        Ok(SacctLog { lines, header: Arc::new(header), joined: None })
    }

    fn advance(&mut self) -> Result<bool> {
        self.joined = None;
        while self.lines.advance().with_context(|| self.header.filename.to_string())? {
            let bytes = self.lines.bytes();
            if bytes.iter().all(|&byte| byte == b'|') {
                continue;
            }
            // Several outputs may have been appended to one file.
            if let Some(header) =
                self.header.replacement(bytes).with_context(|| self.lines.place(&self.header.filename))?
            {
                self.header = Arc::new(header);
                continue;
            }
            while let Some(start) = self
                .header
                .has_submit_line()
                .then(|| self.text().ok())
                .flatten()
                .filter(|text| self.header.ends_in_submit_line(text))
            {
                let start = start.to_owned();
                if start.len() > 1 << 20 || !self.lines.advance()? {
                    self.joined = Some(start);
                    break;
                }
                self.joined = Some(format!(
                    "{start}\n{}",
                    self.lines.text().with_context(|| self.lines.place(&self.header.filename))?
                ));
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn text(&self) -> Result<&str> {
        self.joined.as_deref().map_or_else(|| self.lines.text(), Ok)
    }
}
