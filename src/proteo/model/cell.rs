//! How a record's fields are taken from a table's cells, whatever types the writer chose, and given back.

use anyhow::{Context, Result, anyhow};

use crate::api::{Type, Value};

pub trait Stored: Sized {
    fn ty() -> Type;

    fn from_value(value: &Value) -> Result<Self>;

    fn to_value(&self) -> Value<'_>;

    fn length(&self) -> Option<usize> {
        None
    }
}

impl Stored for i64 {
    fn ty() -> Type {
        Type::BigInt
    }

    fn from_value(value: &Value) -> Result<Self> {
        value.integer()
    }

    fn to_value(&self) -> Value<'_> {
        (*self).into()
    }
}

impl Stored for i32 {
    fn ty() -> Type {
        Type::Integer
    }

    fn from_value(value: &Value) -> Result<Self> {
        value.integer()?.try_into().map_err(|_| anyhow!("{value} is past the limit of a 32-bit integer"))
    }

    fn to_value(&self) -> Value<'_> {
        (*self).into()
    }
}

/// NaN and NULL both mean "missing": NaN in the model, NULL in tables.
impl Stored for f64 {
    fn ty() -> Type {
        Type::Double
    }

    fn from_value(value: &Value) -> Result<Self> {
        value.number()
    }

    fn to_value(&self) -> Value<'_> {
        Value::figure(*self)
    }
}

impl<T: Stored> Stored for Option<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn from_value(value: &Value) -> Result<Self> {
        match value {
            // pandas fills the gaps of joined tables with NaN, also in place of a list.
            Value::Double(number) if number.is_nan() => Ok(None),
            _ => value.present().map(T::from_value).transpose(),
        }
    }

    fn to_value(&self) -> Value<'_> {
        self.as_ref().map(T::to_value).into()
    }

    fn length(&self) -> Option<usize> {
        self.as_ref()?.length()
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn ty() -> Type {
        T::ty().list()
    }

    fn from_value(value: &Value) -> Result<Self> {
        let item = |(index, item)| T::from_value(item).with_context(|| format!("element {index}"));
        value.items()?.iter().enumerate().map(item).collect()
    }

    fn to_value(&self) -> Value<'_> {
        Value::list(self.iter().map(T::to_value))
    }

    fn length(&self) -> Option<usize> {
        Some(self.len())
    }
}
