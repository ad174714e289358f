//! The functions that put codes and names into words, for the views and the commands.

use anyhow::Result;

use super::formats::recognise::{by_name, has_format_ending, names};
use super::model::codes::{self, Coding};
use super::model::{Variant, naming};
use crate::api::{Scalar, Type::*, Value, limits};

pub fn scalars() -> Vec<Scalar> {
    let texts = |names: &[&str]| Struct(names.iter().map(|&name| (name.into(), Text)).collect()).list();
    vec![
        Scalar::new("iter_labels", [], texts(&["dialect", "field", "code", "label"]), move |[]| {
            Ok(Value::list(codes::labels().into_iter().map(|cells| Value::tuple(cells.map(Value::from)))))
        }),
        Scalar::new("iter_format_by_name", [Text], Text, |[path]| {
            let path = path.text()?;
            let other = has_format_ending(path).then_some("other");
            Ok(by_name(path).map(|format| format.name()).or(other).into())
        }),
        Scalar::new("iter_most_groups", [], BigInt, |[]| Ok(limits::ANALYSED_GROUPS.into())),
        Scalar::new("iter_most_variants", [], BigInt, |[]| Ok(limits::PAIRED_VARIANTS.into())),
        Scalar::new("iter_planned_id", [Text], BigInt, |[path]| Ok(names::planned_id(path.text()?).into())),
        Scalar::new("iter_placement", [BigInt], Text, |[dist]| Ok(dist.as_integer().map(naming::placement).into())),
        Scalar::new(
            "iter_variant_names",
            [Any],
            texts(&["variant", "variant_name", "spawn", "redistribution", "full_name"]),
            move |[listed]| {
                let variants: Vec<Variant> = listed.items_or_none()?.iter().map(variant).collect::<Result<_>>()?;
                let named = variants.iter().zip(naming::short_names(&variants)).map(|(variant, name)| {
                    let [spawn, redistribution] = variant.in_words();
                    Value::tuple(
                        [variant.to_string(), name, spawn, redistribution, variant.full_name()].map(Value::from),
                    )
                });
                Ok(Value::list(named))
            },
        ),
    ]
}

/// From a row of `variants`.
fn variant(row: &Value) -> Result<Variant> {
    Ok(Variant {
        spawn_method: row.field("spawn_method").integer()?,
        spawn_strategy: row.field("spawn_strategy").text()?.into(),
        redistribution_method: row.field("redistribution_method").integer()?,
        redistribution_strategy: row.field("redistribution_strategy").text()?.into(),
        adr_pct: row.field("adr_pct").number()?,
        dist: [row.field("dist").integer()?, row.field("next_dist").integer()?],
        coding: Coding::named(row.field("coding").as_text()),
    })
}
