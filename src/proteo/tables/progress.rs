//! `progress_expand`: iterations counted and timed across a whole run. A window function would have to sort them all.

use super::scan::{Column, Grain};
use super::{columns, iterations, scan};
use crate::api::{Cells, Function, Type::*};
use crate::proteo::model::Field;

pub const FUNCTION: Function = Function {
    name: "progress_expand",
    help: "A row for each iteration, counted and timed from the start of its run. The view timeline reads it.",
    example: "FROM progress_expand('examples/sample')",
    options: scan::OPTIONS,
    headings: |arguments| scan::headings(columns(), arguments),
    bind: |files, arguments| scan::bind(files, arguments, Grain::Iteration, columns()),
};

fn columns() -> Vec<Column> {
    vec![
        columns::run_id(),
        columns::group_idx(),
        iterations::iter_idx(),
        columns::phase_idx(),
        columns::np(),
        columns::nc(),
        columns::n_sync(),
        columns::is_async(),
        iterations::t_iter(),
        Column::varying("run_iter_idx", Integer, "The iteration's position in its run, from 0", &[], |at| {
            Cells::Counting(at.segment.t_iter_start + at.rows.start)
        }),
        Column::varying(
            "cumulative_time",
            Double,
            "Seconds in the run's iterations up to and with this one",
            &[Field::TIter],
            |at| Cells::Doubles(at.run.cumulative_times()[at.segment.t_iter_start..][at.rows.clone()].into()),
        ),
    ]
}
