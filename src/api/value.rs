//! The values that pass between file formats, tables and hosts.

use std::borrow::Cow;
use std::fmt;
use std::mem::ManuallyDrop;

use anyhow::{Context, Result, bail};

use super::quote;
use super::types::Type;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value<'a> {
    #[default]
    Null,
    Boolean(bool),
    Int(i64),
    Double(f64),
    Text(Cow<'a, str>),
    Blob(Cow<'a, [u8]>),
    /// Days since 1970.
    Date(i32),
    /// Microseconds since 1970.
    Timestamp(i64),
    /// A list of doubles in which NaN stands for NULL.
    Doubles(Cow<'a, [f64]>),
    List(Vec<Value<'a>>),
    /// Written by position, read by name.
    Struct(Vec<(Cow<'a, str>, Value<'a>)>),
}

impl<'a> Value<'a> {
    /// As a literal. What is neither a whole number, a boolean nor a list is written as text, for SQL to cast.
    pub fn sql(&self) -> String {
        match self {
            Value::Null => "NULL".into(),
            Value::Boolean(_) | Value::Int(_) => self.to_string(),
            Value::List(items) => format!("[{}]", items.iter().map(Value::sql).collect::<Vec<_>>().join(", ")),
            _ => quote::text(&self.to_string()),
        }
    }

    /// A figure that may be missing: NaN becomes NULL.
    pub fn figure(number: f64) -> Self {
        if number.is_nan() { Value::Null } else { Value::Double(number) }
    }

    /// A whole number of any size. One past BIGINT becomes the text of its digits.
    pub fn whole<N: ToString + TryInto<i64> + Copy>(whole: N) -> Self {
        whole.try_into().map_or_else(|_| whole.to_string().into(), Value::Int)
    }

    /// From nanoseconds since 1970. One that a `Timestamp` would cut short becomes its text, in UTC.
    pub fn moment(nanoseconds: i128) -> Result<Self> {
        if nanoseconds % 1000 == 0 {
            let micros = (nanoseconds / 1000).try_into().context("a date is past the limit of TIMESTAMP")?;
            return Ok(Value::Timestamp(micros));
        }
        Ok(jiff::Timestamp::from_nanosecond(nanoseconds)?.strftime("%F %T%.f").to_string().into())
    }

    /// As text, in the usual groups of digits.
    pub fn uuid(bits: u128) -> Self {
        let digits = format!("{bits:032x}");
        [&digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..]].join("-").into()
    }

    /// As text that DuckDB can cast to INTERVAL.
    pub fn interval(months: i64, days: i64, seconds: f64) -> Self {
        format!("{months} months {days} days {seconds} seconds").into()
    }

    pub fn list<T: Into<Value<'a>>>(items: impl IntoIterator<Item = T>) -> Self {
        Value::List(items.into_iter().map(Into::into).collect())
    }

    /// A struct to be written, whose type has the names.
    pub fn tuple(fields: impl IntoIterator<Item = Value<'a>>) -> Self {
        Value::Struct(fields.into_iter().map(|value| ("".into(), value)).collect())
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// The cell of a DOUBLE column. A number needs no destructor, and leaving it out lets a loop over rows stay tight.
    #[inline(always)]
    pub fn into_double(self) -> Option<f64> {
        let value = ManuallyDrop::new(self);
        match *value {
            Value::Double(number) => Some(number),
            Value::Null => None,
            _ => unreachable!("a DOUBLE column gave another type"),
        }
    }

    /// As `into_double`, for an integer or the microseconds of a timestamp.
    #[inline(always)]
    pub fn into_whole(self) -> Option<i64> {
        let value = ManuallyDrop::new(self);
        match *value {
            Value::Int(whole) | Value::Timestamp(whole) => Some(whole),
            Value::Null => None,
            _ => unreachable!("an integer column gave another type"),
        }
    }

    /// A whole number, however its writer typed it.
    pub fn integer(&self) -> Result<i64> {
        self.as_integer().with_context(|| format!("expected a whole number, found {}", self.brief()))
    }

    /// Making an error is slow, so a mere test goes through this and `as_text`.
    pub fn as_integer(&self) -> Option<i64> {
        match *self {
            Value::Int(int) => Some(int),
            Value::Double(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => Some(number as i64),
            _ => None,
        }
    }

    /// A number, with NaN for NULL.
    pub fn number(&self) -> Result<f64> {
        match *self {
            Value::Null => Ok(f64::NAN),
            Value::Int(int) => Ok(int as f64),
            Value::Double(number) => Ok(number),
            _ => bail!("expected a number, found {}", self.brief()),
        }
    }

    pub fn text(&self) -> Result<&str> {
        self.as_text().with_context(|| format!("expected text, found {}", self.brief()))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Value::Text(text) = self { Some(text) } else { None }
    }

    pub fn items(&self) -> Result<Cow<'_, [Value<'a>]>> {
        match self {
            Value::List(items) => Ok(items.into()),
            Value::Doubles(numbers) => Ok(numbers.iter().copied().map(Value::figure).collect()),
            _ => bail!("expected a list, found {}", self.brief()),
        }
    }

    /// A list of numbers, with NaN for NULL.
    pub fn numbers(&self) -> Result<Cow<'_, [f64]>> {
        match self {
            Value::Doubles(numbers) => Ok(Cow::Borrowed(numbers)),
            _ => self.items()?.iter().map(Value::number).collect(),
        }
    }

    /// NULL, which is what `list()` gives for no rows, has no items.
    pub fn items_or_none(&self) -> Result<Cow<'_, [Value<'a>]>> {
        self.present().map_or(Ok(Cow::default()), Value::items)
    }

    pub fn numbers_or_none(&self) -> Result<Cow<'_, [f64]>> {
        self.present().map_or(Ok(Cow::default()), Value::numbers)
    }

    pub fn texts(&self) -> Result<Vec<String>> {
        self.items()?.iter().map(|item| item.text().map(String::from)).collect()
    }

    /// A struct's field, in any letter case. NULL if there is none.
    pub fn field(&self, name: &str) -> &Value<'a> {
        let Value::Struct(fields) = self else { return &Value::Null };
        fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or(&Value::Null, |(_, value)| value)
    }

    /// `None` for NULL, so that `value.present().map(Value::text)` reads an optional value.
    pub fn present(&self) -> Option<&Self> {
        (!self.is_null()).then_some(self)
    }

    /// This value as one of `ty`, which `Type::unify` made at least as wide as its own.
    pub fn widen(self, ty: &Type) -> Self {
        match (self, ty) {
            (value @ (Value::Null | Value::Text(_)), _) => value,
            (Value::Int(int), Type::Double) => Value::Double(int as f64),
            (value, Type::Text | Type::Any) => value.to_string().into(),
            (Value::Doubles(numbers), Type::List(item)) => {
                Value::list(numbers.iter().map(|&number| Value::figure(number).widen(item)))
            }
            (Value::List(items), Type::List(item)) => Value::list(items.into_iter().map(|value| value.widen(item))),
            (value, _) => value,
        }
    }

    /// A copy that shares the texts and the numbers.
    pub fn borrowed(&self) -> Value<'_> {
        match self {
            Value::Text(text) => Value::Text(Cow::Borrowed(text)),
            Value::Doubles(numbers) => Value::Doubles(Cow::Borrowed(numbers)),
            Value::List(items) => Value::list(items.iter().map(Value::borrowed)),
            other => other.clone(),
        }
    }

    /// As `list`, in the compact form if all are doubles.
    pub fn packed(items: Vec<Value<'a>>) -> Self {
        let number = |item: &Value| if let Value::Double(number) = item { Some(*number) } else { None };
        let numbers: Option<Vec<f64>> = items.iter().map(number).collect();
        numbers
            .filter(|numbers| !numbers.is_empty())
            .map_or(Value::List(items), |numbers| Value::Doubles(numbers.into()))
    }

    pub fn into_owned(self) -> Value<'static> {
        match self {
            Value::Null => Value::Null,
            Value::Boolean(flag) => Value::Boolean(flag),
            Value::Int(int) => Value::Int(int),
            Value::Double(number) => Value::Double(number),
            Value::Date(days) => Value::Date(days),
            Value::Timestamp(micros) => Value::Timestamp(micros),
            Value::Text(text) => Value::Text(text.into_owned().into()),
            Value::Blob(bytes) => Value::Blob(bytes.into_owned().into()),
            Value::Doubles(numbers) => Value::Doubles(numbers.into_owned().into()),
            Value::List(items) => Value::list(items.into_iter().map(Value::into_owned)),
            Value::Struct(fields) => Value::Struct(
                fields.into_iter().map(|(name, value)| (name.into_owned().into(), value.into_owned())).collect(),
            ),
        }
    }

    /// The value as an error message quotes it.
    pub fn brief(&self) -> String {
        match self {
            Value::Null => "NULL".into(),
            Value::Text(text) => quoted(text),
            _ => shorten(&self.to_string()),
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Value::Null => serde_json::Value::Null,
            Value::Boolean(flag) => (*flag).into(),
            Value::Int(int) => (*int).into(),
            Value::Double(number) => (*number).into(),
            Value::Doubles(numbers) => numbers.iter().copied().collect(),
            Value::List(items) => items.iter().map(Value::to_json).collect(),
            Value::Struct(fields) => fields.iter().map(|(name, value)| (name.as_ref(), value.to_json())).collect(),
            Value::Text(_) | Value::Blob(_) | Value::Date(_) | Value::Timestamp(_) => self.to_string().into(),
        }
    }
}

/// Text as it is, dates in ISO form, everything else as JSON.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut moment = |micros: i64, format: &str| match jiff::Timestamp::from_microsecond(micros) {
            Ok(moment) => write!(f, "{}", moment.strftime(format)),
            Err(_) => write!(f, "{micros}"),
        };
        match self {
            Value::Date(days) => moment(i64::from(*days).saturating_mul(86_400_000_000), "%F"),
            Value::Timestamp(micros) => moment(*micros, "%F %T%.f"),
            Value::Text(text) => f.write_str(text),
            Value::Blob(bytes) => write!(f, "{}", bytes.escape_ascii()),
            Value::Double(number) => write!(f, "{number:?}"),
            _ => write!(f, "{}", self.to_json()),
        }
    }
}

/// Text from a user's file, made fit for an error message.
pub fn quoted(text: &str) -> String {
    format!("'{}'", shorten(text))
}

fn shorten(text: &str) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = chars.by_ref().take(60).collect();
    if chars.next().is_some() { start + "..." } else { start }
}

macro_rules! value_from {
    ($($source:ty => |$name:ident| $value:expr,)*) => {$(
        impl<'a> From<$source> for Value<'a> {
            fn from($name: $source) -> Self {
                $value
            }
        }
    )*};
}

value_from! {
    bool => |flag| Value::Boolean(flag),
    i32 => |int| Value::Int(int.into()),
    i64 => |int| Value::Int(int),
    usize => |count| Value::Int(count as i64),
    f64 => |number| Value::Double(number),
    &'a str => |text| Value::Text(text.into()),
    &'a String => |text| Value::Text(text.into()),
    String => |text| Value::Text(text.into()),
    &'a [f64] => |numbers| Value::Doubles(numbers.into()),
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        // With `map_or`, the unused NULL would cost a call of its destructor for every cell.
        if let Some(value) = value { value.into() } else { Value::Null }
    }
}

impl From<serde_json::Value> for Value<'_> {
    fn from(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => flag.into(),
            Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Value::Int),
            Json::String(text) => text.into(),
            Json::Array(items) => Value::list(items),
            Json::Object(fields) => {
                Value::Struct(fields.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
            }
        }
    }
}
