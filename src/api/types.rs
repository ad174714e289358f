//! The SQL types of columns, arguments and results.

use std::fmt;

use super::quote;

/// The SQL type of a column, an argument or a result.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Not known: a parameter that takes anything, or a column that has held only NULL.
    Any,
    Boolean,
    Integer,
    BigInt,
    /// A value past BIGINT is held as the text of its digits.
    UBigInt,
    Double,
    Text,
    Blob,
    Date,
    Timestamp,
    TimestampTz,
    /// Its values are positions in this list, as `Value::Int`.
    Enum(Vec<String>),
    List(Box<Type>),
    Struct(Vec<(String, Type)>),
    /// Its cells are written as lists of the struct here, a key and a value.
    Map(Box<Type>),
    Kept(Kept),
}

/// A type that only a user's own files bring. Its `Value` is a number where one is exact, and otherwise its text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kept {
    TinyInt,
    SmallInt,
    UTinyInt,
    USmallInt,
    UInteger,
    Float,
    /// Its digits, and how many of them follow the point.
    Decimal(u8, u8),
    Time,
    TimeNs,
    TimestampNs,
    /// A DuckDB that lacks this type gets the same instants as TIMESTAMP_NS, in UTC.
    TimestampTzNs,
    Interval,
    Uuid,
    Json,
}

impl fmt::Display for Kept {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Kept::TinyInt => "TINYINT",
            Kept::SmallInt => "SMALLINT",
            Kept::UTinyInt => "UTINYINT",
            Kept::USmallInt => "USMALLINT",
            Kept::UInteger => "UINTEGER",
            Kept::Float => "FLOAT",
            Kept::Decimal(digits, scale) => return write!(f, "DECIMAL({digits},{scale})"),
            Kept::Time => "TIME",
            Kept::TimestampNs => "TIMESTAMP_NS",
            Kept::TimeNs => "TIME_NS",
            Kept::TimestampTzNs => "TIMESTAMPTZ_NS",
            Kept::Interval => "INTERVAL",
            Kept::Uuid => "UUID",
            Kept::Json => "JSON",
        })
    }
}

impl Type {
    pub fn list(self) -> Type {
        Type::List(Box::new(self))
    }

    pub fn text_map() -> Type {
        Type::map(Type::Text, Type::Text)
    }

    pub fn map(key: Type, value: Type) -> Type {
        Type::Map(Box::new(Type::Struct(vec![("key".into(), key), ("value".into(), value)])))
    }

    /// The types of a struct's fields. Any other type has none.
    pub fn field_types(&self) -> impl Iterator<Item = &Type> {
        let fields = if let Type::Struct(fields) = self { &fields[..] } else { &[] };
        fields.iter().map(|(_, ty)| ty)
    }

    /// In full, as SQL writes it. A result that is only ever NULL is typed as text.
    pub fn sql(&self) -> String {
        let listed = |name: &str, items: Vec<String>| format!("{name}({})", items.join(", "));
        match self {
            Type::Any => Type::Text.to_string(),
            Type::List(item) => item.sql() + "[]",
            Type::Map(entry) => listed("MAP", entry.field_types().map(Type::sql).collect()),
            Type::Enum(states) => {
                listed("ENUM", states.iter().map(|state| quote::text(&state.replace('\0', "\\0"))).collect())
            }
            Type::Struct(fields) => listed(
                "STRUCT",
                fields.iter().map(|(name, ty)| format!("{} {}", quote::name(name), ty.sql())).collect(),
            ),
            _ => self.to_string(),
        }
    }

    /// The bytes that DuckDB takes for one value. A text or a list has an entry that points to the rest.
    pub fn width(&self) -> usize {
        use Kept::*;
        match self {
            Type::Struct(_) => 0,
            // An ENUM takes the narrowest unsigned integer that can count its states.
            Type::Enum(states) => 1 << (usize::from(states.len() > 0xff) + usize::from(states.len() > 0xffff)),
            Type::Boolean | Type::Kept(TinyInt | UTinyInt) => 1,
            Type::Kept(SmallInt | USmallInt | Decimal(..=4, _)) => 2,
            Type::Integer | Type::Date | Type::Kept(UInteger | Float | Decimal(..=9, _)) => 4,
            Type::BigInt | Type::UBigInt | Type::Double | Type::Timestamp | Type::TimestampTz => 8,
            Type::Kept(Time | TimeNs | TimestampNs | TimestampTzNs | Decimal(..=18, _)) => 8,
            Type::Text | Type::Any | Type::Blob | Type::List(_) | Type::Map(_) => 16,
            Type::Kept(Decimal(..) | Interval | Uuid | Json) => 16,
        }
    }

    /// Whether its values are texts or bytes of any length.
    pub fn is_string(&self) -> bool {
        matches!(self, Type::Text | Type::Any | Type::Blob | Type::Kept(Kept::Json))
    }

    /// What a list holds. Any other type is its own item.
    pub fn item(&self) -> &Type {
        if let Type::List(item) = self { item } else { self }
    }

    /// The narrowest type that holds values of both. Text holds everything.
    pub fn unify(self, other: Type) -> Type {
        use Type::*;
        match (self, other) {
            (Any, ty) | (ty, Any) => ty,
            (a, b) if a == b => a,
            (Integer | BigInt, Integer | BigInt) => BigInt,
            (Integer | BigInt | Double, Integer | BigInt | Double) => Double,
            (List(a), List(b)) => a.unify(*b).list(),
            _ => Text,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Type::Any => "ANY",
            Type::Boolean => "BOOLEAN",
            Type::Integer => "INTEGER",
            Type::BigInt => "BIGINT",
            Type::UBigInt => "UBIGINT",
            Type::Double => "DOUBLE",
            Type::Text => "VARCHAR",
            Type::Blob => "BLOB",
            Type::Date => "DATE",
            Type::Timestamp => "TIMESTAMP",
            Type::TimestampTz => "TIMESTAMPTZ",
            Type::Enum(_) => "ENUM",
            Type::Struct(_) => "STRUCT",
            Type::Map(_) => return f.write_str(&self.sql()),
            Type::Kept(kept) => return kept.fmt(f),
            Type::List(item) => return write!(f, "{item}[]"),
        })
    }
}
