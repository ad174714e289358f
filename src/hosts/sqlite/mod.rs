//! The SQLite host: table functions as virtual tables, and the relations that have a function as views.

mod cursor;
mod load;
mod plan;
mod shape;
mod statements;
mod table;
mod values;

pub use load::register;
