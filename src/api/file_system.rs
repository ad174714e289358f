//! The files that a host lets us read. Subjects reach them through `files::Storage`.

use std::sync::Arc;
use std::time::SystemTime;
use std::{fmt, io};

use anyhow::{Result, bail};

/// The error that every file system gives for a file that is not there.
#[derive(Debug)]
pub struct Missing;

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("No such file or directory")
    }
}

impl std::error::Error for Missing {}

/// The settings of a host that say where a path leads.
pub const SETTINGS: [&str; 2] = ["home_directory", "file_search_path"];

/// What is at a path, once any link has been followed.
#[derive(Clone, Copy)]
pub struct Stat {
    pub kind: PathKind,
    pub is_link: bool,
    pub version: FileVersion,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PathKind {
    File,
    Folder,
    /// Reading it waits for a writer, and can be done only once.
    Pipe,
}

/// Which file it is, and when it was last written to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileVersion {
    pub identity: [u64; 2],
    /// `None` for a pipe, which is written to all the time.
    pub written: Option<SystemTime>,
}

pub trait FileSystem: Send + Sync {
    /// Tells the connection that these files are read for from every other one that is open.
    fn connection(&self) -> usize;

    /// Every failure but `Missing` is `Fatal`.
    fn open(&self, path: &str) -> Result<Arc<dyn File>>;

    /// Fails if the host's settings keep `directory` from the user. Nothing is listed without asking.
    fn permit_listing(&self, directory: &str) -> Result<()>;

    /// The names in a directory, in no order. The caller has asked `permit_listing`.
    fn list(&self, directory: &str) -> io::Result<Vec<String>>;

    /// `None` where nothing is, and for a remote path. It ignores the host's settings, so the user may learn what it
    /// says only after `open` or `permit_listing` has succeeded.
    fn stat(&self, path: &str) -> Option<Stat>;

    /// One of `SETTINGS`, if the host has it and it is set.
    fn setting(&self, _name: &str) -> Option<String> {
        None
    }

    fn remote_glob(&self, pattern: &str) -> Result<Vec<String>> {
        bail!(
            "this DuckDB lets no extension list remote files. Let it list them for you: \
             SET VARIABLE files = (SELECT list(file) FROM glob({})); then give getvariable('files') as the source",
            super::quote::text(pattern)
        )
    }
}

pub type Files = Arc<dyn FileSystem>;

pub trait File: Send + Sync {
    /// The size in bytes when the file was opened.
    fn size(&self) -> u64;

    /// A read that starts where the last one ended does not seek, so that it works on a pipe. Errors are `Fatal`.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Whether each read is a request over a network, so that a few large reads beat many small ones.
    fn is_remote(&self) -> bool {
        false
    }

    /// Whether the file is known to have been written to since it was opened.
    fn was_touched(&self) -> bool {
        false
    }
}
