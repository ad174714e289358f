//! A table's rows as a list of structs, for runs that are already in the database.

use super::column::Column;
use super::grain::Grain;
use super::table::Columns;
use super::window::Window;
use super::{common, groups, iterations, parents, progress, resizes, runs, stages, timings};
use crate::api::{Cells, Repeats, Type, Value};
use crate::proteo::model::{Batch, Field};

type Make = fn() -> AsStructs;

/// The scalar function of each relation that views read.
pub const RELATIONS: &[(&str, Make)] = &[
    ("iter_runs_of_run", || AsStructs::new(Grain::Run, runs::columns())),
    ("iter_groups_of_run", || AsStructs::new(Grain::Group, groups::columns())),
    ("iter_filed_groups_of_run", || {
        let mut columns = vec![common::run_id(), common::group_idx(), common::filename()];
        columns.extend(Field::IDENTITY.map(common::of_run));
        AsStructs::new(Grain::Group, columns)
    }),
    ("iter_resizes_of_run", || AsStructs::new(Grain::Resize, resizes::columns())),
    ("iter_parent_groups_of_run", || AsStructs::new(Grain::Resize, parents::columns())),
    ("iter_iterations_of_run", || AsStructs::new(Grain::Iteration, iterations::columns())),
    ("iter_sync_iterations_of_run", || AsStructs::new(Grain::Side { is_async: false }, iterations::columns())),
    ("iter_async_iterations_of_run", || AsStructs::new(Grain::Side { is_async: true }, iterations::columns())),
    ("iter_progress_of_run", || AsStructs::new(Grain::Iteration, progress::columns())),
    ("iter_stages_of_run", || AsStructs::new(Grain::Stage, stages::columns())),
    ("iter_timings_of_run", || AsStructs::new(Grain::Series, timings::columns())),
];

pub struct AsStructs {
    grain: Grain,
    columns: Vec<Column>,
}

impl AsStructs {
    fn new(grain: Grain, columns: impl Into<Columns>) -> Self {
        let Columns { first, last } = columns.into();
        AsStructs { grain, columns: first.into_iter().chain(last).collect() }
    }

    pub fn ty(&self) -> Type {
        Type::Struct(
            self.columns.iter().map(|column| (column.heading.name.clone(), column.heading.ty.clone())).collect(),
        )
        .list()
    }

    pub fn rows(&self, batch: &Batch) -> Value<'static> {
        let mut pieces = Vec::new();
        let mut repeats = Repeats::default();
        self.grain.pieces(batch, 0..batch.count(), &mut pieces);
        pieces.iter().for_each(|piece| repeats.push(self.grain.rows(piece)));
        let window = Window { batch, pieces: &pieces, given: 0, repeats: &repeats };
        let cells: Vec<Cells> = self.columns.iter().map(|column| column.cells(window)).collect();
        let row = |row| {
            Value::tuple(
                cells.iter().zip(&self.columns).map(|(cells, column)| cells.get(row, &column.heading.ty).into_owned()),
            )
        };
        Value::list((0..repeats.rows()).map(row))
    }
}
