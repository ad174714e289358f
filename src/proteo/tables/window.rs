//! What a column is filled from: some consecutive pieces of one batch.

use std::borrow::Cow;
use std::ops::Range;

use crate::api::Repeats;
use crate::proteo::model::{Batch, Field, Resize, Run, Segment};

#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub batch: &'a Batch,
    pub pieces: &'a [Segment],
    /// How many rows of the first piece an earlier window has given.
    pub given: usize,
    /// How many rows each piece gives here. Empty where each gives one.
    pub repeats: &'a Repeats,
}

/// One piece.
#[derive(Clone, Copy)]
pub struct At<'a> {
    pub batch: &'a Batch,
    pub piece: &'a Segment,
}

impl<'a> Window<'a> {
    pub fn each(self) -> impl ExactSizeIterator<Item = At<'a>> {
        self.pieces.iter().map(move |piece| At { batch: self.batch, piece })
    }

    /// Each piece with those of its rows that are in the window, counted from its start.
    pub fn spans(self) -> impl Iterator<Item = (&'a Segment, Range<usize>)> {
        let mut given = self.given;
        self.pieces.iter().zip(self.repeats.ranges()).map(move |(piece, rows)| {
            let start = std::mem::take(&mut given);
            (piece, start..start + rows.len())
        })
    }

    /// A number for each row that counts up from its piece's `first`.
    pub fn counting(self, first: impl Fn(&Segment) -> usize) -> Vec<i32> {
        let mut numbers = Vec::with_capacity(self.repeats.rows());
        self.spans().for_each(|(piece, rows)| numbers.extend(rows.map(|row| (first(piece) + row) as i32)));
        numbers
    }

    /// The stretch of `items` that `range` gives for each span, end to end. They are copied only if there are gaps.
    pub fn gather(self, items: &'a [f64], range: impl Fn(&Segment, Range<usize>) -> Range<usize>) -> Cow<'a, [f64]> {
        if let Some(all) = self.unbroken(&range) {
            return items[all].into();
        }
        let stretches: Vec<&[f64]> = self.spans().map(|(piece, rows)| &items[range(piece, rows)]).collect();
        stretches.concat().into()
    }

    /// What `range` gives for all the spans, unless there are gaps.
    pub fn unbroken(self, range: impl Fn(&Segment, Range<usize>) -> Range<usize>) -> Option<Range<usize>> {
        let mut ranges = self.spans().map(|(piece, rows)| range(piece, rows));
        let first = ranges.next()?;
        ranges.try_fold(first, |all, next| (next.start == all.end).then_some(all.start..next.end))
    }
}

impl<'a> At<'a> {
    #[inline]
    pub fn run(self) -> Run<'a> {
        self.batch.run(self.piece.run as usize)
    }

    /// The position of the piece's group in the per-group lists.
    #[inline]
    pub fn own(self) -> Option<usize> {
        Some(self.piece.group as usize)
    }

    #[inline]
    pub fn parent(self) -> Option<usize> {
        (self.piece.group_idx > 0).then(|| self.piece.group as usize - 1)
    }

    #[inline]
    pub fn child(self) -> Option<usize> {
        (self.piece.group_idx as usize + 1 < self.run().group_count()).then_some(self.piece.group as usize + 1)
    }

    /// The child, while the resize that makes it is under way.
    #[inline]
    pub fn coming(self) -> Option<usize> {
        self.child().filter(|_| self.piece.is_async)
    }

    /// The resize that ends this group.
    #[inline]
    pub fn resize(self) -> Resize<'a> {
        Resize { run: self.run(), index: self.piece.group_idx as usize }
    }

    /// The iterations that the group recorded, and how many of them are async.
    pub fn counts(self) -> (i64, i64) {
        let group = self.piece.group as usize;
        (self.batch[Field::TIter].range(1, group).len() as i64, self.batch[Field::AsynchIters].wholes[group])
    }

    pub fn split_times(self) -> (&'a [f64], &'a [f64]) {
        self.run().split_times(self.piece.group_idx as usize)
    }
}
