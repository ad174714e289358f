//! A run from the named cells of a table's row, whatever their types. Every table format can fall back on this.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::format::Request;
use super::literal;
use crate::api::{Type, Value};
use crate::proteo::model::{Batch, Fault, Field};

/// Whether a column may be the user's own, which pandas' row labels are not. `format_version` is listed with them, as it
/// tells whether a stored `run_id` is.
pub fn is_extra(name: &str) -> bool {
    let may_be_users = |field: Field| Field::IDENTITY.contains(&field) || field == Field::FormatVersion;
    Field::named(name).is_none_or(may_be_users) && !name.starts_with("__index_level_")
}

/// A user's cell as one of the type that its column has over all files. It is an error if digits would be lost.
fn fitted<'a>(cell: Value<'a>, ty: &Type) -> Result<Value<'a>> {
    Ok(match (cell, ty) {
        (cell @ (Value::Int(_) | Value::Text(_)), Type::Double) => {
            let digits = cell.to_string();
            let number: f64 = digits.parse()?;
            let shortest =
                if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
            ensure!(number.to_string() == shortest, "other runs make it DOUBLE, which cannot hold {digits}");
            Value::Double(number)
        }
        (Value::Date(days), Type::Timestamp | Type::TimestampTz) => {
            Value::moment(i128::from(days) * 86_400_000_000_000)?
        }
        (Value::List(items), Type::List(item)) => {
            Value::List(items.into_iter().map(|cell| fitted(cell, item)).collect::<Result<_>>()?)
        }
        (cell, _) => cell.widen(ty),
    })
}

/// The type of a cell in a format that declares none.
pub fn type_of(cell: &Value) -> Type {
    match cell {
        Value::Null => Type::Any,
        Value::Boolean(_) => Type::Boolean,
        Value::Int(_) => Type::BigInt,
        Value::Double(_) => Type::Double,
        Value::Blob(_) => Type::Blob,
        Value::Date(_) => Type::Date,
        Value::Timestamp(_) => Type::Timestamp,
        Value::Doubles(_) => Type::Double.list(),
        Value::List(items) => items.iter().map(type_of).fold(Type::Any, Type::unify).list(),
        Value::Text(_) | Value::Struct(_) => Type::Text,
    }
}

/// Where the requested fields and extras are among a table's columns.
#[derive(Clone)]
pub struct Placement {
    pub fields: Vec<(Field, usize)>,
    /// For each extra of the request, if it is wanted and this table has it.
    extras: Vec<Option<Extra>>,
    spares_runs: bool,
}

#[derive(Clone)]
struct Extra {
    column: usize,
    name: String,
    ty: Type,
}

impl Placement {
    pub fn new(names: &[&str], request: &Request) -> Result<Self> {
        let position = |name: &str| {
            let mut found = (0..names.len()).filter(|&index| names[index].eq_ignore_ascii_case(name));
            match (found.next(), found.next()) {
                (Some(first), Some(second)) => {
                    bail!("the columns {} and {} have the same name", names[first], names[second])
                }
                (first, _) => Ok(first),
            }
        };
        // Even counts need both timing columns, since only the two together show a stand-in for an empty group.
        let times: &[Field] = if request.fields.has_counts() { &Field::TIMES } else { &[] };
        let mut fields = Vec::new();
        let mut missing = Vec::new();
        for field in request.fields.with(times).iter() {
            match position(field.name())? {
                Some(index) => fields.push((field, index)),
                None if field.is_optional() || request.supplied.has(field) => {}
                None => missing.push(field.name()),
            }
        }
        if !missing.is_empty() {
            let detail = format!("missing column {}, which every Proteo runs table has", missing.join(", "));
            let has_totals = position(Field::TotalGroups.name())?.or(position(Field::TotalResizes.name())?).is_some();
            let is_foreign = !has_totals && missing.contains(&Field::TotalGroups.name());
            ensure!(
                !is_foreign,
                Fault::new(Fault::NO_RUNS, "it holds no runs of Proteo, as it has no column Total_Groups")
            );
            bail!(Fault::new("missing_column", detail));
        }
        let mut extras = Vec::new();
        for wanted in &request.extras {
            extras.push(match wanted {
                Some((name, ty)) => position(name)?.map(|column| Extra { column, name: name.clone(), ty: ty.clone() }),
                None => None,
            });
        }
        Ok(Placement { fields, extras, spares_runs: request.spares_runs })
    }

    /// Takes out the fields that `faster` has a way to read. The two timing columns go together, or not at all.
    pub fn take_out<T>(&mut self, faster: impl Fn(Field, usize) -> Option<T>) -> Vec<(Field, T)> {
        let mut taken: Vec<_> =
            self.fields.iter().filter_map(|&(field, index)| Some((field, faster(field, index)?))).collect();
        let is_time = |(field, _): &(Field, T)| Field::TIMES.contains(field);
        if taken.iter().filter(|pair| is_time(pair)).count() == 1 {
            taken.retain(|pair| !is_time(pair));
        }
        self.fields.retain(|(field, _)| taken.iter().all(|(other, _)| other != field));
        taken
    }

    /// The positions of the columns that `add` will ask for, in ascending order.
    pub fn columns(&self) -> Vec<usize> {
        let extras = self.extras.iter().flatten().map(|extra| extra.column);
        let mut columns: Vec<usize> = self.fields.iter().map(|&(_, index)| index).chain(extras).collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    /// Gives the run at `index` its cells.
    pub fn add<'a>(&self, batch: &mut Batch, index: usize, cell: impl Fn(usize) -> Result<Value<'a>>) {
        let mut t_iter = Value::Null;
        for &(field, column) in &self.fields {
            match cell(column).and_then(|value| unpack(field.depth(), value)) {
                Ok(value) if field == Field::TIter => t_iter = value,
                Ok(mut t_stages) if field == Field::TStages => {
                    clear_stand_ins(&mut t_iter, &mut t_stages);
                    batch.push(Field::TIter, index, &t_iter);
                    batch.push(field, index, &t_stages);
                }
                Ok(value) => batch.push(field, index, &value),
                Err(error) => {
                    return batch.reject(index, Fault::new("bad_value", format!("{}: {error:#}", field.name())));
                }
            }
        }
        for (position, extra) in self.extras.iter().enumerate() {
            let Some(Extra { column, name, ty }) = extra else { continue };
            match cell(*column).and_then(|value| fitted(value, ty)) {
                Ok(value) => batch.set_extra(position, index, value.into_owned()),
                Err(error) => {
                    let fault = Fault::new(Fault::OWN_COLUMN, format!("your column {name} cannot be read: {error:#}"));
                    if !self.spares_runs {
                        return batch.reject(index, fault);
                    }
                    batch.notes.push((batch.ids[index], fault));
                }
            }
        }
    }
}

/// CSV files and fastparquet store a list as text, and DuckDB does so with the parts of a DataFrame that differ in depth.
fn unpack(depth: usize, value: Value) -> Result<Value> {
    let text = match value {
        Value::Text(ref text) if depth > 0 => text.as_bytes(),
        Value::Blob(ref bytes) if depth > 0 => bytes,
        Value::List(ref items) if items.iter().all(|item| matches!(item, Value::Doubles(_))) => return Ok(value),
        Value::List(items) if depth > 1 => {
            return items.into_iter().map(|item| unpack(depth - 1, item)).collect::<Result<_>>().map(Value::List);
        }
        _ => return Ok(value),
    };
    literal::parse(text).with_context(|| format!("expected a list, found {}", value.brief()))
}

/// Proteo's loader stores `(0,)` in both timing columns for a group without iterations. That is no iteration,
/// and can be told from one because it is a level too shallow for `T_stages`.
fn clear_stand_ins(t_iter: &mut Value, t_stages: &mut Value) {
    let (Value::List(times), Value::List(stages)) = (t_iter, t_stages) else { return };
    let is_zero = |list: &Value| match list {
        Value::Doubles(numbers) => **numbers == [0.0],
        Value::List(items) => matches!(items[..], [Value::Int(0) | Value::Double(0.0)]),
        _ => false,
    };
    for (times, stages) in times.iter_mut().zip(stages).filter(|(times, stages)| is_zero(stages) && is_zero(times)) {
        *times = Value::List(vec![]);
        *stages = Value::List(vec![]);
    }
}

/// Adds rows whose cells come with their names, which are mostly those of the row before.
pub struct NamedRows {
    request: Request,
    known: Option<(Vec<String>, Placement)>,
}

impl NamedRows {
    pub fn new(request: Request) -> Self {
        NamedRows { request, known: None }
    }

    pub fn add(&mut self, batch: &mut Batch, index: usize, row: Value) {
        if let Err(error) = self.try_add(batch, index, row) {
            batch.reject(index, Fault::from(error));
        }
    }

    fn try_add(&mut self, batch: &mut Batch, index: usize, row: Value) -> Result<()> {
        let Value::Struct(cells) = row else {
            return Err(anyhow!(Fault::new("bad_value", format!("expected a run record, found {}", row.brief()))));
        };
        let names = || cells.iter().map(|(name, _)| name.as_ref());
        let known = match self.known.take().filter(|(known, _)| known.iter().eq(names())) {
            Some(known) => known,
            None => (names().map(String::from).collect(), Placement::new(&names().collect::<Vec<_>>(), &self.request)?),
        };
        self.known.insert(known).1.add(batch, index, |column| Ok(cells[column].1.borrowed()));
        Ok(())
    }
}
