//! The warnings: what can be expanded but should make a researcher look twice. They need the whole record.

use super::fault::Fault;
use super::record::Field;
use super::resize::Resize;
use super::run::Run;

pub fn warnings(run: &Run, max_t_iter: Option<f64>) -> Vec<Fault> {
    let mut found = run.notes.clone();
    if i128::from(run.dr) != i128::from(run.sdr) + i128::from(run.adr) {
        found.push(Fault::new("dr_sum", format!("DR is {} but SDR is {} and ADR is {}", run.dr, run.sdr, run.adr)));
    }
    found.extend(negative_timers(run));
    for (group, (iterations, stages)) in run.t_iter.by_group().zip(run.t_stages.by_group()).enumerate() {
        let mut report = |check, name: &str, times: &[f64], what: &str, test: &dyn Fn(f64) -> bool| {
            let mut hits = times.iter().filter(|&&time| test(time));
            if let Some(first) = hits.next() {
                let detail =
                    format!("{} of {} values of {name} are {what}, the first {first}", 1 + hits.count(), times.len());
                found.push(Fault::new(check, detail).in_group(group));
            }
        };
        for (name, times) in [("T_iter", iterations), ("T_stages", stages)] {
            report("negative_time", name, times, "negative", &|time| time < 0.0);
            report("missing_time", name, times, "missing or infinite", &|time| !time.is_finite());
        }
        if let Some(limit) = max_t_iter {
            report("slow_iteration", "T_iter", iterations, &format!("above {limit} s"), &|time| time > limit);
        }
    }
    found.extend(resizes(run).filter_map(incoherence));
    found
}

fn resizes(run: &Run) -> impl Iterator<Item = Resize<'_>> {
    (0..run.group_count() - 1).map(move |index| Resize { run, index })
}

fn negative_timers(run: &Run) -> Vec<Fault> {
    let fault = |field: Field, seconds: f64| Fault::new("negative_time", format!("{} is {seconds}", field.name()));
    let mut found = Vec::new();
    for &timer in Field::TIMERS {
        let value = run.get(timer);
        let seconds = value.numbers().unwrap_or_default();
        let negative = seconds.iter().enumerate().filter(|&(_, &seconds)| seconds < 0.0);
        found.extend(negative.map(|(resize, &seconds)| fault(timer, seconds).in_group(resize)));
    }
    found.extend(run.t_total.filter(|&seconds| seconds < 0.0).map(|seconds| fault(Field::TTotal, seconds)));
    found
}

/// Async iterations run inside their resize, so together they should be shorter.
fn incoherence(resize: Resize) -> Option<Fault> {
    let (_, overlapped) = resize.run.split_times(resize.index);
    let (sum, duration) = (overlapped.iter().sum::<f64>(), resize.t_malleability());
    let detail =
        || format!("async iterations take {sum:.6} s, {:.2} times T_Malleability ({duration:.6} s)", sum / duration);
    (!overlapped.is_empty() && sum >= duration).then(|| Fault::new("resize_coherence", detail()).in_group(resize.index))
}

/// Evidence, over one file set, that its blocks are out of step: runs whose parts take longer than the whole.
#[derive(Default)]
pub struct Pairing {
    suspects: usize,
    /// The run with the lowest remainder, and that remainder.
    worst: Option<(i64, f64)>,
}

impl Pairing {
    /// Sound runs leave 0.001 to 0.05 s; rounding to six decimals explains far less than this.
    const TOLERANCE_S: f64 = -0.001;

    pub fn add(&mut self, run: &Run) {
        // Async iterations overlap their resize, and a negative timer says nothing of pairing.
        if run.asynch_iters.iter().any(|&count| count > 0) || !negative_timers(run).is_empty() {
            return;
        }
        let parts = resizes(run).map(Resize::t_malleability).sum::<f64>() + run.t_iter.values.iter().sum::<f64>();
        let remainder = run.t_total.unwrap_or(f64::NAN) - parts;
        if remainder < Self::TOLERANCE_S {
            self.suspects += 1;
            if self.worst.is_none_or(|(_, lowest)| remainder < lowest) {
                self.worst = Some((run.id, remainder));
            }
        }
    }

    /// The warning, with the run that shows it best.
    pub fn verdict(&self) -> Option<(i64, Fault)> {
        let (run_id, remainder) = self.worst?;
        let detail = format!(
            "repetitions look mispaired: in {} of this file's runs the iterations and resizes take longer than T_total, \
             in this one by {:.6} s; a group file may be a block out of step",
            self.suspects, -remainder
        );
        Some((run_id, Fault::new("mispaired_repetitions", detail)))
    }
}
