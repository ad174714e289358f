//! Our values and errors as SQLite's and back. Lists and maps are JSON text, and booleans 0 and 1.

use anyhow::Result;
use rusqlite::types::{Value as Sql, ValueRef};

use crate::api::{Type, Value, contain};

/// Runs a callback's work. An error or a panic becomes SQLite's error, and goes no further.
pub fn guard<T>(work: impl FnOnce() -> Result<T>) -> rusqlite::Result<T> {
    // The advice in a message is worded for DuckDB.
    contain(work).map_err(|error| {
        rusqlite::Error::ModuleError(format!("{error:#}").replace(" := true", " = 1").replace(" := ", " = "))
    })
}

pub fn declared_type(ty: &Type) -> &'static str {
    match ty {
        Type::Boolean | Type::Integer | Type::BigInt => "INTEGER",
        Type::Double => "REAL",
        _ => "TEXT",
    }
}

pub fn to_sql(value: Value, ty: &Type) -> Sql {
    let entry = |entry: &Value| (entry.field("key").to_string(), entry.field("value").to_json());
    match value {
        Value::List(entries) if matches!(ty, Type::Map(_)) => {
            entries.iter().map(entry).collect::<serde_json::Value>().to_string().into()
        }
        Value::Null => Sql::Null,
        Value::Boolean(flag) => flag.into(),
        Value::Int(int) => int.into(),
        Value::Double(number) => number.into(),
        other => other.to_string().into(),
    }
}

/// An option of this type.
pub fn option(value: ValueRef, ty: &Type) -> Result<Value<'static>> {
    Ok(match (value, ty) {
        (ValueRef::Null, _) => Value::Null,
        (ValueRef::Integer(int @ (0 | 1)), Type::Boolean) => (int == 1).into(),
        (ValueRef::Integer(int), _) => int.into(),
        (ValueRef::Real(number), _) => number.into(),
        (ValueRef::Text(bytes) | ValueRef::Blob(bytes), _) => match serde_json::from_slice(bytes) {
            Ok(list @ serde_json::Value::Array(_)) if matches!(ty, Type::List(_)) => list.into(),
            _ => str::from_utf8(bytes)?.to_owned().into(),
        },
    })
}

/// A path, or a JSON array of them.
pub fn source(value: ValueRef) -> Result<Value<'static>> {
    option(value, &Type::Text.list())
}
