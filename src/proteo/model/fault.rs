//! What is wrong with a run or a file, and where.

use std::fmt;
use std::sync::Arc;

use crate::api::{Doubt, Fatal};

#[derive(Clone, Debug)]
pub struct Fault {
    /// The `check_name` under which `check_runs` lists it.
    pub check: &'static str,
    pub group: Option<usize>,
    pub detail: String,
}

impl Fault {
    /// Of a run that `repair` leaves out.
    pub const WITHHELD: &str = "withheld";
    /// Of a file that holds something other than Proteo's runs.
    pub const NO_RUNS: &str = "no_runs";
    /// Of a cell of the user's own that cannot be read. It costs that cell, never the run.
    pub const OWN_COLUMN: &str = "unreadable_column";
    /// Of a repetition that a job is still writing.
    pub const UNFINISHED: &str = "unfinished";
    /// Of a set that has group files only, as it has until its first repetition ends.
    pub const NO_GLOBAL: &str = "no_global_file";
    /// Of runs whose times show that they have the blocks of other runs.
    pub const MISPAIRED: &str = Doubt::MispairedRepetitions.name();
    /// Of the runs of a set that `repair` may be able to pair.
    pub const BLOCK_COUNT: &str = "block_count";

    /// The error as the fault of a run or a file, unless it is one that must end the query.
    pub fn unless_fatal(error: anyhow::Error) -> anyhow::Result<Self> {
        if Fatal::caused(&error) { Err(error) } else { Ok(error.into()) }
    }

    pub fn new(check: &'static str, detail: impl Into<String>) -> Self {
        Fault { check, group: None, detail: detail.into() }
    }

    pub fn in_group(self, group: usize) -> Self {
        Fault { group: Some(group), ..self }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.detail)
    }
}

impl std::error::Error for Fault {}

/// An error that is no `Fault` already is listed as `unreadable`.
impl From<anyhow::Error> for Fault {
    fn from(error: anyhow::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Fault::new("unreadable", format!("{error:#}")))
    }
}

/// A run that cannot be expanded, or a file whose runs cannot even be counted.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub filename: Arc<str>,
    pub run_id: Option<i64>,
    /// At least one.
    pub faults: Vec<Fault>,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let fault = &self.faults[0];
        f.write_str(&self.filename)?;
        if let Some(run) = self.run_id {
            write!(f, ", run {run}")?;
        }
        if let Some(group) = fault.group {
            write!(f, ", group {group}")?;
        }
        write!(f, ": {}.", fault.detail.trim_end_matches('.'))
    }
}

impl std::error::Error for Rejection {}
