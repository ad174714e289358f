//! The main job: Proteo's run records as tables. Data flows one way: format -> batch of runs -> table.

mod formats;
mod in_database;
mod model;
mod scalars;
mod source;
mod tables;

use crate::api::{Relation, Subject, script, scripts};

pub const SUBJECT: Subject = Subject {
    name: "proteo",
    functions: &[&tables::files::FUNCTION],
    scalars: || scalars::scalars().into_iter().chain(in_database::scalars()).collect(),
    macros: scripts!("proteo/macros": expand_table, labels, resubmit, compare_campaigns),
    relations: &[
        Relation::table("runs", &tables::runs::FUNCTION),
        Relation::table("groups", &tables::groups::FUNCTION),
        Relation::table("resizes", &tables::resizes::FUNCTION),
        Relation::table("iterations", &tables::iterations::FUNCTION),
        Relation::table("stages", &tables::stages::FUNCTION),
        Relation::table("progress", &tables::progress::FUNCTION),
        Relation::table("timings", &tables::timings::FUNCTION),
        Relation::table("findings", &tables::findings::FUNCTION),
        Relation::native(&tables::iterations::SYNC, script!("proteo/views": sync_iterations)),
        Relation::native(&tables::iterations::ASYNC, script!("proteo/views": async_iterations)),
        Relation::view(script!("proteo/views": phase_labels)),
        Relation::native(&tables::parents::FUNCTION, script!("proteo/views": parent_groups)),
        Relation::helper_table("filed_groups", &tables::groups::FUNCTION, &["filename"]),
        Relation::helper(script!("proteo/helpers": keyed_resizes)),
        Relation::helper(script!("proteo/helpers": keyed_groups)),
        Relation::helper(script!("proteo/helpers": kept_timings)),
        Relation::helper(script!("proteo/helpers": contenders)),
        Relation::view(script!("proteo/views": variants)),
        Relation::view(script!("proteo/views": run_variants)),
        Relation::view(script!("proteo/views": group_variants)),
        Relation::helper(script!("proteo/helpers": observations)),
        Relation::view(script!("proteo/views": resize_metrics)),
        Relation::view(script!("proteo/views": run_summary)),
        Relation::helper(script!("proteo/helpers": samples)),
        Relation::view(script!("proteo/views": resize_summary)),
        Relation::view(script!("proteo/views": repetitions_needed)),
        Relation::view(script!("proteo/views": speedups)),
        Relation::view(script!("proteo/views": speedup_range)),
        Relation::view(script!("proteo/views": equal_progress)),
        Relation::view(script!("proteo/views": best_variants)),
        Relation::view(script!("proteo/views": omega)),
        Relation::view(script!("proteo/views": alpha)),
        Relation::view(script!("proteo/views": dynamic_coherence)),
        Relation::view(script!("proteo/views": stage_breakdown)),
        Relation::view(script!("proteo/views": timeline)),
        Relation::view(script!("proteo/views": resize_payoff)),
        Relation::view(script!("proteo/views": outliers)),
        Relation::view(script!("proteo/views": campaign_gaps)),
        Relation::view(script!("proteo/views": group_labels)),
        Relation::view(script!("proteo/views": stage_labels)),
        Relation::view(script!("proteo/views": labelled_iterations)),
        Relation::view(script!("proteo/views": labelled_stages)),
    ],
    view_options: tables::options::OF_VIEWS,
    last_view_options: tables::options::LAST_OF_VIEWS,
    stored: Some(in_database::STORED),
};
