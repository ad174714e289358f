//! `iter_expand`: a row for each iteration. `sync_expand` and `async_expand` give one side of them.

use anyhow::Result;

use super::column::Column;
use super::common::Setting;
use super::grain::Grain;
use super::{common, options, script_layout, table};
use crate::api::{Arguments, Function, Parameter, Type};

const LAYOUT: Parameter = Parameter { name: "layout", ty: || Type::Text };

pub const FUNCTION: Function = Function {
    name: "iter_expand",
    help: "A row for each iteration. The key is run_id, group_idx, iter_idx.",
    example: "FROM iter_expand('examples/sample')",
    options: &[
        Parameter::IGNORE_ERRORS,
        Parameter::RUNS,
        Parameter::SHARD,
        Parameter::FILENAME,
        LAYOUT,
        options::REPAIR,
        options::DIALECT,
        options::RUNNING,
        options::DEAD,
        Parameter::ACCEPT,
    ],
    headings: |arguments| table::headings(layout(arguments)?, arguments),
    bind: |files, arguments| table::bind(files, arguments, Grain::Iteration, layout(arguments)?),
    fixed_shapes: &[None, Some((LAYOUT, "proteo"))],
};

pub const SYNC: Function = Function {
    name: "sync_expand",
    help: "The rows of iter_expand that ran outside a resize. The view sync_iterations reads it.",
    example: "FROM sync_expand('examples/sample')",
    options: options::OF_TABLES,
    headings: |arguments| table::headings(columns(), arguments),
    bind: |files, arguments| table::bind(files, arguments, Grain::Side { is_async: false }, columns()),
    fixed_shapes: &[None],
};

pub const ASYNC: Function = Function {
    name: "async_expand",
    help: "The rows of iter_expand that ran during a resize. The view async_iterations reads it.",
    example: "FROM async_expand('examples/sample')",
    options: options::OF_TABLES,
    headings: |arguments| table::headings(columns(), arguments),
    bind: |files, arguments| table::bind(files, arguments, Grain::Side { is_async: true }, columns()),
    fixed_shapes: &[None],
};

fn layout(arguments: &Arguments) -> Result<Vec<Column>> {
    let is_proteo = arguments.choice(LAYOUT, &["default", "proteo"])? == "proteo";
    Ok(if is_proteo { script_layout::columns() } else { columns() })
}

pub(super) fn columns() -> Vec<Column> {
    let mut all = vec![
        common::run_id(),
        common::group_idx(),
        common::iter_idx(),
        common::is_async(),
        common::is_dynamic(),
        common::np(),
        common::nc_in_flight(),
        common::n_parents(),
        common::t_iter(),
        common::t_stages(),
        common::total_stages(),
        common::granularity(),
    ];
    all.extend(common::data_sizes_in_flight());
    all.push(common::factor_s());
    all.extend(Setting::all().flat_map(|setting| [setting.own(), setting.next_in_flight()]));
    all.extend(common::stage_lists());
    all.push(common::phase_idx());
    all
}
