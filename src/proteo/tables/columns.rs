//! The columns that more than one table of a campaign has.

use super::scan::Column;
use crate::api::{Type, Type::*, Value};
use crate::proteo::model::{Field, Run};

pub fn run_id() -> Column {
    Column::new("run_id", BigInt, "The run's position in the source, from 0", &[], |at| at.run.id.into())
}

pub fn group_idx() -> Column {
    Column::new("group_idx", Integer, "The group's position in its run, from 0", &[], |at| at.group().into())
}

pub fn phase_idx() -> Column {
    Column::new("phase_idx", Integer, "The phase; 0 where the run has none", &[], |at| at.segment.phase.into())
}

pub fn is_async() -> Column {
    Column::new("is_async", Boolean, "The iteration ran during a resize", &[], |at| at.segment.is_async.into())
}

pub fn is_dynamic() -> Column {
    Column::new("is_dynamic", Boolean, "The group was spawned by a resize", &[], |at| at.parent().is_some().into())
}

pub fn np() -> Column {
    Column::new("np", Integer, "Processes in the group", &[Field::Groups], |at| at.run.groups[at.group()].into())
}

pub fn nc() -> Column {
    Column::new("nc", Integer, "Processes in the next group", &[Field::Groups], |at| {
        at.child().map(|child| at.run.groups[child]).into()
    })
}

pub fn n_parents() -> Column {
    Column::new("n_parents", Integer, "Processes in the previous group; NULL for group 0", &[Field::Groups], |at| {
        at.parent().map(|parent| at.run.groups[parent]).into()
    })
}

pub fn workload() -> Column {
    let meaning = "Granularity, DR to six digits, and each stage's type, time and bytes";
    Column::new("workload", Text, meaning, Run::WORKLOAD_FIELDS, |at| at.run.workload().into())
}

pub fn factor_s() -> Column {
    Column::new("factor_s", Double, "Multiplier of the configured stage times", &[Field::FactorS], |at| {
        Value::figure(at.run.factor_s[at.group()])
    })
}

pub fn n_sync() -> Column {
    Column::new("n_sync", Integer, "Iterations of the group outside a resize", &[], |at| {
        at.run.sync_count(at.group()).into()
    })
    .counted()
}

pub fn n_async() -> Column {
    Column::new("n_async", Integer, "Iterations that ran during the resize", &[], |at| {
        at.run.asynch_iters[at.group()].into()
    })
    .counted()
}

pub fn async_time() -> Column {
    Column::new("async_time", Double, "Seconds in those async iterations", &[Field::TIter], |at| {
        total(at.run.split_times(at.group()).1)
    })
}

/// Leaves out missing times, as SQL's `sum` does.
pub fn total(times: &[f64]) -> Value<'static> {
    Value::figure(times.iter().filter(|time| !time.is_nan()).fold(0.0, |sum, time| sum + time))
}

/// A field of the run as it stands, under its name in lower case.
pub fn of_run(field: Field) -> Column {
    Column::new(&field.name().to_lowercase(), field.ty(), field.meaning(), &[field], move |at| at.run.get(field))
}

pub fn data_sizes() -> [Column; 3] {
    [Field::Sdr, Field::Adr, Field::Dr].map(of_run)
}

/// Something chosen for a resize, which Proteo stores on the group that the resize makes.
#[derive(Clone, Copy)]
pub struct Setting {
    pub field: Field,
    pub get: for<'a> fn(&'a Run, usize) -> Value<'a>,
    /// What the code says, for the column of the group itself and for that of the next.
    meanings: [&'static str; 2],
}

macro_rules! setting {
    ($field:ident, $meaning:literal, $get:expr) => {
        Setting {
            field: Field::$field,
            get: $get,
            meanings: [concat!("Code of the ", $meaning), concat!("The next group's code of the ", $meaning)],
        }
    };
}

pub const DIST: Setting =
    setting!(Dist, "placement on nodes: 1 spread, 2 compact", |run, group| run.dist[group].into());

pub const METHODS: [Setting; 4] = [
    setting!(RedistributionMethod, "redistribution method", |run, group| run.redistribution_method[group].into()),
    setting!(RedistributionStrategy, "redistribution strategy, such as 0 or 1/2", |run, group| {
        run.redistribution_strategy[group].as_str().into()
    }),
    setting!(SpawnMethod, "spawn method: 0 Baseline, 1 Merge", |run, group| run.spawn_method[group].into()),
    setting!(SpawnStrategy, "spawn strategy, such as 0 or 1/2", |run, group| run.spawn_strategy[group].as_str().into()),
];

impl Setting {
    pub fn all() -> impl Iterator<Item = Setting> {
        [DIST].into_iter().chain(METHODS)
    }

    pub fn ty(self) -> Type {
        match self.field.ty() {
            List(item) => *item,
            other => other,
        }
    }

    fn column(self, prefix: &str, meaning: &'static str, step: usize) -> Column {
        Column::new(
            &format!("{prefix}{}", self.field.name().to_lowercase()),
            self.ty(),
            meaning,
            &[self.field],
            move |at| {
                let group = at.group() + step;
                (group < at.run.group_count()).then(|| (self.get)(at.run, group)).into()
            },
        )
    }

    pub fn own(self) -> Column {
        self.column("", self.meanings[0], 0)
    }

    pub fn next(self) -> Column {
        self.column("next_", self.meanings[1], 1)
    }

    /// The next group's value under the plain name, for a table whose rows are resizes.
    pub fn of_resize(self) -> Column {
        self.column("", self.meanings[0], 1)
    }
}
