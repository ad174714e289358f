//! Statistical tests as functions of lists. Native aggregates crash DuckDB 1.5.6, so macros wrap these around `list()`.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::change::{Change, Quantity, Side, Sides, compare};
use super::contest::{Rules, Standing};
use super::describe::{Description, describe};
use super::median::median;
use super::ranks::{Comparison, Ranks};
use super::sample::Test;
use super::shapiro::shapiro_wilk;
use crate::api::rows::{RowColumn, column, struct_type, to_struct};
use crate::api::{Scalar, Type::*, Value};

/// The quantile of the normal distribution that bounds a 95% interval.
const NORMAL_975: f64 = 1.959963984540054;

pub fn scalars() -> Vec<Scalar> {
    let labelled = || [Double.list(), Text.list()];
    let kruskal = test_fields("h");
    let shapiro = test_fields("w");
    let conover = comparison_fields();
    let figures = description_fields();
    let standing = standing_fields();
    let change = change_fields();
    vec![
        Scalar::new("iter_kruskal_wallis", labelled(), struct_type(&kruskal), move |[values, labels]| {
            Ok(to_struct(&kruskal, &ranks(values, labels)?.0.kruskal_wallis()))
        }),
        Scalar::new("iter_conover_iman", labelled(), struct_type(&conover).list(), move |[values, labels]| {
            let (ranks, labels) = ranks(values, labels)?;
            let labelled =
                ranks.conover_iman().into_iter().map(|pair| (pair.groups.map(|group| labels[group].clone()), pair));
            Ok(Value::list(labelled.map(|pair| to_struct(&conover, &pair))))
        }),
        Scalar::new(
            "iter_contest",
            [Double.list().list(), Text, Double, Double],
            struct_type(&standing).list(),
            move |[samples, method, level, tolerance]| {
                let rules = Rules::new(method.text()?, level.number()?, tolerance.number()?)?;
                let samples = samples.items_or_none()?;
                let samples = samples.iter().map(Value::numbers_or_none).collect::<Result<Vec<_>>>()?;
                Ok(Value::list(
                    rules
                        .judge(&samples.iter().map(AsRef::as_ref).collect::<Vec<_>>())?
                        .iter()
                        .map(|own| to_struct(&standing, own)),
                ))
            },
        ),
        Scalar::new("iter_compare", [Any, Double], struct_type(&change).list(), move |[rows, margin]| {
            let margin = margin.number()?;
            ensure!(margin >= 0.0, "margin must be at least 0, not {margin}");
            let rows = rows.items_or_none()?.iter().map(pair).collect::<Result<Vec<_>>>()?;
            Ok(Value::list(compare(&rows, margin).iter().map(|row| to_struct(&change, row))))
        }),
        // A ratio of two medians, and the standard errors of their logarithms.
        Scalar::new(
            "iter_ratio_interval",
            [Double, Double, Double],
            Struct(vec![("low".into(), Double), ("high".into(), Double)]),
            |[ratio, error, other_error]| {
                let ratio = ratio.number()?;
                let reach = (NORMAL_975 * error.number()?.hypot(other_error.number()?)).exp();
                Ok(Value::tuple([ratio / reach, ratio * reach].map(Value::figure)))
            },
        ),
        Scalar::new(
            "iter_pooled",
            [Double.list().list()],
            Struct(vec![("n".into(), BigInt), ("median".into(), Double), ("total".into(), Double)]),
            |[lists]| {
                let mut values = Vec::new();
                for list in lists.items_or_none()?.iter() {
                    values.extend(list.numbers_or_none()?.iter().filter(|value| !value.is_nan()));
                }
                Ok(Value::tuple([
                    values.len().into(),
                    Value::figure(median(&values)),
                    Value::figure(values.iter().sum()),
                ]))
            },
        ),
        Scalar::new("iter_shapiro_wilk", [Double.list()], struct_type(&shapiro), move |[values]| {
            Ok(to_struct(&shapiro, &shapiro_wilk(&values.numbers_or_none()?)))
        }),
        Scalar::new("iter_describe", [Double.list()], struct_type(&figures), move |[values]| {
            Ok(to_struct(&figures, &describe(&values.numbers_or_none()?)))
        }),
    ]
}

/// With the labels of the groups, in their order.
fn ranks(values: &Value, labels: &Value) -> Result<(Ranks, Vec<String>)> {
    let values = values.numbers_or_none()?;
    let labels = labels.items_or_none()?;
    ensure!(values.len() == labels.len(), "there are {} values but {} labels", values.len(), labels.len());
    let mut groups = BTreeMap::<&str, Vec<f64>>::new();
    for (label, &value) in labels.iter().zip(values.iter()).filter(|(_, value)| !value.is_nan()) {
        label.text().into_iter().for_each(|label| groups.entry(label).or_default().push(value));
    }
    let (labels, groups): (Vec<_>, Vec<_>) =
        groups.into_iter().map(|(label, values)| (label.to_owned(), values)).unzip();
    Ok((Ranks::new(&groups)?, labels))
}

fn pair(row: &Value) -> Result<Sides> {
    let quantity = match row.field("quantity").as_text() {
        Some("rate") => Quantity::Rate,
        Some("cost") => Quantity::Cost,
        _ => Quantity::Time,
    };
    Ok(Sides { sides: [side(row.field("old"))?, side(row.field("new"))?], quantity })
}

fn side(processes: &Value) -> Result<Side> {
    let seconds = |process: &Value| Ok(process.numbers_or_none()?.into_owned());
    processes.present().map(|processes| processes.items()?.iter().map(seconds).collect()).transpose()
}

fn figure<R: 'static>(name: &str, get: fn(&R) -> f64) -> RowColumn<R> {
    column(name, Double, "", move |row| Value::figure(get(row)))
}

fn test_fields(statistic: &str) -> Vec<RowColumn<Test>> {
    vec![
        column(statistic, Double, "", |test: &Test| Value::figure(test.statistic)),
        column("p", Double, "", |test: &Test| Value::figure(test.p)),
        column("n", BigInt, "", |test: &Test| test.n.into()),
    ]
}

fn description_fields() -> Vec<RowColumn<Description>> {
    vec![
        column("n", BigInt, "", |sample: &Description| sample.n.into()),
        figure("median", |sample| sample.median),
        figure("mean", |sample| sample.mean),
        figure("stddev", |sample| sample.stddev),
        figure("min", |sample| sample.range[0]),
        figure("q1", |sample| sample.range[1]),
        figure("q3", |sample| sample.range[2]),
        figure("max", |sample| sample.range[3]),
        figure("log_median_se", |sample| sample.log_median_error),
    ]
}

type Labelled = ([String; 2], Comparison);

fn comparison_fields() -> Vec<RowColumn<Labelled>> {
    vec![
        column("a", Text, "", |([a, _], _): &Labelled| a.into()),
        column("b", Text, "", |([_, b], _): &Labelled| b.into()),
        figure("t", |(_, pair)| pair.t),
        figure("p", |(_, pair)| pair.p),
        figure("p_holm", |(_, pair)| pair.p_holm),
    ]
}

fn standing_fields() -> Vec<RowColumn<Standing>> {
    vec![
        column("rank", BigInt, "", |own: &Standing| own.rank.into()),
        figure("kruskal_h", |own| own.kruskal.statistic),
        figure("kruskal_p", |own| own.kruskal.p),
        figure("p_vs_best", |own| own.p_vs_best[0]),
        figure("p_vs_best_holm", |own| own.p_vs_best[1]),
        column("tied_with_best", Boolean, "", |own: &Standing| own.is_tied.into()),
        column("within_tolerance", Boolean, "", |own: &Standing| own.is_within_tolerance.into()),
        figure("anova_f", |own| own.anova.statistic),
        figure("anova_p", |own| own.anova.p),
        column("n_ranked", BigInt, "", |own: &Standing| own.ranked.into()),
    ]
}

fn change_fields() -> Vec<RowColumn<Change>> {
    vec![
        column("n_old", BigInt, "", |change: &Change| change.n[0].into()),
        column("n_new", BigInt, "", |change: &Change| change.n[1].into()),
        figure("ratio", |change| change.ratio),
        figure("ci_low", |change| change.interval[0]),
        figure("ci_high", |change| change.interval[1]),
        figure("p", |change| change.p),
        figure("p_adjusted", |change| change.p_adjusted),
        column("verdict", Text, "", |change: &Change| change.verdict.into()),
        column("unit_of_replication", Text, "", |change: &Change| change.unit.into()),
        column("note", Text, "", |change: &Change| (!change.notes.is_empty()).then(|| change.notes.join("; ")).into()),
    ]
}
