//! Outputs that overlap in time both hold the jobs that ran then. Each record must count once, as the later one has it.

use foldhash::HashMap;

use super::entry::Entry;
use super::header::SacctKey;
use super::job_id;

/// Takes a family's records in the order of their lines. Gives each job's together, in the order in which they happened.
pub fn settle(records: &mut Vec<Entry>) {
    if records.len() < 2 {
        return;
    }
    drop_outdated(records);
    let mut firsts = HashMap::default();
    let places: Vec<usize> =
        records.iter().enumerate().map(|(line, record)| *firsts.entry(record.job_key()).or_insert(line)).collect();
    let mut placed: Vec<(usize, Entry)> = places.into_iter().zip(records.drain(..)).collect();
    placed.sort_by(|a, b| {
        a.0.cmp(&b.0).then(moment(&a.1).unwrap_or(f64::INFINITY).total_cmp(&moment(&b.1).unwrap_or(f64::INFINITY)))
    });
    records.extend(placed.into_iter().map(|(_, record)| record));
    records.dedup_by(|later, earlier| {
        let is_repeat = is_repeat(earlier, later);
        if is_repeat && (later.numbers.end.is_some() || earlier.numbers.end.is_none()) {
            std::mem::swap(later, earlier);
        }
        is_repeat
    });
}

/// The first of a record's times that the output has.
fn moment(record: &Entry) -> Option<f64> {
    record.numbers.submit.or(record.numbers.start).or(record.numbers.end)
}

/// What waited in one output may have another form in the next: a list of tasks has shrunk, and without Submit there
/// is no time to know a job by. It keeps its number, so a later line with that number replaces it.
fn drop_outdated(records: &mut Vec<Entry>) {
    let number = |record: &Entry| {
        (record.family().0.to_owned(), record.text(SacctKey::JobIdRaw).unwrap_or(record.id()).to_owned())
    };
    let lasts: HashMap<_, usize> = records.iter().enumerate().map(|(line, record)| (number(record), line)).collect();
    let mut lines = 0..;
    records.retain(|record| {
        let is_last = lines.next() == Some(lasts[&number(record)]);
        let is_single_task = job_id::array(record.id()).is_some() && !job_id::is_task_list(record.id());
        is_last
            || !record.is("PENDING")
            || is_single_task
            || (moment(record).is_some() && !job_id::is_task_list(record.id()))
    });
}

fn is_repeat(earlier: &Entry, later: &Entry) -> bool {
    let a = earlier.numbers;
    let b = later.numbers;
    let began_together = match (a.submit.zip(b.submit), a.start.zip(b.start)) {
        (Some((a, b)), _) | (None, Some((a, b))) => a == b,
        (None, None) => a.end == b.end && (a.elapsed == b.elapsed || earlier.is("RUNNING") || earlier.is("PENDING")),
    };
    // A resize or requeue in the second of submission leaves Submit as it was.
    let ended_together = a.end.is_none() || b.end.is_none() || a.end == b.end;
    let goes_on = earlier.has_sequel() && (earlier.slurm_state(), a.nodes) != (later.slurm_state(), b.nodes);
    earlier.job_key() == later.job_key() && began_together && ended_together && !goes_on
}
