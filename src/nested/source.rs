//! The shape of all records of a source.

use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result};
use arrow::datatypes::{DataType, Field, Schema};

use super::files::NestedFile;
use super::json::shape_of;
use super::parquet::ParquetFile;
use super::shape::Shape;
use crate::api::contain;
use crate::files::ipc::Messages;
use crate::files::scan::json_records::{JsonPieces, Piece};
use crate::files::spelling::Spelling;
use crate::files::{Storage, TableKind};

/// Each thread that works out shapes gets about this much JSON at a time.
const SHARE_BYTES: usize = 4 << 20;
const MOST_THREADS: usize = 8;

pub struct Outline {
    pub shape: Shape,
    /// Roughly how many parts threads can share, and how many rows the longest column has.
    pub parts: usize,
    pub rows: u64,
}

pub fn outline(storage: &Storage, files: &[NestedFile]) -> Result<Outline> {
    let mut survey =
        Survey { outline: Outline { shape: Shape::default(), parts: 0, rows: 0 }, pending: Vec::new(), bytes: 0 };
    for file in files {
        match file.kind {
            TableKind::Json => survey.add_json(storage, &file.path)?,
            _ => {
                survey.finish_pending()?;
                let shape = contain(|| survey.declared(storage, file)).with_context(|| file.path.clone())?;
                survey.outline.shape.unite(shape, "")?;
            }
        }
    }
    survey.finish_pending()?;
    Ok(survey.outline)
}

/// The records of a table, as one struct.
pub fn as_field(schema: &Schema) -> Field {
    Field::new("", DataType::Struct(schema.fields().clone()), false)
}

struct Survey {
    outline: Outline,
    /// JSON that has been read and not yet looked at, and its size.
    pending: Vec<(Arc<str>, Piece)>,
    bytes: usize,
}

impl Survey {
    fn declared(&mut self, storage: &Storage, file: &NestedFile) -> Result<Shape> {
        if file.kind == TableKind::Arrow {
            let messages = Messages::open(storage, &file.path)?;
            self.outline.parts += messages.blocks.len();
            self.outline.rows += messages.file.size() / 8;
            return Shape::of_arrow(&as_field(&messages.schema), &file.path, &mut Spelling::of_arrow);
        }
        let parquet = ParquetFile::open(storage, &file.path)?;
        self.outline.parts += parquet.footer.groups.len() + (parquet.footer.file.size() >> 22) as usize;
        self.outline.rows += parquet.most_values()?;
        let mut spellings = parquet.footer.spellings.iter();
        Shape::of_arrow(&as_field(&parquet.schema), &file.path, &mut |_| *spellings.next()?)
    }

    fn add_json(&mut self, storage: &Storage, path: &Arc<str>) -> Result<()> {
        let mut pieces = JsonPieces::open(storage, path).with_context(|| path.clone())?;
        while let Some(piece) = pieces.next().with_context(|| path.clone())? {
            self.outline.parts += 1;
            self.outline.rows += piece.text.len() as u64 / 50;
            self.bytes += piece.text.len();
            self.pending.push((path.clone(), piece));
            if self.bytes >= SHARE_BYTES * threads() {
                self.finish_pending()?;
            }
        }
        Ok(())
    }

    /// Only the host's own thread may read files, so the others just parse.
    fn finish_pending(&mut self) -> Result<()> {
        let pending = std::mem::take(&mut self.pending);
        let threads = threads().min(1 + std::mem::take(&mut self.bytes) / (64 << 10));
        let mut shares = pending.chunks(pending.len().div_ceil(threads).max(1));
        let own = shares.next().unwrap_or_default();
        let shapes = thread::scope(|scope| -> Result<Vec<Result<Shape>>> {
            let spawn = |share| thread::Builder::new().spawn_scoped(scope, move || shape_of_all(share));
            let helpers = shares.map(spawn).collect::<std::io::Result<Vec<_>>>()?;
            let others = helpers
                .into_iter()
                .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            Ok([shape_of_all(own)].into_iter().chain(others).collect())
        })?;
        shapes.into_iter().try_for_each(|shape| self.outline.shape.unite(shape?, ""))
    }
}

fn threads() -> usize {
    static THREADS: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS));
    *THREADS
}

fn shape_of_all(pieces: &[(Arc<str>, Piece)]) -> Result<Shape> {
    let mut all = Shape::default();
    for (path, piece) in pieces {
        let mut shape = contain(|| shape_of(piece)).with_context(|| path.clone())?;
        shape.found_in(path);
        all.unite(shape, "")?;
    }
    Ok(all)
}
