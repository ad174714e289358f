//! `resize_expand`: a row for each resize.

use super::columns::{DIST, METHODS, Setting};
use super::scan::{Column, Grain};
use super::{columns, scan};
use crate::api::{Function, Type::*, Value};
use crate::proteo::model::{Field, Resize, Run};

pub const FUNCTION: Function = Function {
    name: "resize_expand",
    help: "A row for each resize. The key is run_id, resize_idx; resize r replaces group r with group r + 1.",
    example: "FROM resize_expand('examples/sample')",
    options: scan::OPTIONS,
    headings: |arguments| scan::headings(columns(), arguments),
    bind: |files, arguments| scan::bind(files, arguments, Grain::Resize, columns()),
};

fn columns() -> Vec<Column> {
    let (variant, duration) = (Resize::VARIANT_FIELDS, Resize::DURATION_FIELDS);
    let mut all = vec![
        columns::run_id(),
        Column::new("resize_idx", Integer, "The resize's position in its run, and the group that it ends", &[], |at| {
            at.group().into()
        }),
        columns::workload(),
        columns::np(),
        columns::nc(),
        Column::new("direction", Text, "expand, shrink or same", &[], |at| at.resize().direction().into()),
        Column::new("variant", Text, "Methods, strategies, adr_pct and placement as one label", variant, |at| {
            at.resize().variant().into()
        }),
    ];
    all.extend(METHODS.map(Setting::of_resize));
    all.extend([
        DIST.own(),
        DIST.next(),
        Column::new(
            "adr_pct",
            Double,
            "ADR as a percentage of SDR + ADR, to one decimal",
            &[Field::Sdr, Field::Adr],
            |at| at.resize().adr_pct().into(),
        ),
    ]);
    all.extend(columns::data_sizes());
    all.extend([
        columns::n_async(),
        columns::async_time(),
        timer(Field::TSpawn, "Seconds to create processes", |run| &run.t_spawn),
        timer(Field::TSpawnReal, "The second spawn timer of older versions", |run| &run.t_spawn_real),
        timer(Field::TUs, "Seconds in the application's own redistribution", |run| &run.t_us),
        timer(Field::TSr, "Seconds of synchronous redistribution", |run| &run.t_sr),
        timer(Field::TAr, "Seconds of background redistribution", |run| &run.t_ar),
        timer(Field::TRms, "Seconds with the resource manager", |run| &run.t_rms),
        Column::new("t_redistribution", Double, "t_sr + t_ar", duration, |at| {
            Value::figure(at.resize().t_redistribution())
        }),
        Column::new(
            "t_malleability",
            Double,
            "Seconds of the whole resize: measured, or else t_malleability_sum",
            duration,
            |at| Value::figure(at.resize().t_malleability()),
        ),
        Column::new("t_malleability_is_measured", Boolean, "t_malleability was measured, not summed", duration, |at| {
            at.resize().is_measured().into()
        }),
        Column::new("t_malleability_sum", Double, "t_spawn + t_sr + t_ar", duration, |at| {
            Value::figure(at.resize().t_sum())
        }),
        columns::of_run(Field::TTotal),
        Column::new(
            "blocking_spawn_strategy",
            Text,
            "spawn_strategy without its thread; NULL if the coding is unknown",
            variant,
            |at| at.resize().blocking_spawn_strategy().into(),
        ),
        columns::of_run(Field::Dialect),
    ]);
    all
}

fn timer(field: Field, meaning: &'static str, get: fn(&Run) -> &Option<Vec<f64>>) -> Column {
    Column::new(&field.name().to_lowercase(), Double, meaning, &[field], move |at| {
        Value::figure(at.resize().timer(get(at.run)))
    })
}
