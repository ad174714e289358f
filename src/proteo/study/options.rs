//! The options that change which steps a study takes.

use anyhow::{Context, Result, ensure};

use crate::api::expression::{bracketed, names, stand_ins};
use crate::api::{Script, Value, Variation, ViewOption, quote, quoted, script};
use crate::proteo::tables::resizes;

pub const VARIANTS: ViewOption = ViewOption::new("variants", "VARCHAR[]", "NULL");
pub const DROP_OUTLIERS: ViewOption = ViewOption::new("drop_outliers", "BOOLEAN", "false");
const METRIC: ViewOption = ViewOption::new("metric", "VARCHAR", "NULL");
const SKIP_ITERS: ViewOption = ViewOption::new("skip_iters", "INTEGER", "0");
const CARD: ViewOption = ViewOption::new("card", "VARCHAR", "'panels'");
const EQUAL_PROGRESS: &str = "t_equal_progress";

/// `skip_iters` bears on the time to equal progress.
pub const OF_MEASURES: &[ViewOption] = &[METRIC, SKIP_ITERS];

pub const OF_REPORT: &[ViewOption] = &[
    CARD,
    METRIC,
    VARIANTS,
    DROP_OUTLIERS,
    SKIP_ITERS,
    ViewOption::new("include_negative", "BOOLEAN", "false"),
    ViewOption::new("baseline", "VARCHAR", "NULL"),
    ViewOption::new("choose", "VARCHAR", "'lowest'"),
    ViewOption::new("method", "VARCHAR", "NULL"),
    ViewOption::new("level", "DOUBLE", "NULL"),
    ViewOption::new("tolerance", "DOUBLE", "NULL"),
    ViewOption::new("bound", "DOUBLE", "NULL"),
    ViewOption::new("stride", "INTEGER", "1"),
];

const CARDS: &[(&str, Script)] = &[
    ("panels", script!("report": panels)),
    ("metrics", script!("report": card_metrics)),
    ("variants", script!("report": card_variants)),
    ("winners", script!("report": card_winners)),
    ("standings", script!("report": card_standings)),
    ("values", script!("report": card_values)),
    ("alpha", script!("report": card_alpha)),
    ("omega", script!("report": card_omega)),
    ("runs", script!("report": card_runs)),
    ("phases", script!("report": card_phases)),
    ("times", script!("report": card_times)),
    ("findings", script!("report": card_findings)),
    ("embedded_runs", Script::inline("embedded_runs", "FROM embedded_runs")),
    ("timed_runs", script!("report": card_timed_runs)),
];

pub fn card(options: &Value) -> Result<Option<Variation>> {
    let Some(name) = options.field(CARD.name).as_text() else { return Ok(None) };
    let known = || CARDS.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    let found = CARDS.iter().find(|(own, _)| *own == name);
    Ok(Some(found.with_context(|| format!("card must be one of {}, not {}", known(), quoted(name)))?.1.into()))
}

pub fn chosen_resizes(options: &Value) -> Result<Option<Variation>> {
    let Some(variants) = options.field(VARIANTS.name).present() else { return Ok(None) };
    ensure!(!variants.texts().context(VARIANTS.name)?.is_empty(), "variants: the list is empty");
    Ok(Some(script!("proteo/helpers": chosen_resizes).into()))
}

pub fn chosen_runs(options: &Value) -> Result<Option<Variation>> {
    let chosen = Script::inline("chosen_runs", "FROM keyed_runs SEMI JOIN chosen_resizes USING (run_id)");
    Ok(options.field(VARIANTS.name).present().map(|_| chosen.into()))
}

pub fn observations(options: &Value) -> Result<Option<Variation>> {
    let without =
        Script::inline("observations", "SELECT * REPLACE (is_excluded OR is_outlier AS is_excluded) FROM scored");
    Ok(matches!(options.field(DROP_OUTLIERS.name), Value::Boolean(true)).then(|| without.into()))
}

/// Only a metric that asks for it needs the iterations.
pub fn resizes_to_measure(options: &Value) -> Result<Option<Variation>> {
    let is_asked = options.field(METRIC.name).as_text().is_some_and(|metric| mentions(metric, EQUAL_PROGRESS));
    Ok(is_asked.then(|| script!("proteo/helpers": with_equal_progress).into()))
}

pub fn measures(options: &Value) -> Result<Option<Variation>> {
    let Some(metric) = options.field(METRIC.name).as_text().map(str::trim) else { return Ok(None) };
    ensure!(!metric.is_empty(), "metric: it is empty");
    let mut columns = resizes::FUNCTION.column_names()?;
    columns.push(EQUAL_PROGRESS.into());
    let name = columns.iter().find(|column| column.eq_ignore_ascii_case(metric)).map_or(metric, String::as_str);
    let spliced = vec![
        ("expression", bracketed(metric)),
        ("metric_name", quote::text(name)),
        ("uses_t_total", mentions(metric, "t_total").to_string()),
        ("stand_ins", stand_ins(METRIC.name, metric, &columns, "")),
    ];
    Ok(Some(Variation { script: script!("proteo/helpers": one_metric), spliced }))
}

fn mentions(expression: &str, column: &str) -> bool {
    names(expression).iter().any(|(name, _)| name.eq_ignore_ascii_case(column))
}
