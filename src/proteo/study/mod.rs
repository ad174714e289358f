//! The study of a campaign: every table and view, the steps between them, and what the report needs besides.
//!
//! ```text
//! run_facts --> keyed_runs --> copies, mixed_sources --> counted_runs        the doubts
//! resizes --> keyed_resizes --> counted_resizes --> measures --> samples --> verdicts, ratios        keys and numbers
//!                                      '--> contenders        the labels, which a view joins last
//! ```

mod looks;
mod options;
mod panels;
mod scalars;

pub use scalars::scalars;

use super::tables;
use crate::api::{Relation, Script, script};

const fn step(name: &'static str, sql: &'static str) -> Relation {
    Relation::helper(Script::inline(name, sql))
}

pub const RELATIONS: &[Relation] = &[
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
    // The runs as they are stored.
    Relation::helper_table("run_facts", &tables::facts::FUNCTION, &["filename"]),
    Relation::helper(script!("proteo/helpers": keyed_resizes)),
    Relation::helper(script!("proteo/helpers": keyed_groups)),
    Relation::helper(script!("proteo/helpers": keyed_runs)).kept(),
    Relation::helper(script!("proteo/helpers": variant_names)).kept(),
    // The runs that count.
    Relation::helper(script!("proteo/helpers": copies)).kept(),
    Relation::helper(script!("proteo/helpers": mixed_sources)),
    step("chosen_resizes", "FROM keyed_resizes").varied(&[options::VARIANTS], options::chosen_resizes),
    step("chosen_runs", "FROM keyed_runs").varied(&[options::VARIANTS], options::chosen_runs),
    Relation::helper(script!("proteo/helpers": counted_runs)).kept(),
    step("counted_resizes", "FROM chosen_resizes SEMI JOIN counted_runs USING (run_id)"),
    Relation::helper(script!("proteo/helpers": counted_groups)).kept(),
    Relation::helper(script!("proteo/helpers": kept_timings)),
    Relation::helper(script!("proteo/helpers": contenders)).kept(),
    Relation::view(script!("proteo/views": variants)),
    Relation::view(script!("proteo/views": run_variants)),
    Relation::view(script!("proteo/views": group_variants)),
    // The metrics of their resizes.
    Relation::helper(script!("proteo/helpers": catching_up)).kept(),
    step("resizes_to_measure", "FROM counted_resizes").varied(&[], options::resizes_to_measure),
    Relation::helper(script!("proteo/helpers": all_timers))
        .named("measures")
        .varied(options::OF_MEASURES, options::measures),
    Relation::helper(script!("proteo/helpers": scored)),
    step("observations", "FROM measures").varied(&[options::DROP_OUTLIERS], options::observations),
    Relation::view(script!("proteo/views": resize_metrics)),
    Relation::view(script!("proteo/views": run_summary)),
    Relation::helper(script!("proteo/helpers": plans)).kept(),
    Relation::helper(script!("proteo/helpers": samples)).kept(),
    Relation::view(script!("proteo/views": resize_summary)),
    Relation::view(script!("proteo/views": repetitions_needed)),
    Relation::helper(script!("proteo/helpers": ratios)),
    Relation::view(script!("proteo/views": speedups)),
    Relation::view(script!("proteo/views": speedup_range)),
    Relation::view(script!("proteo/views": equal_progress)),
    Relation::helper(script!("proteo/helpers": verdicts)),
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
    // The report.
    Relation::helper(script!("report": panel_of)).kept(),
    Relation::helper(script!("report": cast_of)).kept(),
    Relation::helper(script!("report": entries)).kept(),
    Relation::helper(script!("report": standings)).kept(),
    Relation::helper(script!("report": addresses)).kept(),
    Relation::helper(script!("report": embedded_runs)).kept(),
    Relation::view(script!("report": panels)).named("report").varied(options::OF_REPORT, options::card),
];
