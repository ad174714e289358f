//! The options that the tables of runs share.

use anyhow::Result;

use crate::api::{Arguments, Parameter, Type};
use crate::proteo::formats::format::{Pairing, Reading, Repair, Request};
use crate::proteo::formats::recognise::dead_repetitions;
use crate::proteo::model::codes::DIALECTS;

pub const REPAIR: Parameter = Parameter { name: "repair", ty: || Type::Boolean };
pub const DIALECT: Parameter = Parameter { name: "dialect", ty: || Type::Text };
pub const RUNNING: Parameter = Parameter { name: "running", ty: || Type::Boolean };
pub const DEAD: Parameter = Parameter { name: "dead", ty: || Type::Text };

pub const OF_TABLES: &[Parameter] =
    &[Parameter::IGNORE_ERRORS, Parameter::RUNS, Parameter::SHARD, Parameter::FILENAME, REPAIR, DIALECT, RUNNING, DEAD];

/// With their defaults in SQL.
pub const OF_VIEWS: &[(Parameter, &str)] = &[
    (Parameter::IGNORE_ERRORS, "false"),
    (Parameter::RUNS, "NULL"),
    (Parameter::SHARD, "NULL"),
    (REPAIR, "false"),
    (DIALECT, "NULL"),
    (RUNNING, "false"),
    (DEAD, "NULL"),
];

/// It asks for no field yet.
pub fn reading(arguments: &Arguments) -> Result<Reading> {
    let dialect = arguments.get(DIALECT, |_| Ok(()))?.map(|()| arguments.choice(DIALECT, &DIALECTS)).transpose()?;
    let repair = if arguments.flag(REPAIR)? { Repair::Apply } else { Repair::Never };
    let dead = arguments.get(DEAD, |names| dead_repetitions(names.text()?))?.unwrap_or_default();
    let pairing = Pairing { repair, is_running: arguments.flag(RUNNING)?, dead };
    Ok(Reading { request: Request { pairing, ..Request::default() }, dialect })
}
