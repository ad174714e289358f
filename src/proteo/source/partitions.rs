//! Folders such as `site=north`, which give all the runs below them one more column.

use crate::api::widening::widened;
use crate::api::{Type, Value};
use crate::files::{partition_value, partitions};
use crate::proteo::formats::format::Request;
use crate::proteo::formats::row::{is_extra, type_of};
use crate::proteo::model::{Batch, Field, Fields};

/// The columns that the folders above one file give. Of two folders of one name, the inner counts.
pub struct Constants(Vec<(String, Value<'static>)>);

impl Constants {
    pub fn of(path: &str) -> Self {
        let mut constants: Vec<(String, _)> = Vec::new();
        for (name, text) in partitions(path) {
            constants.retain(|(outer, _)| !outer.eq_ignore_ascii_case(name));
            constants.push((name.into(), text.map(partition_value).unwrap_or_default()));
        }
        Constants(constants)
    }

    pub fn of_fields(&self) -> impl Iterator<Item = (Field, &Value<'static>)> {
        self.0.iter().filter_map(|(name, cell)| Some((Field::named(name).filter(|field| field.depth() == 0)?, cell)))
    }

    pub fn fields(&self) -> Fields {
        self.of_fields().fold(Fields::default(), |fields, (field, _)| fields.with(&[field]))
    }

    /// Those that are no field.
    pub fn extras(self) -> impl Iterator<Item = (String, Type)> {
        let own = self.0.into_iter().filter(|(name, _)| Field::named(name).is_none() && is_extra(name));
        own.map(|(name, cell)| (name, type_of(&cell)))
    }

    /// A stored value comes first.
    pub fn supply(&self, batch: &mut Batch, request: &Request) {
        for (field, cell) in self.of_fields().filter(|(field, _)| request.fields.has(*field)) {
            batch.supply(field, cell);
        }
        for (extra, wanted) in request.extras.iter().enumerate() {
            let Some((name, ty)) = wanted else { continue };
            let Some((_, cell)) = self.0.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)) else { continue };
            // A stored column of another type has no room for it.
            if *ty == Type::Text || widened(&type_of(cell), ty).as_ref() == Some(ty) {
                batch.supply_extra(extra, &cell.clone().widen(ty));
            }
        }
    }
}
