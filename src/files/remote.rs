//! Files on a network, where opening one is a request, and so is each read.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};

use super::stream::read_range;
use crate::api::{Fatal, File, Files, locked};

/// How much of a file's end is fetched at once. Parquet, Arrow and zip keep their index there.
const TAIL_BYTES: u64 = 64 << 10;
/// DuckDB keeps a buffer with each open file, so only this many stay open.
const MOST_OPEN: usize = 16;
/// Fetching a gap of up to this size is cheaper than one more request.
const GAP_BYTES: u64 = 256 << 10;
/// A larger stretch is not held in memory, but read as it is needed.
const MOST_HELD_BYTES: u64 = 64 << 20;

/// The remote files that one statement opened last.
#[derive(Default)]
pub struct OpenRemotes(Mutex<VecDeque<Arc<RemoteFile>>>);

impl OpenRemotes {
    pub fn open(&self, host: &Files, path: &str) -> Result<Arc<dyn File>> {
        if let Some(file) = locked(&self.0).iter().find(|file| file.path == path) {
            return Ok(file.clone());
        }
        let handle = host.open(path)?;
        let file = Arc::new(RemoteFile {
            host: host.clone(),
            path: path.to_owned(),
            size: handle.size(),
            idle: Mutex::new(vec![handle]),
            tail: Mutex::default(),
        });
        let mut open = locked(&self.0);
        open.truncate(MOST_OPEN - 1);
        open.push_front(file.clone());
        Ok(file)
    }
}

struct RemoteFile {
    host: Files,
    path: String,
    size: u64,
    /// A handle serves one read at a time, so threads that read at once each take their own.
    idle: Mutex<Vec<Arc<dyn File>>>,
    /// The last bytes of the file, as far back as any read that ended among them.
    tail: Mutex<Vec<u8>>,
}

impl RemoteFile {
    fn with_handle<T>(&self, read: impl FnOnce(&Arc<dyn File>) -> io::Result<T>) -> io::Result<T> {
        let open = || {
            let handle = self.host.open(&self.path)?;
            ensure!(handle.size() == self.size, Fatal::Changed);
            Ok(handle)
        };
        let idle = locked(&self.idle).pop();
        let handle = idle.map_or_else(open, Ok).map_err(|error| Fatal::Access(format!("{error:#}")))?;
        let outcome = read(&handle)?;
        locked(&self.idle).push(handle);
        Ok(outcome)
    }
}

impl File for RemoteFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut tail = locked(&self.tail);
        let tail_start = self.size - tail.len() as u64;
        if offset < tail_start {
            // Every reader of an index starts with its last bytes, and then asks for all that lies before them.
            let is_index = offset + buffer.len() as u64 + 16 >= self.size && buffer.len() as u64 <= MOST_HELD_BYTES;
            if !is_index {
                drop(tail);
                return self.with_handle(|handle| handle.read_at(offset, buffer));
            }
            let start = offset.min(self.size.saturating_sub(TAIL_BYTES));
            let before = self.with_handle(|handle| read_range(handle, start..tail_start))?;
            tail.splice(..0, before);
        }
        let skipped = offset + tail.len() as u64 - self.size;
        tail.get(skipped as usize..).unwrap_or_default().read(buffer)
    }

    fn is_remote(&self) -> bool {
        true
    }
}

/// The file, for a reader that will want these stretches in many small reads. If it is remote, each stretch is
/// fetched together with its near neighbours, in one request, when it is first read.
pub fn prefetching(file: &Arc<dyn File>, mut wanted: Vec<Range<u64>>) -> Arc<dyn File> {
    if !file.is_remote() {
        return file.clone();
    }
    wanted.retain(|range| range.end <= file.size() && range.end - range.start <= MOST_HELD_BYTES);
    wanted.sort_by_key(|range| range.start);
    let mut spans: Vec<Range<u64>> = Vec::new();
    for range in wanted {
        match spans.last_mut() {
            Some(last) if range.start <= last.end + GAP_BYTES && range.end - last.start <= MOST_HELD_BYTES => {
                last.end = last.end.max(range.end);
            }
            _ => spans.push(range),
        }
    }
    Arc::new(Prefetching {
        file: file.clone(),
        spans: spans.into_iter().map(|span| (span, Mutex::default())).collect(),
    })
}

struct Prefetching {
    file: Arc<dyn File>,
    /// Each with its bytes, which are empty until it is first read.
    spans: Vec<(Range<u64>, Mutex<Vec<u8>>)>,
}

impl File for Prefetching {
    fn size(&self) -> u64 {
        self.file.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let Some((span, bytes)) = self.spans.iter().find(|(span, _)| span.contains(&offset)) else {
            return self.file.read_at(offset, buffer);
        };
        let mut bytes = locked(bytes);
        if bytes.is_empty() {
            *bytes = read_range(&self.file, span.clone())?;
        }
        (&bytes[(offset - span.start) as usize..]).read(buffer)
    }
}
