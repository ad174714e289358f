//! Tables as model input: fitted encodings, and schemas for vectors.
//!
//! The rules are here, in plain Rust. Scanning is left to the database, through the queries that `sql` writes.

mod categories;
mod document;
mod encoder;
mod fit;
mod model;
mod schema;
mod spec;
pub mod sql;

pub use categories::Categories;
pub use document::Document;
pub use encoder::{Column, parse_number};
pub use fit::{State, Statistics};
pub use model::Model;
pub use schema::{Attribute, Schema};
pub use spec::Spec;
