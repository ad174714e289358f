//! The options that the tables of runs share.

use anyhow::Result;

use crate::api::{Arguments, Doubt, Parameter, Type, ViewOption};
use crate::proteo::formats::format::{Pairing, Reading, Repair, Request};
use crate::proteo::formats::recognise::dead_repetitions;
use crate::proteo::model::codes::DIALECTS;

pub const REPAIR: Parameter = Parameter { name: "repair", ty: || Type::Boolean };
pub const DIALECT: Parameter = Parameter { name: "dialect", ty: || Type::Text };
pub const RUNNING: Parameter = Parameter { name: "running", ty: || Type::Boolean };
pub const DEAD: Parameter = Parameter { name: "dead", ty: || Type::Text };

pub const OF_TABLES: &[Parameter] = &[
    Parameter::IGNORE_ERRORS,
    Parameter::RUNS,
    Parameter::SHARD,
    Parameter::FILENAME,
    REPAIR,
    DIALECT,
    RUNNING,
    DEAD,
    Parameter::ACCEPT,
];

pub const OF_VIEWS: &[ViewOption] = &[
    ViewOption { name: Parameter::IGNORE_ERRORS.name, sql_type: "BOOLEAN", default: "false" },
    ViewOption { name: Parameter::RUNS.name, sql_type: "BIGINT[]", default: "NULL" },
    ViewOption { name: Parameter::SHARD.name, sql_type: "BIGINT[]", default: "NULL" },
    ViewOption { name: REPAIR.name, sql_type: "BOOLEAN", default: "false" },
    ViewOption { name: DIALECT.name, sql_type: "VARCHAR", default: "NULL" },
    ViewOption { name: RUNNING.name, sql_type: "BOOLEAN", default: "false" },
    ViewOption { name: DEAD.name, sql_type: "VARCHAR", default: "NULL" },
];

pub const CONDITION: ViewOption = ViewOption::new("condition", "VARCHAR", "NULL");

pub const LAST_OF_VIEWS: &[ViewOption] = &[ViewOption::new(Parameter::ACCEPT.name, "VARCHAR[]", "NULL"), CONDITION];

/// It asks for no field yet.
pub fn reading(arguments: &Arguments) -> Result<Reading> {
    let dialect = arguments.get(DIALECT, |_| Ok(()))?.map(|()| arguments.choice(DIALECT, &DIALECTS)).transpose()?;
    let repair = if arguments.flag(REPAIR)? { Repair::Apply } else { Repair::Never };
    let dead = arguments.get(DEAD, |names| dead_repetitions(names.text()?))?.unwrap_or_default();
    let accepts_mispaired = arguments.accepted()?.contains(&Doubt::MispairedRepetitions);
    let pairing = Pairing { repair, is_running: arguments.flag(RUNNING)?, dead, accepts_mispaired };
    Ok(Reading { request: Request { pairing, ..Request::default() }, dialect })
}
