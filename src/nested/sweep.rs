//! What all records of one file share: its name, its partition folders, and the record of the file beside it.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use arrow::array::{ArrayRef, StringArray};
use foldhash::HashSet;

use super::arrays::{Follower, nothing};
use super::files::{NestedFile, NestedSource};
use super::leaves::laid_out;
use super::names::{Filling, PlannedColumn};
use super::outline::{Outline, outline};
use super::reading::{RecordScan, Wanted};
use super::route::{RecordSlice, Route};
use crate::api::Type;
use crate::files::{Storage, file_name, partition_value, partitions};

/// The columns that folders such as `optimizer=adam` give, each with the type that holds all its values.
pub fn partition_columns(files: &[NestedFile]) -> Vec<(String, Type)> {
    let mut columns: Vec<(String, Type)> = Vec::new();
    for (name, text) in files.iter().flat_map(|file| partitions(&file.path)) {
        let ty = match text {
            None => Type::Any,
            Some(text) if text.parse::<jiff::civil::Date>().is_ok_and(|date| date.to_string() == text) => Type::Date,
            Some(text) if partition_value(text.clone()).text().is_ok() => Type::Text,
            Some(_) => Type::BigInt,
        };
        match columns.iter_mut().find(|(own, _)| own.eq_ignore_ascii_case(name)) {
            Some((_, all)) => *all = all.clone().unify(ty),
            None => columns.push((name.to_owned(), ty)),
        }
    }
    columns.iter_mut().filter(|(_, ty)| *ty == Type::Any).for_each(|(_, ty)| *ty = Type::Text);
    columns
}

/// The name of the level that the files beside make, as `config` for `config.json`, and their outline.
pub fn outline_beside(
    storage: &Storage,
    source: &NestedSource,
    files: &[NestedFile],
) -> Result<Option<(String, Outline)>> {
    let Some(name) = &source.beside else { return Ok(None) };
    let stem = file_name(name).split('.').find(|part| !part.is_empty()).unwrap_or_default().to_owned();
    let outline = outline(storage, &files_beside(source, files), &[], source.ignores_errors);
    Ok(Some((stem, outline.context("the file that beside names")?)))
}

/// Each once.
pub fn files_beside(source: &NestedSource, files: &[NestedFile]) -> Vec<NestedFile> {
    let mut seen = HashSet::default();
    files
        .iter()
        .filter_map(|file| source.file_beside(&file.path))
        .filter(|file| seen.insert(file.path.clone()))
        .collect()
}

/// What a scan needs to fill the columns that a whole file shares.
pub struct SharedColumns {
    pub storage: Storage,
    pub source: Arc<NestedSource>,
    pub stamps: Arc<HashSet<u64>>,
    /// The positions of the columns that the query uses.
    pub used: Vec<usize>,
}

impl SharedColumns {
    /// For each such column that is used, its position and an array of its one value.
    pub fn of_file(&self, path: &str, columns: &[PlannedColumn]) -> Result<Vec<(usize, ArrayRef)>> {
        let mut values = Vec::new();
        let (mut beside, mut routes) = (Vec::new(), Vec::new());
        for &position in &self.used {
            let column = &columns[position];
            let text = match &column.content {
                Filling::Filename => Some(path.to_owned()),
                // Of two folders of one name, the inner counts.
                Filling::Partition(name) => {
                    partitions(path).filter(|(own, _)| own.eq_ignore_ascii_case(name)).last().and_then(|(_, text)| text)
                }
                Filling::Beside(route) => {
                    beside.push(position);
                    routes.push(route.clone());
                    continue;
                }
                Filling::Index | Filling::Found(..) => continue,
            };
            let text: ArrayRef = Arc::new(StringArray::from(vec![text]));
            values.push((position, laid_out(&text, &column.ty).with_context(|| format!("{path}: {}", column.name))?));
        }
        if let Some(file) = self.source.file_beside(path).filter(|_| !routes.is_empty()) {
            values.extend(beside.into_iter().zip(self.one_record(file, routes)?));
        }
        Ok(values)
    }

    /// A value for each route. They are NULL if the file is missing or damaged, and errors are ignored.
    fn one_record(&self, file: NestedFile, routes: Vec<Route>) -> Result<Vec<ArrayRef>> {
        let wanted = Wanted::all_of(routes, self.stamps.clone(), self.source.ignores_errors);
        let reading = RecordScan::new(self.storage.clone(), vec![file.clone()], wanted);
        let mut slices: Vec<RecordSlice> = Vec::new();
        reading.for_each(|records| slices.extend((records.count > 0).then_some(records)))?;
        let count: usize = slices.iter().map(|slice| slice.count).sum();
        if count == 0 && self.source.ignores_errors {
            return reading
                .wanted
                .routes
                .iter()
                .map(|route| Ok(Follower::new(&nothing(1)).follow(route)?.items))
                .collect();
        }
        ensure!(count == 1, "{}: beside needs a file of one record, and it has {count}", file.path);
        Ok(slices.remove(0).strands.into_iter().map(|strand| strand.items).collect())
    }
}
