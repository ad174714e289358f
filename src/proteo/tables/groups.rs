//! `group_expand`: a row for each process group.

use super::column::Column;
use super::common::Setting;
use super::grain::Grain;
use super::{common, options, table};
use crate::api::{Function, Type::*};
use crate::proteo::model::{Field, Run};

pub const FUNCTION: Function = Function {
    name: "group_expand",
    help: "A row for each process group. The key is run_id, group_idx.",
    example: "FROM group_expand('examples/sample')",
    options: options::OF_TABLES,
    headings: |arguments| table::headings(columns(), arguments),
    bind: |files, arguments| table::bind(files, arguments, Grain::Group, columns()),
    fixed_shapes: &[None],
};

pub(super) fn columns() -> Vec<Column> {
    let mut all = vec![
        common::run_id(),
        common::group_idx(),
        common::workload(),
        common::is_dynamic(),
        common::np(),
        common::nc(),
        common::n_parents(),
        Column::item("planned_iters", "Iterations in the configuration", Field::Iters, |at| at.own()),
        Column::whole("n_iters", Integer, "Iterations recorded", &[], |at| at.counts().0).counted(),
        common::n_sync(),
        Column::real("sync_time", "Seconds in those sync iterations", &[Field::TIter], |at| {
            common::total(at.split_times().0)
        }),
        common::median_sync_t_iter(),
        common::n_async(),
        common::async_time(),
        common::of_run(Field::TotalStages),
        common::of_run(Field::Granularity),
    ];
    all.extend(common::data_sizes());
    all.push(common::factor_s());
    all.extend(Setting::all().flat_map(|setting| [setting.own(), setting.next()]));
    all.extend([Field::TTotal, Field::Dialect].map(common::of_run));
    all.push(common::filename());
    all.extend(common::identity());
    all.extend(common::parts_of_setup());
    let meaning =
        "The run's iterations and resizes take longer than its T_total, so it has the iterations of another run";
    all.push(
        Column::flag("is_mispaired", meaning, &Run::remainder_fields(), |at| at.run().is_mispaired())
            .surviving_mispairing(),
    );
    all
}
