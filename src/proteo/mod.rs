//! The main job: Proteo's run records as tables. Data flows one way: format -> batch of runs -> table.

mod formats;
mod model;
mod scalars;
mod source;
mod stored;
mod tables;

use crate::api::{Relation, Subject, script, scripts};

pub const SUBJECT: Subject = Subject {
    name: "proteo",
    functions: &[&tables::files::FUNCTION],
    scalars: || scalars::scalars().into_iter().chain(stored::scalars()).collect(),
    macros: scripts!(proteo: expand_table, labels, resubmit, compare_campaigns),
    relations: &[
        Relation::table("runs", &tables::runs::FUNCTION),
        Relation::table("groups", &tables::groups::FUNCTION),
        Relation::table("resizes", &tables::resizes::FUNCTION),
        Relation::table("iterations", &tables::iterations::FUNCTION),
        Relation::table("stages", &tables::stages::FUNCTION),
        Relation::table("progress", &tables::progress::FUNCTION),
        Relation::table("timings", &tables::timings::FUNCTION),
        Relation::table("findings", &tables::findings::FUNCTION),
        Relation::native(&tables::iterations::SYNC, script!(proteo: sync_iterations)),
        Relation::native(&tables::iterations::ASYNC, script!(proteo: async_iterations)),
        Relation::native(&tables::parents::FUNCTION, script!(proteo: parent_groups)),
        Relation::helper_table("filed_groups", &tables::groups::FUNCTION, "filename := true"),
        Relation::helper(script!(proteo: keyed_resizes)),
        Relation::helper(script!(proteo: keyed_groups)),
        Relation::helper(script!(proteo: kept_timings)),
        Relation::helper(script!(proteo: contenders)),
        Relation::view(script!(proteo: variants)),
        Relation::view(script!(proteo: run_variants)),
        Relation::view(script!(proteo: group_variants)),
        Relation::helper(script!(proteo: observations)),
        Relation::view(script!(proteo: resize_metrics)),
        Relation::view(script!(proteo: run_summary)),
        Relation::helper(script!(proteo: samples)),
        Relation::view(script!(proteo: resize_summary)),
        Relation::view(script!(proteo: speedups)),
        Relation::view(script!(proteo: best_variants)),
        Relation::view(script!(proteo: omega)),
        Relation::view(script!(proteo: alpha)),
        Relation::view(script!(proteo: dynamic_coherence)),
        Relation::view(script!(proteo: stage_breakdown)),
        Relation::view(script!(proteo: timeline)),
        Relation::view(script!(proteo: resize_payoff)),
        Relation::view(script!(proteo: outliers)),
        Relation::view(script!(proteo: campaign_gaps)),
        Relation::view(script!(proteo: group_labels)),
        Relation::view(script!(proteo: stage_labels)),
        Relation::view(script!(proteo: labelled_iterations)),
        Relation::view(script!(proteo: labelled_stages)),
    ],
    view_options: tables::options::OF_VIEWS,
    stored: Some(stored::STORED),
};
