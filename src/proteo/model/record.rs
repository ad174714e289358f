//! A row of the runs table. Each of its columns is declared here, once, for every reader and for `read_runs`.

use anyhow::{Result, bail};

use super::cell::Stored;
use super::fault::Fault;
use super::strategy::Strategy;
use super::times::{IterTimes, StageTimes};
use crate::api::{Type, Value};

/// The version of the columns below, as stored by users. Later releases read every earlier version.
pub const FORMAT_VERSION: i32 = 1;

/// The generation of Proteo that wrote a run, which decides what its codes mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    C,
    D,
    E,
}

/// What a column has one value for.
#[derive(Clone, Copy, PartialEq)]
pub enum Per {
    Run,
    Group,
    Resize,
    Stage,
    Phase,
}

macro_rules! record {
    ($($field:ident, $member:ident: $ty:ty, per $per:ident = $name:literal, $meaning:literal;)*) => {
        /// A column of the runs table.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Field {
            $($field,)*
        }

        /// A run as its source gave it, not yet validated. Fields that were not asked for keep their defaults.
        #[derive(Clone, Default)]
        pub struct Record {
            $(#[doc = $meaning] pub $member: $ty,)*
            /// The user's own columns that were asked for.
            pub extras: Vec<Value<'static>>,
            /// Warnings that only the reader could notice.
            pub notes: Vec<Fault>,
        }

        impl Field {
            pub const ALL: &[Field] = &[$(Field::$field,)*];

            pub fn name(self) -> &'static str {
                match self { $(Field::$field => $name,)* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $(Field::$field => $meaning,)* }
            }

            pub fn ty(self) -> Type {
                match self { $(Field::$field => <$ty>::ty(),)* }
            }

            pub fn per(self) -> Per {
                match self { $(Field::$field => Per::$per,)* }
            }
        }

        impl Record {
            pub fn get(&self, field: Field) -> Value<'_> {
                match field { $(Field::$field => self.$member.to_value(),)* }
            }

            pub fn set(&mut self, field: Field, value: &Value) -> Result<()> {
                match field { $(Field::$field => self.$member = Stored::from_value(value)?,)* }
                Ok(())
            }

            /// The length of a field that holds a list.
            pub(super) fn length(&self, field: Field) -> Option<usize> {
                match field { $(Field::$field => self.$member.length(),)* }
            }
        }
    };
}

record! {
    TotalResizes, total_resizes: i32, per Run = "Total_Resizes", "Resizes in the run";
    TotalGroups, total_groups: i32, per Run = "Total_Groups", "Process groups in the run";
    TotalStages, total_stages: i32, per Run = "Total_Stages", "Stages of an iteration, summed over phases";
    Granularity, granularity: Option<i64>, per Run = "Granularity", "Size of a unit of work; NULL where each stage has its own";
    Sdr, sdr: i64, per Run = "SDR", "Data moved synchronously at each resize";
    Adr, adr: i64, per Run = "ADR", "Data moved in the background at each resize";
    Dr, dr: i64, per Run = "DR", "All data moved at each resize";
    RedistributionMethod, redistribution_method: Vec<i32>, per Group = "Redistribution_Method", "Per group: redistribution method of the resize that made it";
    RedistributionStrategy, redistribution_strategy: Vec<Strategy>, per Group = "Redistribution_Strategy", "Per group: redistribution strategy of the resize that made it";
    SpawnMethod, spawn_method: Vec<i32>, per Group = "Spawn_Method", "Per group: spawn method of the resize that made it";
    SpawnStrategy, spawn_strategy: Vec<Strategy>, per Group = "Spawn_Strategy", "Per group: spawn strategy of the resize that made it";
    Groups, groups: Vec<i32>, per Group = "Groups", "Per group: processes";
    FactorS, factor_s: Vec<f64>, per Group = "FactorS", "Per group: multiplier of the configured stage times";
    Dist, dist: Vec<i32>, per Group = "Dist", "Per group: placement on nodes, 1 spread or 2 compact";
    StageTypes, stage_types: Vec<i32>, per Stage = "Stage_Types", "Per stage: kind of work";
    StageTimes, stage_times: Vec<f64>, per Stage = "Stage_Times", "Per stage: configured seconds";
    StageBytes, stage_bytes: Vec<i64>, per Stage = "Stage_Bytes", "Per stage: payload";
    Iters, iters: Vec<i64>, per Group = "Iters", "Per group: planned iterations";
    AsynchIters, asynch_iters: Vec<i64>, per Group = "Asynch_Iters", "Per group: how many of its last iterations ran during a resize";
    TIter, t_iter: IterTimes, per Group = "T_iter", "Per group and iteration: measured seconds";
    TStages, t_stages: StageTimes, per Group = "T_stages", "Per group, iteration and stage: measured seconds";
    TSpawn, t_spawn: Option<Vec<f64>>, per Resize = "T_spawn", "Per resize: seconds to create processes";
    TSpawnReal, t_spawn_real: Option<Vec<f64>>, per Resize = "T_spawn_real", "Per resize: the second spawn timer of older versions";
    TUs, t_us: Option<Vec<f64>>, per Resize = "T_US", "Per resize: seconds in the application's own redistribution";
    TSr, t_sr: Option<Vec<f64>>, per Resize = "T_SR", "Per resize: seconds of synchronous redistribution";
    TAr, t_ar: Option<Vec<f64>>, per Resize = "T_AR", "Per resize: seconds of background redistribution";
    TMalleability, t_malleability: Option<Vec<f64>>, per Resize = "T_Malleability", "Per resize: measured seconds from start to end";
    TTotal, t_total: Option<f64>, per Run = "T_total", "Seconds of the whole run";
    Dialect, dialect: Option<Dialect>, per Run = "dialect", "C, D or E: the generation of Proteo that wrote the run; NULL if unknown";
    FormatVersion, format_version: Option<i32>, per Run = "format_version", "Version of this set of columns";
    PhaseStages, phase_stages: Option<Vec<i32>>, per Phase = "phase_stages", "Per phase: its number of stages. Per-stage lists hold the phases end to end";
    PhaseIters, phase_iters: Option<Vec<i64>>, per Phase = "phase_iters", "Per phase: planned iterations";
    SectionPhases, section_phases: Option<Vec<Vec<i32>>>, per Group = "section_phases", "Per group: the phases that it reached, in order";
    SectionIters, section_iters: Option<Vec<Vec<i32>>>, per Group = "section_iters", "Per group: iterations recorded in each of those phases";
    StageGranularity, stage_granularity: Option<Vec<i64>>, per Stage = "stage_granularity", "Per stage: size of a unit of work, in runs with phases";
    StageInvolvedProcs, stage_involved_procs: Option<Vec<i32>>, per Stage = "stage_involved_procs", "Per stage: ranks that do I/O; 0 is all";
    StageCapped, stage_capped: Option<Vec<i32>>, per Stage = "stage_capped", "Per stage: 1 stops after its time, 0 after a count of operations";
    Rigid, rigid: Option<i32>, per Run = "rigid", "1 if barriers surround the stages";
    CaptureMethod, capture_method: Option<i32>, per Run = "capture_method", "How the ranks' times were combined: 0 maximum, 1 mean, 2 median";
    TRms, t_rms: Option<Vec<f64>>, per Resize = "T_RMS", "Per resize: seconds with the resource manager";
}

impl Field {
    pub const TIMERS: &[Field] =
        &[Field::TSpawn, Field::TSpawnReal, Field::TUs, Field::TSr, Field::TAr, Field::TMalleability, Field::TRms];

    /// The field that a column of this name holds, in any letter case.
    pub fn named(name: &str) -> Option<Field> {
        Field::ALL.iter().copied().find(|field| field.name().eq_ignore_ascii_case(name))
    }

    /// Whether every layout of Proteo's table has this column.
    pub fn is_required(self) -> bool {
        self as usize <= Field::TStages as usize
    }
}

/// The part of a record that a query needs.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Fields {
    bits: u64,
    /// How many iterations each group recorded, with or without their times.
    counts: bool,
}

impl Fields {
    /// What every other field is validated against.
    pub fn frame() -> Self {
        Fields::default().with(&[Field::FormatVersion, Field::TotalGroups, Field::TotalStages, Field::PhaseStages])
    }

    pub fn all() -> Self {
        Fields::default().with(Field::ALL)
    }

    pub fn with(mut self, fields: &[Field]) -> Self {
        self.bits |= bits(fields);
        if self.has(Field::TIter) || self.has(Field::TStages) { self.with_counts() } else { self }
    }

    /// Adds what it takes to cut a run into segments.
    pub fn with_counts(self) -> Self {
        Fields {
            bits: self.bits | bits(&[Field::AsynchIters, Field::SectionPhases, Field::SectionIters]),
            counts: true,
        }
    }

    pub fn union(self, other: Fields) -> Self {
        Fields { bits: self.bits | other.bits, counts: self.counts || other.counts }
    }

    pub fn has(self, field: Field) -> bool {
        self.bits & bits(&[field]) != 0
    }

    pub fn has_counts(self) -> bool {
        self.counts
    }

    pub fn iter(self) -> impl Iterator<Item = Field> {
        // Each step clears the lowest bit.
        let rest = std::iter::successors(Some(self.bits), |bits| Some(bits & bits.wrapping_sub(1)));
        rest.map_while(|bits| Field::ALL.get(bits.trailing_zeros() as usize).copied())
    }
}

fn bits(fields: &[Field]) -> u64 {
    fields.iter().fold(0, |bits, &field| bits | (1 << field as u32))
}

impl Dialect {
    pub fn letter(self) -> &'static str {
        match self {
            Dialect::C => "C",
            Dialect::D => "D",
            Dialect::E => "E",
        }
    }
}

impl Stored for Dialect {
    fn ty() -> Type {
        Type::Text
    }

    fn from_value(value: &Value) -> Result<Self> {
        let text = value.text()?;
        match [Dialect::C, Dialect::D, Dialect::E].into_iter().find(|known| known.letter().eq_ignore_ascii_case(text)) {
            Some(dialect) => Ok(dialect),
            None => bail!("expected C, D or E, found {}", value.brief()),
        }
    }

    fn to_value(&self) -> Value<'_> {
        self.letter().into()
    }
}
