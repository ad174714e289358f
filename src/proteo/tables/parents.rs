//! `parent_expand`: a row for each spawned group, beside its parent. A piece is the parent, and the group its child.

use std::ops::Range;

use super::column::Column;
use super::common::{DIST, METHODS};
use super::grain::Grain;
use super::window::At;
use super::{common, options, resizes, table};
use crate::api::{Function, Type::*};
use crate::proteo::model::Field;
use crate::stats::median;

pub const FUNCTION: Function = Function {
    name: "parent_expand",
    help: "A row for each spawned group, with its parent and the resize that made it. The view parent_groups reads it.",
    example: "FROM parent_expand('examples/sample')",
    options: options::OF_TABLES,
    headings: |arguments| table::headings(columns(), arguments),
    bind: |files, arguments| table::bind(files, arguments, Grain::Resize, columns()),
    fixed_shapes: &[None],
};

pub(super) fn columns() -> Vec<Column> {
    let [redistribution_method, redistribution_strategy, spawn_method, spawn_strategy] =
        METHODS.map(|setting| setting.of_resize());
    let mut all = vec![
        common::run_id(),
        Column::whole("group_idx", Integer, common::group_idx().heading.meaning, &[], |at| {
            i64::from(at.piece.group_idx) + 1
        }),
        common::group_idx()
            .renamed("parent_group_idx")
            .meaning("The parent's group_idx, which is also the resize's resize_idx"),
        common::workload(),
        common::nc().renamed("np").meaning(common::np().heading.meaning),
        common::np().renamed("n_parents").meaning("Processes in the parent"),
        resizes::direction(),
        resizes::variant(),
        spawn_method,
        spawn_strategy,
        redistribution_method,
        redistribution_strategy,
        DIST.of_resize(),
        DIST.own().renamed("parent_dist").meaning("The parent's code of the placement on nodes"),
        resizes::adr_pct(),
        resizes::timer(Field::TSpawn),
        resizes::timer(Field::TSr),
        resizes::timer(Field::TAr),
        resizes::t_malleability(),
        common::n_async(),
        n_sync("n_sync", "The group's sync iterations in the phase of the resize", CHILD),
        median_sync("median_sync_t_iter", "Their median seconds", CHILD),
        n_sync("parent_n_sync", "The parent's sync iterations in that phase", PARENT),
        median_sync("parent_median_sync_t_iter", "Their median seconds", PARENT),
    ];
    all.push(common::filename());
    all.extend(common::identity());
    all.push(resizes::phase_idx());
    all
}

/// How far a group is from the piece's.
const PARENT: usize = 0;
const CHILD: usize = 1;

fn compared(at: At, step: usize) -> Range<usize> {
    at.run().sync_in_phase(at.piece.group_idx as usize + step, at.resize().phase())
}

fn n_sync(name: &str, meaning: &'static str, step: usize) -> Column {
    Column::whole(name, Integer, meaning, &[], move |at| compared(at, step).len() as i64).counted()
}

fn median_sync(name: &str, meaning: &'static str, step: usize) -> Column {
    Column::real(name, meaning, &[Field::TIter], move |at| {
        let (sync, _) = at.run().split_times(at.piece.group_idx as usize + step);
        median(&sync[compared(at, step)])
    })
    .counted()
}
