//! One thread's way through a table of runs: batch by batch, and window by window within each.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use super::column::Column;
use super::grain::Grain;
use super::window::Window;
use crate::api::{Admitted, Cells, Cursor, Repeats, quote, row_key};
use crate::proteo::formats::format::{OTHER_READERS, Pairing};
use crate::proteo::model::{Batch, Fault, Fields, Rejection, Segment};
use crate::proteo::source::{Batches, Sharing};

/// What the cursors of one scan share.
pub struct Query {
    pub grain: Grain,
    pub columns: Arc<[Column]>,
    /// Columns with one cell for each piece, and the values that the host will keep of each.
    pub tests: Vec<(usize, Admitted)>,
    pub ignore_errors: bool,
    /// Its answer depends on which iterations each run has.
    pub needs_sound_pairs: bool,
    pub pairing: Pairing,
    pub paths: Vec<String>,
}

/// The error for a bad run or file of this source.
pub fn refusal(bad: &Rejection, paths: &[String]) -> anyhow::Error {
    let source = if let [path] = paths { quote::text(path) } else { "...".into() };
    match bad.faults[0].check {
        Fault::NO_RUNS => anyhow!("{bad}\n{OTHER_READERS}."),
        Fault::OWN_COLUMN => {
            anyhow!("{bad}\nLeave that column out, or make such cells NULL with ignore_errors := true.")
        }
        _ => anyhow!("{bad}\nSkip such runs with ignore_errors := true, or list them with check_runs({source})."),
    }
}

/// A batch, and the ids that are wanted of it.
type Portion = (Arc<Batch>, Range<i64>);

pub enum Feed {
    Files(Batches, Option<Arc<Sharing>>),
    Recent(Box<dyn Iterator<Item = Result<Portion>> + Send>),
}

impl Query {
    /// Keeps the pieces that pass the tests of those columns that `applies` to.
    fn sift(&self, batch: &Batch, pieces: &mut Vec<Segment>, applies: fn(&Column) -> bool) {
        for (column, admitted) in self
            .tests
            .iter()
            .map(|(column, admitted)| (&self.columns[*column], admitted))
            .filter(|test| applies(test.0))
        {
            let mut flags = vec![true; pieces.len()];
            admitted.sift(&(column.fill)(Window { batch, pieces, given: 0, repeats: &Repeats::default() }), &mut flags);
            // Unlike `retain`, this does not branch on each flag.
            let mut kept = 0;
            for (position, is_kept) in flags.into_iter().enumerate() {
                pieces[kept] = pieces[position];
                kept += usize::from(is_kept);
            }
            pieces.truncate(kept);
        }
    }

    /// Takes out the runs that can give no row, unless they are too few for that to save time.
    fn narrow(&self, batch: &mut Batch) {
        if self.tests.is_empty() && !matches!(self.grain, Grain::Side { is_async: true }) {
            return;
        }
        // The first few runs show whether at most a quarter are wanted.
        let sample = batch.count().div_ceil(8).max(4).min(batch.count());
        let mut wanted = self.wanted_runs(batch, 0..sample);
        if 4 * wanted.len() <= sample {
            wanted.extend(self.wanted_runs(batch, sample..batch.count()));
            batch.retain(&wanted);
        }
    }

    /// Those of these runs that may give a row, as far as a batch without its times can tell.
    fn wanted_runs(&self, batch: &Batch, runs: Range<usize>) -> Vec<usize> {
        let mut pieces = self.grain.possible_pieces(batch, runs);
        self.sift(batch, &mut pieces, |column| !column.needs.has_counts());
        let mut wanted: Vec<usize> = pieces.iter().map(|piece| piece.run as usize).collect();
        wanted.dedup();
        wanted
    }

    fn is_error(&self, rejection: &Rejection) -> bool {
        !self.ignore_errors && !self.pairing.excuses(&rejection.faults[0])
    }
}

pub struct Pieces {
    query: Arc<Query>,
    feed: Feed,
    batch: Arc<Batch>,
    pieces: Vec<Segment>,
    /// The bad run that comes after `pieces`.
    failure: Option<anyhow::Error>,
    /// The window: its pieces, the rows of the first that came before it, and the rows of each within it.
    window: Range<usize>,
    given: usize,
    repeats: Repeats,
    /// The piece and the row within it at which the next window starts.
    next: (usize, usize),
}

impl Pieces {
    pub fn new(query: Arc<Query>, feed: Feed) -> Self {
        let batch = Arc::new(Batch::new("".into(), 0, Fields::default()));
        Pieces {
            query,
            feed,
            batch,
            pieces: Vec::new(),
            failure: None,
            window: 0..0,
            given: 0,
            repeats: Repeats::default(),
            next: (0, 0),
        }
    }

    /// False at the end of the part.
    fn next_batch(&mut self) -> Result<bool> {
        if let Some(error) = self.failure.take() {
            return Err(error);
        }
        let query = &self.query;
        let portion = match &mut self.feed {
            Feed::Files(batches, sharing) => {
                let narrow = |batch: &mut Batch| query.narrow(batch);
                let batch = match sharing {
                    Some(sharing) => batches.next_shared(sharing, &narrow)?,
                    None => batches.next(&narrow)?.map(Arc::new),
                };
                batch.map(|batch| (batch, 0..i64::MAX))
            }
            Feed::Recent(portions) => portions.next().transpose()?,
        };
        let Some((batch, mut ids)) = portion else { return Ok(false) };
        if let Some(doubt) = batch.doubt.as_ref().filter(|_| query.needs_sound_pairs) {
            bail!("{}: {doubt}.", batch.filename);
        }
        if let Some(bad) =
            batch.rejections.iter().find(|bad| query.is_error(bad) && bad.run_id.is_none_or(|id| ids.contains(&id)))
        {
            ids.end = bad.run_id.unwrap_or(ids.start);
            self.failure = Some(refusal(bad, &query.paths));
        }
        self.pieces.clear();
        query.grain.pieces(&batch, batch.positions(&ids), &mut self.pieces);
        query.sift(&batch, &mut self.pieces, |_| true);
        self.batch = batch;
        self.next = (0, 0);
        Ok(true)
    }

    fn window(&self) -> Window<'_> {
        Window {
            batch: &self.batch,
            pieces: &self.pieces[self.window.clone()],
            given: self.given,
            repeats: &self.repeats,
        }
    }
}

impl Cursor for Pieces {
    fn claim(&mut self) -> Option<usize> {
        if let Feed::Files(batches, _) = &mut self.feed { batches.claim() } else { None }
    }

    fn advance(&mut self, limit: usize) -> Result<usize> {
        while self.next.0 == self.pieces.len() {
            if !self.next_batch()? {
                return Ok(0);
            }
        }
        let grain = self.query.grain;
        let (first, given) = self.next;
        if grain.is_coarse() {
            self.window = first..self.pieces.len().min(first + limit);
            self.next.0 = self.window.end;
            return Ok(self.window.len());
        }
        let lengths = self.pieces[first..].iter().map(|piece| grain.rows(piece));
        let (finished, row) = self.repeats.fill(lengths, given, limit);
        self.next = (first + finished, row);
        self.window = first..first + self.repeats.count();
        self.given = given;
        Ok(self.repeats.rows())
    }

    fn cells(&self, column: usize) -> Cells<'_> {
        self.query.columns[column].cells(self.window())
    }

    fn key(&self, row: usize) -> u64 {
        let (piece, row) = if self.query.grain.is_coarse() { (row, 0) } else { self.repeats.locate(row) };
        let row = row + if piece == 0 { self.given } else { 0 };
        let piece = &self.window().pieces[piece];
        row_key(self.batch.ids[piece.run as usize], self.query.grain.position(&self.batch, piece, row))
    }
}
