//! The output of Slurm's `sacct --parsable2` and `--parsable`.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::HashMap;

use super::assemble::{self, Level, SacctRow};
use super::entry::Entry;
pub use super::lines::Logs;
use super::lines::{AllLines, SacctLog};
use crate::files::malformed;

impl Logs {
    /// The columns that have no `SacctKey`, over all files, in lower case.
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
    pub fn rows(mut self, level: Level) -> Result<impl Iterator<Item = Result<SacctRow>> + Send> {
        // Which jobs are skipped must not depend on the columns, so a text in doubt is then NULL.
        if self.ignore_errors {
            self.used_texts.clear();
        }
        let last_seen = if level == Level::Step { HashMap::default() } else { self.repeated_jobs()? };
        let mut rows = Assembler {
            logs: self.clone(),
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
        let mut seen = vec![0_u64; WORDS];
        let mut last_seen = HashMap::default();
        let mut lines = AllLines::new(self.clone());
        while let Some((position, log)) = lines.next()? {
            let Some(key) = log.header.family(&log.record) else { continue };
            let hash = hash(key);
            let word = &mut seen[(hash >> 6) as usize % WORDS];
            let bit = 1 << (hash % 64);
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
    logs: Logs,
    lines: AllLines,
    level: Level,
    last_seen: HashMap<u64, usize>,
    waiting: HashMap<u64, Vec<Entry>>,
    ready: VecDeque<SacctRow>,
}

impl Assembler {
    fn next(&mut self) -> Result<Option<SacctRow>> {
        while self.ready.is_empty() {
            let Some((position, log)) = self.lines.next()? else {
                // These jobs' last lines were malformed.
                let mut rest: Vec<_> = self.waiting.drain().collect();
                rest.sort_unstable_by_key(|(hash, _)| self.last_seen[hash]);
                rest.into_iter().for_each(|(_, records)| assemble::jobs(records, self.level, &mut self.ready));
                break;
            };
            let record = match Entry::parse(&log.record, &log.header, self.logs.zone.as_ref(), &self.logs.used_texts) {
                Ok(record) => record,
                Err(_) if self.logs.ignore_errors => continue,
                Err(error) => return Err(malformed(&log.header.filename, log.line, error)),
            };
            if record.step().is_some() != (self.level == Level::Step) {
                continue;
            }
            let hash = hash(record.family());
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
