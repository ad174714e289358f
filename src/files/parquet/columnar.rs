//! One leaf of some rows, with the lists around it.

use parquet::data_type::ByteArray;

#[derive(Default)]
pub struct Columnar {
    /// For each level of lists, outermost first: where each list starts in the next level, and where the last ends.
    pub offsets: Vec<Vec<u32>>,
    /// For each level and then for the items, the positions that are NULL, in ascending order.
    pub nulls: Vec<Vec<u32>>,
    /// One for each position, also for those that are NULL.
    pub items: Items,
}

#[derive(Default)]
pub enum Items {
    /// Only the lengths of the lists were asked for.
    #[default]
    Unread,
    Wholes(Vec<i64>),
    Reals(Vec<f64>),
    Texts(Vec<ByteArray>),
}
