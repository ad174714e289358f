//! A fitted encoding: all that it takes to encode other rows, and to decode them.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::document::Document;
use super::encoder::{Encoder, Feature};
use super::fit::FitState;
use super::names::UniqueNames;
use super::spec::{Plan, Spec};
use crate::api::{limits, quote};

#[derive(Serialize, Deserialize)]
pub struct Model {
    /// For the record: the columns say everything that is applied.
    spec: serde_json::Value,
    pub columns: Vec<Feature>,
}

impl Document for Model {
    const KIND: &str = "encoding model";
    const VERSION: u32 = 1;

    fn validate(&self) -> Result<()> {
        for column in &self.columns {
            column.validate().with_context(|| format!("column {}", quote::name(&column.name)))?;
        }
        let width: usize = self.columns.iter().map(|column| column.outputs.len()).sum();
        ensure!(
            (1..=limits::COLUMNS).contains(&width),
            "it gives {width} columns, outside the limits of 1 to {}",
            limits::COLUMNS
        );
        Ok(())
    }
}

impl Model {
    pub fn fit(state: FitState) -> Result<Self> {
        let spec = Spec::new(state.spec)?;
        let mut plans = vec![Plan::default(); state.columns.len()];
        for (selector, plan) in &spec.plans {
            plans[selector.find(&state.columns)?] = plan.clone();
        }
        // Columns that keep their names have the first claim to them.
        let kept = state.columns.iter().zip(&plans).filter(|(_, plan)| !plan.dummycode);
        let mut names = UniqueNames::default();
        kept.for_each(|(name, _)| _ = names.unique(name));
        let mut columns = Vec::new();
        for ((name, plan), statistics) in state.columns.into_iter().zip(plans).zip(state.statistics) {
            let place = format!("column {}", quote::name(&name));
            let (encoder, fill) = statistics.finish(&plan, &spec).context(place.clone())?;
            let outputs =
                if plan.dummycode { dummies(&mut names, &name, &encoder).context(place)? } else { vec![name.clone()] };
            columns.push(Feature { name, encoder, dummycode: plan.dummycode, omit: plan.omit, fill, outputs });
        }
        let model = Model { spec: spec.json, columns };
        model.validate().map(|()| model)
    }
}

fn dummies(names: &mut UniqueNames, column: &str, encoder: &Encoder) -> Result<Vec<String>> {
    let width = encoder.width();
    ensure!(
        names.count() + width <= limits::COLUMNS,
        "its {width} dummy columns are past the limit of {} in all",
        limits::COLUMNS
    );
    let suffix = |index: usize| match encoder {
        Encoder::Recode { categories } => categories.names()[index].replace(char::is_control, "_"),
        _ => (index + 1).to_string(),
    };
    Ok((0..width).map(|index| names.unique(&format!("{column}_{}", suffix(index)))).collect())
}
