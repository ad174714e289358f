//! A block of a Global file: a run's configuration and its resize times.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::blocks::{Block, Known, Line, Parser};
use super::config::Config;
use crate::api::{Value, limits};
use crate::proteo::model::{Batch, Field, remainder};

#[derive(Clone, Default)]
pub struct Global {
    pub config: Arc<Config>,
    timers: Vec<(Field, Vec<f64>)>,
    t_total: Option<f64>,
    declared_resizes: usize,
    declared_stages: usize,
    declared_phases: Option<usize>,
    /// The position of each phase's first stage.
    phase_starts: Vec<usize>,
    /// Whether the group lines give `RS` before `SM`, as dialect C does.
    has_old_key_order: bool,
}

impl Parser for Global {
    fn read(&mut self, line: Line) -> Result<()> {
        if line.is("Stage") {
            Arc::make_mut(&mut self.config).stage(line, self.phase_starts.last().copied().unwrap_or(0))
        } else if line.is("Group") {
            let pairs = line.pairs()?;
            line.expect_index(self.config.group_count())?;
            self.has_old_key_order = pairs.position("RS") < pairs.position("SM");
            Arc::make_mut(&mut self.config).group(&pairs)
        } else if line.is("Config") {
            self.header(line)
        } else if line.is("Phase") && self.declared_phases.is_some() {
            self.phase_starts.push(self.config.stage_count());
            Arc::make_mut(&mut self.config).phase(line)
        } else if line.is("T_total") && self.t_total.is_none() {
            line.value().map(|seconds| self.t_total = Some(seconds))
        } else {
            let timer = Field::TIMERS.iter().find(|&&timer| line.is(timer.name()) && self.timer(timer).is_none());
            let timer = *timer.ok_or_else(|| line.unexpected())?;
            line.numbers().map(|seconds| self.timers.push((timer, seconds)))
        }
    }
}

impl Global {
    pub fn parse(block: &Block, known: &mut Known<Global>) -> Result<Self> {
        let global = block.parse(known, Global::default)?;
        global.check().with_context(|| block.place()).map(|()| global)
    }

    fn header(&mut self, line: Line) -> Result<()> {
        let pairs = line.pairs()?;
        let config = Arc::make_mut(&mut self.config);
        config.header(&pairs)?;
        self.declared_resizes = pairs.count("R", limits::GROUPS - 1)?;
        if pairs.has("Phases") {
            self.declared_phases = Some(pairs.count("Phases", limits::STAGES)?);
            config.set(Field::PhaseStages, Value::List(Vec::new()));
        } else {
            self.declared_stages = pairs.count("S", limits::STAGES)?;
            config.set(Field::Granularity, pairs.get::<i64>("granularity")?);
        }
        Ok(())
    }

    fn timer(&self, timer: Field) -> Option<&[f64]> {
        self.timers.iter().find(|(known, _)| *known == timer).map(|(_, seconds)| &seconds[..])
    }

    fn check(&self) -> Result<()> {
        ensure!(self.t_total.is_some(), "there is no T_total line, so it is cut short");
        let groups = self.config.group_count();
        let stages = self.config.stage_count();
        ensure!(
            groups == self.declared_resizes + 1,
            "R is {} but there are {groups} Group lines",
            self.declared_resizes
        );
        match self.declared_phases {
            Some(declared) => ensure!(
                self.phase_starts.len() == declared,
                "Phases is {declared} but there are {} Phase lines",
                self.phase_starts.len()
            ),
            None => ensure!(
                stages == self.declared_stages,
                "S is {} but there are {stages} Stage lines",
                self.declared_stages
            ),
        }
        for (phase, (count, start)) in self.config.counts(Field::PhaseStages).zip(&self.phase_starts).enumerate() {
            let found = self.phase_starts.get(phase + 1).unwrap_or(&stages) - start;
            ensure!(found == count, "phase {phase} has Qty_Stages={count} but {found} Stage lines");
        }
        for timer in [Field::TSpawn, Field::TSr, Field::TAr] {
            ensure!(self.timer(timer).is_some() || groups == 1, "there is no {} line", timer.name());
        }
        Ok(())
    }

    /// Each group's position and size, which name its file. An id reused for another size gives one group two files.
    pub fn groups(&self) -> impl Iterator<Item = (usize, i64)> {
        self.config.counts(Field::Groups).map(|size| size as i64).enumerate()
    }

    pub fn time_for_iterations(&self) -> Option<f64> {
        let is_negative =
            self.timers.iter().flat_map(|(_, seconds)| seconds).chain(&self.t_total).any(|&seconds| seconds < 0.0);
        let is_rigid = *self.config.get(Field::Rigid) == Value::Int(1);
        remainder::time_for_iterations(is_rigid, self.t_total?, self.timer(Field::TMalleability)?, is_negative)
    }

    /// Gives the run at `index` the fields that this block holds.
    pub fn add_to(&self, batch: &mut Batch, index: usize) {
        for field in batch.fields.iter() {
            let cell: Value = match field {
                Field::TotalResizes => self.declared_resizes.into(),
                Field::TotalGroups => self.config.group_count().into(),
                Field::TotalStages => self.config.stage_count().into(),
                Field::TTotal => self.t_total.into(),
                Field::Dialect if self.declared_phases.is_some() => "E".into(),
                Field::Dialect => {
                    if self.has_old_key_order && self.timer(Field::TUs).is_none() { "C" } else { "D" }.into()
                }
                Field::AsynchIters => continue,
                _ => self.timer(field).into(),
            };
            if let Some(cell) = cell.present().or(self.config.get(field).present()) {
                batch.push(field, index, cell);
            }
        }
    }
}
