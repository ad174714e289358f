//! What a table has a row for.

use std::ops::Range;

use crate::proteo::formats::format::Size;
use crate::proteo::model::{Batch, Field, Fields, Segment, push_if};

#[derive(Clone, Copy, PartialEq)]
pub enum Grain {
    Run,
    /// A run too, but without the user's own columns.
    Facts,
    Group,
    Resize,
    Iteration,
    /// Only the iterations that are async, or only those that are not.
    Side {
        is_async: bool,
    },
    Stage,
    /// A segment's iteration times, and then each of its stages' times.
    Series,
}

impl Grain {
    /// A piece is a segment. For the coarser grains it only names a group, and makes one row.
    pub fn pieces(self, batch: &Batch, runs: Range<usize>, pieces: &mut Vec<Segment>) {
        match self {
            Grain::Run | Grain::Facts => {
                batch.each_group(runs, |group, _| push_if(pieces, group, group.group_idx == 0))
            }
            Grain::Group => batch.each_group(runs, |group, _| pieces.push(group)),
            Grain::Resize => batch.each_group(runs, |group, is_last| push_if(pieces, group, !is_last)),
            Grain::Iteration | Grain::Series => batch.add_segments(runs, pieces, |_| true),
            Grain::Side { is_async } => batch.add_segments(runs, pieces, |segment| segment.is_async == is_async),
            Grain::Stage => batch.add_segments(runs, pieces, |segment| segment.stages > 0),
        }
    }

    /// What the pieces may be, as far as a batch without its times can tell: each group's sync and async side.
    pub fn possible_pieces(self, batch: &Batch, runs: Range<usize>) -> Vec<Segment> {
        let mut pieces = Vec::with_capacity(4 * runs.len());
        if self.is_coarse() {
            self.pieces(batch, runs, &mut pieces);
            return pieces;
        }
        let asynchronous = &batch[Field::AsynchIters].wholes;
        batch.each_group(runs, |group, _| {
            if self != (Grain::Side { is_async: true }) {
                pieces.push(group);
            }
            if self != (Grain::Side { is_async: false }) && asynchronous[group.group as usize] != 0 {
                pieces.push(Segment { is_async: true, ..group });
            }
        });
        pieces
    }

    pub fn is_coarse(self) -> bool {
        matches!(self, Grain::Run | Grain::Facts | Grain::Group | Grain::Resize)
    }

    #[inline]
    pub fn rows(self, piece: &Segment) -> usize {
        match self {
            Grain::Run | Grain::Facts | Grain::Group | Grain::Resize => 1,
            Grain::Iteration | Grain::Side { .. } => piece.iterations as usize,
            Grain::Series => 1 + piece.stages as usize,
            Grain::Stage => piece.iterations as usize * piece.stages as usize,
        }
    }

    /// What tells a row of a piece from the others of its run.
    pub fn position(self, batch: &Batch, piece: &Segment, row: usize) -> usize {
        let stages = batch[Field::TotalStages].wholes[piece.run as usize] as usize;
        match self {
            Grain::Run | Grain::Facts | Grain::Group | Grain::Resize => piece.group_idx as usize,
            Grain::Iteration | Grain::Side { .. } => batch.position_in_run(piece) + row,
            Grain::Stage => batch.position_in_run(piece) * stages + row,
            Grain::Series => batch.position_in_run(piece) * (1 + stages) + row,
        }
    }

    pub fn estimate(self, size: Size) -> u64 {
        match self {
            Grain::Run | Grain::Facts | Grain::Resize => size.runs,
            Grain::Group => size.runs.saturating_mul(2),
            Grain::Iteration | Grain::Side { is_async: false } => size.iterations,
            Grain::Side { is_async: true } => size.iterations / 10,
            Grain::Stage => size.stages,
            Grain::Series => size.runs.saturating_mul(3).saturating_mul(1 + size.stages / size.iterations.max(1)),
        }
    }

    /// What it takes to know the rows, whatever the columns. A declared number of groups needs a list to back it.
    pub fn fields(self) -> Fields {
        match self {
            Grain::Run | Grain::Facts => Fields::frame(),
            Grain::Group | Grain::Resize => Fields::frame().with(&[Field::Groups]),
            Grain::Iteration | Grain::Side { .. } => Fields::frame().with_counts(),
            Grain::Stage | Grain::Series => Fields::frame().with(&[Field::StageTypes]).with_counts(),
        }
    }
}
