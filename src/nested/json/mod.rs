//! JSON is read twice: for the shape of all its records, and then for the values that a query uses.

mod keys;
mod shred;
mod survey;

pub use shred::shred;
pub use survey::shape_of;
