//! The functions that the report's queries call.

use anyhow::{Result, ensure};

use super::looks::looks;
use super::panels::{Conditions, PanelWords, cells, layers, titles};
use crate::api::{Scalar, Type::*, Value};
use crate::proteo::model::Variant;

pub fn scalars() -> Vec<Scalar> {
    let look = Struct(["variant", "colour", "marker", "fill"].map(|name| (name.into(), Text)).into());
    let thinned = Struct(vec![("positions".into(), BigInt.list()), ("seconds".into(), Double.list())]);
    vec![
        Scalar::new("iter_looks", [Any], look.list(), |[listed]| {
            let variants: Vec<Variant> =
                listed.items_or_none()?.iter().map(Variant::of_codes).collect::<Result<_>>()?;
            Ok(Value::list(variants.iter().zip(looks(&variants)).map(|(variant, look)| {
                Value::tuple([variant.to_string(), look.colour, look.marker.into(), look.fill.into()].map(Value::from))
            })))
        }),
        Scalar::new("iter_cells", [Text], Text.list(), |[sizes]| Ok(Value::list(cells(sizes.text()?)))),
        Scalar::new("iter_layers", [Any], BigInt.list(), |[listed]| {
            Ok(Value::list(layers(&listed.items_or_none()?.iter().map(conditions).collect::<Result<Vec<_>>>()?)))
        }),
        Scalar::new("iter_titles", [Any], Text.list(), |[listed]| {
            Ok(Value::list(titles(&listed.items_or_none()?.iter().map(words).collect::<Result<Vec<_>>>()?)))
        }),
        Scalar::new("iter_slowest", [Double.list(), BigInt], thinned, |[times, stride]| {
            ensure!(stride.integer()? >= 1, "stride must be at least 1");
            let (positions, seconds): (Vec<usize>, Vec<f64>) =
                slowest(&times.numbers_or_none()?, stride.integer()? as usize).unzip();
            Ok(Value::tuple([Value::list(positions), Value::list(seconds)]))
        }),
    ]
}

/// Of each `stride` times, the greatest with its position. So thinning never hides the iteration that took long.
fn slowest(times: &[f64], stride: usize) -> impl Iterator<Item = (usize, f64)> {
    times.chunks(stride).enumerate().filter_map(move |(chunk, own)| {
        let measured = own.iter().enumerate().filter(|(_, time)| time.is_finite());
        measured.max_by(|a, b| a.1.total_cmp(b.1)).map(|(position, &time)| (chunk * stride + position, time))
    })
}

fn conditions(row: &Value) -> Result<Conditions> {
    Ok(Conditions {
        runs: row.field("runs").integer()?,
        first_run: row.field("first_run").integer()?,
        cells: row.field("sequences").texts()?.iter().flat_map(|sizes| cells(sizes)).collect(),
    })
}

fn words<'a>(row: &'a Value) -> Result<PanelWords<'a>> {
    Ok(PanelWords {
        campaign: row.field("campaign").as_text(),
        work: row.field("work").text()?,
        workload: row.field("workload").text()?,
        measuring: row.field("measuring").text()?,
        conditions: row.field("conditions").as_text(),
    })
}
