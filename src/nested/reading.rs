//! One pass over the files of a source. Threads take its parts in turn, and read them side by side.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use arrow::array::{ArrayRef, StructArray};
use foldhash::HashSet;

use super::arrays::Follower;
use super::files::NestedFile;
use super::json::{JsonRecords, shred};
use super::open::NestedReader;
use super::parquet::{GroupReader, ParquetFile, Way, may_pass};
use super::route::{RecordSlice, Route, Step};
use crate::api::{Admitted, contain, locked};
use crate::files::Storage;
use crate::files::ipc::Messages;
use crate::files::scan::ArrowBlocks;
use crate::files::scan::json_records::Piece;

/// A row group is cut into parts of about this many values, so that threads can share a large one.
const PART_VALUES: usize = 1 << 21;
/// Each part passes over the rows before it, so their number is bounded.
const MOST_PARTS: usize = 32;
/// DuckDB keeps buffers for each claim, so small files go some to a claim: until it has this many bytes, or parts.
const CLAIM_BYTES: usize = 256 << 10;
const CLAIM_PARTS: usize = 32;
/// Each item of JSON takes a cell in every column, so a batch has at most this many bytes times columns.
const JSON_BATCH: usize = 1 << 25;

/// What a query wants of each record.
pub struct Wanted {
    pub routes: Vec<Route>,
    /// The values that may pass, of some routes by their positions.
    pub tests: Vec<(usize, Admitted)>,
    /// The same of `record_idx`.
    pub positions: Vec<Admitted>,
    /// Of the schemas that the routes were planned for.
    pub stamps: Arc<HashSet<u64>>,
    pub ignores_errors: bool,
}

impl Wanted {
    pub fn all_of(routes: Vec<Route>, stamps: Arc<HashSet<u64>>, ignores_errors: bool) -> Self {
        Wanted { routes, tests: Vec::new(), positions: Vec::new(), stamps, ignores_errors }
    }
}

pub struct RecordScan {
    storage: Storage,
    files: Vec<NestedFile>,
    pub wanted: Wanted,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    claims: usize,
    /// The next file to open, and the one that is open.
    next_file: usize,
    open: Option<Open>,
    /// The records of the files before the open one, and of that one so far.
    records_before: usize,
    records: usize,
}

enum Open {
    Parquet(VecDeque<Content>),
    Arrow(ArrowBlocks),
    Json(JsonRecords),
}

pub struct Part {
    pub file: Arc<str>,
    /// The records of the files before its own.
    pub records_before: usize,
    content: Content,
}

enum Content {
    Rows {
        file: Arc<ParquetFile>,
        ways: Arc<Vec<Way>>,
        group: usize,
        rows: Range<usize>,
        bytes: usize,
    },
    RecordScan(Box<GroupReader>),
    /// With the first one's position in its file.
    Table(ArrayRef, usize),
    /// With how many of its records have been given.
    Json(Piece, usize),
    Done,
}

impl RecordScan {
    pub fn new(storage: Storage, files: Vec<NestedFile>, wanted: Wanted) -> Self {
        RecordScan { storage, files, wanted, progress: Mutex::default() }
    }

    /// Reads all of it on this thread.
    pub fn for_each(&self, mut take: impl FnMut(RecordSlice)) -> Result<()> {
        while let Some((_, parts)) = self.claim() {
            for mut part in parts? {
                let file = part.file.clone();
                while let Some(records) = part.next(&self.wanted.routes, 0, &|_| true).with_context(|| file.clone())? {
                    take(records);
                }
            }
        }
        Ok(())
    }

    /// The next parts that no thread has taken, and the position of this claim. After an error there are no more.
    pub fn claim(&self) -> Option<(usize, Result<VecDeque<Part>>)> {
        let mut progress = locked(&self.progress);
        let parts = contain(|| self.next_parts(&mut progress));
        let parts = parts.with_context(|| self.files[progress.next_file - 1].path.clone());
        match &parts {
            Ok(parts) if parts.is_empty() => return None,
            Ok(_) => {}
            Err(_) => (progress.next_file, progress.open) = (self.files.len(), None),
        }
        progress.claims += 1;
        Some((progress.claims - 1, parts))
    }

    fn next_parts(&self, progress: &mut Progress) -> Result<VecDeque<Part>> {
        let mut parts = VecDeque::new();
        let mut bytes = 0;
        while bytes < CLAIM_BYTES && parts.len() < CLAIM_PARTS {
            let Some(content) = self.next_content(progress)? else { break };
            bytes += match &content {
                Content::Rows { bytes, .. } => *bytes,
                Content::Table(table, _) => table.get_buffer_memory_size(),
                Content::Json(piece, _) => piece.text.len(),
                Content::RecordScan(_) | Content::Done => 0,
            };
            let file = self.files[progress.next_file - 1].path.clone();
            parts.push_back(Part { file, records_before: progress.records_before, content });
        }
        Ok(parts)
    }

    fn next_content(&self, progress: &mut Progress) -> Result<Option<Content>> {
        loop {
            let content = match &mut progress.open {
                None => None,
                Some(Open::Parquet(parts)) => parts.pop_front(),
                Some(Open::Json(pieces)) => pieces.next()?.map(|piece| {
                    progress.records += piece.records.len();
                    Content::Json(piece, 0)
                }),
                Some(Open::Arrow(blocks)) => blocks.next_from(0)?.map(|table| {
                    progress.records = table.first + table.rows.num_rows();
                    Content::Table(Arc::new(StructArray::from(table.rows)), table.first)
                }),
            };
            if content.is_some() {
                return Ok(content);
            }
            progress.open = None;
            let Some(file) = self.files.get(progress.next_file) else { return Ok(None) };
            progress.next_file += 1;
            progress.records_before += std::mem::take(&mut progress.records);
            let Some(file) = NestedReader::unless_ignored(&self.storage, file, self.wanted.ignores_errors)? else {
                continue;
            };
            ensure!(
                file.stamp().is_none_or(|stamp| self.wanted.stamps.contains(&stamp)),
                "its columns are not what they were when the query was planned, so the file has changed; run the query again"
            );
            progress.open = Some(match file {
                NestedReader::Parquet(parquet) => {
                    progress.records = parquet.footer.rows();
                    Open::Parquet(self.parts_of(&Arc::new(parquet), progress.records_before)?)
                }
                NestedReader::Arrow(messages) => self.open_arrow(messages),
                NestedReader::Json(records) => Open::Json(records),
            });
        }
    }

    fn open_arrow(&self, messages: Messages) -> Open {
        let is_used = |name: &String| {
            let leads_there = |route: &Route| !matches!(route.steps.first(), Some(Step::Field(own)) if !own.has(name));
            self.wanted.routes.iter().any(leads_there)
        };
        let fields = messages.schema.fields();
        let columns = (0..fields.len()).filter(|&column| is_used(fields[column].name())).collect();
        Open::Arrow(ArrowBlocks::new(messages, columns))
    }

    /// Without the row groups in which no row can pass.
    fn parts_of(&self, file: &Arc<ParquetFile>, records_before: usize) -> Result<VecDeque<Content>> {
        let ways: Arc<Vec<Way>> = Arc::new(self.wanted.routes.iter().map(|route| file.way(route)).collect());
        let mut parts = VecDeque::new();
        for (position, group) in file.footer.groups.iter().enumerate().filter(|(_, group)| !group.rows.is_empty()) {
            let chunks = file.footer.chunks(group)?;
            let passes = |(route, admitted): &(usize, Admitted)| match &ways[*route] {
                Way::Plain(leaf, _) => may_pass(leaf, &chunks[leaf.index], admitted),
                Way::ByArrow(_) => true,
            };
            let [first, last] = [group.rows.start, group.rows.end - 1].map(|row| (records_before + row) as f64);
            let has_positions = self.wanted.positions.iter().all(|admitted| admitted.admits_numbers(first, last));
            if !has_positions || !self.wanted.tests.iter().all(passes) {
                continue;
            }
            let used = || ways.iter().flat_map(Way::leaves).map(|&leaf| &chunks[leaf]);
            // Each part of a remote row group would fetch all of it, and Arrow's reader decodes what it passes over.
            let is_divisible = !file.footer.file.is_remote() && ways.iter().all(|way| matches!(way, Way::Plain(..)));
            let values = used().map(|chunk| chunk.values).max().unwrap_or(0);
            let count = if is_divisible { (values / PART_VALUES).clamp(1, MOST_PARTS) } else { 1 };
            let bytes = used().map(|chunk| chunk.values).sum::<usize>().saturating_mul(8) / count;
            let edge = |part: usize| group.rows.len() * part / count;
            parts.extend((0..count).map(|part| Content::Rows {
                file: file.clone(),
                ways: ways.clone(),
                group: position,
                rows: edge(part)..edge(part + 1),
                bytes,
            }));
        }
        Ok(parts)
    }
}

impl Part {
    /// Its next batch. `early` and `is_wanted` are as for `GroupReader::next`.
    pub fn next(
        &mut self,
        routes: &[Route],
        early: usize,
        is_wanted: &dyn Fn(&RecordSlice) -> bool,
    ) -> Result<Option<RecordSlice>> {
        let (table, first) = match std::mem::replace(&mut self.content, Content::Done) {
            Content::Done => return Ok(None),
            Content::Rows { file, ways, group, rows, .. } => {
                let reader = GroupReader::open(file.clone(), &file.footer.groups[group], rows, &ways)?;
                self.content = Content::RecordScan(Box::new(reader));
                return self.next(routes, early, is_wanted);
            }
            Content::RecordScan(mut reader) => {
                let records = reader.next(routes, early, is_wanted)?;
                self.content = Content::RecordScan(reader);
                return Ok(records);
            }
            Content::Table(table, first) => (table, first),
            Content::Json(piece, given) => {
                let columns: usize = routes.iter().map(|route| route.form.leaves()).sum();
                let last_byte = piece.records[given].start + JSON_BATCH / columns.max(1);
                let end = piece.records.partition_point(|record| record.start <= last_byte);
                let batch = (shred(&piece, given..end, routes)?, piece.records_before + given);
                if end < piece.records.len() {
                    self.content = Content::Json(piece, end);
                }
                batch
            }
        };
        let mut follower = Follower::new(&table);
        let strand = |route: &Route| follower.follow(route).with_context(|| format!("from record {first} on: {route}"));
        Ok(Some(RecordSlice { first, count: table.len(), strands: routes.iter().map(strand).collect::<Result<_>>()? }))
    }
}
