//! `timing_expand`: the measured times as a few long lists, so that an analysis joins and groups those, not each time.

use super::scan::{At, Column, Grain};
use super::{columns, scan};
use crate::api::{Cells, Function, Type::*, Value};
use crate::proteo::model::Field;

pub const FUNCTION: Function = Function {
    name: "timing_expand",
    help: "For each group, phase, and sync or async: a row with its iteration times, and one with each stage's.",
    example: "FROM timing_expand('examples/sample')",
    options: scan::OPTIONS,
    headings: |arguments| scan::headings(columns(), arguments),
    bind: |files, arguments| scan::bind(files, arguments, Grain::Series, columns()),
};

fn columns() -> Vec<Column> {
    vec![
        columns::run_id(),
        columns::group_idx(),
        columns::phase_idx(),
        columns::is_async(),
        Column::varying("stage_idx", Integer, "The stage; NULL for whole iterations", &[], |at| {
            Cells::Each(stages(at).map(Value::from).collect())
        }),
        Column::varying("times", Double.list(), "Measured seconds, in order", &[Field::TIter, Field::TStages], |at| {
            Cells::Each(stages(at).map(|stage| times(at, stage)).collect())
        }),
    ]
}

fn stages(at: &At) -> impl Iterator<Item = Option<usize>> {
    at.rows.clone().map(|row| row.checked_sub(1))
}

fn times<'a>(at: &At<'a>, stage: Option<usize>) -> Value<'a> {
    let (count, width) = (at.segment.iterations.len(), at.segment.stages.len());
    let Some(stage) = stage else { return at.run.t_iter.values[at.segment.t_iter_start..][..count].into() };
    let iterations = at.run.t_stages.values[at.segment.t_stages_start..][..count * width].chunks_exact(width);
    Value::Doubles(iterations.map(|stages| stages[stage]).collect())
}
