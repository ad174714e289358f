//! `timing_expand`: the measured times as a few long lists, so that an analysis joins and groups those, not each time.

use foldhash::HashMap;

use super::column::Column;
use super::grain::Grain;
use super::window::Window;
use super::{common, options, table};
use crate::api::{Cells, Function, Type::*};
use crate::proteo::model::{Field, Run, codes};
use crate::stats::median;

pub const FUNCTION: Function = Function {
    name: "timing_expand",
    help: "For each group, phase, and sync or async: a row with its iteration times, and one with each stage's.",
    example: "FROM timing_expand('examples/sample')",
    options: options::OF_TABLES,
    headings: |arguments| table::headings(columns(), arguments),
    bind: |files, arguments| table::bind(files, arguments, Grain::Series, columns()),
    fixed_shapes: &[None],
};

pub(super) fn columns() -> Vec<Column> {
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
        Column::whole("first_iter_idx", Integer, "The iter_idx of the first of those times", &[], |at| {
            i64::from(at.piece.iter_idx)
        })
        .counted(),
        Column::rowwise("stage_type", Integer, "Code of the stage's kind of work", &[], |window| {
            Cells::Wholes(types(window).map(|(_, code)| code).collect())
        }),
        Column::rowwise(
            "stage_name",
            Text,
            "The stage's kind of work, or its code where the dialect is unknown",
            Run::CODING_FIELDS,
            names,
        ),
        Column::flag(
            "has_overwritten_stages",
            "Capture_Method=1 has replaced the stages' times, so they are no measurements",
            &[Field::CaptureMethod, Field::Groups, Field::TIter, Field::TStages],
            |at| at.run().has_overwritten_stages(),
        ),
        Column::whole("n_iters", Integer, "Iterations of this group, phase and side", &[], |at| {
            i64::from(at.piece.iterations)
        })
        .counted(),
        Column::real("median_t_iter", "Their median seconds", &[Field::TIter], |at| {
            median(&at.batch[Field::TIter].reals[at.piece.iteration_range(0..at.piece.iterations as usize)])
        })
        .counted(),
    ]
}

/// For each row, its run and its stage's type.
fn types(window: Window) -> impl Iterator<Item = (Run, Option<i64>)> {
    window.spans().flat_map(move |(piece, rows)| {
        let codes = &window.batch[Field::StageTypes].wholes[piece.stage_range()];
        rows.map(move |row| (window.batch.run(piece.run as usize), row.checked_sub(1).map(|stage| codes[stage])))
    })
}

fn names(window: Window) -> Cells {
    let mut words = Vec::new();
    let mut known = HashMap::default();
    let mut dialects = (usize::MAX, "");
    let pick = |(run, code): (Run, Option<i64>)| {
        if dialects.0 != run.index {
            dialects = (run.index, run.dialects());
        }
        Some(*known.entry((dialects.1, code?)).or_insert_with_key(|&(dialects, code)| {
            words.push(codes::word(dialects, "stage_type", "PT", code));
            words.len() as u32 - 1
        }))
    };
    let picks = types(window).map(pick).collect();
    Cells::Words { words: words.into(), picks }
}

fn times(window: Window) -> Cells {
    let t_iter = &window.batch[Field::TIter];
    let t_stages = &window.batch[Field::TStages];
    let mut times = Vec::new();
    let mut ranges = Vec::new();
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
