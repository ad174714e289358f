//! The one place where names and values are quoted for generated SQL.

use super::value::Value;

pub fn name(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub fn text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// What is neither a whole number, a boolean nor a list is written as text, for SQL to cast.
pub fn literal(value: &Value) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::Boolean(_) | Value::Int(_) => value.to_string(),
        Value::List(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        _ => text(&value.to_string()),
    }
}
