//! `read_runs`: a row for each run, in the form that users store.

use super::scan::{Column, Grain};
use super::{columns, scan};
use crate::api::Function;
use crate::proteo::model::{FORMAT_VERSION, Field};

pub const FUNCTION: Function = Function {
    name: "read_runs",
    help: "A row for each run: Proteo's nested columns, then the source's own. COPY it to store any source as Parquet.",
    example: "FROM read_runs('examples/sample')",
    options: scan::OPTIONS,
    headings: |arguments| scan::headings(columns(), arguments),
    bind: |files, arguments| scan::bind(files, arguments, Grain::Run, columns()),
};

fn columns() -> Vec<Column> {
    let column = |&field: &Field| match field {
        Field::FormatVersion => Column::new(field.name(), field.ty(), field.meaning(), &[], |_| FORMAT_VERSION.into()),
        _ => columns::of_run(field).renamed(field.name()),
    };
    [columns::run_id()].into_iter().chain(Field::ALL.iter().map(column)).collect()
}
