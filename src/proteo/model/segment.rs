//! The expansion rule: how a run's iterations divide into groups, phases, and sync and async.

use std::ops::Range;

use super::batch::{Batch, Run};
use super::field::Field;

/// Consecutive iterations that share everything but their timings. Positions count through the whole batch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Segment {
    pub run: u32,
    /// The group's position in the per-group lists.
    pub group: u32,
    /// The group's position in its run.
    pub group_idx: u32,
    pub phase: u32,
    pub is_async: bool,
    /// The first iteration's position in its group.
    pub iter_idx: u32,
    /// Its position in `T_iter`, and among the innermost lists of `T_stages`.
    pub first_iteration: u32,
    pub iterations: u32,
    /// The position of the phase's first stage in the per-stage lists.
    pub first_stage: u32,
    pub stages: u32,
}

impl Segment {
    /// Where some of its iterations, counted from its start, are in `T_iter`.
    pub fn iteration_range(&self, own: Range<usize>) -> Range<usize> {
        self.first_iteration as usize + own.start..self.first_iteration as usize + own.end
    }

    pub fn stage_range(&self) -> Range<usize> {
        self.first_stage as usize..(self.first_stage + self.stages) as usize
    }
}

/// Which segments are kept follows no pattern, so this does not branch on it.
#[inline]
pub fn push_if(segments: &mut Vec<Segment>, segment: Segment, is_kept: bool) {
    let length = segments.len() + usize::from(is_kept);
    segments.push(segment);
    segments.truncate(length.min(segments.len()));
}

impl Run<'_> {
    /// Each phase's stages among the run's. A run without phases has one phase.
    pub fn phases(self) -> impl Iterator<Item = Range<usize>> {
        let counts = self.wholes(if self.has(Field::PhaseStages) { Field::PhaseStages } else { Field::TotalStages });
        counts.iter().scan(0, |end, &count| {
            *end += count as usize;
            Some(*end - count as usize..*end)
        })
    }
}

impl Batch {
    /// Calls `each` with every group of these runs, as a segment of no iterations and all of the run's stages.
    #[inline]
    pub fn each_group(&self, runs: Range<usize>, mut each: impl FnMut(Segment, bool)) {
        let groups = self[Field::TotalGroups].wholes.as_slice();
        let stages = self[Field::TotalStages].wholes.as_slice();
        let before = |counts: &[i64]| counts[..runs.start].iter().sum::<i64>() as u32;
        let mut group = before(groups);
        let mut first_stage = before(stages);
        for run in runs {
            let count = groups[run] as u32;
            let stages = stages[run] as u32;
            for group_idx in 0..count {
                let is_last = group_idx + 1 == count;
                each(Segment { run: run as u32, group, group_idx, first_stage, stages, ..Segment::default() }, is_last);
                group += 1;
            }
            first_stage += stages;
        }
    }

    /// Adds the segments of these runs that `keeps`, in order. None is empty.
    #[inline]
    pub fn add_segments(&self, runs: Range<usize>, segments: &mut Vec<Segment>, keeps: impl Fn(&Segment) -> bool) {
        if runs.is_empty() {
            return;
        }
        let starts = self[Field::TIter].offsets[1].as_slice();
        let asynchronous = self[Field::AsynchIters].wholes.as_slice();
        // A section is the iterations that a group recorded in one phase. The async ones are the group's last.
        let add_section = |phase: Segment, start: u32, end: u32, segments: &mut Vec<Segment>| {
            let position = phase.group as usize;
            let first = starts[position];
            let sync = starts[position + 1] - first - asynchronous[position] as u32;
            let boundary = sync.max(start).min(end);
            let side = |is_async, start, end| Segment {
                is_async,
                iter_idx: start,
                first_iteration: first + start,
                iterations: end - start,
                ..phase
            };
            for segment in [side(false, start, boundary), side(true, boundary, end)] {
                push_if(segments, segment, (segment.iterations > 0) & keeps(&segment));
            }
        };
        let recorded = |group: &Segment| starts[group.group as usize + 1] - starts[group.group as usize];
        if !self[Field::PhaseStages].has_values() {
            return self.each_group(runs, |group, _| add_section(group, 0, recorded(&group), segments));
        }
        let mut phases = Vec::new();
        self.each_group(runs, |group, _| {
            let run = self.run(group.run as usize);
            if !run.has(Field::PhaseStages) {
                return add_section(group, 0, recorded(&group), segments);
            }
            if group.group_idx == 0 {
                phases.clear();
                phases.extend(run.phases());
            }
            let [reached, counts] = run.sections(group.group_idx as usize);
            let mut start = 0;
            for (&phase, &count) in reached.iter().zip(counts) {
                let stages: &Range<usize> = &phases[phase as usize];
                let first_stage = group.first_stage + stages.start as u32;
                let phase = Segment { phase: phase as u32, first_stage, stages: stages.len() as u32, ..group };
                add_section(phase, start, start + count as u32, segments);
                start += count as u32;
            }
        });
    }

    /// How many of its run's iterations come before a segment.
    pub fn position_in_run(&self, segment: &Segment) -> usize {
        (segment.first_iteration - self[Field::TIter].offsets[1][(segment.group - segment.group_idx) as usize]) as usize
    }

    /// The run's granularity or, where each stage has its own, the one on which the segment's stages agree.
    pub fn granularity_of(&self, segment: &Segment) -> Option<i64> {
        let run = self.run(segment.run as usize);
        if !run.has(Field::StageGranularity) {
            return run.whole(Field::Granularity);
        }
        let (first, rest) =
            run.wholes(Field::StageGranularity)[run.phases().nth(segment.phase as usize)?].split_first()?;
        rest.iter().all(|other| other == first).then_some(*first)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::api::Value;
    use crate::api::testing::seeded;
    use crate::proteo::model::field::Fields;

    /// A group's iterations in each of the two phases, which have one and two stages, and how many are async.
    type Plan = (usize, usize, usize);

    fn batch(runs: &[Vec<Plan>]) -> Batch {
        let mut batch = Batch::new("".into(), 0, Fields::all());
        batch.add_runs(runs.len());
        for (index, groups) in runs.iter().enumerate() {
            let per_group = |cell: fn(&Plan) -> Value<'static>| Value::list(groups.iter().map(cell));
            let cells = [
                (Field::TotalGroups, groups.len().into()),
                (Field::TotalStages, 3.into()),
                (Field::PhaseStages, Value::list([1, 2])),
                (Field::SectionPhases, per_group(|_| Value::list([0, 1]))),
                (Field::SectionIters, per_group(|plan| Value::list([plan.0, plan.1]))),
                (Field::AsynchIters, per_group(|plan| plan.2.min(plan.0 + plan.1).into())),
                (Field::TIter, per_group(|plan| Value::list(vec![0.0; plan.0 + plan.1]))),
            ];
            cells.iter().for_each(|(field, cell)| batch.push(*field, index, cell));
        }
        batch
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn segments_give_each_iteration_once_with_its_phase_and_its_side_of_the_resize(
            runs in prop::collection::vec(prop::collection::vec((0..4_usize, 0..4_usize, 0..8_usize), 1..4), 1..5),
        ) {
            let mut expected = Vec::new();
            for (run, groups) in (0..).zip(&runs) {
                for (group, &(early, late, asynchronous)) in (0..).zip(groups) {
                    for index in 0..early + late {
                        let stages = if index < early { 3 * run..3 * run + 1 } else { 3 * run + 1..3 * run + 3 };
                        expected.push((run, group, index, expected.len(), stages, index + asynchronous >= early + late));
                    }
                }
            }
            let mut found = Vec::new();
            let mut segments = Vec::new();
            batch(&runs).add_segments(0..runs.len(), &mut segments, |_| true);
            for at in segments {
                assert!(at.iterations > 0);
                found.extend((0..at.iterations).map(|step| {
                    let index = (at.iter_idx + step) as usize;
                    let position = (at.first_iteration + step) as usize;
                    (at.run as usize, at.group_idx, index, position, at.stage_range(), at.is_async)
                }));
            }
            prop_assert_eq!(found, expected);
        }
    }
}
