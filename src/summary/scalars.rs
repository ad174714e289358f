//! The functions behind the summary macros.

use anyhow::{Result, ensure};

use super::histogram::bucket;
use super::moments::Summary;
use super::stored::VERSION;
use crate::api::rows::{RowColumn, column, struct_type, to_struct};
use crate::api::{
    Scalar,
    Type::{self, *},
    Value,
};

pub fn scalars() -> Vec<Scalar> {
    let one = |name, make: fn(&Value) -> Result<Summary>| {
        let fields = stored_fields();
        Scalar::new(name, [Any], struct_type(&fields), move |[input]| Ok(to_struct(&fields, &make(input)?)))
    };
    let figures = figure_fields();
    vec![
        Scalar::new("iter_bucket", [Double], Integer, |[value]| {
            Ok(Some(value.number()?).filter(|value| value.is_finite()).map(bucket).into())
        }),
        one("iter_summary", Summary::read),
        one("iter_summarize", |values| Ok(Summary::of(&values.numbers_or_none()?))),
        one("iter_merge_summaries", |summaries| {
            Ok(Summary::merged(summaries.items_or_none()?.iter().map(part).collect::<Result<_>>()?))
        }),
        by_position("iter_summarize_lists", |value| value.present().map(Value::number).transpose(), summarize),
        by_position("iter_merge_list_summaries", part, Summary::merged),
        Scalar::new("iter_summary_stats", [Any], struct_type(&figures), move |[summary]| {
            summary.present().map_or(Ok(Value::Null), |summary| Ok(to_struct(&figures, &Summary::read(summary)?)))
        }),
        Scalar::new("iter_summary_quantile", [Any, Double], Double, |[summary, share]| {
            summary
                .present()
                .map_or(Ok(Value::Null), |summary| Ok(Summary::read(summary)?.quantile(share.number()?)?.into()))
        }),
    ]
}

/// NULL is the summary of a site that has no such group.
fn part(stored: &Value) -> Result<Summary> {
    stored.present().map_or(Ok(Summary::default()), Summary::read)
}

/// Sorted, for the reason that `Summary::merged` gives.
fn summarize(mut values: Vec<Option<f64>>) -> Summary {
    values.sort_unstable_by_key(|value| value.map(f64::to_bits));
    let mut summary = Summary::default();
    values.into_iter().for_each(|value| summary.add(value));
    summary
}

/// A function that gives a summary for each position of some lists.
fn by_position<T: 'static>(
    name: &'static str,
    read: fn(&Value) -> Result<T>,
    combine: fn(Vec<T>) -> Summary,
) -> Scalar {
    let fields = stored_fields();
    Scalar::new(name, [Any], struct_type(&fields).list(), move |[lists]| {
        Ok(Value::list(positions(lists, read)?.into_iter().map(|items| to_struct(&fields, &combine(items)))))
    })
}

/// The items at each position of some lists of one length. NULL and empty lists are passed over.
fn positions<T>(lists: &Value, read: fn(&Value) -> Result<T>) -> Result<Vec<Vec<T>>> {
    let mut positions = Vec::new();
    for list in lists.items_or_none()?.iter() {
        let items = list.items_or_none()?;
        if positions.is_empty() {
            positions.resize_with(items.len(), Vec::new);
        }
        ensure!(
            [0, positions.len()].contains(&items.len()),
            "lists of length {} and {} cannot be summarised together",
            positions.len(),
            items.len()
        );
        for (position, item) in positions.iter_mut().zip(items.iter()) {
            position.push(read(item)?);
        }
    }
    Ok(positions)
}

fn field(name: &str, ty: Type, get: fn(&Summary) -> Value) -> RowColumn<Summary> {
    column(name, ty, "", get)
}

fn stored_fields() -> Vec<RowColumn<Summary>> {
    vec![
        field("version", Integer, |_| VERSION.into()),
        field("n", BigInt, |summary| summary.n().into()),
        field("nulls", BigInt, |summary| summary.nulls.into()),
        field("nans", BigInt, |summary| summary.nans.into()),
        field("neg_infs", BigInt, |summary| summary.negative_infinities.into()),
        field("pos_infs", BigInt, |summary| summary.positive_infinities.into()),
        field("sum", Double, |summary| summary.sum.into()),
        field("comp", Double, |summary| summary.comp.into()),
        field("m2", Double, |summary| summary.m2.into()),
        field("min", Double, |summary| summary.range.map(|range| range.0).into()),
        field("max", Double, |summary| summary.range.map(|range| range.1).into()),
        field("buckets", Integer.list(), |summary| Value::list(summary.histogram.iter().map(|entry| entry.0))),
        field("counts", BigInt.list(), |summary| Value::list(summary.histogram.iter().map(|entry| entry.1))),
    ]
}

fn figure_fields() -> Vec<RowColumn<Summary>> {
    let quantile = |name, share| {
        column(name, Double, "", move |summary: &Summary| summary.quantile(share).unwrap_or_default().into())
    };
    vec![
        field("n", BigInt, |summary| summary.n().into()),
        field("nulls", BigInt, |summary| summary.nulls.into()),
        field("sum", Double, |summary| summary.total().into()),
        field("mean", Double, |summary| summary.mean().into()),
        quantile("min", 0.0),
        quantile("max", 1.0),
        field("var_samp", Double, |summary| summary.variance(1).into()),
        field("var_pop", Double, |summary| summary.variance(0).into()),
        quantile("approx_median", 0.5),
    ]
}
