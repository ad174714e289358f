//! `nested_paths`: what can be expanded, and how long those lists are.

use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::fast::FixedState;

use super::files::NestedSource;
use super::outline::outline;
use super::path::{extended, written};
use super::reading::{RecordScan, Wanted};
use super::route::{Lists, Route, Step, Strand};
use super::shape::Shape;
use super::suggest::{Suggestion, suggestions};
use crate::api::rows::{RowColumn, column};
use crate::api::{Arguments, Files, Function, Parameter, Table, Type::*, rows};
use crate::files::Storage;

pub const FUNCTION: Function = Function {
    name: "nested_paths",
    help: "A row for each list or map in any nested records of Parquet, Arrow or JSON, with the path by which nested_expand expands it.",
    example: "FROM nested_paths('examples/training.jsonl')",
    options: &[Parameter::ACCEPT, Parameter::IGNORE_ERRORS],
    headings: |_| Ok(rows::headings(&columns())),
    bind,
    fixed_shapes: &[],
};

struct Described {
    path: String,
    item_type: String,
    lengths: Lengths,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Lengths {
    items: u64,
    /// The least and the greatest, of the lists that are not NULL.
    range: Option<(u32, u32)>,
    empty: u64,
    /// Of all lengths in their order, so two lists whose lengths always agree have the same.
    hash: u64,
}

impl Lengths {
    fn add(&mut self, length: Option<u32>) {
        let items = length.unwrap_or(0);
        self.items += u64::from(items);
        self.empty += u64::from(items == 0);
        self.hash = FixedState::default().hash_one((self.hash, items));
        if length.is_some() {
            self.range = Some(self.range.map_or((items, items), |(least, most)| (least.min(items), most.max(items))));
        }
    }

    fn add_all(&mut self, lists: &Lists) {
        (0..lists.count()).for_each(|list| self.add((!lists.is_null(list)).then(|| lists.length(list))));
    }
}

fn columns() -> Vec<RowColumn<Described>> {
    let of_range = |name, meaning, end: fn((u32, u32)) -> u32| {
        column(name, BigInt, meaning, move |own: &Described| {
            own.lengths.range.map(|range| i64::from(end(range))).into()
        })
    };
    vec![
        column("path", Text, "Ready to paste into nested_expand", |own: &Described| (&own.path).into()),
        column("item_type", Text, "The type of its items", |own: &Described| (&own.item_type).into()),
        column("items", BigInt, "The rows that it expands to", |own: &Described| (own.lengths.items as i64).into()),
        of_range("min_length", "Items of its shortest list", |range| range.0),
        of_range("max_length", "Items of its longest list", |range| range.1),
        column("empty", BigInt, "Its lists that are empty, NULL or absent", |own: &Described| {
            (own.lengths.empty as i64).into()
        }),
    ]
}

fn bind(host: &Files, arguments: &Arguments) -> Result<Box<dyn Table>> {
    let planning = Storage::for_planning(host);
    let source = NestedSource::of(arguments)?;
    source.files_to_read(&planning)?;
    Ok(rows::table(columns(), move |statement| {
        Ok(Box::new(describe(planning.during(statement), &source)?.into_iter().map(Ok)))
    }))
}

/// What is counted for one suggestion.
struct Tally {
    suggestion: Suggestion,
    /// Of its innermost lists.
    lengths: Lengths,
    /// Of the lists that braces would expand, for as long as braces are possible.
    in_braces: Option<Lengths>,
}

impl Tally {
    fn new(suggestion: Suggestion) -> Self {
        let is_object_of_lists = matches!(suggestion.items.steps[..], [.., Step::Values, Step::Items]);
        let in_braces = (suggestion.field.is_some() || is_object_of_lists).then(Lengths::default);
        Tally { suggestion, lengths: Lengths::default(), in_braces }
    }

    fn add(&mut self, strand: &Strand) {
        let Some(innermost) = strand.lists.last() else { return };
        self.lengths.add_all(innermost);
        let Some(in_braces) = &mut self.in_braces else { return };
        if let Some((.., depth)) = self.suggestion.field {
            return in_braces.add_all(&strand.lists[depth - 1]);
        }
        for object in strand.lists[strand.lists.len() - 2].offsets.windows(2) {
            let mut lengths = (object[0]..object[1]).map(|list| innermost.length(list as usize));
            let first = lengths.next();
            if lengths.any(|length| Some(length) != first) {
                self.in_braces = None;
                return;
            }
            in_braces.add(first);
        }
    }
}

fn describe(storage: Storage, source: &NestedSource) -> Result<Vec<Described>> {
    let files = source.files_to_read(&storage)?;
    let outline = outline(&storage, &files, &[], source.ignores_errors)?;
    let mut tallies: Vec<Tally> = suggestions(outline.shape.clone()).into_iter().map(Tally::new).collect();
    let routes = tallies.iter().map(|tally| Route::to_lengths(&tally.suggestion.items.steps)).collect();
    let mut count = 0;
    let wanted = Wanted::all_of(routes, outline.stamps.into(), source.ignores_errors);
    RecordScan::new(storage, files, wanted).for_each(|records| {
        count += records.count as u64;
        tallies.iter_mut().zip(&records.strands).for_each(|(tally, strand)| tally.add(strand));
    })?;
    let mut described = Vec::new();
    // Flat records with many fields of one kind are offered `*` too.
    let is_flat = |tally: &Tally| tally.suggestion.items.steps == [Step::Values] && outline.shape.fields.is_some();
    if tallies.iter().all(is_flat) {
        let lengths = Lengths { items: count, ..Lengths::default() };
        described.push(Described { path: String::new(), item_type: brief(&outline.shape), lengths });
    }
    for (position, tally) in tallies.iter().enumerate() {
        let items = &tally.suggestion.items;
        described.push(Described { path: items.path.clone(), item_type: brief(&items.shape), lengths: tally.lengths });
        described.extend(in_braces(&tallies, position));
    }
    Ok(described)
}

/// The row for siblings whose lengths always agree. It follows the last of them.
fn in_braces(tallies: &[Tally], position: usize) -> Option<Described> {
    let own = &tallies[position];
    let lengths = own.in_braces.filter(|lengths| lengths.items > 0)?;
    let Some((object, ..)) = &own.suggestion.field else {
        let path = format!("{}{{*}}", own.suggestion.items.path.strip_suffix('*')?);
        return Some(Described { path, item_type: brief(&own.suggestion.items.shape), lengths });
    };
    let agreeing = |other: &Tally| {
        let (others_object, name, _) = other.suggestion.field.as_ref()?;
        let agrees = others_object == object && other.in_braces?.hash == lengths.hash;
        agrees.then(|| (written(name), brief(&other.suggestion.items.shape)))
    };
    let (names, types): (Vec<String>, Vec<String>) = tallies[..=position].iter().filter_map(agreeing).unzip();
    let is_last = tallies[position + 1..].iter().all(|later| agreeing(later).is_none());
    let path = extended(object, &format!("{{{}}}", names.join(",")));
    (names.len() > 1 && is_last).then(|| Described { path, item_type: types.join(", "), lengths })
}

/// A struct of many fields would fill the screen, so it is given in full only if that is short.
fn brief(shape: &Shape) -> String {
    let ty = shape.form().ty();
    const LONGEST: usize = 200;
    let full = ty.sql().replace('"', "");
    if full.len() <= LONGEST { full } else { format!("{ty} of {} fields", ty.field_types().count()) }
}
