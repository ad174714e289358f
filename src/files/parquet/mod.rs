//! Parquet files, a row group and a leaf at a time.
//!
//! ```text
//! footer -> pages -> levels -> nesting -> leaf -> Columnar      lists of plain numbers or texts: nearly everything
//!                 -> values ------------>
//!                 -> by_arrow                                   any other type
//! ```
//!
//! The library's own reader holds all metadata in memory, decodes every value that it passes, and trusts counts of
//! rows that some writers got wrong. So its codecs and its decoders of rare encodings are used, and the rest is here.

mod buffer;
mod by_arrow;
mod columnar;
mod footer;
mod hybrid;
mod leaf;
mod levels;
mod nesting;
mod pages;
mod thrift;
mod values;

pub use by_arrow::ArrowColumns;
pub use columnar::{Columnar, Items};
pub use footer::{Chunk, Footer, NotParquet, RowGroup};
pub use leaf::{Leaf, LeafReader};
pub use pages::Pages;
