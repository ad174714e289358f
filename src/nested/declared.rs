//! The shape that a Parquet or Arrow file declares.

use arrow::datatypes::{DataType, Field, Fields, Schema};

use super::shape::Shape;
use crate::api::{Kept, Type};
use crate::files::arrow_types;
use crate::files::spelling::Spelling;

/// It is asked about each leaf in turn, depth first.
type Speller<'a> = dyn FnMut(&Field) -> Option<Spelling> + 'a;

pub fn shape_of_table(schema: &Schema, spelling: &mut Speller) -> Shape {
    let mut shape = of_struct(schema.fields(), spelling);
    shape.note_twins();
    shape
}

fn of_field(field: &Field, spelling: &mut Speller) -> Shape {
    use DataType::*;
    let mut shape = Shape { is_declared: true, ..Shape::default() };
    match field.data_type() {
        Struct(children) => return of_struct(children, spelling),
        Dictionary(_, values) => return of_field(&field.clone().with_data_type(*values.clone()), spelling),
        RunEndEncoded(_, values) => return of_field(values, spelling),
        Union(choices, _) => choices.iter().for_each(|(_, choice)| shape.unite(of_field(choice, spelling))),
        List(item) | LargeList(item) | FixedSizeList(item, _) | ListView(item) | LargeListView(item) => {
            shape.items = Some(Box::new(of_field(item, spelling)));
        }
        Map(entry, _) => {
            let entries = shape.entries.get_or_insert_default();
            if let Struct(parts) = entry.data_type() {
                entries.iter_mut().zip(parts).for_each(|(own, part)| *own = of_field(part, spelling));
            }
        }
        stored => shape.declared = Some(arrow_types::of_leaf(stored, spelling(field))).filter(|ty| *ty != Type::Any),
    }
    shape
}

fn of_struct(children: &Fields, spelling: &mut Speller) -> Shape {
    let mut shape = Shape { is_declared: true, ..Shape::default() };
    let fields = shape.fields_mut();
    let mut is_variant = false;
    for child in children {
        let mut watching = |leaf: &Field| {
            let found = spelling(leaf);
            is_variant |= matches!(found, Some(Spelling::VariantMetadata)) && !child.data_type().is_nested();
            found
        };
        let position = fields.position(child.name());
        fields.all[position].1.unite(of_field(child, &mut watching));
    }
    if is_variant {
        shape.fields = None;
        shape.declared = Some(Type::Kept(Kept::Json));
    }
    shape
}
