//! `stage_expand`: a row for each stage of each iteration.

use super::column::Column;
use super::column::picked;
use super::common::{ITER_IDX, T_ITER};
use super::grain::Grain;
use super::window::Window;
use super::{common, options, table};
use crate::api::{Cells, Function, Type::*};
use crate::proteo::model::{Field, Segment};

pub const FUNCTION: Function = Function {
    name: "stage_expand",
    help: "A row for each stage of each iteration. The key is run_id, group_idx, iter_idx, stage_idx.",
    example: "FROM stage_expand('examples/sample')",
    options: options::OF_TABLES,
    headings: |arguments| table::headings(columns(), arguments),
    bind: |files, arguments| table::bind(files, arguments, Grain::Stage, columns()),
    fixed_shapes: &[None],
};

pub(super) fn columns() -> Vec<Column> {
    vec![
        common::run_id(),
        common::group_idx(),
        Column::rowwise("iter_idx", Integer, ITER_IDX, &[], |window| {
            Cells::Integers(each(window, |piece, iteration, _| (piece.iter_idx + iteration) as i32))
        }),
        Column::rowwise("stage_idx", Integer, "The stage's position in its iteration, from 0", &[], |window| {
            Cells::Integers(each(window, |_, _, stage| stage as i32))
        }),
        common::is_async(),
        common::is_dynamic(),
        common::np(),
        common::nc_in_flight(),
        common::n_parents(),
        configured("stage_type", "Code of the stage's kind of work", Field::StageTypes),
        Column::rowwise("t_stage", Double, "Measured seconds of the stage", &[Field::TStages], |window| {
            let store = &window.batch[Field::TStages];
            Cells::Doubles(window.gather(&store.reals, |piece, rows| {
                let first = store.offsets[2][piece.first_iteration as usize] as usize;
                first + rows.start..first + rows.end
            }))
        }),
        Column::rowwise("t_iter", Double, T_ITER, &[Field::TIter], |window| {
            let times = &window.batch[Field::TIter].reals;
            Cells::Doubles(
                each(window, |piece, iteration, _| times[(piece.first_iteration + iteration) as usize]).into(),
            )
        }),
        configured("stage_time", "Configured seconds of the stage", Field::StageTimes),
        configured("stage_bytes", "Payload of the stage, in bytes", Field::StageBytes),
        common::phase_idx(),
    ]
}

/// A value for each row, from its piece and its iteration and stage within that.
fn each<T>(window: Window, value: impl Fn(&Segment, u32, u32) -> T) -> Vec<T> {
    let mut cells = Vec::with_capacity(window.repeats.rows());
    for (piece, rows) in window.spans() {
        let mut iteration = rows.start as u32 / piece.stages;
        let mut stage = rows.start as u32 % piece.stages;
        cells.extend(rows.map(|_| {
            let cell = value(piece, iteration, stage);
            (iteration, stage) = if stage + 1 == piece.stages { (iteration + 1, 0) } else { (iteration, stage + 1) };
            cell
        }));
    }
    cells
}

fn configured(name: &str, meaning: &'static str, field: Field) -> Column {
    Column::rowwise(name, field.item().ty(), meaning, &[field], move |window| {
        let positions = each(window, |piece, _, stage| piece.first_stage + stage);
        picked(&window.batch[field], field, positions.into_iter().map(|position| Some(position as usize)))
    })
}
