//! `group_expand`: a row for each process group.

use super::columns::Setting;
use super::scan::{Column, Grain};
use super::{columns, scan};
use crate::api::{Function, Type::*, Value};
use crate::proteo::model::Field;
use crate::stats::median;

pub const FUNCTION: Function = Function {
    name: "group_expand",
    help: "A row for each process group. The key is run_id, group_idx.",
    example: "FROM group_expand('examples/sample')",
    options: scan::OPTIONS,
    headings: |arguments| scan::headings(columns(), arguments),
    bind: |files, arguments| scan::bind(files, arguments, Grain::Group, columns()),
};

fn columns() -> Vec<Column> {
    let mut all = vec![
        columns::run_id(),
        columns::group_idx(),
        columns::workload(),
        columns::is_dynamic(),
        columns::np(),
        columns::nc(),
        columns::n_parents(),
        Column::new("planned_iters", BigInt, "Iterations in the configuration", &[Field::Iters], |at| {
            at.run.iters[at.group()].into()
        }),
        Column::new("n_iters", Integer, "Iterations recorded", &[], |at| at.run.t_iter.counts[at.group()].into())
            .counted(),
        columns::n_sync(),
        Column::new("sync_time", Double, "Seconds in those sync iterations", &[Field::TIter], |at| {
            columns::total(at.run.split_times(at.group()).0)
        }),
        Column::new("median_sync_t_iter", Double, "Median seconds of a sync iteration", &[Field::TIter], |at| {
            Value::figure(median(at.run.split_times(at.group()).0))
        }),
        columns::n_async(),
        columns::async_time(),
        columns::of_run(Field::TotalStages),
        columns::of_run(Field::Granularity),
    ];
    all.extend(columns::data_sizes());
    all.push(columns::factor_s());
    all.extend(Setting::all().flat_map(|setting| [setting.own(), setting.next()]));
    all.extend([Field::TTotal, Field::Dialect].map(columns::of_run));
    all
}
