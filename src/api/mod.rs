//! What a subject offers and a host consumes.

mod arguments;
mod file_system;
pub mod limits;
pub mod panics;
pub mod quote;
pub mod rows;
mod scalar;
mod script;
mod subject;
mod table;
mod value;

pub use arguments::{Arguments, Parameter, Selection, paths};
pub use file_system::{File, FileSystem, Files, MISSING};
pub use panics::contain;
pub use scalar::{Body, Prepared, Scalar, Usage};
pub use script::Script;
pub(crate) use script::{script, scripts};
pub use subject::{Relation, Subject};
pub use table::{Cells, Cursor, Function, Heading, Scan, Table};
pub use value::{Type, Value, quoted};
