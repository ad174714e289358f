//! What the tables of a campaign share: runs are cut into pieces, and each column is filled a piece at a time.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::api::{Arguments, Cells, Cursor, Files, Heading, Parameter, Scan, Selection, Table, Type, Value, quote};
use crate::proteo::campaign::{Campaign, Runs};
use crate::proteo::formats::format::{Request, Size};
use crate::proteo::model::{Field, Fields, Resize, Run, Segment};

pub const OPTIONS: &[Parameter] = &[Parameter::IgnoreErrors, Parameter::Runs, Parameter::Shard, Parameter::Filename];

/// What a table has a row for.
#[derive(Clone, Copy, PartialEq)]
pub enum Grain {
    Run,
    Group,
    Resize,
    Iteration,
    Stage,
    /// A segment's iteration times, and then each of its stages' times.
    Series,
}

impl Grain {
    /// A piece is a segment. For the coarser grains it only names a group, and makes one row.
    pub fn pieces(self, run: &Run) -> Vec<Segment> {
        let groups = |count: usize| (0..count).map(|group| Segment { group, ..Segment::default() }).collect();
        match self {
            Grain::Run => groups(1),
            Grain::Group => groups(run.group_count()),
            Grain::Resize => groups(run.group_count() - 1),
            Grain::Iteration | Grain::Stage | Grain::Series => run.segments(),
        }
    }

    fn rows(self, piece: &Segment) -> usize {
        match self {
            Grain::Run | Grain::Group | Grain::Resize => 1,
            Grain::Iteration => piece.iterations.len(),
            Grain::Series => 1 + piece.stages.len(),
            Grain::Stage => piece.iterations.len() * piece.stages.len(),
        }
    }

    fn estimate(self, size: Size) -> u64 {
        match self {
            Grain::Run | Grain::Resize => size.runs,
            Grain::Group => size.runs.saturating_mul(2),
            Grain::Iteration => size.iterations,
            Grain::Stage => size.stages,
            Grain::Series => size.runs.saturating_mul(3).saturating_mul(1 + size.stages / size.iterations.max(1)),
        }
    }

    /// What it takes to know the rows, whatever the columns. A declared number of groups needs a list to back it.
    fn fields(self) -> Fields {
        match self {
            Grain::Run => Fields::frame(),
            Grain::Group | Grain::Resize => Fields::frame().with(&[Field::Groups]),
            Grain::Iteration => Fields::frame().with_counts(),
            Grain::Stage | Grain::Series => Fields::frame().with(&[Field::StageTypes]).with_counts(),
        }
    }
}

/// Some rows of a piece: what a column is filled from.
pub struct At<'a> {
    pub run: &'a Run,
    pub segment: &'a Segment,
    /// Counted from the start of the piece.
    pub rows: Range<usize>,
}

impl<'a> At<'a> {
    pub fn group(&self) -> usize {
        self.segment.group
    }

    pub fn parent(&self) -> Option<usize> {
        self.group().checked_sub(1)
    }

    pub fn child(&self) -> Option<usize> {
        Some(self.group() + 1).filter(|&child| child < self.run.group_count())
    }

    /// The resize that ends this group.
    pub fn resize(&self) -> Resize<'a> {
        Resize { run: self.run, index: self.group() }
    }
}

type Fill = Box<dyn for<'a> Fn(&At<'a>) -> Cells<'a> + Send + Sync>;

pub struct Column {
    pub heading: Heading,
    /// The fields that `fill` looks at.
    pub needs: Fields,
    pub fill: Fill,
}

impl Column {
    /// A column that varies within a piece.
    pub fn varying(
        name: &str,
        ty: Type,
        meaning: &'static str,
        needs: &[Field],
        fill: impl for<'a> Fn(&At<'a>) -> Cells<'a> + Send + Sync + 'static,
    ) -> Self {
        Column { heading: Heading::new(name, ty, meaning), needs: Fields::default().with(needs), fill: Box::new(fill) }
    }

    /// A column with one value for each piece.
    pub fn new(
        name: &str,
        ty: Type,
        meaning: &'static str,
        needs: &[Field],
        value: impl for<'a> Fn(&At<'a>) -> Value<'a> + Send + Sync + 'static,
    ) -> Self {
        Column::varying(name, ty, meaning, needs, move |at| Cells::Same(value(at)))
    }

    /// Marks a column that looks at the number of recorded iterations.
    pub fn counted(self) -> Self {
        Column { needs: self.needs.with_counts(), ..self }
    }

    pub fn renamed(mut self, name: &str) -> Self {
        self.heading.name = name.into();
        self
    }

    /// The same on async rows, where a resize is in flight, and NULL on the others.
    pub fn in_flight(self) -> Self {
        let fill = self.fill;
        Column {
            fill: Box::new(move |at| if at.segment.is_async { fill(at) } else { Cells::Same(Value::Null) }),
            ..self
        }
    }
}

fn with_filename(mut columns: Vec<Column>, arguments: &Arguments) -> Result<Vec<Column>> {
    if arguments.flag(Parameter::Filename)? {
        let meaning = "The table or Global file that holds the run";
        columns.push(Column::new("filename", Type::Text, meaning, &[], |at| (*at.run.filename).into()));
    }
    Ok(columns)
}

pub fn headings(columns: Vec<Column>, arguments: &Arguments) -> Result<Vec<Heading>> {
    Ok(with_filename(columns, arguments)?.into_iter().map(|column| column.heading).collect())
}

pub fn bind(files: &Files, arguments: &Arguments, grain: Grain, mut columns: Vec<Column>) -> Result<Box<dyn Table>> {
    let selection = arguments.selection()?;
    let campaign = Campaign::find(files, &arguments.source)?;
    let extras = if grain == Grain::Run { campaign.extras() } else { Vec::new() };
    for (index, (name, ty)) in extras.iter().enumerate() {
        columns.push(Column::new(name, ty.clone(), "", &[], move |at| at.run.extras.get(index).cloned().into()));
    }
    Ok(Box::new(Arc::new(CampaignTable {
        files: files.clone(),
        source: arguments.source.clone(),
        ignore_errors: arguments.flag(Parameter::IgnoreErrors)?,
        columns: with_filename(columns, arguments)?,
        campaign,
        selection,
        grain,
        extras,
    })))
}

struct CampaignTable {
    files: Files,
    source: Vec<String>,
    /// The files as they were when the query was planned.
    campaign: Campaign,
    selection: Selection,
    ignore_errors: bool,
    grain: Grain,
    columns: Vec<Column>,
    extras: Vec<(String, Type)>,
}

impl Table for Arc<CampaignTable> {
    fn headings(&self) -> Vec<Heading> {
        self.columns.iter().map(|column| column.heading.clone()).collect()
    }

    fn estimate(&self) -> Option<u64> {
        let size = self.campaign.size();
        let selected = self.selection.ids(size.runs.try_into().ok()?);
        let share = (selected.end - selected.start) as f64 / size.runs.max(1) as f64;
        Some((self.grain.estimate(size) as f64 * share).round() as u64)
    }

    fn scan(&self, columns: &[usize]) -> Result<Scan> {
        // Skipping must not depend on the columns, or two queries would see different runs.
        let least = if self.ignore_errors { Fields::all() } else { self.grain.fields() };
        let fields = columns.iter().fold(least, |fields, &column| fields.union(self.columns[column].needs));
        let is_wanted = |name: &str| columns.iter().any(|&column| self.columns[column].heading.name == name);
        let extras = if self.extras.iter().any(|(name, _)| is_wanted(name)) { self.extras.clone() } else { Vec::new() };
        let plan = Campaign::find(&self.files, &self.source)?.plan(Request { fields, extras }, &self.selection);
        let table = self.clone();
        Ok(Scan {
            threads: plan.part_count(),
            cursor: Box::new(move || {
                Box::new(Pieces {
                    table: table.clone(),
                    runs: plan.runs(),
                    run: None,
                    pieces: Vec::new(),
                    piece: 0,
                    rows: 0..0,
                })
            }),
        })
    }
}

struct Pieces {
    table: Arc<CampaignTable>,
    runs: Runs,
    run: Option<Run>,
    pieces: Vec<Segment>,
    piece: usize,
    rows: Range<usize>,
}

impl Cursor for Pieces {
    fn advance(&mut self, limit: usize) -> Result<usize> {
        loop {
            if let Some(piece) = self.pieces.get(self.piece) {
                self.rows = self.rows.end..self.table.grain.rows(piece).min(self.rows.end + limit);
                if !self.rows.is_empty() {
                    return Ok(self.rows.len());
                }
                (self.piece, self.rows) = (self.piece + 1, 0..0);
                continue;
            }
            self.run = None;
            match self.runs.next() {
                None => return Ok(0),
                Some(Ok(run)) => (self.pieces, self.piece, self.run) = (self.table.grain.pieces(&run), 0, Some(run)),
                Some(Err(_)) if self.table.ignore_errors => {}
                Some(Err(rejection)) => {
                    let source = match &self.table.source[..] {
                        [path] => quote::text(path),
                        _ => "...".into(),
                    };
                    bail!(
                        "{rejection}\nSkip such runs with ignore_errors := true, or list them with check_runs({source})."
                    );
                }
            }
        }
    }

    fn cells(&self, column: usize) -> Cells<'_> {
        let run = self.run.as_ref().expect("cells are asked for only after an advance that gave rows");
        (self.table.columns[column].fill)(&At { run, segment: &self.pieces[self.piece], rows: self.rows.clone() })
    }
}
