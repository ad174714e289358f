//! `timing_expand`: the measured times as a few long lists, so that an analysis joins and groups those, not each time.

use super::column::Column;
use super::grain::Grain;
use super::window::Window;
use super::{common, options, table};
use crate::api::{Cells, Function, Type::*};
use crate::proteo::model::Field;

pub const FUNCTION: Function = Function {
    name: "timing_expand",
    help: "For each group, phase, and sync or async: a row with its iteration times, and one with each stage's.",
    example: "FROM timing_expand('examples/sample')",
    options: options::OF_TABLES,
    headings: |arguments| table::headings(columns(), arguments),
    bind: |files, arguments| table::bind(files, arguments, Grain::Series, columns()),
    fixed_shapes: &[None],
};

fn columns() -> Vec<Column> {
    vec![
        common::run_id(),
        common::group_idx(),
        common::phase_idx(),
        common::is_async(),
        Column::rowwise("stage_idx", Integer, "The stage; NULL for whole iterations", &[], |window| {
            Cells::Wholes(
                window
                    .spans()
                    .flat_map(|(_, rows)| rows)
                    .map(|row| row.checked_sub(1).map(|stage| stage as i64))
                    .collect(),
            )
        }),
        Column::rowwise("times", Double.list(), "Measured seconds, in order", &Field::TIMES, times),
    ]
}

fn times(window: Window) -> Cells {
    let (t_iter, t_stages) = (&window.batch[Field::TIter], &window.batch[Field::TStages]);
    let (mut times, mut ranges) = (Vec::new(), Vec::new());
    for (piece, rows) in window.spans() {
        let iterations = piece.iteration_range(0..piece.iterations as usize);
        let staged = &t_stages.reals[t_stages.items(2, iterations.clone())];
        for row in rows {
            let start = times.len() as u32;
            match row.checked_sub(1) {
                Some(stage) => times.extend(staged[stage..].iter().step_by(piece.stages as usize)),
                None => times.extend_from_slice(&t_iter.reals[iterations.clone()]),
            }
            ranges.push(Some(start..times.len() as u32));
        }
    }
    Cells::Lists { items: Box::new(Cells::Doubles(times.into())), ranges }
}
