//! The warnings about one run: what can be expanded but should make a researcher look twice. They need all fields.

use super::batch::Run;
use super::fault::Fault;
use super::field::Field;
use super::resize::Resize;

pub fn warnings(run: Run, max_t_iter: Option<f64>) -> Vec<Fault> {
    let mut found = Vec::new();
    let [sdr, adr, dr] = [Field::Sdr, Field::Adr, Field::Dr].map(|field| i128::from(run.wholes(field)[0]));
    if dr != sdr + adr {
        found.push(Fault::new("dr_sum", format!("DR is {dr} but SDR is {sdr} and ADR is {adr}")));
    }
    found.extend(negative_timers(run));
    for group in 0..run.group_count() {
        let mut report = |check, field: Field, what: &str, test: &dyn Fn(f64) -> bool| {
            let times = &run.batch[field].reals[run.batch[field].items(2, run.of_group(field, group))];
            let mut hits = times.iter().filter(|&&time| test(time));
            if let Some(first) = hits.next() {
                let detail = format!(
                    "{} of {} values of {} are {what}, the first {first}",
                    1 + hits.count(),
                    times.len(),
                    field.name()
                );
                found.push(Fault::new(check, detail).in_group(group));
            }
        };
        for field in Field::TIMES {
            report("negative_time", field, "negative", &|time| time < 0.0);
            report("missing_time", field, "missing or infinite", &|time| !time.is_finite());
        }
        if let Some(limit) = max_t_iter {
            report("slow_iteration", Field::TIter, &format!("above {limit} s"), &|time| time > limit);
        }
    }
    found.extend(run.resizes().filter_map(incoherence));
    found
}

fn negative_timers(run: Run) -> impl Iterator<Item = Fault> {
    Field::TIMERS.iter().chain(&[Field::TTotal]).flat_map(move |&timer| {
        let negative = run.reals(timer).iter().enumerate().filter(|&(_, &seconds)| seconds < 0.0);
        negative.map(move |(resize, seconds)| Fault {
            group: (timer != Field::TTotal).then_some(resize),
            ..Fault::new("negative_time", format!("{} is {seconds}", timer.name()))
        })
    })
}

/// Async iterations run inside their resize, so together they should be shorter.
fn incoherence(resize: Resize) -> Option<Fault> {
    let (_, overlapped) = resize.run.split_times(resize.index);
    let sum = overlapped.iter().sum::<f64>();
    let duration = resize.t_malleability();
    let detail =
        || format!("async iterations take {sum:.6} s, {:.2} times T_Malleability ({duration:.6} s)", sum / duration);
    (!overlapped.is_empty() && sum >= duration).then(|| Fault::new("resize_coherence", detail()).in_group(resize.index))
}
