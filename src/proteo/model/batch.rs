//! The unit of work: some consecutive runs of one file, held as columns.

use std::ops::{Index, IndexMut, Range};
use std::sync::{Arc, OnceLock};

use super::fault::{Fault, Rejection};
use super::field::{Field, Fields};
use super::store::Store;
use crate::api::Value;

/// A reader fills one, and `validate` then takes the bad runs out. From there on each required list has the length
/// that the totals call for, so a group or a stage has the same position in all of them.
pub struct Batch {
    pub filename: Arc<str>,
    /// Each run's position in the source.
    pub ids: Vec<i64>,
    /// The fields that were asked for. The others are NULL.
    pub fields: Fields,
    stores: Vec<Store>,
    /// The user's own columns that were asked for, by the run's position. One that ends early is NULL from there on.
    pub extras: Vec<Vec<Value<'static>>>,
    /// Warnings that only the reader could notice, by the run's id.
    pub notes: Vec<(i64, Fault)>,
    /// The runs that were taken out, in order.
    pub rejections: Vec<Rejection>,
    /// Why the iterations of all its runs are in doubt, if they are. Their timers are sound.
    pub doubt: Option<String>,
    /// Of runs that are still in, by their positions.
    faults: Vec<(usize, Fault)>,
    next_id: i64,
    cumulative_times: OnceLock<Vec<f64>>,
}

/// One run of a batch.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub batch: &'a Batch,
    pub index: usize,
}

impl Batch {
    /// Row by row, a batch is filled until it has this many runs or `BYTES`. Either keeps it within the cache.
    pub const RUNS: usize = 2048;
    pub const BYTES: usize = 256 << 10;

    pub fn new(filename: Arc<str>, first_id: i64, fields: Fields) -> Self {
        Batch {
            filename,
            ids: Vec::new(),
            fields,
            stores: vec![Store::default(); Field::ALL.len()],
            extras: Vec::new(),
            notes: Vec::new(),
            rejections: Vec::new(),
            doubt: None,
            faults: Vec::new(),
            next_id: first_id,
            cumulative_times: OnceLock::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.ids.len()
    }

    /// The id after those of all runs that were added, bad ones too.
    pub fn next_id(&self) -> i64 {
        self.next_id
    }

    pub fn add_runs(&mut self, count: usize) {
        self.ids.extend(self.next_id..self.next_id + count as i64);
        self.next_id += count as i64;
    }

    /// A field's store, ready to take the cell of the run at `index`. The runs before it that had none get NULL.
    pub fn store_at(&mut self, field: Field, index: usize) -> &mut Store {
        let store = &mut self[field];
        if store.offsets.len() != field.depth() {
            *store = Store::new(field);
        }
        (store.nulls.len()..index).for_each(|_| store.push_null(field));
        store
    }

    pub fn push(&mut self, field: Field, index: usize, cell: &Value) {
        let Err((element, error)) = self.store_at(field, index).push(field, cell) else { return };
        // A user's own `repetition` may hold anything. It then stays theirs, and traces nothing.
        if Field::IDENTITY.contains(&field) {
            return;
        }
        let fault = |place: String| Fault::new("bad_value", format!("{}: {place}{error:#}", field.name()));
        let fault = match element {
            Some(group) if Field::TIMES.contains(&field) => fault(String::new()).in_group(group),
            _ => fault(element.map_or(String::new(), |element| format!("element {element}: "))),
        };
        self.reject(index, fault);
    }

    pub fn set_extra(&mut self, extra: usize, index: usize, cell: Value<'static>) {
        self.extra_up_to(extra, index).push(cell);
    }

    pub fn supply_extra(&mut self, extra: usize, cell: &Value<'static>) {
        self.extra_up_to(extra, self.count())
            .iter_mut()
            .filter(|own| own.is_null())
            .for_each(|own| *own = cell.clone());
    }

    fn extra_up_to(&mut self, extra: usize, runs: usize) -> &mut Vec<Value<'static>> {
        self.extras.resize(self.extras.len().max(extra + 1), Vec::new());
        self.extras[extra].resize(runs, Value::Null);
        &mut self.extras[extra]
    }

    /// Gives a field of one item this value in each run that lacks it.
    pub fn supply(&mut self, field: Field, cell: &Value) {
        let own = std::mem::take(&mut self[field]);
        for index in 0..self.count() {
            self.push(field, index, &if own.is_null(index) { cell.borrowed() } else { own.item(field, index) });
        }
    }

    pub fn reject(&mut self, index: usize, fault: Fault) {
        self.faults.push((index, fault));
    }

    pub fn has_faults(&self) -> bool {
        !self.faults.is_empty()
    }

    /// Gives the last runs NULL in the fields that only earlier ones had.
    pub fn even_out(&mut self) {
        for &field in Field::ALL {
            if !self[field].nulls.is_empty() {
                self.store_at(field, self.count());
            }
        }
    }

    pub fn take_out_rejected(&mut self) {
        if self.faults.is_empty() {
            return;
        }
        self.faults.sort_by_key(|(index, _)| *index);
        let mut kept: Vec<usize> = (0..self.count()).collect();
        kept.retain(|index| self.faults.binary_search_by_key(index, |(index, _)| *index).is_err());
        for faults in std::mem::take(&mut self.faults).chunk_by(|a, b| a.0 == b.0) {
            let filename = self.filename.clone();
            let run_id = Some(self.ids[faults[0].0]);
            self.rejections.push(Rejection {
                filename,
                run_id,
                faults: faults.iter().map(|(_, fault)| fault.clone()).collect(),
            });
        }
        self.rejections.sort_by_key(|rejection| rejection.run_id);
        self.retain(&kept);
    }

    /// Keeps only the runs at these positions, which must be ascending.
    pub fn retain(&mut self, kept: &[usize]) {
        self.ids = kept.iter().map(|&index| self.ids[index]).collect();
        self.stores.iter_mut().for_each(|store| store.retain(kept));
        for cells in &mut self.extras {
            *cells = kept.iter().map(|&index| cells.get_mut(index).map(std::mem::take).unwrap_or_default()).collect();
        }
    }

    /// The positions of the runs that have these ids.
    pub fn positions(&self, ids: &std::ops::Range<i64>) -> std::ops::Range<usize> {
        self.ids.partition_point(|&id| id < ids.start)..self.ids.partition_point(|&id| id < ids.end)
    }

    pub fn bytes(&self) -> usize {
        self.stores.iter().map(Store::bytes).sum()
    }

    pub fn is_full(&self) -> bool {
        self.count() >= Batch::RUNS || Field::TIMES.iter().any(|&field| self[field].bytes() >= Batch::BYTES)
    }

    pub fn run(&self, index: usize) -> Run<'_> {
        Run { batch: self, index }
    }

    pub fn runs(&self) -> impl Iterator<Item = Run<'_>> {
        (0..self.count()).map(|index| self.run(index))
    }

    /// For each item of `T_iter`, the sum of its run's up to and with it. A missing time adds nothing.
    pub fn cumulative_times(&self) -> &[f64] {
        let add = |sum: &mut f64, time: &f64| {
            *sum += if time.is_nan() { 0.0 } else { *time };
            Some(*sum)
        };
        self.cumulative_times
            .get_or_init(|| self.runs().flat_map(|run| run.reals(Field::TIter).iter().scan(0.0, add)).collect())
    }
}

impl Index<Field> for Batch {
    type Output = Store;

    #[inline]
    fn index(&self, field: Field) -> &Store {
        &self.stores[field as usize]
    }
}

impl IndexMut<Field> for Batch {
    fn index_mut(&mut self, field: Field) -> &mut Store {
        &mut self.stores[field as usize]
    }
}

impl<'a> Run<'a> {
    pub fn id(self) -> i64 {
        self.batch.ids[self.index]
    }

    pub fn has(self, field: Field) -> bool {
        !self.batch[field].is_null(self.index)
    }

    /// Where all of a field's items are in its store.
    pub fn items(self, field: Field) -> std::ops::Range<usize> {
        if self.has(field) { self.batch[field].items(0, self.index..self.index + 1) } else { 0..0 }
    }

    /// A field that holds one integer.
    #[inline]
    pub fn whole(self, field: Field) -> Option<i64> {
        self.has(field).then(|| self.batch[field].wholes[self.index])
    }

    /// All of a field's items; none if it is NULL.
    pub fn wholes(self, field: Field) -> &'a [i64] {
        &self.batch[field].wholes[self.items(field)]
    }

    pub fn reals(self, field: Field) -> &'a [f64] {
        &self.batch[field].reals[self.items(field)]
    }

    pub fn words(self, field: Field) -> impl Iterator<Item = &'a str> {
        self.items(field).map(move |item| self.batch[field].word(item))
    }

    pub fn group_count(self) -> usize {
        self.batch[Field::TotalGroups].wholes[self.index] as usize
    }

    /// NaN if it is missing.
    pub fn t_total(self) -> f64 {
        self.reals(Field::TTotal).first().copied().unwrap_or(f64::NAN)
    }

    /// What a list of lists holds for one group.
    pub fn of_group(self, field: Field, group: usize) -> std::ops::Range<usize> {
        self.batch[field].range(1, self.batch[field].offsets[0][self.index] as usize + group)
    }

    /// The phases that a group reached, and the iterations that it recorded in each. Only for a run with phases.
    pub fn sections(self, group: usize) -> [&'a [i64]; 2] {
        [Field::SectionPhases, Field::SectionIters].map(|field| &self.batch[field].wholes[self.of_group(field, group)])
    }

    /// With `Capture_Method=1`, Proteo writes `T_iter` divided by the processes in place of every stage's time. The
    /// first iteration shows whether that has happened.
    pub fn has_overwritten_stages(self) -> bool {
        /// Both times are printed with six decimals.
        const ROUNDING_S: f64 = 2e-6;
        if self.whole(Field::CaptureMethod) != Some(1) {
            return false;
        }
        let first = (0..self.group_count()).find_map(|group| Some((group, self.of_group(Field::TIter, group).next()?)));
        let Some((group, iteration)) = first else { return false };
        let share = self.batch[Field::TIter].reals[iteration] / self.wholes(Field::Groups)[group] as f64;
        let stages = &self.batch[Field::TStages].reals[self.batch[Field::TStages].range(2, iteration)];
        !stages.is_empty() && stages.iter().all(|time| (time - share).abs() <= ROUNDING_S)
    }

    /// Where a group's sync iterations of one phase are among all of its own.
    pub fn sync_in_phase(self, group: usize, phase: i64) -> Range<usize> {
        let recorded = self.of_group(Field::TIter, group).len();
        let sync = recorded - self.wholes(Field::AsynchIters)[group] as usize;
        if !self.has(Field::PhaseStages) {
            return 0..sync;
        }
        let [phases, counts] = self.sections(group);
        let before = |end: i64| phases.iter().zip(counts).filter(|(own, _)| **own < end).map(|(_, count)| count).sum();
        let clamped = |position: i64| sync.min(position as usize);
        clamped(before(phase))..clamped(before(phase + 1))
    }

    /// A group's iteration times: the sync ones and the async ones, which are the last.
    pub fn split_times(self, group: usize) -> (&'a [f64], &'a [f64]) {
        let times = &self.batch[Field::TIter].reals[self.of_group(Field::TIter, group)];
        times.split_at(times.len() - self.wholes(Field::AsynchIters)[group] as usize)
    }
}
