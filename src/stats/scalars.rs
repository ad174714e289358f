//! Statistical tests as functions of lists. Native aggregates crash DuckDB 1.5.6, so macros wrap these around `list()`.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};

use super::change::{Change, Process, Quantity, Side, Sides, Statistic, compare};
use super::contest::{Rules, Standing};
use super::describe::{Description, describe};
use super::median::{median, ratio_interval};
use super::placings::{Placing, placings};
use super::ranks::{Comparison, Ranks};
use super::sample::{Spread, Test};
use super::shapiro::shapiro_wilk;
use crate::api::rows::{RowColumn, column, struct_type, to_struct};
use crate::api::{Scalar, Type::*, Value, quoted};

pub fn scalars() -> Vec<Scalar> {
    let labelled = || [Double.list(), Text.list()];
    let kruskal = test_fields("h");
    let shapiro = test_fields("w");
    let conover = comparison_fields();
    let figures = description_fields();
    let standing = standing_fields();
    let change = change_fields();
    let placing = placing_fields();
    vec![
        Scalar::new(
            "iter_placings",
            [Double.list().list(), Double, Boolean],
            struct_type(&placing).list(),
            move |[samples, level, is_higher_better]| {
                let samples = samples.items_or_none()?;
                let samples: Vec<Vec<f64>> =
                    samples.iter().map(|sample| Ok(sample.numbers_or_none()?.into_owned())).collect::<Result<_>>()?;
                let placed = placings(&samples, level.number()?, matches!(is_higher_better, Value::Boolean(true)))?;
                Ok(Value::list(placed.iter().map(|own| to_struct(&placing, own))))
            },
        ),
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
        Scalar::new(
            "iter_compare",
            [Any, Double, Text],
            struct_type(&change).list(),
            move |[rows, margin, statistic]| {
                let statistic = match statistic.text()? {
                    "median" => Statistic::Median,
                    "min" => Statistic::Best,
                    other => bail!("statistic must be 'median' or 'min', not {}", quoted(other)),
                };
                let margin = margin.number()?;
                ensure!(margin >= 0.0, "margin must be at least 0, not {margin}");
                let rows = rows.items_or_none()?.iter().map(pair).collect::<Result<Vec<_>>>()?;
                Ok(Value::list(compare(&rows, margin, statistic).iter().map(|row| to_struct(&change, row))))
            },
        ),
        // A ratio of two medians, and the standard errors of their logarithms.
        Scalar::new(
            "iter_ratio_interval",
            [Double, Double, Double],
            Struct(vec![("low".into(), Double), ("high".into(), Double)]),
            |[ratio, error, other_error]| {
                let interval = ratio_interval(ratio.number()?, error.number()?, other_error.number()?);
                Ok(Value::tuple(interval.map(Value::figure)))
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
    processes.present().map(|processes| processes.items()?.iter().map(process).collect()).transpose()
}

/// From a struct of `amounts`, and perhaps of a `mean`, a `stddev` and an `n`.
fn process(row: &Value) -> Result<Process> {
    let [mean, stddev, n] = ["mean", "stddev", "n"].map(|name| row.field(name).number().unwrap_or(f64::NAN));
    let summary = Spread { n, mean, squares: stddev.powi(2) * (n - 1.0) };
    let values = row.field("amounts").numbers_or_none()?.into_owned();
    Ok(Process { values, summary: (mean + summary.squares).is_finite().then_some(summary) })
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

fn placing_fields() -> Vec<RowColumn<Placing>> {
    vec![
        column("n", BigInt, "", |own: &Placing| own.n.into()),
        column("median", Double, "", |own: &Placing| own.median.into()),
        column("rank", BigInt, "", |own: &Placing| own.rank.into()),
        column("tied_with_best", Boolean, "", |own: &Placing| own.is_tied.into()),
        figure("ratio", |own| own.ratio),
        figure("ci_low", |own| own.interval[0]),
        figure("ci_high", |own| own.interval[1]),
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
        figure("old_value", |change| change.values[0]),
        figure("new_value", |change| change.values[1]),
    ]
}
