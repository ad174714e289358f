//! The shape of all records of a source.

use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashSet;

use super::declared::shape_of_table;
use super::files::NestedFile;
use super::json::{JsonRecords, shape_of};
use super::open::NestedReader;
use super::path::PathStep;
use super::shape::Shape;
use crate::api::contain;
use crate::files::Storage;
use crate::files::scan::json_records::Piece;
use crate::files::spelling::Spelling;
use crate::files::threads::{cores, in_shares};

/// Each thread that works out shapes gets about this much JSON at a time.
const SHARE_BYTES: usize = 4 << 20;
const MOST_THREADS: usize = 8;

#[derive(Default)]
pub struct Outline {
    pub shape: Shape,
    /// Of the schemas that went into the shape. A file with any other cannot be read by it.
    pub stamps: HashSet<u64>,
    /// Roughly how many parts threads can share, and how many rows the longest column has.
    pub parts: usize,
    pub rows: u64,
}

/// The keys that `path` expands are not kept apart, as there may be millions.
pub fn outline(storage: &Storage, files: &[NestedFile], path: &[PathStep], ignores_errors: bool) -> Result<Outline> {
    let mut survey = Survey { outline: Outline::default(), path, pending: Vec::new(), bytes: 0 };
    for file in files {
        let named = || file.path.clone();
        match NestedReader::unless_ignored(storage, file, ignores_errors).with_context(named)? {
            None => {}
            Some(NestedReader::Json(records)) => survey.add_json(records, &file.path)?,
            Some(table) => {
                survey.finish_pending()?;
                contain(|| survey.add_declared(&table)).with_context(named)?;
            }
        }
    }
    survey.finish_pending()?;
    Ok(survey.outline)
}

struct Survey<'a> {
    outline: Outline,
    path: &'a [PathStep],
    /// JSON that has been read and not yet looked at, and its size.
    pending: Vec<(Arc<str>, Piece)>,
    bytes: usize,
}

impl Survey<'_> {
    fn add_declared(&mut self, table: &NestedReader) -> Result<()> {
        let Outline { shape, stamps, parts, rows } = &mut self.outline;
        let is_new = table.stamp().is_some_and(|stamp| stamps.insert(stamp));
        match table {
            NestedReader::Arrow(messages) => {
                *parts += messages.blocks.len();
                *rows += messages.file.size() / 8;
                if is_new {
                    shape.unite(shape_of_table(&messages.schema, &mut Spelling::of_arrow));
                }
            }
            NestedReader::Parquet(parquet) => {
                *parts += parquet.footer.groups.len() + (parquet.footer.file.size() >> 22) as usize;
                *rows += parquet.most_values()?;
                let mut spellings = parquet.footer.spellings.iter();
                if is_new {
                    shape.unite(shape_of_table(&parquet.schema, &mut |_| *spellings.next()?));
                }
            }
            NestedReader::Json(_) => {}
        }
        Ok(())
    }

    fn add_json(&mut self, mut records: JsonRecords, file: &Arc<str>) -> Result<()> {
        while let Some(piece) = records.next().with_context(|| file.clone())? {
            self.outline.parts += 1;
            self.outline.rows += piece.text.len() as u64 / 50;
            self.bytes += piece.text.len();
            self.pending.push((file.clone(), piece));
            if self.bytes >= SHARE_BYTES * threads() {
                self.finish_pending()?;
            }
        }
        Ok(())
    }

    /// Only the host's own thread may read files, so the others just parse.
    fn finish_pending(&mut self) -> Result<()> {
        let pending = std::mem::take(&mut self.pending);
        let path = self.path;
        let threads = threads().min(1 + std::mem::take(&mut self.bytes) / (64 << 10));
        for shape in in_shares(&pending, threads, |share| shape_of_all(share, path))? {
            self.outline.shape.unite(shape);
        }
        Ok(())
    }
}

fn threads() -> usize {
    cores().min(MOST_THREADS)
}

fn shape_of_all(pieces: &[(Arc<str>, Piece)], path: &[PathStep]) -> Result<Shape> {
    let mut all = Shape::default();
    for (file, piece) in pieces {
        all.unite(contain(|| shape_of(piece, path)).with_context(|| file.clone())?);
    }
    Ok(all)
}
