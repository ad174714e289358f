//! The files of a source, and the ids of their runs.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::partitions::Constants;
use super::passed_over::passed_over;
use super::snapshot::Snapshot;
use crate::api::widening::widened;
use crate::api::{Selection, Type, contain};
use crate::files::Storage;
use crate::files::scan::PassedOver;
use crate::proteo::formats::format::{Format, Size, Survey};
use crate::proteo::formats::recognise::format_of;
use crate::proteo::formats::recognise::names::{config_id, is_global};
use crate::proteo::model::{Fault, Field, Rejection};

/// The ids that are set aside for a file whose runs are not counted. No file has that many.
const OPEN_END: usize = 1 << if usize::BITS > 32 { 34 } else { 27 };

pub struct Source {
    pub storage: Storage,
    snapshot: Arc<Snapshot>,
}

/// Every run has its id before any is read.
pub struct Numbering {
    pub storage: Storage,
    pub files: Vec<RunFile>,
    /// What one thread reads at a time, in order, and the position of each one's file.
    pub parts: Vec<Range<i64>>,
    pub owners: Vec<usize>,
}

pub struct RunFile {
    pub path: Arc<str>,
    pub format: &'static dyn Format,
    pub ids: Range<i64>,
    /// The file's stamp when its runs were counted, or why they could not be.
    pub stamp: Result<u64, Fault>,
    /// It has fewer runs than ids.
    pub is_open_ended: bool,
    pub history: Option<String>,
}

impl Source {
    pub fn find(storage: Storage, paths: &[String]) -> Result<Self> {
        Ok(Source { snapshot: Snapshot::of(&storage, paths)?, storage })
    }

    pub fn of_file(storage: Storage, path: &str) -> Self {
        let files = vec![(path.into(), format_of(&storage, path))];
        Source { snapshot: Arc::new(Snapshot { files, ..Snapshot::default() }), storage }
    }

    /// What tells it from the statement's other sources.
    pub fn key(&self) -> String {
        format!("{:p}", self.snapshot)
    }

    /// Its raw results and its other files, as two sources. Each comes with whether it is the raw one.
    pub fn raw_and_stored(&self) -> [(bool, Source); 2] {
        [true, false].map(|is_raw| {
            let files = self.snapshot.files.iter().filter(|(path, _)| is_global(path) == is_raw).cloned().collect();
            let snapshot = Arc::new(Snapshot { files, ..Snapshot::default() });
            (is_raw, Source { storage: self.storage.clone(), snapshot })
        })
    }

    /// Every file that lies among those of the source and is not read.
    pub fn passed_over(&self) -> impl Iterator<Item = PassedOver> {
        passed_over(&self.storage, &self.snapshot)
    }

    /// Scaled up from the first file.
    pub fn size(&self) -> Size {
        let (first, format) = &self.snapshot.files[0];
        let size = contain(|| format.size(&self.storage, first)).unwrap_or_default();
        let scale = |count: u64| count.saturating_mul(self.snapshot.files.len() as u64);
        Size { runs: scale(size.runs), iterations: scale(size.iterations), stages: scale(size.stages) }
    }

    /// The user's own columns over all files, and how many are stored ones; those of folders follow.
    /// `if_unreadable` says what becomes of a file whose columns cannot be told.
    pub fn extras(&self, if_unreadable: impl Fn(Rejection) -> Result<()>) -> Result<(Vec<(String, Type)>, usize)> {
        let mut extras = Vec::new();
        for (path, format) in &self.snapshot.files {
            match contain(|| format.extras(&self.storage, path)) {
                Ok(stored) => users_own(stored).into_iter().for_each(|column| merge(&mut extras, column)),
                Err(error) => {
                    let fault = Fault::unless_fatal(error).with_context(|| path.clone())?;
                    if_unreadable(Rejection { filename: path.clone(), run_id: None, faults: vec![fault] })?;
                }
            }
        }
        let stored = extras.len();
        for (name, ty) in self.snapshot.files.iter().flat_map(|(path, _)| Constants::of(path).extras()) {
            if extras[..stored].iter().all(|(known, _)| !known.eq_ignore_ascii_case(&name)) {
                merge(&mut extras, (name, ty));
            }
        }
        Ok((extras, stored))
    }

    /// Counts the runs of each file, until there are `horizon` of them.
    pub fn number(self, horizon: i64) -> Result<Numbering> {
        self.survey(horizon, None)
    }

    /// The same for a scan that needs no total. No id depends on the last file's count, so where counting means reading
    /// all of it, rows start at once instead, and the host can stop the query between them.
    pub fn number_loosely(self, horizon: i64) -> Result<Numbering> {
        let last = self.snapshot.files.len() - 1;
        // A scan that stops early would not reach a compressed file's checksum, which counting does.
        let may_stop_early = horizon < i64::MAX;
        if may_stop_early && self.storage.is_compressed(&self.snapshot.files[last].0).unwrap_or(false) {
            return self.number(horizon);
        }
        self.survey(horizon, Some(last))
    }

    fn survey(self, horizon: i64, uncounted: Option<usize>) -> Result<Numbering> {
        let mut all = Numbering { storage: self.storage, files: Vec::new(), parts: Vec::new(), owners: Vec::new() };
        for (position, (path, format)) in self.snapshot.files.iter().enumerate() {
            let first = all.total();
            if first >= horizon && !all.files.is_empty() {
                break;
            }
            let survey = survey_of(&all.storage, path, *format, uncounted == Some(position));
            let survey = survey.with_context(|| path.clone())?;
            let counts = survey.as_ref().as_ref().map_or(&[][..], |survey| &survey.parts);
            for &count in counts.iter().filter(|&&count| count > 0) {
                all.parts.push(all.total()..all.total() + count as i64);
                all.owners.push(all.files.len());
            }
            all.files.push(RunFile {
                path: path.clone(),
                format: *format,
                ids: first..all.total(),
                stamp: survey.as_ref().as_ref().map(|survey| survey.stamp).map_err(Fault::clone),
                is_open_ended: counts == [OPEN_END],
                history: survey.as_ref().as_ref().ok().and_then(|survey| survey.history.clone()),
            });
        }
        Ok(all)
    }
}

/// A file's runs are counted once for all scans of a statement.
fn survey_of(
    storage: &Storage,
    path: &str,
    format: &dyn Format,
    may_glance: bool,
) -> Result<Arc<Result<Survey, Fault>>> {
    if may_glance && let Ok(Some(stamp)) = contain(|| format.glance(storage, path)) {
        return Ok(Arc::new(Ok(Survey { parts: vec![OPEN_END], stamp, history: None })));
    }
    storage.once(path, || match contain(|| format.survey(storage, path)) {
        Ok(survey) => Ok(Ok(survey)),
        Err(error) => Fault::unless_fatal(error).map(Err),
    })
}

/// A file that has `format_version` was written from `read_runs`, so its `run_id` is only a position that it had.
fn users_own(mut columns: Vec<(String, Type)>) -> Vec<(String, Type)> {
    let is_version = |name: &str| Field::named(name) == Some(Field::FormatVersion);
    if columns.iter().any(|(name, _)| is_version(name)) {
        columns.retain(|(name, _)| !is_version(name) && !name.eq_ignore_ascii_case(Selection::RUN_ID));
    }
    columns
}

fn united(one: Type, other: Type) -> Type {
    match (one, other) {
        (Type::List(one), Type::List(other)) => united(*one, *other).list(),
        (one, other) => widened(&one, &other).unwrap_or(Type::Text),
    }
}

fn merge(columns: &mut Vec<(String, Type)>, (name, ty): (String, Type)) {
    match columns.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(&name)) {
        Some((_, known)) => *known = united(ty, known.clone()),
        None => columns.push((name, ty)),
    }
}

impl RunFile {
    pub fn campaign(&self) -> Option<String> {
        Constants::of(&self.path)
            .of_fields()
            .find(|(field, _)| *field == Field::Campaign)
            .and_then(|(_, name)| name.present().map(ToString::to_string))
    }

    pub fn config_id(&self) -> Option<i64> {
        config_id(&self.path)
    }
}

impl Numbering {
    pub fn total(&self) -> i64 {
        self.parts.last().map_or(0, |ids| ids.end)
    }
}
