//! `resize_expand`: a row for each resize.

use std::cmp::Ordering;

use super::column::Column;
use super::common::{DIST, METHODS, Setting};
use super::grain::Grain;
use super::window::At;
use super::{common, options, table};
use crate::api::{Function, Type::*};
use crate::proteo::model::{Field, Resize};

pub const FUNCTION: Function = Function {
    name: "resize_expand",
    help: "A row for each resize. The key is run_id, resize_idx; resize r replaces group r with group r + 1.",
    example: "FROM resize_expand('examples/sample')",
    options: options::OF_TABLES,
    headings: |arguments| table::headings(columns(), arguments),
    bind: |files, arguments| table::bind(files, arguments, Grain::Resize, columns()),
    fixed_shapes: &[None],
};

pub(super) fn columns() -> Vec<Column> {
    let duration = Resize::DURATION_FIELDS;
    let mut all = vec![
        common::run_id(),
        common::group_idx()
            .renamed("resize_idx")
            .meaning("The resize's position in its run, and the group that it ends"),
        common::workload(),
        common::np(),
        common::nc(),
        direction(),
        variant(),
    ];
    all.extend(METHODS.map(Setting::of_resize));
    all.extend([DIST.own(), DIST.next(), adr_pct()]);
    all.extend(common::data_sizes());
    all.extend([common::n_async(), common::async_time()]);
    all.extend([Field::TSpawn, Field::TSpawnReal, Field::TUs, Field::TSr, Field::TAr, Field::TRms].map(timer));
    all.extend([
        Column::real("t_redistribution", "t_sr + t_ar", duration, |at| at.resize().t_redistribution()),
        t_malleability(),
        Column::flag("t_malleability_is_measured", "t_malleability was measured, not summed", duration, |at| {
            at.resize().is_measured()
        }),
        Column::real("t_malleability_sum", "t_spawn + t_sr + t_ar", duration, |at| at.resize().t_sum()),
        common::of_run(Field::TTotal),
        of_variant(
            "blocking_spawn_strategy",
            "ran_spawn_strategy without its thread; NULL if the coding is unknown",
            |resize| resize.variant().blocking_spawn_strategy(),
        ),
        common::of_run(Field::Dialect),
    ]);
    all.push(common::filename());
    all.extend(common::identity());
    all.extend([
        of_variant("requested_variant", "The label of the codes as they are written", |resize| {
            Some(resize.requested_variant().to_string())
        }),
        Column::whole("ran_spawn_method", Integer, "The spawn method that Proteo used", Resize::VARIANT_FIELDS, |at| {
            at.resize().variant().spawn_method
        }),
        of_variant("ran_spawn_strategy", "The spawn strategy that Proteo used", |resize| {
            Some(resize.variant().spawn_strategy)
        }),
        of_variant("ran_redistribution_strategy", "The redistribution strategy that Proteo used", |resize| {
            Some(resize.variant().redistribution_strategy)
        }),
        of_variant(
            "coding",
            "How strategies are numbered: primes in dialect C, lists later; NULL if the run does not show it",
            |resize| resize.run.coding().name().map(String::from),
        ),
        Column::flag(
            "is_first_visit",
            "No earlier resize of the run has the same cell and variant",
            Resize::VARIANT_FIELDS,
            |at| at.resize().is_first_visit(),
        ),
    ]);
    all.extend(common::parts_of_setup());
    all.push(phase_idx());
    all
}

pub(super) fn phase_idx() -> Column {
    let meaning = "The phase in which the new group starts; 0 where the run has none";
    Column::whole("phase_idx", Integer, meaning, &[], |at| at.resize().phase()).counted()
}

fn of_variant(name: &str, meaning: &'static str, text: fn(Resize) -> Option<String>) -> Column {
    Column::label(
        name,
        meaning,
        Resize::VARIANT_FIELDS,
        |at, key| at.resize().variant_key(key),
        move |at, _| text(at.resize()),
    )
}

pub(super) fn variant() -> Column {
    of_variant("variant", "Methods, strategies, adr_pct and placement as one label, of what Proteo ran", |resize| {
        Some(resize.variant().to_string())
    })
}

pub(super) fn direction() -> Column {
    let text = |at: At, _: &[i64]| match at.resize().size() {
        Ordering::Greater => "expand".to_owned(),
        Ordering::Less => "shrink".into(),
        Ordering::Equal => "same".into(),
    };
    Column::label("direction", "expand, shrink or same", &[], |at, key| key.push(at.resize().size() as i64), text)
}

pub(super) fn adr_pct() -> Column {
    Column::real("adr_pct", "ADR as a percentage of SDR + ADR, to one decimal", &[Field::Sdr, Field::Adr], |at| {
        at.resize().adr_pct()
    })
}

pub(super) fn t_malleability() -> Column {
    let meaning = "Seconds of the whole resize: measured, or else t_malleability_sum";
    Column::real("t_malleability", meaning, Resize::DURATION_FIELDS, |at| at.resize().t_malleability())
}

pub(super) fn timer(field: Field) -> Column {
    let meaning = match field {
        Field::TSpawn => "Seconds to create processes",
        Field::TSpawnReal => "The second spawn timer of older versions",
        Field::TUs => "Seconds in the application's own redistribution",
        Field::TSr => "Seconds of synchronous redistribution",
        Field::TAr => "Seconds of background redistribution",
        _ => "Seconds with the resource manager",
    };
    Column::real(&field.name().to_lowercase(), meaning, &[field], move |at| at.resize().timer(field))
}
