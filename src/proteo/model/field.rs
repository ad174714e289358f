//! The columns of the runs table. Each is declared here, once, for every reader and for `read_runs`.

use crate::api::Type;

/// The version of the fields below, as stored by users. Later releases read every earlier version.
pub const FORMAT_VERSION: i64 = 1;

/// What a field has one value for.
#[derive(Clone, Copy, PartialEq)]
pub enum Per {
    Run,
    Group,
    Resize,
    Stage,
    Phase,
}

/// What a field's innermost values are. A missing `Real` is NaN; no other item may be missing within a list.
#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Int32,
    Int64,
    Real,
    /// As Proteo prints it: `0`, `6`, `1/2`.
    Strategy,
    /// `C`, `D` or `E`.
    Dialect,
    Label,
}

struct Declaration {
    name: &'static str,
    item: Item,
    depth: usize,
    is_optional: bool,
    per: Per,
    meaning: &'static str,
}

/// Each line gives a field's name, its item, how many lists are around that, and whether a run may lack it.
macro_rules! fields {
    (@required) => { false };
    (@optional) => { true };
    ($($field:ident = $name:literal, $item:ident $depth:literal $need:ident per $per:ident, $meaning:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Field {
            $(#[doc = $meaning] $field,)*
        }

        impl Field {
            pub const ALL: &[Field] = &[$(Field::$field,)*];
        }

        const DECLARATIONS: &[Declaration] = &[$(Declaration {
            name: $name, item: Item::$item, depth: $depth, is_optional: fields!(@$need), per: Per::$per, meaning: $meaning,
        },)*];
    };
}

fields! {
    TotalResizes = "Total_Resizes", Int32 0 required per Run, "Resizes in the run";
    TotalGroups = "Total_Groups", Int32 0 required per Run, "Process groups in the run";
    TotalStages = "Total_Stages", Int32 0 required per Run, "Stages of an iteration, summed over phases";
    Granularity = "Granularity", Int64 0 optional per Run, "Size of a unit of work; NULL where each stage has its own";
    Sdr = "SDR", Int64 0 required per Run, "Bytes moved synchronously at each resize; in dialect E, elements";
    Adr = "ADR", Int64 0 required per Run, "Bytes moved in the background at each resize; in dialect E, elements";
    Dr = "DR", Int64 0 required per Run, "All bytes moved at each resize; in dialect E, elements";
    RedistributionMethod = "Redistribution_Method", Int32 1 required per Group, "Per group: redistribution method of the resize that made it";
    RedistributionStrategy = "Redistribution_Strategy", Strategy 1 required per Group, "Per group: redistribution strategy of the resize that made it";
    SpawnMethod = "Spawn_Method", Int32 1 required per Group, "Per group: spawn method of the resize that made it";
    SpawnStrategy = "Spawn_Strategy", Strategy 1 required per Group, "Per group: spawn strategy of the resize that made it";
    Groups = "Groups", Int32 1 required per Group, "Per group: processes";
    FactorS = "FactorS", Real 1 required per Group, "Per group: multiplier of the configured stage times";
    Dist = "Dist", Int32 1 required per Group, "Per group: placement on nodes, 1 spread or 2 compact";
    StageTypes = "Stage_Types", Int32 1 required per Stage, "Per stage: kind of work";
    StageTimes = "Stage_Times", Real 1 required per Stage, "Per stage: configured seconds";
    StageBytes = "Stage_Bytes", Int64 1 required per Stage, "Per stage: payload in bytes";
    Iters = "Iters", Int64 1 required per Group, "Per group: planned iterations";
    AsynchIters = "Asynch_Iters", Int64 1 required per Group, "Per group: how many of its last iterations ran during a resize";
    TIter = "T_iter", Real 2 required per Group, "Per group and iteration: measured seconds";
    TStages = "T_stages", Real 3 required per Group, "Per group, iteration and stage: measured seconds";
    TSpawn = "T_spawn", Real 1 optional per Resize, "Per resize: seconds to create processes";
    TSpawnReal = "T_spawn_real", Real 1 optional per Resize, "Per resize: the second spawn timer of older versions";
    TUs = "T_US", Real 1 optional per Resize, "Per resize: seconds in the application's own redistribution";
    TSr = "T_SR", Real 1 optional per Resize, "Per resize: seconds of synchronous redistribution";
    TAr = "T_AR", Real 1 optional per Resize, "Per resize: seconds of background redistribution";
    TMalleability = "T_Malleability", Real 1 optional per Resize, "Per resize: measured seconds from start to end";
    TTotal = "T_total", Real 0 optional per Run, "Seconds of the whole run";
    Dialect = "dialect", Dialect 0 optional per Run, "C, D or E: the generation of Proteo that wrote the run; NULL if unknown";
    FormatVersion = "format_version", Int32 0 optional per Run, "Version of this set of columns";
    PhaseStages = "phase_stages", Int32 1 optional per Phase, "Per phase: its number of stages. Per-stage lists hold the phases end to end";
    PhaseIters = "phase_iters", Int64 1 optional per Phase, "Per phase: planned iterations";
    SectionPhases = "section_phases", Int32 2 optional per Group, "Per group: the phases that it reached, in order";
    SectionIters = "section_iters", Int32 2 optional per Group, "Per group: iterations recorded in each of those phases";
    StageGranularity = "stage_granularity", Int64 1 optional per Stage, "Per stage: size of a unit of work, in runs with phases";
    StageInvolvedProcs = "stage_involved_procs", Int32 1 optional per Stage, "Per stage: ranks that do I/O; 0 is all";
    StageCapped = "stage_capped", Int32 1 optional per Stage, "Per stage: 1 stops after its time, 0 after a count of operations";
    Rigid = "rigid", Int32 0 optional per Run, "1 if barriers surround the stages";
    CaptureMethod = "capture_method", Int32 0 optional per Run, "How the ranks' times were combined: 0 maximum, 1 mean, 2 median";
    TRms = "T_RMS", Real 1 optional per Resize, "Per resize: seconds with the resource manager";
    Campaign = "campaign", Label 0 optional per Run, "The campaign, from a stored column or a partition folder. No analysis pools two";
    ConfigId = "config_id", Int64 0 optional per Run, "The number in R<id> of the run's raw files";
    Repetition = "repetition", Int64 0 optional per Run, "Which block of its Global file the run is, from 0";
}

impl Field {
    pub const TIMERS: &[Field] =
        &[Field::TSpawn, Field::TSpawnReal, Field::TUs, Field::TSr, Field::TAr, Field::TMalleability, Field::TRms];
    pub const TIMES: [Field; 2] = [Field::TIter, Field::TStages];
    /// What traces a run to its job. A user's column of such a name need not have our type.
    pub const IDENTITY: [Field; 3] = [Field::Campaign, Field::ConfigId, Field::Repetition];

    /// The field that a column of this name holds, in any letter case.
    pub fn named(name: &str) -> Option<Field> {
        Field::ALL.iter().copied().find(|field| field.name().eq_ignore_ascii_case(name))
    }

    /// Proteo's own 21 columns, which every layout of its table has in these places.
    pub fn of_every_table() -> &'static [Field] {
        &Field::ALL[..=Field::TStages as usize]
    }

    pub const fn name(self) -> &'static str {
        DECLARATIONS[self as usize].name
    }

    pub fn meaning(self) -> &'static str {
        DECLARATIONS[self as usize].meaning
    }

    pub fn item(self) -> Item {
        DECLARATIONS[self as usize].item
    }

    pub fn depth(self) -> usize {
        DECLARATIONS[self as usize].depth
    }

    pub fn is_optional(self) -> bool {
        DECLARATIONS[self as usize].is_optional
    }

    pub fn per(self) -> Per {
        DECLARATIONS[self as usize].per
    }

    pub fn ty(self) -> Type {
        (0..self.depth()).fold(self.item().ty(), |ty, _| ty.list())
    }
}

impl Item {
    pub fn ty(self) -> Type {
        match self {
            Item::Int32 => Type::Integer,
            Item::Int64 => Type::BigInt,
            Item::Real => Type::Double,
            Item::Strategy | Item::Dialect | Item::Label => Type::Text,
        }
    }
}

/// The part of a run that a query needs.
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
        if self.has(Field::Dialect) {
            // The codes can show that the stated dialect is wrong.
            self.bits |= bits(&[Field::SpawnStrategy, Field::RedistributionStrategy, Field::TUs]);
        }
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

    pub fn covers(self, other: Fields) -> bool {
        self.union(other) == self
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
