//! JSON is read twice: for the shape of all its records, and then for the values that a query uses.

mod keys;
mod lenient;
mod records;
mod shred;
mod survey;

pub use records::JsonRecords;
pub use shred::shred;
pub use survey::shape_of;
