//! Statistical tests as functions of lists. Native aggregates crash DuckDB 1.5.6, so macros wrap these around `list()`.

use anyhow::{Result, ensure};

use super::describe::Description;
use super::describe::describe;
use super::median::median;
use super::ranks::{Comparison, Ranks};
use super::sample::Test;
use super::shapiro::shapiro_wilk;
use crate::api::rows::{RowColumn, column, struct_type, to_struct};
use crate::api::{Scalar, Type::*, Value};

pub fn scalars() -> Vec<Scalar> {
    let labelled = || [Double.list(), Text.list()];
    let (kruskal, shapiro, conover) = (test_fields("h"), test_fields("w"), comparison_fields());
    let figures = description_fields();
    vec![
        Scalar::new("iter_kruskal_wallis", labelled(), struct_type(&kruskal), move |[values, labels]| {
            Ok(to_struct(&kruskal, &ranks(values, labels)?.kruskal_wallis()))
        }),
        Scalar::new("iter_conover_iman", labelled(), struct_type(&conover).list(), move |[values, labels]| {
            Ok(Value::list(ranks(values, labels)?.conover_iman().iter().map(|pair| to_struct(&conover, pair))))
        }),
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

fn ranks(values: &Value, labels: &Value) -> Result<Ranks> {
    let (values, labels) = (values.numbers_or_none()?, labels.items_or_none()?);
    ensure!(values.len() == labels.len(), "there are {} values but {} labels", values.len(), labels.len());
    Ranks::new(labels.iter().zip(values.iter().copied()).filter_map(|(label, value)| Some((label.text().ok()?, value))))
}

fn test_fields(statistic: &str) -> Vec<RowColumn<Test>> {
    vec![
        column(statistic, Double, "", |test: &Test| Value::figure(test.statistic)),
        column("p", Double, "", |test: &Test| Value::figure(test.p)),
        column("n", BigInt, "", |test: &Test| test.n.into()),
    ]
}

fn description_fields() -> Vec<RowColumn<Description>> {
    let figure =
        |name, get: fn(&Description) -> f64| column(name, Double, "", move |sample| Value::figure(get(sample)));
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

fn comparison_fields() -> Vec<RowColumn<Comparison>> {
    vec![
        column("a", Text, "", |pair: &Comparison| (&pair.labels[0]).into()),
        column("b", Text, "", |pair: &Comparison| (&pair.labels[1]).into()),
        column("t", Double, "", |pair: &Comparison| Value::figure(pair.t)),
        column("p", Double, "", |pair: &Comparison| Value::figure(pair.p)),
        column("p_holm", Double, "", |pair: &Comparison| Value::figure(pair.p_holm)),
    ]
}
