//! Anyone's nested records as flat tables.
//!
//! ```text
//! files --source--> Shape --+-- plan --> a Route for each column
//!                    path --+                 |
//! files --readers--> a Strand for each Route, a batch of records at a time --rows--> windows
//! ```

mod arrays;
mod expand;
mod files;
mod json;
mod kept;
mod parquet;
mod path;
mod paths;
mod plan;
mod reading;
mod route;
mod rows;
mod shape;
mod source;
mod suggest;

use crate::api::Subject;

pub const SUBJECT: Subject =
    Subject { name: "nested", functions: &[&expand::FUNCTION, &paths::FUNCTION], ..Subject::EMPTY };
