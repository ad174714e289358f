//! Pickled DataFrames of runs, read without Python and without calling anything.
//!
//! ```text
//! machine   the opcodes, into a heap of inert objects: a call is only noted
//! frame     pandas' blocks and arrays among those, as columns
//! cells     Python's and NumPy's objects in a column, as values
//! ```

mod cells;
mod frame;
mod heap;
mod machine;
mod numpy;
mod pyarrow;
mod reader;
mod series;

pub use reader::Pickle;
