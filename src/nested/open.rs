//! Opening one file of nested records.

use std::hash::BuildHasher;

use anyhow::{Result, bail};
use foldhash::fast::FixedState;

use super::files::NestedFile;
use super::json::JsonRecords;
use super::parquet::ParquetFile;
use crate::api::{Fatal, contain};
use crate::files::ipc::Messages;
use crate::files::{Storage, TableKind};

pub enum NestedReader {
    Parquet(ParquetFile),
    Arrow(Messages),
    Json(JsonRecords),
}

impl NestedReader {
    /// With `ignores_errors`, JSON leaves out its damaged records.
    pub fn of(storage: &Storage, file: &NestedFile, ignores_errors: bool) -> Result<Self> {
        contain(|| match file.kind {
            TableKind::Parquet => Ok(NestedReader::Parquet(ParquetFile::open(storage, &file.path)?)),
            TableKind::Arrow => Ok(NestedReader::Arrow(Messages::open(storage, &file.path)?)),
            TableKind::Json => Ok(NestedReader::Json(JsonRecords::open(storage, &file.path, ignores_errors)?)),
            _ => bail!("it is not Parquet, Arrow or JSON"),
        })
    }

    /// The same, but `None` for a file that cannot be opened, if errors are ignored.
    pub fn unless_ignored(storage: &Storage, file: &NestedFile, ignores_errors: bool) -> Result<Option<Self>> {
        match NestedReader::of(storage, file, ignores_errors) {
            Err(error) if ignores_errors && !error.is::<Fatal>() => Ok(None),
            opened => opened.map(Some),
        }
    }

    /// A hash of the columns that it declares. JSON declares none.
    pub fn stamp(&self) -> Option<u64> {
        match self {
            NestedReader::Parquet(file) => Some(FixedState::default().hash_one((&file.schema, &file.footer.spellings))),
            NestedReader::Arrow(messages) => Some(FixedState::default().hash_one(messages.schema.fields())),
            NestedReader::Json(_) => None,
        }
    }
}
