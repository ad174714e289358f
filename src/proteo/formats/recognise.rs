//! Which format a file has.

use std::io::Read;

use super::csv::CSV;
use super::format::{Format, Request};
use super::ipc::Ipc;
use super::json::JSON;
use super::parquet::Parquet;
use super::pickle::Pickle;
use super::raw::Raw;
pub use super::raw::{dead_repetitions, names};
use super::records::mentions_runs;
use crate::api::contain;
use crate::files::{Storage, TableKind, extension, is_archive};
use crate::proteo::model::{Fault, Fields};

/// A format of tables. Where a folder has several, only those of the lowest rank are read: its pickles and CSV files
/// are most often what the others were converted from.
#[derive(Clone, Copy)]
pub struct TableFormat {
    pub format: &'static dyn Format,
    pub rank: usize,
}

impl From<TableKind> for TableFormat {
    fn from(kind: TableKind) -> Self {
        match kind {
            TableKind::Parquet => TableFormat { format: &Parquet, rank: 0 },
            TableKind::Arrow => TableFormat { format: &Ipc, rank: 0 },
            TableKind::Json => TableFormat { format: &JSON, rank: 0 },
            TableKind::Pickle => TableFormat { format: &Pickle, rank: 1 },
            TableKind::Csv => TableFormat { format: &CSV, rank: 2 },
        }
    }
}

/// By its name. Where that says nothing, as for a pipe, by its first bytes. Parquet's reader refuses all else.
pub fn format_of(storage: &Storage, path: &str) -> &'static dyn Format {
    by_name(path).or_else(|| by_content(storage, path)).unwrap_or(&Parquet)
}

pub fn by_name(path: &str) -> Option<&'static dyn Format> {
    if names::is_global(path) { Some(&Raw) } else { table_format(path).map(|table| table.format) }
}

pub fn table_format(path: &str) -> Option<TableFormat> {
    TableKind::by_name(path).map(TableFormat::from)
}

pub fn by_content(storage: &Storage, path: &str) -> Option<&'static dyn Format> {
    let as_text = || mentions_runs(storage, path).ok()?.then_some(TableKind::Csv);
    TableKind::by_content(storage, path).or_else(as_text).map(|kind| TableFormat::from(kind).format)
}

/// Whether a file can be read and is plainly something else. A damaged file may hold runs, so it counts as no.
pub fn holds_no_runs(storage: &Storage, path: &str, format: &dyn Format) -> bool {
    let open = || format.open(storage, path, &Request { fields: Fields::frame(), ..Request::default() });
    format.is_stray(storage, path) || contain(open).is_err_and(|error| Fault::from(error).check == Fault::NO_RUNS)
}

/// Whether a file is one of those that Proteo is started with. They open with a section `general`, which runs lack.
pub fn is_configuration(storage: &Storage, path: &str) -> bool {
    if !matches!(extension(path).1.as_str(), "ini" | "json") {
        return false;
    }
    let mut start = Vec::new();
    let is_read = storage.read(path).is_ok_and(|(bytes, _)| bytes.take(512).read_to_end(&mut start).is_ok());
    let start = String::from_utf8_lossy(&start).to_lowercase();
    let has_section = start.contains("[general]") || start.contains("\"general\"");
    is_read && has_section && start.contains("total_resizes") && !start.contains("total_groups")
}

/// Whether a name is that of a file of runs, and so not that of a table in the database.
pub fn has_format_ending(path: &str) -> bool {
    let (plain, ending) = extension(path);
    table_format(path).is_some() || ending == "out" || is_archive(path) || plain != path
}
