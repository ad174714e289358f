//! The main job: Proteo's run records as tables. Data flows one way: format -> batch of runs -> table.

mod formats;
mod in_database;
mod model;
mod scalars;
mod source;
mod study;
mod tables;

use crate::api::{Subject, scripts};

pub const SUBJECT: Subject = Subject {
    name: "proteo",
    functions: &[&tables::files::FUNCTION],
    scalars: || scalars::scalars().into_iter().chain(in_database::scalars()).chain(study::scalars()).collect(),
    macros: scripts!("proteo/macros": expand_table, labels, resubmit, compare_campaigns),
    relations: study::RELATIONS,
    view_options: tables::options::OF_VIEWS,
    last_view_options: tables::options::LAST_OF_VIEWS,
    stored: Some(in_database::STORED),
};
