//! Tables as model input: fitted encodings, and schemas for vectors.
//!
//! The rules are here, in plain Rust. Scanning is left to the database, through the queries that `sql` writes.

mod arff;
mod arff_tokens;
mod categories;
mod document;
mod encoder;
mod fit;
mod model;
mod names;
mod queries;
mod read_arff;
mod scalars;
mod schema;
mod spec;

use crate::api::{Subject, scripts};

pub const SUBJECT: Subject = Subject {
    name: "encode",
    scalars: scalars::scalars,
    functions: &[&read_arff::FUNCTION],
    macros: scripts!("encode":
        encode_fit, encode_partial, encode_merge, encode_apply, encode_decode,
        infer_schema, to_vectors, from_vectors, batches,
    ),
    ..Subject::EMPTY
};
