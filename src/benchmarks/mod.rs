//! The results of seven other benchmark harnesses as tables, and whether they got slower.

mod harnesses;
mod outcome;
mod pass;
mod runs;
mod source;
mod values;

use crate::api::{Subject, scripts};

pub const SUBJECT: Subject = Subject {
    name: "benchmarks",
    functions: &[&values::FUNCTION, &runs::FUNCTION],
    macros: scripts!("benchmarks": bench_compare),
    ..Subject::EMPTY
};
