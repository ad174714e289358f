//! What the harnesses share.

use anyhow::{Context, Result};

use crate::api::Value;

pub struct Harness {
    pub name: &'static str,
    pub keys: Keys,
}

/// Under which keys of its metadata a harness stores each of these, if at all.
pub struct Keys {
    pub started_at: &'static str,
    pub host: &'static str,
    pub cpu: &'static str,
    pub commit: &'static str,
    pub version: &'static str,
}

impl Keys {
    pub const NONE: Keys = Keys { started_at: "", host: "", cpu: "", commit: "", version: "" };
}

/// Calls `each` with the items of the list under `key`, and names the item in its error.
pub fn each_of(object: &Value, key: &str, each: impl FnMut(&Value) -> Result<()>) -> Result<()> {
    each_item(object.field(key), key, each)
}

pub fn each_item(list: &Value, name: &str, mut each: impl FnMut(&Value) -> Result<()>) -> Result<()> {
    let items = list.items_or_none().with_context(|| name.to_owned())?;
    items.iter().enumerate().try_for_each(|(index, item)| each(item).with_context(|| format!("{name}[{index}]")))
}

pub fn text<'a>(object: &'a Value, key: &str) -> Result<&'a str> {
    object.field(key).text().with_context(|| key.to_owned())
}

pub fn optional_text<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object.field(key).as_text()
}

pub fn numbers(object: &Value, key: &str) -> Result<Vec<f64>> {
    object.field(key).numbers_or_none().map(Into::into).with_context(|| key.to_owned())
}

pub fn count(object: &Value, key: &str) -> Result<Option<i64>> {
    object.field(key).present().map(Value::integer).transpose().with_context(|| key.to_owned())
}

/// The list under `key`, if its first item has all of these keys. An empty list has.
pub fn has_items_with(object: &Value, key: &str, keys: &[&str]) -> bool {
    let has_keys = |item: &Value| keys.iter().all(|key| !item.field(key).is_null());
    matches!(object.field(key), Value::List(items) if items.first().is_none_or(has_keys))
}
