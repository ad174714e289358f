//! File formats. Those of runs each give records to a `Campaign`; the others give job records or ARFF rows.

use std::ops::Range;

use anyhow::Result;

use crate::api::{Files, Type};
use crate::proteo::model::{Fault, Fields, Record};

/// What a query wants of each run.
#[derive(Clone)]
pub struct Request {
    pub fields: Fields,
    /// The user's own columns, by name.
    pub extras: Vec<(String, Type)>,
}

/// A rough size, for the query planner.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub runs: u64,
    pub iterations: u64,
    pub stages: u64,
}

impl Size {
    /// A guess for a file that keeps no counts, from a typical run of 1,000 iterations with 4 stages.
    pub fn of_bytes(bytes: u64) -> Self {
        let iterations = bytes / 40;
        Size { runs: iterations / 1000 + 1, iterations, stages: iterations * 4 }
    }
}

/// What is known of a file before its runs are read.
pub struct Survey {
    /// The number of runs in each stretch that one thread reads at a time.
    pub parts: Vec<usize>,
    /// Differs when the file does.
    pub stamp: u64,
}

pub trait Format: Sync {
    fn survey(&self, files: &Files, path: &str) -> Result<Survey>;

    /// The reader, and the file's stamp as it is now.
    fn open(&self, files: &Files, path: &str, request: &Request) -> Result<(Box<dyn Reader>, u64), Fault>;

    fn size(&self, files: &Files, path: &str) -> Result<Size> {
        Ok(Size::of_bytes(files.open(path)?.size()))
    }

    /// The columns that a file has, if its format lets users add their own.
    fn columns(&self, files: &Files, path: &str) -> Result<Vec<(String, Type)>>;
}

/// The runs of one file. An `anyhow` error leaves the reader unusable; a `Fault` concerns one run only.
pub trait Reader: Send {
    /// Prepares to give these runs, which lie within one part and after all those given so far.
    fn seek(&mut self, runs: Range<usize>) -> Result<()>;

    fn read(&mut self) -> Result<Result<Record, Fault>>;
}
