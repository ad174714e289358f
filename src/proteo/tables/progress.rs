//! `progress_expand`: iterations counted and timed across a whole run. A window function would have to sort them all.

use super::column::Column;
use super::grain::Grain;
use super::{common, options, table};
use crate::api::{Cells, Function, Type::*};
use crate::proteo::model::Field;

pub const FUNCTION: Function = Function {
    name: "progress_expand",
    help: "A row for each iteration, counted and timed from the start of its run. The view timeline reads it.",
    example: "FROM progress_expand('examples/sample')",
    options: options::OF_TABLES,
    headings: |arguments| table::headings(columns(), arguments),
    bind: |files, arguments| table::bind(files, arguments, Grain::Iteration, columns()),
    fixed_shapes: &[None],
};

pub(super) fn columns() -> Vec<Column> {
    vec![
        common::run_id(),
        common::group_idx(),
        common::iter_idx(),
        common::phase_idx(),
        common::np(),
        common::nc(),
        common::n_sync(),
        common::is_async(),
        common::t_iter(),
        Column::rowwise("run_iter_idx", Integer, "The iteration's position in its run, from 0", &[], |window| {
            Cells::Integers(window.counting(|piece| window.batch.position_in_run(piece)))
        }),
        Column::rowwise(
            "cumulative_time",
            Double,
            "Seconds in the run's iterations up to and with this one",
            &[Field::TIter],
            |window| {
                Cells::Doubles(
                    window.gather(window.batch.cumulative_times(), |piece, rows| piece.iteration_range(rows)),
                )
            },
        ),
    ]
}
