//! The columns that more than one table of runs has.

use super::column::Column;
use super::known_texts::KnownTexts;
use super::window::At;
use crate::api::{Cells, Type::*};
use crate::proteo::model::{Field, Run};
use crate::stats::median;

pub const ITER_IDX: &str = "The iteration's position in its group, from 0";
pub const T_ITER: &str = "Measured seconds of the iteration";

pub fn run_id() -> Column {
    Column::whole("run_id", BigInt, "The run's position in the source, from 0", &[], |at| at.run().id())
}

pub fn filename() -> Column {
    Column::piecewise("filename", Text, "The table or Global file that holds the run", &[], |window| Cells::Words {
        words: vec![window.batch.filename.to_string()].into(),
        picks: vec![Some(0); window.pieces.len()],
    })
}

pub fn group_idx() -> Column {
    Column::whole("group_idx", Integer, "The group's position in its run, from 0", &[], |at| {
        i64::from(at.piece.group_idx)
    })
}

pub fn phase_idx() -> Column {
    Column::whole("phase_idx", Integer, "The phase; 0 where the run has none", &[], |at| i64::from(at.piece.phase))
        .counted()
}

pub fn iter_idx() -> Column {
    Column::rowwise("iter_idx", Integer, ITER_IDX, &[], |window| {
        Cells::Integers(window.counting(|piece| piece.iter_idx as usize))
    })
}

pub fn is_async() -> Column {
    Column::flag("is_async", "The iteration ran during a resize", &[], |at| at.piece.is_async)
}

pub fn is_dynamic() -> Column {
    Column::flag("is_dynamic", "The group was spawned by a resize", &[], |at| at.piece.group_idx > 0)
}

pub fn np() -> Column {
    Column::item("np", "Processes in the group", Field::Groups, |at| at.own())
}

const NC: &str = "Processes in the next group";

pub fn nc() -> Column {
    Column::item("nc", NC, Field::Groups, |at| at.child())
}

/// The same on async rows, where a resize is in flight, and NULL on the others.
pub fn nc_in_flight() -> Column {
    Column::item("nc", NC, Field::Groups, |at| at.coming())
}

pub fn n_parents() -> Column {
    Column::item("n_parents", "Processes in the previous group; NULL for group 0", Field::Groups, |at| at.parent())
}

pub fn factor_s() -> Column {
    Column::item("factor_s", "Multiplier of the configured stage times", Field::FactorS, |at| at.own())
}

/// `fields` hold only numbers, so a run's key means the same in every batch.
pub fn run_label(name: &str, meaning: &'static str, fields: &'static [Field], text: fn(Run) -> String) -> Column {
    let known = KnownTexts::default();
    let text = move |at: At, key: &[i64]| known.get_or_make(key, || text(at.run()));
    Column::label(name, meaning, fields, |at, key| at.run().key_of(fields, key), text)
}

pub fn workload() -> Column {
    run_label(
        "workload",
        "Granularity, DR to six digits, and each stage's type, time and bytes",
        Run::WORKLOAD_FIELDS,
        |run| run.workload(),
    )
}

/// What traces a run to its job, and what says which runs it may be compared with.
pub fn identity() -> Vec<Column> {
    let mut all: Vec<_> = Field::IDENTITY.map(of_run).into();
    all.extend([
        run_label(
            "setup",
            "Planned iterations, Rigid, Capture_Method and each size's FactorS. Where an analysis pools several plans, the part that they share",
            Run::SETUP_FIELDS,
            |run| run.setup(),
        ),
        run_label(
            "series",
            "The setup without FactorS, which the cells of one heat map share",
            Run::SETUP_FIELDS,
            |run| run.series(),
        ),
        Column::flag(
            "has_negative_timer",
            "A resize timer or T_total is negative, so analyses leave the run out",
            &Run::timer_fields(),
            |at| at.run().has_negative_timer(),
        ),
    ]);
    all
}

/// The setup again, in the parts that analyses treat differently.
pub fn parts_of_setup() -> [Column; 3] {
    let part = |name, meaning, text| run_label(name, meaning, Run::SETUP_FIELDS, text);
    [
        part("plan", "The planned iterations that Proteo followed. They keep runs apart for t_total only", |run| {
            run.plan()
        }),
        part("conditions", "The setup without its plan. No analysis pools two", |run| run.conditions()),
        part("measuring", "Rigid and Capture_Method; empty if the run does not say", |run| run.measuring()),
    ]
}

pub fn n_sync() -> Column {
    let count = |at: At| at.counts().0 - at.counts().1;
    Column::whole("n_sync", Integer, "Iterations of the group outside a resize", &[], count).counted()
}

pub fn median_sync_t_iter() -> Column {
    Column::real("median_sync_t_iter", "Median seconds of a sync iteration", &[Field::TIter], |at| {
        median(at.split_times().0)
    })
}

pub fn n_async() -> Column {
    let column = Column::whole("n_async", Integer, "Iterations that ran during the resize", &[], |at| at.counts().1);
    // Only a set without async iterations can be seen to be mispaired, and there every block gives 0.
    column.counted().surviving_mispairing()
}

pub fn async_time() -> Column {
    Column::real("async_time", "Seconds in those async iterations", &[Field::TIter], |at| total(at.split_times().1))
}

/// Leaves out missing times, as SQL's `sum` does.
pub fn total(times: &[f64]) -> f64 {
    times.iter().filter(|time| !time.is_nan()).fold(0.0, |sum, time| sum + time)
}

/// A field of the run as it stands, under its name in lower case.
pub fn of_run(field: Field) -> Column {
    Column::field(&field.name().to_lowercase(), field)
}

const DATA_SIZES: [Field; 3] = [Field::Sdr, Field::Adr, Field::Dr];

pub fn data_sizes() -> [Column; 3] {
    DATA_SIZES.map(of_run)
}

pub fn data_sizes_in_flight() -> [Column; 3] {
    DATA_SIZES.map(|field| {
        Column::item(&field.name().to_lowercase(), field.meaning(), field, |at| {
            at.piece.is_async.then_some(at.piece.run as usize)
        })
    })
}

pub fn t_iter() -> Column {
    Column::rowwise("t_iter", Double, T_ITER, &[Field::TIter], |window| {
        Cells::Doubles(window.gather(&window.batch[Field::TIter].reals, |piece, rows| piece.iteration_range(rows)))
    })
}

pub fn t_stages() -> Column {
    Column::rowwise("t_stages", Double.list(), "Measured seconds of each stage", &[Field::TStages], |window| {
        let store = &window.batch[Field::TStages];
        if let Some(iterations) = window.unbroken(|piece, rows| piece.iteration_range(rows)) {
            let starts = &store.offsets[2][iterations.start..=iterations.end];
            let ranges = starts.iter().zip(&starts[1..]).map(|(start, end)| Some(start - starts[0]..end - starts[0]));
            let items = Cells::Doubles(store.reals[store.items(2, iterations)].into());
            return Cells::Lists { items: Box::new(items), ranges: ranges.collect() };
        }
        let mut ranges = Vec::with_capacity(window.repeats.rows());
        let mut start = 0;
        for (piece, rows) in window.spans() {
            ranges.extend(
                (0..rows.len() as u32).map(|row| Some(start + row * piece.stages..start + (row + 1) * piece.stages)),
            );
            start += rows.len() as u32 * piece.stages;
        }
        let items = window.gather(&store.reals, |piece, rows| store.items(2, piece.iteration_range(rows)));
        Cells::Lists { items: Box::new(Cells::Doubles(items)), ranges }
    })
}

pub fn total_stages() -> Column {
    Column::whole("total_stages", Integer, "Stages in the iteration", &[], |at| i64::from(at.piece.stages)).counted()
}

pub fn granularity() -> Column {
    let meaning = "Size of a unit of work; NULL if the stages of a phase differ in it";
    Column::whole("granularity", BigInt, meaning, &[Field::Granularity, Field::StageGranularity], |at| {
        at.batch.granularity_of(at.piece)
    })
    .counted()
}

pub fn stage_lists() -> [Column; 3] {
    let lists = [
        ("stage_types", "Code of each stage's kind of work", Field::StageTypes),
        ("stage_times", "Configured seconds of each stage", Field::StageTimes),
        ("stage_bytes", "Payload of each stage, in bytes", Field::StageBytes),
    ];
    lists.map(|(name, meaning, field)| Column::list(name, meaning, field, |at| Some(at.piece.stage_range())).counted())
}

/// Something chosen for a resize, which Proteo stores on the group that the resize makes.
#[derive(Clone, Copy)]
pub struct Setting {
    pub field: Field,
    /// What the code says, for the column of the group itself and for that of the next.
    meanings: [&'static str; 2],
}

macro_rules! setting {
    ($field:ident, $meaning:literal) => {
        Setting {
            field: Field::$field,
            meanings: [concat!("Code of the ", $meaning), concat!("The next group's code of the ", $meaning)],
        }
    };
}

pub const DIST: Setting = setting!(Dist, "placement on nodes: 1 spread, 2 compact");

pub const METHODS: [Setting; 4] = [
    setting!(RedistributionMethod, "redistribution method"),
    setting!(RedistributionStrategy, "redistribution strategy, such as 0 or 1/2"),
    setting!(SpawnMethod, "spawn method: 0 Baseline, 1 Merge"),
    setting!(SpawnStrategy, "spawn strategy, such as 0 or 1/2"),
];

impl Setting {
    pub fn all() -> impl Iterator<Item = Setting> {
        [DIST].into_iter().chain(METHODS)
    }

    fn name(self, prefix: &str) -> String {
        [prefix, &self.field.name().to_lowercase()].concat()
    }

    pub fn own(self) -> Column {
        Column::item(&self.name(""), self.meanings[0], self.field, |at| at.own())
    }

    pub fn next(self) -> Column {
        Column::item(&self.name("next_"), self.meanings[1], self.field, |at| at.child())
    }

    pub fn next_in_flight(self) -> Column {
        Column::item(&self.name("next_"), self.meanings[1], self.field, |at| at.coming())
    }

    /// The next group's value under the plain name, for a table whose rows are resizes.
    pub fn of_resize(self) -> Column {
        self.next().renamed(&self.name("")).meaning(self.meanings[0])
    }
}
