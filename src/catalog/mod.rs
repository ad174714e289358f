//! The subjects as SQL sees them: their views and macros, and the reference to everything.

mod macros;
mod reference;
mod subjects;
mod views;

pub use macros::macro_definitions;
pub use subjects::Catalog;
pub use views::sqlite_views;

use crate::api::Scalar;

/// Those of the subjects, and those behind the catalog's own macros.
pub fn scalars(catalog: Catalog) -> Vec<Scalar> {
    let of_subjects = catalog.0.iter().flat_map(|subject| (subject.scalars)());
    of_subjects.chain(views::scalars(catalog)).chain(reference::scalars(catalog)).collect()
}
