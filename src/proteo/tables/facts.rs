//! `iter_run_facts`: what the analyses need to know of each run as a whole.

use super::column::Column;
use super::grain::Grain;
use super::window::At;
use super::{common, options, table};
use crate::api::{Function, Type::*};
use crate::proteo::model::{Field, Resize, Run};

pub const FUNCTION: Function = Function {
    name: "iter_run_facts",
    help: "It serves the views.",
    example: "FROM iter.run_variants('examples/sample')",
    options: options::OF_TABLES,
    headings: |arguments| table::headings(columns(), arguments),
    bind: |files, arguments| table::bind(files, arguments, Grain::Facts, columns()),
    fixed_shapes: &[],
};

pub(super) fn columns() -> Vec<Column> {
    let last = |at: At| Some(at.run().items(Field::Groups).end - 1);
    let printed = [Run::TIMER_PRINT_FIELDS, Run::FURTHER_PRINT_FIELDS].concat();
    let mut all = vec![
        common::run_id(),
        common::workload(),
        work(),
        common::run_label("sizes", "The processes of each group, as 2>8>4", &[Field::Groups], |run| run.sizes()),
        common::np(),
        Column::item("nc", "Processes in the last group", Field::Groups, last),
        variant(),
        common::of_run(Field::TTotal),
        Column::real("t_malleability", "Seconds of all resizes", Resize::DURATION_FIELDS, |at| {
            at.run().resizes().map(Resize::t_malleability).reduce(|sum, seconds| sum + seconds).unwrap_or(f64::NAN)
        }),
        // A copy of a mispaired run is mispaired alike.
        Column::whole("fingerprint", BigInt, "A hash of its times", &printed, |at| {
            at.run().fingerprint().cast_signed()
        })
        .surviving_mispairing(),
        common::filename(),
    ];
    all.extend(common::identity());
    all.extend(common::parts_of_setup());
    all
}

fn variant() -> Column {
    let key = |at: At, key: &mut Vec<i64>| at.run().resizes().for_each(|resize| resize.variant_key(key));
    Column::label("variant", "The variant of each resize", Resize::VARIANT_FIELDS, key, |at, _| {
        let labels: Vec<String> = at.run().resizes().map(|resize| resize.variant().to_string()).collect();
        if labels.is_empty() { "none".to_owned() } else { labels.join("; ") }
    })
}

fn work() -> Column {
    let key = |at: At, key: &mut Vec<i64>| {
        at.run().key_of(Run::WORKLOAD_FIELDS, key);
        key.extend(at.run().dialects().bytes().map(i64::from));
    };
    let fields = [Run::WORKLOAD_FIELDS, Run::CODING_FIELDS].concat();
    Column::label("work", "What an iteration does, in words and units", &fields, key, |at, _| at.run().work_in_words())
}
