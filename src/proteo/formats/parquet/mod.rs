//! Parquet runs tables.
//!
//! ```text
//! footer -> pages -> levels -> nesting -> leaf -> Columnar      lists of plain numbers or texts: nearly everything
//!                 -> by_arrow                                   any other type
//! ```
//!
//! The library's own reader holds all metadata in memory, decodes every value that it passes, and trusts counts of
//! rows that some writers got wrong. So its codecs and decoders are used, and the steps between them are here.

mod by_arrow;
mod footer;
mod leaf;
mod levels;
mod nesting;
mod pages;
mod reader;
mod thrift;

pub use reader::Parquet;
