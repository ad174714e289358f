//! A block of a group file: the iterations that one group of one run recorded.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::blocks::{Block, Known, Line, Parser};
use super::config::{Config, METHODS};
use crate::api::{Value, limits};
use crate::proteo::model::{Batch, Fault, Field};

#[derive(Clone, Default)]
pub struct GroupBlock {
    index: usize,
    is_phased: bool,
    /// The configuration as this block repeats it, with one group.
    config: Arc<Config>,
    phase_start: usize,
    sections: Vec<Section>,
}

/// The iterations recorded in one phase. A run without phases has one section.
#[derive(Clone, Default)]
struct Section {
    phase: usize,
    declared: Option<usize>,
    asynchronous: Option<i32>,
    t_iter: Option<Vec<f64>>,
    /// A line for each stage: the transpose of the runs table.
    t_stages: Vec<Vec<f64>>,
}

impl Parser for GroupBlock {
    fn read(&mut self, line: Line) -> Result<()> {
        if line.is("Config") {
            Arc::make_mut(&mut self.config).header(&line.pairs()?)
        } else if line.is("Stage") {
            Arc::make_mut(&mut self.config).stage(line, self.phase_start)
        } else if line.is("Phase") {
            self.phase_start = self.config.stage_count();
            Arc::make_mut(&mut self.config).phase(line)
        } else if line.is("Group") && self.config.group_count() == 0 {
            line.expect_index(self.index)?;
            if !self.is_phased {
                self.sections.push(Section::default());
            }
            Arc::make_mut(&mut self.config).group(&line.pairs()?)
        } else if line.is("R_Phase") && self.is_phased {
            self.sections.push(Section { phase: line.index()?, ..Section::default() });
            Ok(())
        } else {
            self.sections.last_mut().ok_or_else(|| line.unexpected())?.read(line)
        }
    }
}

impl GroupBlock {
    /// Reads the block of group `index`, and checks it against the configuration in its Global block.
    pub fn parse(block: &Block, known: &mut Known<GroupBlock>, index: usize, global: &Config) -> Result<Self, Fault> {
        let is_phased = global.is_phased();
        known.take_if(|(_, parser)| parser.is_phased != is_phased);
        let read = block.parse(known, || GroupBlock { index, is_phased, ..GroupBlock::default() });
        read.and_then(|group| group.check(global).with_context(|| block.place()).map(|()| group))
            .map_err(|error| Fault::from(error.context(block.file.clone())).in_group(index))
    }

    fn check(&self, global: &Config) -> Result<()> {
        ensure!(self.config.group_count() == 1, "there is no Group line, so it is cut short");
        self.check_identity(global)?;
        let mut last_phase = None;
        let mut has_async = false;
        let mut times = 0;
        for section in &self.sections {
            let phase = section.phase;
            let count = section.times().len();
            if !self.is_phased {
                section.check(global.stage_count())?;
            } else {
                let stages = global
                    .list(Field::PhaseStages)
                    .get(phase)
                    .with_context(|| format!("R_Phase {phase} is not a phase of the run"))?;
                section.check(stages.integer()?.try_into().unwrap_or(usize::MAX))?;
                let overlapped = section.asynchronous.unwrap_or(0);
                ensure!(last_phase < Some(phase), "R_Phase {phase} is out of order");
                ensure!(
                    overlapped as u64 <= count as u64,
                    "Async_Iters is {overlapped} but T_iter holds {count} values in R_Phase {phase}"
                );
                ensure!(
                    !has_async || overlapped as usize == count,
                    "R_Phase {phase} has sync iterations after async ones"
                );
                last_phase = Some(phase);
                has_async = has_async || overlapped > 0;
            }
            times += count * section.t_stages.len();
        }
        ensure!(times <= limits::TIMES_PER_RUN, "the run is past the limit of {} times", limits::TIMES_PER_RUN);
        Ok(())
    }

    /// Another size or workload means that the block is another run's. Bytes are left out: they depend on the group.
    fn check_identity(&self, global: &Config) -> Result<()> {
        let size = (Field::Groups, &self.config.list(Field::Groups)[0], &global.list(Field::Groups)[self.index]);
        let shared = [Field::Granularity, Field::Sdr, Field::Adr, Field::StageTypes, Field::StageTimes];
        for (field, here, there) in
            [size].into_iter().chain(shared.map(|field| (field, self.config.get(field), global.get(field))))
        {
            let [shown_here, shown_there] = [&*self.config, global].map(|config| move || config.get(field).brief());
            ensure!(
                here == there,
                "it belongs to another configuration: {} is {} here but {} in the Global block",
                field.name(),
                shown_here(),
                shown_there()
            );
        }
        Ok(())
    }

    /// Other methods only earn a warning, as nothing shows that every version prints them alike in both files.
    pub fn mismatches(&self, global: &Config) -> impl Iterator<Item = Fault> {
        let differing =
            METHODS.iter().filter(|&&(_, field)| self.config.list(field)[0] != global.list(field)[self.index]);
        differing.map(|(key, _)| {
            let detail = format!("{key} differs between the group file and the Global block, whose value is used");
            Fault::new("config_mismatch", detail).in_group(self.index)
        })
    }

    fn async_count(&self) -> i64 {
        self.sections.iter().filter_map(|section| section.asynchronous).map(i64::from).sum()
    }

    /// `None` if some iterations overlap a resize, as their time is then no part of a sum.
    pub fn blocking_seconds(&self) -> Option<f64> {
        (self.async_count() == 0).then(|| self.sections.iter().flat_map(Section::times).sum())
    }

    /// Gives the run at `index` the iterations of all its groups.
    pub fn add_all(groups: &[GroupBlock], batch: &mut Batch, index: usize) {
        let per_section = |cell: fn(&Section) -> usize| {
            Value::list(groups.iter().map(|group| Value::list(group.sections.iter().map(cell))))
        };
        batch.push(Field::AsynchIters, index, &Value::list(groups.iter().map(GroupBlock::async_count)));
        if groups[0].is_phased {
            batch.push(Field::SectionPhases, index, &per_section(|section| section.phase));
            batch.push(Field::SectionIters, index, &per_section(|section| section.times().len()));
        }
        let t_iter = batch.store_at(Field::TIter, index);
        for group in groups {
            group.sections.iter().for_each(|section| t_iter.reals.extend_from_slice(section.times()));
            t_iter.close(1);
        }
        t_iter.close(0);
        if batch.fields.has(Field::TStages) {
            let t_stages = batch.store_at(Field::TStages, index);
            for group in groups {
                for (section, iteration) in
                    group.sections.iter().flat_map(|section| (0..section.times().len()).map(move |at| (section, at)))
                {
                    t_stages.reals.extend(section.t_stages.iter().map(|stage| stage[iteration]));
                    t_stages.close(2);
                }
                t_stages.close(1);
            }
            t_stages.close(0);
        }
    }
}

impl Section {
    fn read(&mut self, line: Line) -> Result<()> {
        if line.is("T_stage") {
            line.expect_index(self.t_stages.len())?;
            self.t_stages.push(line.numbers()?);
        } else if line.is("T_iter") && self.t_iter.is_none() {
            self.t_iter = Some(line.numbers()?);
        } else if line.is("Async_Iters") && self.asynchronous.is_none() {
            self.asynchronous = Some(line.value()?);
        } else if line.is("Iters") && self.declared.is_none() {
            self.declared = Some(line.value()?);
        } else {
            return Err(line.unexpected());
        }
        Ok(())
    }

    fn times(&self) -> &[f64] {
        self.t_iter.as_deref().unwrap_or_default()
    }

    /// Whether the lines agree with each other.
    fn check(&self, stages: usize) -> Result<()> {
        let count = self.t_iter.as_ref().context("there is no T_iter line")?.len();
        let lines = self.t_stages.len();
        let declared = self.declared.unwrap_or(count);
        ensure!(declared == count, "Iters is {declared} but T_iter holds {count} values");
        ensure!(lines == stages, "there are {lines} T_stage lines for {stages} stages");
        for (stage, line) in self.t_stages.iter().enumerate() {
            ensure!(line.len() == count, "T_stage {stage} holds {} values but T_iter holds {count}", line.len());
        }
        self.asynchronous.map(drop).context("there is no Async_Iters line")
    }
}
