//! What the text tables share: they are read from the start, a record at a time, and declare no types.

use std::io::Read;
use std::ops::Range;

use anyhow::{Result, ensure};

use super::format::{Format, Narrow, Reader, Request, Survey};
use super::row::{NamedRows, is_extra, type_of};
use crate::api::{Fatal, Type, Value, limits};
use crate::files::Storage;
use crate::proteo::model::{Batch, Field};

pub trait Records: Send {
    /// Moves to the next record, if there is one.
    fn advance(&mut self) -> Result<bool>;

    /// The current record as a struct of the cells that `wanted` gives a type for. An error spoils only this record.
    fn record(&self, wanted: &dyn Fn(&str) -> Option<Type>) -> Result<Value<'static>>;
}

pub struct TextTable {
    pub name: &'static str,
    pub records: fn(&Storage, &str) -> Result<Box<dyn Records>>,
}

const START_BYTES: usize = 1 << 16;

/// Without its zeros: UTF-16 is refused, which must not pass for a file without runs.
fn start_of(storage: &Storage, path: &str) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    storage.read(path)?.0.take(START_BYTES as u64).read_to_end(&mut start)?;
    start.retain(|&byte| byte != 0);
    Ok(start)
}

/// Whether the start of a text names a column that only runs have.
pub fn mentions_runs(storage: &Storage, path: &str) -> Result<bool> {
    let mut start = start_of(storage, path)?;
    start.make_ascii_lowercase();
    let is_there = |field: &Field| memchr::memmem::find(&start, field.name().to_ascii_lowercase().as_bytes()).is_some();
    // In JSON, the times of a long first run may fill all of that before any other key comes.
    let is_long_run = start.len() == START_BYTES && !start.contains(&b'\n') && Field::TIMES.iter().any(is_there);
    Ok(is_long_run || is_there(&Field::TotalGroups))
}

impl Format for TextTable {
    fn name(&self) -> &'static str {
        self.name
    }

    fn survey(&self, storage: &Storage, path: &str) -> Result<Survey> {
        let stamp = storage.size(path)?;
        let mut records = (self.records)(storage, path)?;
        let mut runs = 0;
        while records.advance()? {
            runs += 1;
        }
        Ok(Survey { parts: vec![runs], stamp, history: None })
    }

    fn glance(&self, storage: &Storage, path: &str) -> Result<Option<u64>> {
        (self.records)(storage, path)?;
        storage.size(path).map(Some)
    }

    fn open(&self, storage: &Storage, path: &str, request: &Request) -> Result<(Box<dyn Reader>, u64)> {
        let rows = NamedRows::new(request.clone());
        Ok((
            Box::new(RecordReader {
                records: (self.records)(storage, path)?,
                request: request.clone(),
                rows,
                next: 0,
                has_ended: false,
            }),
            storage.size(path)?,
        ))
    }

    fn extras(&self, storage: &Storage, path: &str) -> Result<Vec<(String, Type)>> {
        let mut records = (self.records)(storage, path)?;
        let mut extras = Vec::<(String, Type)>::new();
        while records.advance()? {
            let Ok(Value::Struct(cells)) = records.record(&|name| is_extra(name).then_some(Type::Any)) else {
                continue;
            };
            for (name, cell) in cells {
                match extras.iter_mut().find(|(known, _)| *known == name) {
                    Some((_, ty)) => *ty = type_of(&cell).unify(ty.clone()),
                    None => extras.push((name.into(), type_of(&cell))),
                }
                ensure!(extras.len() <= limits::COLUMNS, "more columns than the limit of {}", limits::COLUMNS);
            }
        }
        Ok(extras)
    }

    fn is_stray(&self, storage: &Storage, path: &str) -> bool {
        // A crash leaves a file empty, or full of zeros.
        let has_text = start_of(storage, path).is_ok_and(|start| !start.trim_ascii().is_empty());
        has_text && mentions_runs(storage, path).is_ok_and(|mentions| !mentions)
    }
}

struct RecordReader {
    records: Box<dyn Records>,
    request: Request,
    rows: NamedRows,
    next: usize,
    has_ended: bool,
}

impl Reader for RecordReader {
    fn read(&mut self, runs: Range<usize>, batch: &mut Batch, _: Narrow) -> Result<()> {
        let Request { fields, extras, .. } = &self.request;
        let wanted = |name: &str| {
            let extra =
                extras.iter().flatten().find(|(extra, _)| extra.eq_ignore_ascii_case(name)).map(|(_, ty)| ty.clone());
            let is_read = |field: &Field| fields.has(*field) || (fields.has_counts() && Field::TIMES.contains(field));
            extra.or_else(|| Field::named(name).filter(is_read).map(Field::ty))
        };
        for (index, run) in runs.enumerate() {
            while self.next <= run && !self.has_ended {
                self.has_ended = !self.records.advance()?;
                self.next += 1;
            }
            ensure!(!self.has_ended || self.request.is_open_ended, Fatal::Changed);
            if self.has_ended {
                break;
            }
            batch.add_runs(1);
            match self.records.record(&wanted) {
                Ok(row) => self.rows.add(batch, index, row),
                Err(error) => batch.reject(index, error.into()),
            }
            if batch.is_full() {
                break;
            }
        }
        Ok(())
    }
}
