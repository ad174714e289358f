//! Which kind of table a file holds, by its name or by its first bytes.

use std::io::Read;

use jiter::Jiter;

use super::compression::extension;
use super::ipc::{CONTINUATION, FILE_MAGIC};
use super::storage::Storage;

#[derive(Clone, Copy, PartialEq)]
pub enum TableKind {
    Parquet,
    Arrow,
    Json,
    Pickle,
    Csv,
}

/// How much of a file tells its kind.
const START_BYTES: usize = 256;

/// pandas' manual adds the codec of a Parquet file's pages to its name, as in `runs.parquet.gzip`.
const PAGE_CODECS: [&str; 6] = ["gzip", "snappy", "zstd", "brotli", "br", "lz4"];

impl TableKind {
    pub fn by_name(path: &str) -> Option<Self> {
        let (plain, ending) = extension(path);
        if PAGE_CODECS.contains(&ending.as_str()) {
            let before = extension(&plain[..plain.len() - ending.len() - 1]).1;
            return TableKind::by_ending(&before).filter(|&kind| kind == TableKind::Parquet);
        }
        TableKind::by_ending(&ending)
    }

    fn by_ending(ending: &str) -> Option<Self> {
        Some(match ending {
            "parquet" | "parq" | "pq" => TableKind::Parquet,
            "arrow" | "arrows" | "feather" | "ipc" => TableKind::Arrow,
            "json" | "jsonl" | "ndjson" => TableKind::Json,
            "pkl" | "pickle" => TableKind::Pickle,
            "csv" | "tsv" => TableKind::Csv,
            _ => return None,
        })
    }

    /// CSV has no mark of its own. A log may start with a bracket too, so JSON must go on as JSON does.
    pub fn by_content(storage: &Storage, path: &str) -> Option<Self> {
        let mut start = Vec::new();
        storage.read(path).ok()?.0.take(START_BYTES as u64).read_to_end(&mut start).ok()?;
        let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start).trim_ascii_start();
        Some(match start[..] {
            _ if start.starts_with(FILE_MAGIC) || start.starts_with(CONTINUATION) => TableKind::Arrow,
            [0x80, 2..=5, ..] => TableKind::Pickle,
            [b'P', b'A', b'R', b'1' | b'E', ..] => TableKind::Parquet,
            _ if starts_as_json(text) => TableKind::Json,
            _ => return None,
        })
    }
}

/// Whether a text begins with a list or an object that is sound as far as the text goes, and has its line to itself.
fn starts_as_json(text: &[u8]) -> bool {
    if !text.starts_with(b"[") && !text.starts_with(b"{") {
        return false;
    }
    let mut json = Jiter::new(text).with_allow_inf_nan();
    match json.next_skip() {
        Ok(()) => matches!(text[json.current_index()..].trim_ascii_start().first(), None | Some(b'[' | b'{')),
        // Near the end, the error may come from the cut.
        Err(error) => error.index + 16 >= text.len() && (text.len() > 32 || error.index >= text.len()),
    }
}
