//! What a subject offers and a host consumes.

mod arguments;
pub mod cells;
mod doubts;
pub mod expression;
mod failure;
mod file_system;
pub mod limits;
pub mod panics;
pub mod quote;
pub mod rows;
mod scalar;
mod script;
mod selection;
mod statement;
mod subject;
mod table;
#[cfg(test)]
pub mod testing;
mod types;
mod value;
pub mod widening;

pub use arguments::{Arguments, Parameter, paths};
pub use cells::{Cells, NO_ITEM, Repeats};
pub use doubts::Doubt;
pub use failure::Fatal;
pub use file_system::{File, FileSystem, FileVersion, Files, Missing, PathKind, SETTINGS, Stat};
pub use panics::contain;
pub use scalar::{ArgumentRows, Body, Caller, Prepared, Results, Scalar, Usage};
pub use script::{Script, ViewOption};
pub(crate) use script::{script, scripts};
pub use selection::{Admitted, Condition, Selection, overlaps};
pub use statement::{Statement, locked};
pub use subject::{Relation, Stored, Subject, Variation};
pub use table::{Cursor, Function, Heading, Scan, Table, row_key};
pub use types::{Kept, Type};
pub use value::{Value, quoted};
