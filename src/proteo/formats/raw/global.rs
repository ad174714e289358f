//! A block of a Global file: a run's configuration and its resize times.

use anyhow::{Context, Result, ensure};

use super::blocks::{Block, Known, Line, Parser};
use super::config;
use crate::api::{Value, limits};
use crate::proteo::model::{Dialect, Fault, Field, Record};

pub fn parse(block: &Block, known: &mut Known<Global>) -> Result<Record, Fault> {
    Ok(block.parse(known, Global::default)?.finish().with_context(|| block.place())?)
}

#[derive(Clone, Default)]
pub struct Global {
    record: Record,
    declared_phases: Option<i32>,
    /// The position of each phase's first stage.
    phase_starts: Vec<usize>,
    /// Whether the group lines give `RS` before `SM`, as dialect C does.
    has_old_key_order: bool,
}

impl Parser for Global {
    fn read(&mut self, line: Line) -> Result<()> {
        let record = &mut self.record;
        if line.is("Stage") {
            config::stage(line, self.phase_starts.last().copied().unwrap_or(0), record)
        } else if line.is("Group") {
            let pairs = line.pairs()?;
            line.expect_index(record.groups.len())?;
            self.has_old_key_order = pairs.position("RS") < pairs.position("SM");
            config::group(&pairs, record)
        } else if line.is("Config") {
            let pairs = line.pairs()?;
            config::header(&pairs, record)?;
            record.total_resizes = pairs.count("R", limits::GROUPS - 1)?;
            record.total_groups = record.total_resizes + 1;
            if pairs.has("Phases") {
                self.declared_phases = Some(pairs.count("Phases", limits::STAGES)?);
            } else {
                record.total_stages = pairs.count("S", limits::STAGES)?;
                record.granularity = Some(pairs.get("granularity")?);
            }
            Ok(())
        } else if line.is("Phase") && self.declared_phases.is_some() {
            self.phase_starts.push(record.stage_types.len());
            config::phase(line, record)
        } else if line.is("T_total") && record.t_total.is_none() {
            record.t_total = Some(line.value()?);
            Ok(())
        } else {
            let timer = Field::TIMERS.iter().find(|timer| line.is(timer.name()) && record.get(**timer).is_null());
            let timer = *timer.ok_or_else(|| line.unexpected())?;
            record.set(timer, &Value::Doubles(line.numbers()?.into()))
        }
    }
}

impl Global {
    fn finish(self) -> Result<Record> {
        let mut record = self.record;
        ensure!(record.t_total.is_some(), "there is no T_total line, so it is cut short");
        let (groups, stages) = (record.groups.len(), record.stage_types.len());
        ensure!(
            groups == record.total_groups as usize,
            "R is {} but there are {groups} Group lines",
            record.total_resizes
        );
        if let Some(declared) = self.declared_phases {
            let counts = record.phase_stages.get_or_insert_default();
            ensure!(
                counts.len() == declared as usize,
                "Phases is {declared} but there are {} Phase lines",
                counts.len()
            );
            for (phase, (&count, &start)) in counts.iter().zip(&self.phase_starts).enumerate() {
                let found = self.phase_starts.get(phase + 1).unwrap_or(&stages) - start;
                ensure!(found == count as usize, "phase {phase} has Qty_Stages={count} but {found} Stage lines");
            }
            record.total_stages = stages.try_into()?;
        }
        ensure!(
            stages == record.total_stages as usize,
            "S is {} but there are {stages} Stage lines",
            record.total_stages
        );
        for timer in [Field::TSpawn, Field::TSr, Field::TAr] {
            ensure!(!record.get(timer).is_null() || groups == 1, "there is no {} line", timer.name());
        }
        let has_lists =
            record.spawn_strategy.iter().chain(&record.redistribution_strategy).any(|code| code.as_str().contains('/'));
        record.dialect = Some(match self.declared_phases {
            Some(_) => Dialect::E,
            None if self.has_old_key_order && record.t_us.is_none() && !has_lists => Dialect::C,
            None => Dialect::D,
        });
        Ok(record)
    }
}
