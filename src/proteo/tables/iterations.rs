//! `iter_expand`: a row for each iteration.

use anyhow::Result;

use super::columns::Setting;
use super::scan::{At, Column, Grain};
use super::{columns, scan, script_layout};
use crate::api::{Arguments, Cells, Function, Parameter, Type, Type::*, Value};
use crate::proteo::model::{Field, Run};

pub const FUNCTION: Function = Function {
    name: "iter_expand",
    help: "A row for each iteration. The key is run_id, group_idx, iter_idx.",
    example: "FROM iter_expand('examples/sample')",
    options: &[Parameter::IgnoreErrors, Parameter::Runs, Parameter::Shard, Parameter::Filename, Parameter::Layout],
    headings: |arguments| scan::headings(layout(arguments)?, arguments),
    bind: |files, arguments| scan::bind(files, arguments, Grain::Iteration, layout(arguments)?),
};

fn layout(arguments: &Arguments) -> Result<Vec<Column>> {
    let is_proteo = arguments.choice(Parameter::Layout, &["default", "proteo"])? == "proteo";
    Ok(if is_proteo { script_layout::columns() } else { columns() })
}

fn columns() -> Vec<Column> {
    let mut all = vec![
        columns::run_id(),
        columns::group_idx(),
        iter_idx(),
        columns::is_async(),
        columns::is_dynamic(),
        columns::np(),
        columns::nc().in_flight(),
        columns::n_parents(),
        t_iter(),
        t_stages(),
        total_stages(),
        granularity(),
    ];
    all.extend(columns::data_sizes().map(Column::in_flight));
    all.push(columns::factor_s());
    all.extend(Setting::all().flat_map(|setting| [setting.own(), setting.next().in_flight()]));
    all.extend(stage_lists());
    all.push(columns::phase_idx());
    all
}

pub(super) const ITER_IDX: &str = "The iteration's position in its group, from 0";
pub(super) const T_ITER: &str = "Measured seconds of the iteration";

pub(super) fn iter_idx() -> Column {
    Column::varying("iter_idx", Integer, ITER_IDX, &[], |at| {
        Cells::Counting(at.segment.iterations.start + at.rows.start)
    })
}

pub(super) fn t_iter() -> Column {
    Column::varying("t_iter", Double, T_ITER, &[Field::TIter], |at| {
        Cells::Doubles(at.run.t_iter.values[at.segment.t_iter_start..][at.rows.clone()].into())
    })
}

pub(super) fn t_stages() -> Column {
    Column::varying("t_stages", Double.list(), "Measured seconds of each stage", &[Field::TStages], |at| {
        let width = at.segment.stages.len();
        let values = &at.run.t_stages.values[at.segment.t_stages_start..][at.rows.start * width..at.rows.end * width];
        Cells::DoubleLists { values, width }
    })
}

pub(super) fn total_stages() -> Column {
    Column::new("total_stages", Integer, "Stages in the iteration", &[], |at| at.segment.stages.len().into())
}

pub(super) fn granularity() -> Column {
    let meaning = "Size of a unit of work; NULL if the stages of a phase differ in it";
    Column::new("granularity", BigInt, meaning, &[Field::Granularity, Field::StageGranularity], |at| {
        at.run.granularity_of(at.segment.stages.clone()).into()
    })
}

pub(super) fn stage_lists() -> [Column; 3] {
    fn of_phase<'a, T>(at: &At, per_stage: &'a [T]) -> &'a [T] {
        &per_stage[at.segment.stages.clone()]
    }
    [
        Column::new("stage_types", Integer.list(), "Code of each stage's kind of work", &[Field::StageTypes], |at| {
            Value::list(of_phase(at, &at.run.stage_types).iter().copied())
        }),
        Column::new("stage_times", Double.list(), "Configured seconds of each stage", &[Field::StageTimes], |at| {
            of_phase(at, &at.run.stage_times).into()
        }),
        Column::new("stage_bytes", BigInt.list(), "Payload of each stage", &[Field::StageBytes], |at| {
            Value::list(of_phase(at, &at.run.stage_bytes).iter().copied())
        }),
    ]
}

/// The type of what `as_structs` gives.
pub fn struct_list() -> Type {
    Struct(columns().into_iter().map(|column| (column.heading.name, column.heading.ty)).collect()).list()
}

/// One run's rows as a list of structs, for runs that are already in the database.
pub fn as_structs(run: &Run) -> Value<'static> {
    let columns = columns();
    let mut rows = Vec::new();
    for segment in &run.segments() {
        let at = At { run, segment, rows: 0..segment.iterations.len() };
        let cells: Vec<Cells> = columns.iter().map(|column| (column.fill)(&at)).collect();
        let row = |row| Value::tuple(cells.iter().map(|cells| cells.get(row).into_owned()));
        rows.extend(at.rows.clone().map(row));
    }
    Value::List(rows)
}
