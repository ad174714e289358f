//! The failures that say nothing of the data, and that no option may therefore pass over.

use std::fmt;
use std::io;

#[derive(Debug)]
pub enum Fatal {
    /// The host or the operating system could not deliver a file.
    Access(String),
    Changed,
    /// With where it happened.
    Panic(String),
}

impl Fatal {
    /// Whether this is among the causes, also inside an I/O error that a decoder passed on.
    pub fn caused(error: &anyhow::Error) -> bool {
        error.chain().any(|cause| match cause.downcast_ref::<io::Error>() {
            Some(error) => error.get_ref().is_some_and(|inner| inner.is::<Fatal>()),
            None => cause.is::<Fatal>(),
        })
    }
}

impl fmt::Display for Fatal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Fatal::Access(message) | Fatal::Panic(message) => f.write_str(message),
            Fatal::Changed => f.write_str("the file changed while it was being read; run the query again"),
        }
    }
}

impl std::error::Error for Fatal {}

impl From<Fatal> for io::Error {
    fn from(fatal: Fatal) -> Self {
        io::Error::other(fatal)
    }
}
