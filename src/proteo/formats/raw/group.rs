//! A block of a group file: the iterations that one group of one run recorded.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::blocks::{Block, Known, Line, Parser};
use super::config;
use crate::api::limits;
use crate::proteo::model::{Fault, Field, Record, times::Tile};

/// Adds the block's iterations to `record`, which holds the run's Global block and its earlier groups.
pub fn parse(block: &Block, known: &mut Known<GroupBlock>, group: usize, record: &mut Record) -> Result<(), Fault> {
    let is_phased = record.phase_stages.is_some();
    known.take_if(|(_, parser)| parser.is_phased != is_phased);
    let read = block.parse(known, || GroupBlock { index: group, is_phased, ..GroupBlock::default() });
    read.and_then(|parser| parser.add_to(record).with_context(|| block.place()))
        .map_err(|error| Fault::from(error.context(block.file.clone())).in_group(group))
}

#[derive(Clone, Default)]
pub struct GroupBlock {
    index: usize,
    is_phased: bool,
    /// The configuration as this block repeats it, with one group.
    config: Arc<Record>,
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
            config::header(&line.pairs()?, Arc::make_mut(&mut self.config))
        } else if line.is("Stage") {
            config::stage(line, self.phase_start, Arc::make_mut(&mut self.config))
        } else if line.is("Phase") {
            self.phase_start = self.config.stage_types.len();
            config::phase(line, Arc::make_mut(&mut self.config))
        } else if line.is("Group") && self.config.groups.is_empty() {
            line.expect_index(self.index)?;
            self.sections.extend((!self.is_phased).then(Section::default));
            config::group(&line.pairs()?, Arc::make_mut(&mut self.config))
        } else if line.is("R_Phase") && self.is_phased {
            self.sections.push(Section { phase: line.index()?, ..Section::default() });
            Ok(())
        } else {
            self.sections.last_mut().ok_or_else(|| line.unexpected())?.read(line)
        }
    }
}

impl GroupBlock {
    fn add_to(self, record: &mut Record) -> Result<()> {
        ensure!(!self.config.groups.is_empty(), "there is no Group line, so it is cut short");
        self.compare(record)?;
        let (mut recorded, mut asynchronous, mut shape) = (0, 0, Vec::new());
        let (mut phases, mut counts) = (Vec::new(), Vec::new());
        for section in &self.sections {
            let stages = match &record.phase_stages {
                Some(stages) => *stages
                    .get(section.phase)
                    .with_context(|| format!("R_Phase {} is not a phase of the run", section.phase))?,
                None => record.total_stages,
            } as usize;
            let (times, overlapped) = section.checked(stages)?;
            if self.is_phased {
                let (phase, count) = (section.phase, times.len());
                ensure!(phases.last().is_none_or(|&last| last < phase as i32), "R_Phase {phase} is out of order");
                ensure!(
                    (0..=count as i64).contains(&overlapped),
                    "Async_Iters is {overlapped} but T_iter holds {count} values in R_Phase {phase}"
                );
                ensure!(
                    asynchronous == 0 || overlapped == count as i64,
                    "R_Phase {phase} has sync iterations after async ones"
                );
            }
            record.t_iter.values.extend_from_slice(times);
            record.t_stages.values.reserve(times.len() * stages);
            for iteration in 0..times.len() {
                record.t_stages.values.extend(section.t_stages.iter().map(|stage| stage[iteration]));
            }
            ensure!(
                record.t_stages.values.len() <= limits::TIMES_PER_RUN,
                "the run is past the limit of {} times",
                limits::TIMES_PER_RUN
            );
            Tile { iterations: times.len(), stages }.append_to(&mut shape);
            recorded += times.len();
            asynchronous += overlapped;
            phases.push(section.phase as i32);
            counts.push(times.len() as i32);
        }
        record.t_iter.counts.push(recorded);
        record.t_stages.shape.push(shape);
        record.asynch_iters.push(asynchronous);
        if self.is_phased {
            record.section_phases.get_or_insert_default().push(phases);
            record.section_iters.get_or_insert_default().push(counts);
        }
        Ok(())
    }

    /// Another size or workload means that the block is another run's. Other methods only earn a warning, as
    /// nothing shows that every version prints them alike in both files. Bytes are left out: they depend on the group.
    fn compare(&self, record: &mut Record) -> Result<()> {
        let (own, group) = (&self.config, self.index);
        let identity = [
            (Field::Groups, own.groups[0] == record.groups[group]),
            (Field::Granularity, own.granularity == record.granularity),
            (Field::Sdr, own.sdr == record.sdr),
            (Field::Adr, own.adr == record.adr),
            (Field::StageTypes, own.stage_types == record.stage_types),
            (Field::StageTimes, own.stage_times == record.stage_times),
        ];
        for (field, is_equal) in identity {
            let (here, there) = (|| own.get(field).brief(), || record.get(field).brief());
            ensure!(
                is_equal,
                "it belongs to another configuration: {} is {} here but {} in the Global block",
                field.name(),
                here(),
                there()
            );
        }
        let methods = [
            ("SM", own.spawn_method[0] == record.spawn_method[group]),
            ("SS", own.spawn_strategy[0] == record.spawn_strategy[group]),
            ("RM", own.redistribution_method[0] == record.redistribution_method[group]),
            ("RS", own.redistribution_strategy[0] == record.redistribution_strategy[group]),
            ("Dist", own.dist[0] == record.dist[group]),
            ("Factors", own.factor_s[0] == record.factor_s[group]),
        ];
        for (key, _) in methods.iter().filter(|(_, is_equal)| !is_equal) {
            let detail = format!("{key} differs between the group file and the Global block, whose value is used");
            record.notes.push(Fault::new("config_mismatch", detail).in_group(group));
        }
        Ok(())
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

    /// The iteration times and the async count, once the lines agree with each other.
    fn checked(&self, stages: usize) -> Result<(&[f64], i64)> {
        let times = self.t_iter.as_deref().context("there is no T_iter line")?;
        let (count, lines) = (times.len(), self.t_stages.len());
        let declared = self.declared.unwrap_or(count);
        ensure!(declared == count, "Iters is {declared} but T_iter holds {count} values");
        ensure!(lines == stages, "there are {lines} T_stage lines for {stages} stages");
        for (stage, line) in self.t_stages.iter().enumerate() {
            ensure!(line.len() == count, "T_stage {stage} holds {} values but T_iter holds {count}", line.len());
        }
        Ok((times, self.asynchronous.context("there is no Async_Iters line")?.into()))
    }
}
