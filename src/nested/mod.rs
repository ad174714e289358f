//! Anyone's nested records as flat tables.
//!
//! ```text
//! files --outline--> Shape --+-- plan --> a Route for each column
//!                     path --+                 |
//! files --reading--> a Strand for each Route, a batch of records at a time --rows--> windows
//! ```

mod arrays;
mod check;
mod declared;
mod expand;
mod files;
mod form;
mod json;
mod leaves;
mod names;
mod open;
mod outline;
mod parquet;
mod path;
mod paths;
mod place;
mod plan;
mod reading;
mod route;
mod rows;
mod scan;
mod shape;
mod suggest;
mod sweep;

use crate::api::Subject;

pub const SUBJECT: Subject =
    Subject { name: "nested", functions: &[&expand::FUNCTION, &paths::FUNCTION, &check::FUNCTION], ..Subject::EMPTY };
