//! Our types as DuckDB's, and DuckDB's constants as our values.

use std::marker::PhantomData;
use std::ptr::{null, null_mut};

use anyhow::{Result, bail};
use libduckdb_sys::v2::DUCKDB_V2_LOGICAL_TYPE_ID::*;
use libduckdb_sys::v2::*;

use super::calls::{call, get, own, string, text};
use crate::api::{Type, Value};
use crate::hosts::duckdb::handle::Owned;

pub type Constant = Owned<_duckdb_v2_value>;

/// Makes types and constants.
#[derive(Clone, Copy)]
pub struct Factory<'a>(duckdb_v2_factory_handle, PhantomData<&'a duckdb_v2_context_handle>);

impl<'a> Factory<'a> {
    /// # Safety
    /// `context` must be valid for as long as it is borrowed.
    pub unsafe fn of(context: &'a duckdb_v2_context_handle) -> Result<Self> {
        // SAFETY: by the contract.
        Ok(Factory(unsafe { get!(duckdb_v2_context_get_factory(*context)) }?, PhantomData))
    }

    pub fn raw(self) -> duckdb_v2_factory_handle {
        self.0
    }

    /// Plain types and lists go by their ids, which spares the parser.
    pub fn logical_type(self, ty: &Type) -> Result<Owned<_duckdb_v2_logical_type>> {
        let id = match ty {
            Type::Any => DUCKDB_V2_LOGICAL_TYPE_ID_ANY,
            Type::Boolean => DUCKDB_V2_LOGICAL_TYPE_ID_BOOLEAN,
            Type::Integer => DUCKDB_V2_LOGICAL_TYPE_ID_INTEGER,
            Type::BigInt => DUCKDB_V2_LOGICAL_TYPE_ID_BIGINT,
            Type::Double => DUCKDB_V2_LOGICAL_TYPE_ID_DOUBLE,
            Type::Text => DUCKDB_V2_LOGICAL_TYPE_ID_VARCHAR,
            Type::List(item) => return self.list_type(item),
            _ => {
                let sql = ty.sql();
                // SAFETY: the factory is alive, and the new type is ours.
                return Ok(unsafe {
                    own!(duckdb_v2_factory_create_type_from_text(self.0, &text(&sql)), duckdb_v2_logical_type_destroy)
                }?);
            }
        };
        // SAFETY: as above.
        Ok(unsafe {
            own!(duckdb_v2_factory_create_type_from_id(self.0, id, null(), null(), 0), duckdb_v2_logical_type_destroy)
        }?)
    }

    fn list_type(self, item: &Type) -> Result<Owned<_duckdb_v2_logical_type>> {
        let item = self.logical_type(if *item == Type::Any { &Type::Text } else { item })?;
        // SAFETY: the factory is alive, DuckDB copies the one parameter, and what is made here is ours.
        unsafe {
            let parameter = own!(duckdb_v2_value_create_type(self.0, item.raw()), duckdb_v2_value_destroy)?;
            Ok(own!(
                duckdb_v2_factory_create_type_from_id(
                    self.0,
                    DUCKDB_V2_LOGICAL_TYPE_ID_LIST,
                    null(),
                    &parameter.raw(),
                    1
                ),
                duckdb_v2_logical_type_destroy
            )?)
        }
    }

    /// The default of a parameter, from its SQL. What is not NULL, true or false goes as text, for the macro to cast.
    pub fn default(self, sql: &str, ty: &Type) -> Result<Constant> {
        // SAFETY: the factory is alive, and the new value is ours.
        unsafe {
            Ok(match sql.parse() {
                Ok(flag) => own!(duckdb_v2_value_create_bool(self.0, flag), duckdb_v2_value_destroy)?,
                _ if sql == "NULL" => {
                    own!(duckdb_v2_value_create_null(self.0, self.logical_type(ty)?.raw()), duckdb_v2_value_destroy)?
                }
                _ => own!(
                    duckdb_v2_value_create_varchar(self.0, &text(sql.trim_matches('\''))),
                    duckdb_v2_value_destroy
                )?,
            })
        }
    }
}

pub fn value_of(constant: &Constant) -> Result<Value<'static>> {
    let raw = constant.raw();
    // SAFETY: the constant is alive, and each getter matches its type.
    unsafe {
        if get!(duckdb_v2_value_is_null(raw))? {
            return Ok(Value::Null);
        }
        let ty = own!(duckdb_v2_value_get_logical_type(raw), duckdb_v2_logical_type_destroy)?;
        Ok(match get!(duckdb_v2_logical_type_get_id(ty.raw()))? {
            DUCKDB_V2_LOGICAL_TYPE_ID_BOOLEAN => get!(duckdb_v2_value_get_bool(raw))?.into(),
            DUCKDB_V2_LOGICAL_TYPE_ID_INTEGER => get!(duckdb_v2_value_get_int(raw))?.into(),
            DUCKDB_V2_LOGICAL_TYPE_ID_BIGINT => get!(duckdb_v2_value_get_bigint(raw))?.into(),
            DUCKDB_V2_LOGICAL_TYPE_ID_DOUBLE => get!(duckdb_v2_value_get_double(raw))?.into(),
            DUCKDB_V2_LOGICAL_TYPE_ID_VARCHAR => string(get!(duckdb_v2_value_get_varchar(raw))?).into(),
            DUCKDB_V2_LOGICAL_TYPE_ID_LIST => {
                let item = |index| value_of(&own!(duckdb_v2_value_get_child(raw, index), duckdb_v2_value_destroy)?);
                Value::List((0..get!(duckdb_v2_value_get_child_count(raw))?).map(item).collect::<Result<_>>()?)
            }
            _ => {
                let mut shown = vec![0_u8; get!(duckdb_v2_value_to_string(raw, null_mut(), 0))? as usize + 1];
                let length = get!(duckdb_v2_value_to_string(raw, shown.as_mut_ptr().cast(), shown.len() as idx_t))?;
                bail!(
                    "expected a path or a list of paths, found {}",
                    String::from_utf8_lossy(&shown[..length as usize])
                )
            }
        })
    }
}
