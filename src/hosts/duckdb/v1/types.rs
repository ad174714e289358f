//! Our types as DuckDB's, and DuckDB's constants as our values.

use std::ffi::c_char;

use anyhow::{Result, bail};
use libduckdb_sys::*;

use super::calls::{borrowed_string, c_string, owned_string};
use crate::api::{Kept, Type, Value};
use crate::hosts::duckdb::handle::Owned;

pub type LogicalType = Owned<_duckdb_logical_type>;

pub fn parameter_type(ty: &Type) -> LogicalType {
    if *ty == Type::Any {
        // SAFETY: the new type is ours to destroy.
        unsafe { Owned::new(duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_ANY), duckdb_destroy_logical_type) }
    } else {
        result_type(ty)
    }
}

/// A result that is only ever NULL is typed as text.
pub fn result_type(ty: &Type) -> LogicalType {
    // SAFETY: DuckDB copies the member types and names, which outlive each call. The new type is ours to destroy.
    unsafe {
        let raw = match ty {
            Type::Boolean => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_BOOLEAN),
            Type::Integer => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_INTEGER),
            Type::BigInt => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_BIGINT),
            Type::UBigInt => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_UBIGINT),
            Type::Double => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_DOUBLE),
            Type::Text | Type::Any => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_VARCHAR),
            Type::Blob => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_BLOB),
            Type::Date => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_DATE),
            Type::Timestamp => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP),
            Type::TimestampTz => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_TZ),
            Type::Enum(states) => {
                let states: Vec<_> = states.iter().map(|state| c_string(state)).collect();
                let mut names: Vec<*const c_char> = states.iter().map(|state| state.as_ptr()).collect();
                duckdb_create_enum_type(names.as_mut_ptr(), names.len() as idx_t)
            }
            Type::List(item) => duckdb_create_list_type(result_type(item).raw()),
            Type::Map(entry) => {
                let parts: Vec<LogicalType> = entry.field_types().map(result_type).collect();
                duckdb_create_map_type(parts[0].raw(), parts[1].raw())
            }
            Type::Kept(kept) => match *kept {
                Kept::TinyInt => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_TINYINT),
                Kept::SmallInt => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_SMALLINT),
                Kept::UTinyInt => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_UTINYINT),
                Kept::USmallInt => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_USMALLINT),
                Kept::UInteger => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_UINTEGER),
                Kept::Float => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_FLOAT),
                Kept::Decimal(digits, scale) => duckdb_create_decimal_type(digits, scale),
                Kept::Time => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_TIME),
                Kept::TimestampNs => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_NS),
                Kept::TimeNs => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_TIME_NS),
                Kept::TimestampTzNs if borrowed_string(duckdb_library_version()).starts_with("v1.") => {
                    duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_NS)
                }
                Kept::TimestampTzNs => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_TZ_NS),
                Kept::Interval => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_INTERVAL),
                Kept::Uuid => duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_UUID),
                Kept::Json => {
                    let text = duckdb_create_logical_type(DUCKDB_TYPE_DUCKDB_TYPE_VARCHAR);
                    duckdb_logical_type_set_alias(text, c"JSON".as_ptr());
                    text
                }
            },
            Type::Struct(fields) => {
                let members: Vec<_> = fields.iter().map(|(name, ty)| (c_string(name), result_type(ty))).collect();
                let (mut names, mut types): (Vec<*const c_char>, Vec<_>) =
                    members.iter().map(|(name, ty)| (name.as_ptr(), ty.raw())).unzip();
                duckdb_create_struct_type(types.as_mut_ptr(), names.as_mut_ptr(), fields.len() as idx_t)
            }
        };
        Owned::new(raw, duckdb_destroy_logical_type)
    }
}

/// An argument's value. Null, as for an option that was not given, is NULL.
///
/// # Safety
/// `raw` must be null or a value that the caller owns.
pub unsafe fn take_value(raw: duckdb_value) -> Result<Value<'static>> {
    // SAFETY: by the contract. A value's type belongs to the value, and each getter matches that type.
    unsafe {
        let _owner = Owned::new(raw, duckdb_destroy_value);
        if raw.is_null() || duckdb_is_null_value(raw) {
            return Ok(Value::Null);
        }
        Ok(match duckdb_get_type_id(duckdb_get_value_type(raw)) {
            DUCKDB_TYPE_DUCKDB_TYPE_BOOLEAN => duckdb_get_bool(raw).into(),
            DUCKDB_TYPE_DUCKDB_TYPE_INTEGER | DUCKDB_TYPE_DUCKDB_TYPE_BIGINT => duckdb_get_int64(raw).into(),
            DUCKDB_TYPE_DUCKDB_TYPE_DOUBLE => duckdb_get_double(raw).into(),
            DUCKDB_TYPE_DUCKDB_TYPE_VARCHAR => owned_string(duckdb_get_varchar(raw)).into(),
            DUCKDB_TYPE_DUCKDB_TYPE_LIST => {
                let items = (0..duckdb_get_list_size(raw)).map(|index| take_value(duckdb_get_list_child(raw, index)));
                Value::List(items.collect::<Result<_>>()?)
            }
            _ => bail!("expected a path or a list of paths, found {}", owned_string(duckdb_get_varchar(raw))),
        })
    }
}
