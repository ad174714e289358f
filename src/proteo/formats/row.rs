//! A record from the named cells of a table's row. Parquet, Arrow, JSON and DuckDB's own tables all end up here.

use anyhow::{Context, Result};

use super::format::Request;
use crate::api::{Type, Value};
use crate::proteo::model::{Fault, Field, Fields, Record};

/// Whether a column is the user's own. Stored ids, file names and pandas' row labels are not.
pub fn is_extra(name: &str) -> bool {
    let is_ours = ["run_id", "filename"].iter().any(|ours| ours.eq_ignore_ascii_case(name));
    !is_ours && Field::named(name).is_none() && !name.starts_with("__index_level_")
}

/// Where the requested fields and extras are among a table's columns.
pub struct Layout {
    fields: Vec<(Field, usize)>,
    extras: Vec<(Option<usize>, Type)>,
}

impl Layout {
    pub fn new(names: &[&str], request: &Request) -> Result<Self, Fault> {
        let position = |name: &str| {
            let mut found = (0..names.len()).filter(|&index| names[index].eq_ignore_ascii_case(name));
            match (found.next(), found.next()) {
                (Some(first), Some(second)) => {
                    let detail = format!("the columns {} and {} have the same name", names[first], names[second]);
                    Err(Fault::new("unreadable", detail))
                }
                (first, _) => Ok(first),
            }
        };
        // Even counts need both timing columns, since only the two together show a stand-in for an empty group.
        let timings: &[Field] = if request.fields.has_counts() { &[Field::TIter, Field::TStages] } else { &[] };
        let (mut fields, mut missing) = (Vec::new(), Vec::new());
        for field in request.fields.with(timings).iter() {
            match position(field.name())? {
                Some(index) => fields.push((field, index)),
                None if field.is_required() => missing.push(field.name()),
                None => {}
            }
        }
        if !missing.is_empty() {
            let detail = format!("missing column {}, which every Proteo runs table has", missing.join(", "));
            return Err(Fault::new("missing_column", detail));
        }
        let extras = request.extras.iter().map(|(name, ty)| Ok((position(name)?, ty.clone())));
        Ok(Layout { fields, extras: extras.collect::<Result<_, Fault>>()? })
    }

    pub fn position(&self, field: Field) -> Option<usize> {
        self.fields.iter().find(|(known, _)| *known == field).map(|&(_, index)| index)
    }

    /// Leaves `T_iter` and `T_stages` to the caller.
    pub fn omit_timings(&mut self) {
        self.fields.retain(|(field, _)| !matches!(field, Field::TIter | Field::TStages));
    }

    /// The positions of the columns that `record` will ask for, in ascending order.
    pub fn columns(&self) -> Vec<usize> {
        let extras = self.extras.iter().filter_map(|(index, _)| *index);
        let mut columns: Vec<usize> = self.fields.iter().map(|&(_, index)| index).chain(extras).collect();
        columns.sort_unstable();
        columns
    }

    pub fn record<'a>(&self, mut cell: impl FnMut(usize) -> Result<Value<'a>>) -> Result<Record, Fault> {
        let mut record = Record::default();
        let mut stand_ins = Vec::new();
        for &(field, index) in &self.fields {
            let mut set = || {
                let mut value = unpack(field, cell(index)?)?;
                if field == Field::TStages {
                    stand_ins = clear_stand_ins(&mut value, &record);
                }
                record.set(field, &value)
            };
            set().map_err(|error| Fault::new("bad_value", format!("{}: {error:#}", field.name())))?;
        }
        for &group in stand_ins.iter().rev() {
            record.t_iter.values.remove(record.t_iter.counts[..group].iter().sum());
            record.t_iter.counts[group] = 0;
        }
        for (index, ty) in &self.extras {
            record.extras.push(index.map(&mut cell).transpose()?.unwrap_or_default().widen(ty).into_owned());
        }
        Ok(record)
    }
}

/// fastparquet stores a list as JSON text.
fn unpack(field: Field, value: Value) -> Result<Value> {
    let json = match &value {
        Value::Text(text) => text.as_bytes(),
        Value::Blob(bytes) => bytes,
        _ => return Ok(value),
    };
    if !matches!(field.ty(), Type::List(_)) {
        return Ok(value);
    }
    let parsed = serde_json::from_slice::<serde_json::Value>(json);
    Ok(parsed.with_context(|| format!("expected a list, found {}", value.brief()))?.into())
}

/// Proteo's loader stores `(0,)` in both timing columns for a group without iterations. That is no iteration,
/// and can be told from one because it is a level too shallow for `T_stages`. Returns the groups concerned.
fn clear_stand_ins(t_stages: &mut Value, record: &Record) -> Vec<usize> {
    let Value::List(groups) = t_stages else { return vec![] };
    let mut cleared = Vec::new();
    for (group, (stages, times)) in groups.iter_mut().zip(record.t_iter.by_group()).enumerate() {
        if times == [0.0] && stages.numbers().is_ok_and(|stages| *stages == [0.0]) {
            *stages = Value::List(vec![]);
            cleared.push(group);
        }
    }
    cleared
}

/// A record from a row whose cells come with their names.
pub fn record_of_struct(row: &Value, fields: Fields, extras: &[(String, Type)]) -> Result<Record, Fault> {
    let Value::Struct(cells) = row else {
        return Err(Fault::new("bad_value", format!("expected a run record, found {}", row.brief())));
    };
    let names: Vec<&str> = cells.iter().map(|(name, _)| name.as_ref()).collect();
    Layout::new(&names, &Request { fields, extras: extras.to_vec() })?.record(|index| Ok(cells[index].1.clone()))
}
