//! `read_runs`: a row for each run, in the form that users store.

use super::column::Column;
use super::grain::Grain;
use super::{common, options, table};
use crate::api::Function;
use crate::proteo::model::{FORMAT_VERSION, Field};

pub const FUNCTION: Function = Function {
    name: "read_runs",
    help: "A row for each run: Proteo's nested columns, then the source's own. COPY it to store any source as Parquet.",
    example: "FROM read_runs('examples/sample')",
    options: options::OF_TABLES,
    headings: |arguments| table::headings(columns(), arguments),
    bind: |files, arguments| table::bind(files, arguments, Grain::Run, columns()),
    fixed_shapes: &[None],
};

pub(super) fn columns() -> Vec<Column> {
    let column = |&field: &Field| match field {
        Field::FormatVersion => Column::whole(field.name(), field.ty(), field.meaning(), &[], |_| FORMAT_VERSION),
        _ => Column::field(field.name(), field),
    };
    let proteos = Field::ALL.iter().filter(|field| !Field::IDENTITY.contains(field));
    let mut all = vec![common::run_id()];
    all.extend(proteos.map(column));
    all.push(common::filename());
    all.extend(Field::IDENTITY.iter().map(column));
    all
}
