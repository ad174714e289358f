//! The configuration lines, with which both kinds of block begin.

use anyhow::{Context, Result, bail, ensure};

use super::blocks::{Line, Pairs};
use crate::api::{Value, limits};
use crate::proteo::model::{Field, Item};

/// The keys of each kind of line, with their fields.
const HEADER: &[(&str, Field)] = &[
    ("granularity", Field::Granularity),
    ("SDR", Field::Sdr),
    ("ADR", Field::Adr),
    ("Rigid", Field::Rigid),
    ("Capture_Method", Field::CaptureMethod),
];
const STAGE: &[(&str, Field)] = &[
    ("PT", Field::StageTypes),
    ("T_stage", Field::StageTimes),
    ("bytes", Field::StageBytes),
    ("T_capped", Field::StageCapped),
    ("Granularity", Field::StageGranularity),
    ("Involved_Procs", Field::StageInvolvedProcs),
];
const PLAN: &[(&str, Field)] = &[("Iters", Field::Iters), ("Procs", Field::Groups)];
pub const METHODS: &[(&str, Field)] = &[
    ("Factors", Field::FactorS),
    ("Dist", Field::Dist),
    ("RM", Field::RedistributionMethod),
    ("RS", Field::RedistributionStrategy),
    ("SM", Field::SpawnMethod),
    ("SS", Field::SpawnStrategy),
];

/// A cell for each field; NULL for those that no line has given.
#[derive(Clone)]
pub struct Config(Vec<Value<'static>>);

impl Default for Config {
    fn default() -> Self {
        let empty = |field: &Field| {
            if field.depth() == 1 && !field.is_optional() { Value::List(Vec::new()) } else { Value::Null }
        };
        Config(Field::ALL.iter().map(empty).collect())
    }
}

impl Config {
    pub fn get(&self, field: Field) -> &Value<'static> {
        &self.0[field as usize]
    }

    pub fn list(&self, field: Field) -> &[Value<'static>] {
        if let Value::List(items) = self.get(field) { items } else { &[] }
    }

    pub fn counts(&self, field: Field) -> impl Iterator<Item = usize> {
        self.list(field).iter().map(|count| count.integer().unwrap_or(0) as usize)
    }

    pub fn set(&mut self, field: Field, cell: impl Into<Value<'static>>) {
        self.0[field as usize] = cell.into();
    }

    /// Sets a field of one item, and adds to a list.
    fn add(&mut self, field: Field, item: Value<'static>) {
        match &mut self.0[field as usize] {
            Value::List(items) => items.push(item),
            cell => *cell = if field.depth() == 0 { item } else { Value::List(vec![item]) },
        }
    }

    fn read(&mut self, pairs: &Pairs, keys: &[(&str, Field)]) -> Result<()> {
        for &(key, field) in keys.iter().filter(|(key, field)| !field.is_optional() || pairs.has(key)) {
            let item = match field.item() {
                Item::Int32 => pairs.get::<i32>(key)?.into(),
                Item::Int64 => pairs.get::<i64>(key)?.into(),
                Item::Real => pairs.get::<f64>(key)?.into(),
                _ => pairs.get::<String>(key)?.into(),
            };
            self.add(field, item);
        }
        Ok(())
    }

    /// Reads the keys that the first line has in both kinds of block.
    pub fn header(&mut self, pairs: &Pairs) -> Result<()> {
        refuse_old_dialects(pairs)?;
        self.read(pairs, HEADER)?;
        let dr = self.get(Field::Sdr).integer()?.checked_add(self.get(Field::Adr).integer()?);
        self.set(Field::Dr, dr.context("SDR + ADR is past the limit of 64 bits")?);
        Ok(())
    }

    pub fn phase(&mut self, line: Line) -> Result<()> {
        let pairs = line.pairs()?;
        line.expect_index(self.list(Field::PhaseStages).len())?;
        self.add(Field::PhaseStages, pairs.count("Qty_Stages", limits::STAGES)?.into());
        self.add(Field::PhaseIters, pairs.get::<i64>("Qty_Iters")?.into());
        Ok(())
    }

    /// `first` is the position of the current phase's first stage, since stage numbers restart in each phase.
    pub fn stage(&mut self, line: Line, first: usize) -> Result<()> {
        let pairs = line.pairs()?;
        line.expect_index(self.stage_count() - first)?;
        self.read(&pairs, STAGE)
    }

    pub fn group(&mut self, pairs: &Pairs) -> Result<()> {
        refuse_old_dialects(pairs)?;
        self.read(pairs, PLAN)?;
        self.read(pairs, METHODS)
    }

    pub fn stage_count(&self) -> usize {
        self.list(Field::StageTypes).len()
    }

    pub fn group_count(&self) -> usize {
        self.list(Field::Groups).len()
    }

    pub fn is_phased(&self) -> bool {
        !self.get(Field::PhaseStages).is_null()
    }
}

fn refuse_old_dialects(pairs: &Pairs) -> Result<()> {
    if pairs.has("resizes") || pairs.has("matrix") {
        bail!("this is dialect A (legacy), which is not supported; dialects C, D and E are");
    }
    ensure!(!pairs.has("AT"), "this is dialect B (transitional), which is not supported; dialects C, D and E are");
    Ok(())
}
