//! Which files of a source hold nested records.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::api::{Arguments, Doubt, Parameter, Type, Value, quote};
use crate::files::scan::{Claim, Inventory, Listed, PassedOver};
use crate::files::{Storage, TableKind, existing, file_name, folder_of, join};

const FORMATS: &str = "Parquet, Arrow, JSON or JSON Lines";

pub const BESIDE: Parameter = Parameter { name: "beside", ty: || Type::Text };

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

/// A source, with the options that say how to read it.
pub struct NestedSource {
    pub paths: Vec<String>,
    pub ignores_errors: bool,
    /// The name of the file, in each file's own folder, whose one record is the parent of that file's records.
    pub beside: Option<String>,
    accepted: Vec<Doubt>,
}

impl NestedSource {
    pub fn of(arguments: &Arguments) -> Result<Self> {
        Ok(NestedSource {
            paths: arguments.source.clone(),
            ignores_errors: arguments.flag(Parameter::IGNORE_ERRORS)?,
            beside: arguments.get(BESIDE, Value::text)?.map(String::from),
            accepted: arguments.accepted()?,
        })
    }

    /// A folder or an archive stands for all files below it that are in one of the formats.
    pub fn files(&self, storage: &Storage) -> Result<Arc<NestedFiles>> {
        let list = || {
            let claim = |file: &Listed| match &self.beside {
                Some(beside) if file_name(&file.path) == file_name(beside) => Ok(Claim::Other("beside names it")),
                _ => claim(storage, file),
            };
            let inventory = Inventory::take(storage, &self.paths, claim)?;
            let is_own = |file: &Listed| matches!(claim(file), Ok(Claim::Own(_)));
            let doubtful: Vec<PassedOver> = inventory.doubtful(storage, is_own).into_iter().cloned().collect();
            let read = inventory.read.into_iter().map(|(file, kind)| NestedFile { path: file.path.into(), kind });
            Ok(NestedFiles { read: read.collect(), passed_over: inventory.passed_over, doubtful })
        };
        let files = storage.once(&format!("{:?} {:?}", self.paths, self.beside), list);
        files.map_err(|error| self.with_advice_on_tables(storage, error))
    }

    /// For a query of the records, which a doubt stops.
    pub fn files_to_read(&self, storage: &Storage) -> Result<Vec<NestedFile>> {
        let files = self.files(storage)?;
        if let Some(file) = files.doubtful.first().filter(|_| !self.accepted.contains(&Doubt::SkippedFile)) {
            bail!("{}: {}.", file.path, file.doubt("records"));
        }
        ensure!(!files.read.is_empty(), "{}: found no files of {FORMATS}", self.paths.join(", "));
        Ok(files.read.clone())
    }

    /// The file that `beside` names for this one, whether it is there or not.
    pub fn file_beside(&self, path: &str) -> Option<NestedFile> {
        let name = self.beside.as_ref()?;
        let path = if path.contains('/') { join(folder_of(path), name) } else { name.clone() };
        Some(NestedFile { kind: TableKind::by_name(&path).unwrap_or(TableKind::Json), path: path.into() })
    }

    fn with_advice_on_tables(&self, storage: &Storage, error: anyhow::Error) -> anyhow::Error {
        let [name] = &self.paths[..] else { return error };
        let may_be_a_table = name.chars().all(|sign| sign.is_alphanumeric() || "_.".contains(sign));
        if !may_be_a_table || TableKind::by_name(name).is_some() || existing(storage, name).is_some() {
            return error;
        }
        let file = quote::text(&format!("{name}.parquet"));
        anyhow::anyhow!(
            "{error:#}. Nested records are read from files. If it is a table, run COPY {name} TO {file} and name that \
             file, or in Python give the table itself to iter_expand.nested"
        )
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
