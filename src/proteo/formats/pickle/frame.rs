//! A DataFrame's columns. pandas keeps them in blocks of one type, each with the positions of its columns.

use anyhow::{Context, Result, anyhow, ensure};

use super::heap::{Heap, Made, Object};
use super::series::{Series, block, index, series, stepped};
use super::{cells, machine};
use crate::api::{Type, Value, limits};
use crate::files::parquet::Footer;
use crate::proteo::model::Field;

pub struct Frame {
    heap: Heap,
    pub names: Vec<String>,
    columns: Vec<Column>,
    pub runs: usize,
    pub history: Option<String>,
}

/// A column, or why it cannot be read. That fails only the queries that want it.
type Column = Result<Series, String>;

impl Frame {
    pub fn load(bytes: Vec<u8>) -> Result<Self> {
        let (heap, root) = machine::load(bytes)?;
        ensure!(heap.describe(root) == "DataFrame", "it holds a {}, not a table of runs", heap.describe(root));
        let (axes, blocks) = manager(&heap, heap.entry(heap.made(root)?.state, &["_mgr", "_data"])?)?;
        let mut names = names(&heap, heap.item(axes, 0)?)?;
        let mut columns: Vec<Column> = vec![Err("no block holds it".to_owned()); names.len()];
        for [values, placement] in blocks {
            let mut block = block(&heap, values).map(Vec::into_iter);
            for position in positions(&heap, placement, names.len())? {
                *columns.get_mut(position).context("a block lies outside the table")? = match &mut block {
                    Ok(block) => block.next().ok_or("its block is too small".into()),
                    Err(error) => Err(format!("{error:#}")),
                };
            }
        }
        let runs = columns.iter().flatten().next().map_or(0, Series::count);
        // pandas writes a named index as columns in its other formats, so here it becomes columns too.
        for (name, level) in named_levels(&heap, heap.item(axes, 1)?, runs).context("its index")? {
            if names.iter().all(|known| !known.eq_ignore_ascii_case(&name)) {
                names.push(name);
                columns.push(level.map_err(|error| format!("{error:#}")));
            }
        }
        ensure!(columns.iter().flatten().all(|series| series.count() == runs), "its columns differ in length");
        let history = history(&heap, root).ok();
        Ok(Frame { heap, names, columns, runs, history })
    }

    pub fn cell(&self, column: usize, run: usize) -> Result<Value<'_>> {
        let series = self.columns[column].as_ref().map_err(|cause| anyhow!("{cause}"))?;
        series.cell(&self.heap, run)
    }

    pub fn ty(&self, column: usize) -> Type {
        self.columns[column].as_ref().map_or(Type::Any, |series| series.ty(&self.heap))
    }
}

fn history(heap: &Heap, frame: Object) -> Result<String> {
    let attrs = heap.entry(heap.made(frame)?.state, &["attrs"])?;
    Ok(heap.text(heap.entry(attrs, &[Footer::HISTORY_KEY])?)?.to_owned())
}

/// The list of the two indexes, of columns and of rows; and each block's values and placement.
fn manager(heap: &Heap, object: Object) -> Result<(Object, Vec<[Object; 2]>)> {
    let made = heap.made(object)?;
    if let &[blocks, axes, ..] = made.arguments {
        let block = |&block: &Object| heap.made(block).and_then(|block| Ok([block.argument(0)?, block.argument(1)?]));
        return Ok((axes, heap.items(blocks)?.iter().map(block).collect::<Result<_>>()?));
    }
    // As before pandas 1.3, and since then for a manager without its compiled base.
    let state = heap.entry(heap.item(made.state, 3)?, &["0.14.1"])?;
    let block = |&block: &Object| Ok([heap.entry(block, &["values"])?, heap.entry(block, &["mgr_locs"])?]);
    let blocks = heap.items(heap.entry(state, &["blocks"])?)?.iter().map(block).collect::<Result<_>>()?;
    Ok((heap.entry(state, &["axes"])?, blocks))
}

/// The levels of an index of `runs` rows that have a name.
fn named_levels(heap: &Heap, object: Object, runs: usize) -> Result<Vec<(String, Result<Series>)>> {
    let fields = heap.made(object)?.argument(1)?;
    let name_of = |name| anyhow::Ok(cells::value(heap, name)?.present().map(ToString::to_string));
    let Ok(names) = heap.entry(fields, &["names"]) else {
        let name = heap.entry(fields, &["name"]).map_or(Ok(None), name_of)?;
        return Ok(name.map(|name| (name, index(heap, object, runs))).into_iter().collect());
    };
    // A MultiIndex has each level's labels once, and for each row a code into them, which is -1 for a gap.
    let level = |position| {
        let labels = index(heap, heap.item(heap.entry(fields, &["levels"])?, position)?, heap.bytes.len())?;
        let codes = series(heap, heap.item(heap.entry(fields, &["codes"])?, position)?)?.integers(heap)?;
        labels.pick(codes.into_iter().map(|code| code.try_into().ok()))
    };
    let mut levels = Vec::new();
    for (position, &name) in heap.items(names)?.iter().enumerate() {
        if let Some(name) = name_of(name)? {
            levels.push((name, level(position)));
        }
    }
    Ok(levels)
}

/// Proteo's scripts go by position, and under pandas 3 they only work on a table whose labels are positions.
fn names(heap: &Heap, labels: Object) -> Result<Vec<String>> {
    let labels: Series = index(heap, labels, limits::COLUMNS + 1).context("its column labels")?;
    ensure!(labels.count() <= limits::COLUMNS, "more columns than the limit of {}", limits::COLUMNS);
    let are_positions = labels.integers(heap).is_ok_and(|labels| labels.iter().copied().eq(0..labels.len() as i64));
    let name = |position: usize| match Field::of_every_table().get(position).filter(|_| are_positions) {
        Some(field) => Ok(field.name().to_owned()),
        None => labels.cell(heap, position).map(|label| label.to_string()),
    };
    (0..labels.count()).map(name).collect()
}

fn positions(heap: &Heap, placement: Object, columns: usize) -> Result<Vec<usize>> {
    let positions = match heap.made(placement)? {
        Made { name: "slice", arguments: &[start, stop, step], .. } => stepped(heap, [start, stop, step], columns)?,
        _ => series(heap, placement)?.integers(heap)?,
    };
    Ok(positions.into_iter().map(|position| position as usize).collect())
}
