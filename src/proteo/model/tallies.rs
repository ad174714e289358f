//! The warnings that no single run earns: they need a count over a file or over the whole source.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::batch::Run;
use super::codes::Coding;
use super::fault::Fault;
use super::field::Field;

/// A warning, with the file and the run that stand for it.
pub type Verdict = (Arc<str>, i64, Fault);

/// The runs of one file whose parts take longer than they do.
#[derive(Default)]
pub struct Mispaired {
    count: usize,
    worst: Option<(f64, Arc<str>, i64)>,
}

impl Mispaired {
    pub fn add(&mut self, run: Run) {
        let Some(remainder) = run.remainder().filter(|_| run.is_mispaired()) else { return };
        self.count += 1;
        if self.worst.as_ref().is_none_or(|(worst, ..)| remainder < *worst) {
            self.worst = Some((remainder, run.batch.filename.clone(), run.id()));
        }
    }

    pub fn verdict(self) -> Option<Verdict> {
        let (remainder, filename, id) = self.worst?;
        let detail = format!(
            "repetitions look mispaired: in {} of this file's runs the iterations and resizes take longer than T_total, \
             in this one by {:.3} s; a group file may be a block out of step, and only the raw files can be repaired, with repair := true",
            self.count, -remainder
        );
        Some((filename, id, Fault::new(Fault::MISPAIRED, detail)))
    }
}

/// The runs of one file whose stage times are no measurements.
#[derive(Default)]
pub struct Overwritten {
    count: usize,
    first: Option<(Arc<str>, i64)>,
}

impl Overwritten {
    pub fn add(&mut self, run: Run) {
        if run.has_overwritten_stages() {
            self.count += 1;
            self.first.get_or_insert_with(|| (run.batch.filename.clone(), run.id()));
        }
    }

    pub fn verdict(self) -> Option<Verdict> {
        let (filename, id) = self.first?;
        let detail = format!(
            "{} of this file's runs have Capture_Method=1, with which Proteo overwrites each stage's time with T_iter \
             divided by the processes. The analyses of stages leave them out; to time stages, run with 0 or 2",
            self.count
        );
        Some((filename, id, Fault::new("overwritten_stages", detail)))
    }
}

/// Runs that do not show their coding, beside others that do. Their strategy 1 may be none, or a thread.
#[derive(Default)]
pub struct Codings {
    has_known: bool,
    unknown: usize,
    first_unknown: Option<(Arc<str>, i64)>,
}

impl Codings {
    pub fn add(&mut self, run: Run) {
        self.has_known |= run.coding() != Coding::Unknown;
        if run.coding() == Coding::Unknown && run.group_count() > 1 {
            self.unknown += 1;
            self.first_unknown.get_or_insert_with(|| (run.batch.filename.clone(), run.id()));
        }
    }

    pub fn verdict(self) -> Option<Verdict> {
        let (filename, id) = self.first_unknown.filter(|_| self.has_known)?;
        let detail = format!(
            "{} runs, of which this is the first, do not show how their strategies are coded, so they may be pooled \
             with runs in which the same code means the opposite; say it with dialect := 'C' or 'D'",
            self.unknown
        );
        Some((filename, id, Fault::new("unknown_coding", detail)))
    }
}

/// The sound runs of each configuration, with its first run.
#[derive(Default)]
pub struct Repetitions(BTreeMap<[String; 3], (Arc<str>, i64, i64)>);

impl Repetitions {
    pub fn add(&mut self, run: Run) {
        let sizes: Vec<String> = run.wholes(Field::Groups).iter().map(i64::to_string).collect();
        let shown =
            [sizes.join(">")].into_iter().chain(run.resizes().map(|resize| resize.requested_variant().to_string()));
        let key =
            [shown.collect::<Vec<_>>().join("; "), run.workload() + &run.setup(), run.words(Field::Campaign).collect()];
        self.0.entry(key).or_insert_with(|| (run.batch.filename.clone(), run.id(), 0)).2 +=
            i64::from(!run.has_negative_timer());
    }

    /// In the order of the runs.
    pub fn verdicts(self, expected: i64) -> Vec<Verdict> {
        let few = self.0.into_iter().filter(|(_, (.., count))| *count < expected);
        let mut verdicts: Vec<_> =
            few.map(|([shown, ..], (filename, id, count))| (filename, id, too_few(count, expected, &shown))).collect();
        verdicts.sort_by_key(|(_, id, _)| *id);
        verdicts
    }
}

pub fn too_few(count: i64, expected: i64, of: &str) -> Fault {
    Fault::new("few_repetitions", format!("{count} readable runs where {expected} are expected, of {of}"))
}
