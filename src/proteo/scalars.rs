//! The functions that put codes and names into words, for the views and the commands.

use anyhow::{Context, Result};

use super::formats::recognise::{by_name, has_format_ending, names};
use super::model::{Variant, codes, naming};
use crate::api::{Doubt, Scalar, Type::*, Value, limits};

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
        Scalar::new("iter_most_compared", [], BigInt, |[]| Ok(limits::COMPARED.into())),
        Scalar::new("iter_accepts", [Text.list(), Text], Boolean, |[accepted, doubt]| {
            let accepted = accepted.present().map(Doubt::listed).transpose().context("accept")?.unwrap_or_default();
            Ok(accepted.iter().any(|own| Some(own.name()) == doubt.as_text()).into())
        }),
        Scalar::new("iter_planned_id", [Text], BigInt, |[path]| Ok(names::planned_id(path.text()?).into())),
        Scalar::new("iter_placement", [BigInt], Text, |[dist]| Ok(dist.as_integer().map(naming::placement).into())),
        Scalar::new(
            "iter_variant_names",
            [Any],
            texts(&["variant", "variant_name", "spawn", "redistribution", "full_name", "shared_words", "unsaid_words"]),
            move |[listed]| {
                let variants: Vec<Variant> =
                    listed.items_or_none()?.iter().map(Variant::of_codes).collect::<Result<_>>()?;
                let named = variants.iter().zip(naming::short_names(&variants)).map(|(variant, short)| {
                    let [spawn, redistribution] = variant.in_words();
                    let (label, full_name) = (variant.to_string(), variant.full_name());
                    let names = [label, short.name, spawn, redistribution, full_name, short.shared, short.unsaid];
                    Value::tuple(names.map(Value::from))
                });
                Ok(Value::list(named))
            },
        ),
    ]
}
