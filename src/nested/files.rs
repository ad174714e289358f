//! Which files of a source hold nested records.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::api::Doubt;
use crate::files::scan::{Claim, Inventory, Listed, PassedOver};
use crate::files::{Storage, TableKind};

const FORMATS: &str = "Parquet, Arrow, JSON or JSON Lines";

#[derive(Clone)]
pub struct NestedFile {
    pub path: Arc<str>,
    pub kind: TableKind,
}

pub struct NestedFiles {
    pub read: Vec<NestedFile>,
    pub passed_over: Vec<PassedOver>,
    /// Those of them that hold other records than the files that are read.
    pub doubtful: Vec<PassedOver>,
}

impl NestedFiles {
    /// A folder or an archive stands for all files below it that are in one of the formats.
    pub fn of(storage: &Storage, paths: &[String]) -> Result<Arc<Self>> {
        storage.once(&paths.join("\0"), || {
            let inventory = Inventory::take(storage, paths, |file| claim(storage, file))?;
            let is_own = |file: &Listed| matches!(claim(storage, file), Ok(Claim::Own(_)));
            let doubtful: Vec<PassedOver> = inventory.doubtful(storage, is_own).into_iter().cloned().collect();
            let read = inventory.read.into_iter().map(|(file, kind)| NestedFile { path: file.path.into(), kind });
            Ok(NestedFiles { read: read.collect(), passed_over: inventory.passed_over, doubtful })
        })
    }

    /// The same for a query of the records, which a doubt stops.
    pub fn to_read(storage: &Storage, paths: &[String], accepted: &[Doubt]) -> Result<Arc<Self>> {
        let files = NestedFiles::of(storage, paths)?;
        if let Some(file) = files.doubtful.first().filter(|_| !accepted.contains(&Doubt::SkippedFile)) {
            bail!("{}: {}.", file.path, file.doubt("records"));
        }
        ensure!(!files.read.is_empty(), "{}: found no files of {FORMATS}", paths.join(", "));
        Ok(files)
    }
}

/// A file goes by its name or, where that says nothing, by its first bytes.
fn claim(storage: &Storage, file: &Listed) -> Result<Claim<TableKind>> {
    match TableKind::by_name(&file.path).or_else(|| TableKind::by_content(storage, &file.path)) {
        Some(kind @ (TableKind::Parquet | TableKind::Arrow | TableKind::Json)) => Ok(Claim::Own(kind)),
        _ if matches!(storage.size(&file.path), Ok(0)) => Ok(Claim::Other("it is empty")),
        _ if file.directory.is_none() => bail!("it is not {FORMATS}"),
        _ if storage.read(&file.path).is_err() => Ok(Claim::Other("it cannot be opened")),
        _ => Ok(Claim::Other("it is not Parquet, Arrow, JSON or JSON Lines")),
    }
}
