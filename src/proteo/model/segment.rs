//! The expansion rule: how a run's iterations divide into groups, phases, and sync and async.

use std::ops::Range;

use super::record::Record;
use super::run::Run;

/// Consecutive iterations that share everything but their timings.
#[derive(Clone, Default)]
pub struct Segment {
    pub group: usize,
    pub phase: usize,
    pub is_async: bool,
    /// Which iterations of the group.
    pub iterations: Range<usize>,
    /// Which entries of the run's per-stage lists.
    pub stages: Range<usize>,
    /// Where the segment starts in the run's flat `T_iter`.
    pub t_iter_start: usize,
    /// Where it starts in the flat `T_stages`.
    pub t_stages_start: usize,
}

impl Record {
    /// Each phase's entries in the per-stage lists. A run without phases has one phase.
    pub(super) fn phase_ranges(&self) -> Vec<Range<usize>> {
        let mut end = 0;
        let counts = self.phase_stages.as_deref().unwrap_or(std::slice::from_ref(&self.total_stages));
        let next = |&count: &i32| {
            end += count as usize;
            end - count as usize..end
        };
        counts.iter().map(next).collect()
    }

    /// The phases that a group went through, each with the number of iterations recorded in it.
    pub(super) fn sections(&self, group: usize) -> Vec<(usize, usize)> {
        match (&self.section_phases, &self.section_iters) {
            (Some(phases), Some(counts)) => phases[group]
                .iter()
                .zip(&counts[group])
                .map(|(&phase, &count)| (phase as usize, count as usize))
                .collect(),
            _ => vec![(0, self.t_iter.counts[group])],
        }
    }
}

impl Run {
    /// How many iterations of a group ran before its resize began. The async ones follow them.
    pub fn sync_count(&self, group: usize) -> usize {
        self.t_iter.counts[group] - self.asynch_iters[group] as usize
    }

    /// A group's iteration times: the sync ones and the async ones.
    pub fn split_times(&self, group: usize) -> (&[f64], &[f64]) {
        self.t_iter.by_group().nth(group).unwrap_or_default().split_at(self.sync_count(group))
    }

    /// The run's segments in order. None is empty.
    pub fn segments(&self) -> Vec<Segment> {
        let phases = self.phase_ranges();
        let mut segments = Vec::with_capacity(2 * self.group_count());
        let (mut t_iter_start, mut t_stages_start) = (0, 0);
        for group in 0..self.group_count() {
            let mut start = 0;
            for (phase, count) in self.sections(group) {
                let end = start + count;
                let boundary = self.sync_count(group).clamp(start, end);
                for (is_async, iterations) in [(false, start..boundary), (true, boundary..end)] {
                    let (length, stages) = (iterations.len(), phases[phase].clone());
                    if length > 0 {
                        segments.push(Segment {
                            group,
                            phase,
                            is_async,
                            iterations,
                            stages,
                            t_iter_start,
                            t_stages_start,
                        });
                        t_iter_start += length;
                        t_stages_start += length * phases[phase].len();
                    }
                }
                start = end;
            }
        }
        segments
    }

    /// The run's granularity or, where each stage has its own, the one on which these stages agree.
    pub fn granularity_of(&self, stages: Range<usize>) -> Option<i64> {
        let Some(per_stage) = &self.stage_granularity else { return self.granularity };
        let (first, rest) = per_stage[stages].split_first()?;
        rest.iter().all(|other| other == first).then_some(*first)
    }
}
