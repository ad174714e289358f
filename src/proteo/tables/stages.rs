//! `stage_expand`: a row for each stage of each iteration.

use super::iterations::{ITER_IDX, T_ITER};
use super::scan::{At, Column, Grain};
use super::{columns, scan};
use crate::api::{Cells, Function, Type::*};
use crate::proteo::model::Field;

pub const FUNCTION: Function = Function {
    name: "stage_expand",
    help: "A row for each stage of each iteration. The key is run_id, group_idx, iter_idx, stage_idx.",
    example: "FROM stage_expand('examples/sample')",
    options: scan::OPTIONS,
    headings: |arguments| scan::headings(columns(), arguments),
    bind: |files, arguments| scan::bind(files, arguments, Grain::Stage, columns()),
};

fn columns() -> Vec<Column> {
    vec![
        columns::run_id(),
        columns::group_idx(),
        Column::varying("iter_idx", Integer, ITER_IDX, &[], |at| {
            Cells::Integers(each(at, |iteration, _| (at.segment.iterations.start + iteration) as i32))
        }),
        Column::varying("stage_idx", Integer, "The stage's position in its iteration, from 0", &[], |at| {
            Cells::Integers(each(at, |_, stage| stage as i32))
        }),
        columns::is_async(),
        columns::is_dynamic(),
        columns::np(),
        columns::nc().in_flight(),
        columns::n_parents(),
        Column::varying("stage_type", Integer, "Code of the stage's kind of work", &[Field::StageTypes], |at| {
            Cells::Integers(configured(at, &at.run.stage_types))
        }),
        Column::varying("t_stage", Double, "Measured seconds of the stage", &[Field::TStages], |at| {
            Cells::Doubles(at.run.t_stages.values[at.segment.t_stages_start..][at.rows.clone()].into())
        }),
        Column::varying("t_iter", Double, T_ITER, &[Field::TIter], |at| {
            Cells::Doubles(each(at, |iteration, _| at.run.t_iter.values[at.segment.t_iter_start + iteration]).into())
        }),
        Column::varying("stage_time", Double, "Configured seconds of the stage", &[Field::StageTimes], |at| {
            Cells::Doubles(configured(at, &at.run.stage_times).into())
        }),
        Column::varying("stage_bytes", BigInt, "Payload of the stage", &[Field::StageBytes], |at| {
            Cells::Wholes(configured(at, &at.run.stage_bytes).into_iter().map(Some).collect())
        }),
        columns::phase_idx(),
    ]
}

/// A value for each row, from its iteration and stage within the segment.
fn each<T>(at: &At, value: impl Fn(usize, usize) -> T) -> Vec<T> {
    let width = at.segment.stages.len();
    let (mut iteration, mut stage) = (at.rows.start / width, at.rows.start % width);
    let next = |_| {
        let cell = value(iteration, stage);
        (iteration, stage) = if stage + 1 == width { (iteration + 1, 0) } else { (iteration, stage + 1) };
        cell
    };
    at.rows.clone().map(next).collect()
}

fn configured<T: Copy>(at: &At, per_stage: &[T]) -> Vec<T> {
    each(at, |_, stage| per_stage[at.segment.stages.start + stage])
}
