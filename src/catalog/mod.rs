//! The subjects as SQL sees them: their views and macros, and the reference to everything.

mod call;
mod definitions;
mod macros;
mod reference;
mod subjects;
mod views;

pub use definitions::sqlite_views;
pub use macros::macro_creation;
pub use subjects::Catalog;
pub use views::views;

use crate::api::Scalar;

/// Every scalar function, those behind the catalog's own macros included.
pub fn scalars(catalog: Catalog) -> Vec<Scalar> {
    catalog
        .scalars()
        .chain(definitions::scalars(catalog))
        .chain(reference::scalars(catalog))
        .chain([macros::query_of_stub(catalog)])
        .collect()
}
