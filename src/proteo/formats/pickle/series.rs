//! One column of a DataFrame, from any of the arrays and indexes in which pandas keeps one.

use anyhow::{Context, Result, ensure};

use super::heap::{Heap, Object};
use super::numpy::{Content, NdArray};
use super::{cells, pyarrow};
use crate::api::{Kept, Type, Value, limits};
use crate::proteo::formats::{arrow, row};

#[derive(Clone)]
pub enum Series {
    /// They become values when their run is read.
    Objects(Vec<Object>),
    Typed(Type, Vec<Value<'static>>),
}

impl Series {
    pub fn count(&self) -> usize {
        match self {
            Series::Objects(objects) => objects.len(),
            Series::Typed(_, values) => values.len(),
        }
    }

    pub fn cell<'a>(&'a self, heap: &'a Heap, index: usize) -> Result<Value<'a>> {
        ensure!(index < self.count(), "a position lies outside its array");
        match self {
            Series::Objects(objects) => cells::value(heap, objects[index]),
            Series::Typed(_, values) => Ok(values[index].borrowed()),
        }
    }

    pub fn ty(&self, heap: &Heap) -> Type {
        match self {
            Series::Typed(Type::Timestamp, values) if has_nanoseconds(values) => Type::Kept(Kept::TimestampNs),
            Series::Typed(Type::TimestampTz, values) if has_nanoseconds(values) => Type::Kept(Kept::TimestampTzNs),
            Series::Typed(ty, _) => ty.clone(),
            Series::Objects(objects) => decimal_type(heap, objects).unwrap_or_else(|| {
                let cells = objects.iter().flat_map(|&object| cells::value(heap, object));
                cells.map(|cell| row::type_of(&cell)).fold(Type::Any, Type::unify)
            }),
        }
    }

    /// The cells at these positions, and NULL for `None`.
    pub fn pick(&self, positions: impl Iterator<Item = Option<usize>>) -> Result<Series> {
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

    pub fn integers(&self, heap: &Heap) -> Result<Vec<i64>> {
        (0..self.count()).map(|index| self.cell(heap, index)?.integer()).collect()
    }
}

/// A moment that has them is held as its text.
fn has_nanoseconds(moments: &[Value]) -> bool {
    moments.iter().any(|moment| moment.as_text().is_some())
}

/// The DECIMAL that holds all these objects, if each is None or a `Decimal` in plain digits.
fn decimal_type(heap: &Heap, objects: &[Object]) -> Option<Type> {
    let (mut most_whole, mut scale) = (0, 0);
    for &object in objects.iter().filter(|object| !matches!(object, Object::None)) {
        let made = heap.made(object).ok().filter(|made| made.name == "Decimal")?;
        let digits = heap.text(made.argument(0).ok()?).ok()?.trim_start_matches('-');
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        if !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        most_whole = whole.len().max(most_whole);
        scale = fraction.len().max(scale);
    }
    (1..=38).contains(&(most_whole + scale)).then(|| Type::Kept(Kept::Decimal((most_whole + scale) as u8, scale as u8)))
}

/// The labels of an index. Of a range, at most `most`.
pub fn index(heap: &Heap, object: Object, most: usize) -> Result<Series> {
    let fields = heap.made(object)?.argument(1)?;
    if let Ok(stop) = heap.entry(fields, &["stop"]) {
        let range = [heap.entry(fields, &["start"])?, stop, heap.entry(fields, &["step"])?];
        return Ok(Series::Typed(Type::BigInt, stepped(heap, range, most)?.into_iter().map(Value::Int).collect()));
    }
    if let Ok(left) = heap.entry(fields, &["left"]) {
        let ends = [index(heap, left, most)?, index(heap, heap.entry(fields, &["right"])?, most)?];
        return intervals(heap, ends, heap.entry(fields, &["closed"])?);
    }
    series(heap, heap.entry(fields, &["data"])?)
}

/// What `pandas.cut` makes, as text.
fn intervals(heap: &Heap, [left, right]: [Series; 2], closed: Object) -> Result<Series> {
    let text = |row| Ok(cells::interval(&left.cell(heap, row)?, &right.cell(heap, row)?, heap.text(closed)?));
    Ok(Series::Typed(Type::Text, (0..left.count()).map(text).collect::<Result<_>>()?))
}

/// At most `most` numbers of a range. A slice that runs down to 0 has no stop.
pub fn stepped(heap: &Heap, [start, stop, step]: [Object; 3], most: usize) -> Result<Vec<i64>> {
    let start = heap.int(start)?;
    let stop = heap.int(stop).unwrap_or(-1);
    let step = heap.int(step).unwrap_or(1);
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    Ok(numbers.take_while(|number| stop.cmp(number) == step.cmp(&0)).take(most).collect())
}

pub fn series(heap: &Heap, array: Object) -> Result<Series> {
    block(heap, array)?.pop().context("an array has no column")
}

/// The columns of one of NumPy's or pandas' arrays.
pub fn block(heap: &Heap, array: Object) -> Result<Vec<Series>> {
    let made = heap.made(array)?;
    Ok(match made.name {
        "_reconstruct" | "_frombuffer" => of_numpy(&NdArray::of(heap, array)?)?,
        "__pyx_unpickle_NDArrayBacked" => backed(heap, heap.name(made.argument(0)?).unwrap_or_default(), made.state)?,
        "IntegerArray" | "FloatingArray" | "BooleanArray" => {
            let data = series(heap, heap.entry(made.state, &["_data"])?)?;
            let mask = series(heap, heap.entry(made.state, &["_mask"])?)?;
            let is_present = |index: &usize| mask.cell(heap, *index).is_ok_and(|is_masked| is_masked == false.into());
            vec![data.pick((0..data.count()).map(|index| Some(index).filter(is_present)))?]
        }
        "IntervalArray" => {
            let ends = [
                series(heap, heap.entry(made.state, &["_left"])?)?,
                series(heap, heap.entry(made.state, &["_right"])?)?,
            ];
            let dtype = heap.made(heap.entry(made.state, &["_dtype"])?)?;
            vec![intervals(heap, ends, heap.entry(dtype.state, &["closed"])?)?]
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
    let dtype = heap.made(heap.item(state, 0)?)?;
    let mut columns = block(heap, heap.item(state, 1)?)?;
    ensure!(class != "PeriodArray", "it holds a PeriodArray; store it as dates or as text");
    for series in &mut columns {
        match (dtype.name, &mut *series) {
            ("CategoricalDtype", codes) => {
                let categories = index(heap, heap.entry(dtype.state, &["categories"])?, heap.bytes.len())?;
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
