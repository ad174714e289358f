//! A DataFrame's columns. pandas keeps them in blocks of one type, each with the positions of its columns.

use anyhow::{Context, Result, ensure};

use super::heap::{Heap, Made, Object};
use super::numpy::{Content, NdArray};
use super::{cells, machine, pyarrow};
use crate::api::{Type, Value, limits};
use crate::proteo::formats::{arrow, row};
use crate::proteo::model::Field;

pub struct Frame {
    heap: Heap,
    pub names: Vec<String>,
    /// A column of a kind that cannot be read fails only the queries that want it.
    columns: Vec<Result<Series, String>>,
    pub runs: usize,
}

#[derive(Clone)]
enum Series {
    /// They become values when their run is read.
    Objects(Vec<Object>),
    Typed(Type, Vec<Value<'static>>),
}

impl Frame {
    pub fn load(bytes: Vec<u8>) -> Result<Self> {
        let (heap, root) = machine::load(bytes)?;
        ensure!(heap.describe(root) == "DataFrame", "it holds a {}, not a table of runs", heap.describe(root));
        let (labels, blocks) = manager(&heap, heap.entry(heap.made(root)?.state, &["_mgr", "_data"])?)?;
        let names = names(&heap, labels)?;
        let mut columns = vec![Err("no block holds it".to_owned()); names.len()];
        for [values, placement] in blocks {
            let (positions, block) = (positions(&heap, placement, names.len())?, block(&heap, values));
            let mut block = block.map(Vec::into_iter).map_err(|error| format!("{error:#}"));
            for position in positions {
                let series = block
                    .as_mut()
                    .map_err(|error| error.clone())
                    .and_then(|block| block.next().ok_or("its block is too small".into()));
                *columns.get_mut(position).context("a block lies outside the table")? = series;
            }
        }
        let runs = columns.iter().flatten().next().map_or(0, Series::count);
        ensure!(columns.iter().flatten().all(|series| series.count() == runs), "its columns differ in length");
        Ok(Frame { heap, names, columns, runs })
    }

    pub fn cell(&self, column: usize, run: usize) -> Result<Value<'_>> {
        let series = self.columns[column]
            .as_ref()
            .map_err(|cause| anyhow::anyhow!("the column {}: {cause}", self.names[column]))?;
        series.cell(&self.heap, run)
    }

    pub fn ty(&self, column: usize) -> Type {
        self.columns[column].as_ref().map_or(Type::Any, |series| series.ty(&self.heap))
    }
}

impl Series {
    fn count(&self) -> usize {
        match self {
            Series::Objects(objects) => objects.len(),
            Series::Typed(_, values) => values.len(),
        }
    }

    fn cell<'a>(&'a self, heap: &'a Heap, index: usize) -> Result<Value<'a>> {
        ensure!(index < self.count(), "a position lies outside its array");
        match self {
            Series::Objects(objects) => cells::value(heap, objects[index]),
            Series::Typed(_, values) => Ok(values[index].borrowed()),
        }
    }

    fn ty(&self, heap: &Heap) -> Type {
        match self {
            Series::Typed(ty, _) => ty.clone(),
            Series::Objects(objects) => objects
                .iter()
                .flat_map(|&object| cells::value(heap, object))
                .map(|cell| row::type_of(&cell))
                .fold(Type::Any, Type::unify),
        }
    }

    /// The cells at these positions, and NULL for `None`.
    fn pick(&self, positions: impl Iterator<Item = Option<usize>>) -> Result<Series> {
        fn picked<T: Clone>(all: &[T], null: T, positions: impl Iterator<Item = Option<usize>>) -> Result<Vec<T>> {
            positions
                .map(|at| {
                    at.map_or(Some(&null), |at| all.get(at)).cloned().context("a position lies outside its array")
                })
                .collect()
        }
        Ok(match self {
            Series::Objects(objects) => Series::Objects(picked(objects, Object::None, positions)?),
            Series::Typed(ty, values) => Series::Typed(ty.clone(), picked(values, Value::Null, positions)?),
        })
    }

    fn integers(&self, heap: &Heap) -> Result<Vec<i64>> {
        (0..self.count()).map(|index| self.cell(heap, index)?.integer()).collect()
    }
}

/// The index of column labels, and each block's values and placement.
fn manager(heap: &Heap, object: Object) -> Result<(Object, Vec<[Object; 2]>)> {
    let made = heap.made(object)?;
    if let &[blocks, axes, ..] = made.arguments {
        let block = |&block: &Object| heap.made(block).and_then(|block| Ok([block.argument(0)?, block.argument(1)?]));
        return Ok((heap.item(axes, 0)?, heap.items(blocks)?.iter().map(block).collect::<Result<_>>()?));
    }
    // As before pandas 1.3, and since then for a manager without its compiled base.
    let state = heap.entry(heap.item(made.state, 3)?, &["0.14.1"])?;
    let block = |&block: &Object| Ok([heap.entry(block, &["values"])?, heap.entry(block, &["mgr_locs"])?]);
    Ok((
        heap.item(heap.entry(state, &["axes"])?, 0)?,
        heap.items(heap.entry(state, &["blocks"])?)?.iter().map(block).collect::<Result<_>>()?,
    ))
}

/// Proteo's scripts go by position, and under pandas 3 they only work on a table whose labels are positions.
fn names(heap: &Heap, labels: Object) -> Result<Vec<String>> {
    let labels: Series = index(heap, labels).context("its column labels")?;
    ensure!(labels.count() <= limits::COLUMNS, "more columns than the limit of {}", limits::COLUMNS);
    let are_positions = labels.integers(heap).is_ok_and(|labels| labels.iter().copied().eq(0..labels.len() as i64));
    let name = |position: usize| match Field::of_every_table().get(position).filter(|_| are_positions) {
        Some(field) => Ok(field.name().to_owned()),
        None => labels.cell(heap, position).map(|label| label.to_string()),
    };
    (0..labels.count()).map(name).collect()
}

fn index(heap: &Heap, object: Object) -> Result<Series> {
    let fields = heap.made(object)?.argument(1)?;
    let Ok(stop) = heap.entry(fields, &["stop"]) else { return series(heap, heap.entry(fields, &["data"])?) };
    let positions =
        stepped(heap, [heap.entry(fields, &["start"])?, stop, heap.entry(fields, &["step"])?], limits::COLUMNS + 1)?;
    Ok(Series::Typed(Type::BigInt, positions.into_iter().map(Value::Int).collect()))
}

/// At most `most` numbers of a range. A slice that runs down to 0 has no stop.
fn stepped(heap: &Heap, [start, stop, step]: [Object; 3], most: usize) -> Result<Vec<i64>> {
    let (start, stop, step) = (heap.int(start)?, heap.int(stop).unwrap_or(-1), heap.int(step).unwrap_or(1));
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    Ok(numbers.take_while(|number| stop.cmp(number) == step.cmp(&0)).take(most).collect())
}

fn positions(heap: &Heap, placement: Object, columns: usize) -> Result<Vec<usize>> {
    let positions = match heap.made(placement)? {
        Made { name: "slice", arguments: &[start, stop, step], .. } => stepped(heap, [start, stop, step], columns)?,
        _ => series(heap, placement)?.integers(heap)?,
    };
    Ok(positions.into_iter().map(|position| position as usize).collect())
}

fn series(heap: &Heap, array: Object) -> Result<Series> {
    block(heap, array)?.pop().context("an array has no column")
}

/// The columns of one of NumPy's or pandas' arrays.
fn block(heap: &Heap, array: Object) -> Result<Vec<Series>> {
    let made = heap.made(array)?;
    Ok(match made.name {
        "_reconstruct" | "_frombuffer" => of_numpy(&NdArray::of(heap, array)?)?,
        "__pyx_unpickle_NDArrayBacked" => backed(heap, heap.name(made.argument(0)?).unwrap_or_default(), made.state)?,
        "IntegerArray" | "FloatingArray" | "BooleanArray" => {
            let (data, mask) = (
                series(heap, heap.entry(made.state, &["_data"])?)?,
                series(heap, heap.entry(made.state, &["_mask"])?)?,
            );
            let is_present = |index: &usize| mask.cell(heap, *index).is_ok_and(|is_masked| is_masked == false.into());
            vec![data.pick((0..data.count()).map(|index| Some(index).filter(is_present)))?]
        }
        name if name.starts_with("Arrow") => {
            let chunks = pyarrow::chunks(heap, heap.entry(made.state, &["_pa_array", "_data"])?)?;
            let values = chunks.iter().flat_map(|chunk| (0..chunk.len()).map(|row| arrow::value(chunk, row)));
            vec![Series::Typed(
                chunks.first().map_or(Type::Any, |chunk| arrow::type_of(chunk.data_type())),
                values.collect::<Result<_>>()?,
            )]
        }
        _ => return Err(heap.unexpected(array)),
    })
}

/// The arrays that are a NumPy array and a type: categories, dates, durations and strings.
fn backed(heap: &Heap, class: &str, state: Object) -> Result<Vec<Series>> {
    let (dtype, mut columns) = (heap.made(heap.item(state, 0)?)?, block(heap, heap.item(state, 1)?)?);
    ensure!(class != "PeriodArray", "it holds a PeriodArray; store it as dates or as text");
    for series in &mut columns {
        match (dtype.name, &mut *series) {
            ("CategoricalDtype", codes) => {
                let categories = index(heap, heap.entry(dtype.state, &["categories"])?)?;
                *series = categories.pick(codes.integers(heap)?.into_iter().map(|code| code.try_into().ok()))?;
            }
            ("DatetimeTZDtype", Series::Typed(ty, _)) => *ty = Type::TimestampTz,
            _ => {}
        }
    }
    Ok(columns)
}

/// A block's first axis is its columns.
fn of_numpy(array: &NdArray) -> Result<Vec<Series>> {
    let (columns, rows) = if let [columns, rows] = array.shape[..] { (columns, rows) } else { (1, array.count()) };
    ensure!(columns <= limits::COLUMNS, "more columns than the limit of {}", limits::COLUMNS);
    let column = |column: usize| {
        let positions =
            (0..rows).map(|row| if array.is_fortran { row * columns + column } else { column * rows + row });
        Ok(match &array.content {
            Content::Objects(objects) => Series::Objects(positions.map(|position| objects[position]).collect()),
            Content::Packed(dtype, bytes) => Series::Typed(
                dtype.ty(),
                positions.map(|position| dtype.value(bytes, position)).collect::<Result<_>>()?,
            ),
        })
    };
    (0..columns).map(column).collect()
}
