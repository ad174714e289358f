//! The model: a run, its process groups and resizes, and the segments of its iterations.
//!
//! It knows no file format and no database.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::fault::Rejection;
use super::record::{Fields, Record};
use super::validate;

/// A record that is valid in the fields that were read, so that indexing them cannot go out of range.
pub struct Run {
    /// The run's position in its source.
    pub id: i64,
    pub filename: Arc<str>,
    record: Record,
    cumulative_times: OnceLock<Vec<f64>>,
}

impl Run {
    pub fn new(id: i64, filename: Arc<str>, record: Record, read: Fields) -> Result<Self, Rejection> {
        let faults = validate::faults(&record, read);
        if faults.is_empty() {
            Ok(Run { id, filename, record, cumulative_times: OnceLock::new() })
        } else {
            Err(Rejection { filename, run_id: Some(id), faults })
        }
    }

    /// The running sum of `T_iter` over the whole run. A missing time adds nothing.
    pub fn cumulative_times(&self) -> &[f64] {
        let add = |sum: &mut f64, time: &f64| {
            *sum += if time.is_nan() { 0.0 } else { *time };
            Some(*sum)
        };
        self.cumulative_times.get_or_init(|| self.t_iter.values.iter().scan(0.0, add).collect())
    }

    pub fn group_count(&self) -> usize {
        self.total_groups as usize
    }
}

impl Deref for Run {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.record
    }
}
