//! The types of Parquet and Arrow as DuckDB's.

use arrow::datatypes::{DataType, Field, TimeUnit};

use super::spelling::Spelling;
use crate::api::{Kept, Type};

/// Of a value that is no list, struct or map: the type that `read_parquet` gives it.
pub fn of_leaf(stored: &DataType, spelling: Option<Spelling>) -> Type {
    use DataType::*;
    Type::Kept(match (stored, spelling) {
        (_, Some(Spelling::Uuid)) => Kept::Uuid,
        (_, Some(Spelling::Json)) => Kept::Json,
        (_, Some(Spelling::Interval)) | (Interval(_) | Duration(_), _) => Kept::Interval,
        (Int8, _) => Kept::TinyInt,
        (Int16, _) => Kept::SmallInt,
        (UInt8, _) => Kept::UTinyInt,
        (UInt16, _) => Kept::USmallInt,
        (UInt32, _) => Kept::UInteger,
        (Float16 | Float32, _) => Kept::Float,
        (Time64(TimeUnit::Nanosecond), _) => Kept::TimeNs,
        (Time32(_) | Time64(_), _) => Kept::Time,
        (Timestamp(TimeUnit::Nanosecond, None), _) => Kept::TimestampNs,
        (Timestamp(TimeUnit::Nanosecond, Some(_)), _) => Kept::TimestampTzNs,
        (
            Decimal32(digits, scale)
            | Decimal64(digits, scale)
            | Decimal128(digits, scale)
            | Decimal256(digits @ ..=38, scale),
            _,
        ) if *scale >= 0 => Kept::Decimal(*digits, scale.unsigned_abs()),
        (Null, _) => return Type::Any,
        (Boolean, _) => return Type::Boolean,
        (Int32, _) => return Type::Integer,
        (Int64, _) => return Type::BigInt,
        (UInt64, _) => return Type::UBigInt,
        (Float64, _) => return Type::Double,
        (Date32 | Date64, _) => return Type::Date,
        (Timestamp(_, None), _) => return Type::Timestamp,
        (Timestamp(..), _) => return Type::TimestampTz,
        (Binary | LargeBinary | BinaryView | FixedSizeBinary(_), _) => return Type::Blob,
        // A decimal of more digits than DuckDB has keeps them as text.
        _ => return Type::Text,
    })
}

/// Of a whole column. `spelling` is asked about each leaf in turn, depth first.
pub fn of_field(field: &Field, spelling: &mut dyn FnMut(&Field) -> Option<Spelling>) -> Type {
    use DataType::*;
    match field.data_type() {
        List(item) | LargeList(item) | FixedSizeList(item, _) => of_field(item, spelling).list(),
        Struct(fields) if !fields.is_empty() => {
            Type::Struct(fields.iter().map(|field| (field.name().clone(), of_field(field, spelling))).collect())
        }
        Map(entry, _) => match of_field(entry, spelling) {
            Type::Struct(parts) if parts.len() == 2 => Type::map(parts[0].1.clone(), parts[1].1.clone()),
            _ => Type::Text,
        },
        Dictionary(_, values) => of_field(&field.clone().with_data_type(*values.clone()), spelling),
        leaf => of_leaf(leaf, spelling(field)),
    }
}
