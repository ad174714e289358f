//! `PREPARE held AS FROM iter_hold_sources('')` makes the later statements of a connection count as one, until `held`
//! is deallocated. The commands run many statements over one source, and all must see the same runs.

use crate::api::rows::{RowColumn, column};
use crate::api::{Function, Type, rows};

pub const HOLD: Function = Function {
    name: "iter_hold_sources",
    help: "Serves the commands. While it is prepared, its connection sees each source as it first saw it.",
    example: "FROM iter_hold_sources('')",
    options: &[],
    headings: |_| Ok(rows::headings(&columns())),
    bind: |_, _| Ok(rows::table(columns(), |_| Ok(Box::new(std::iter::empty())))),
    fixed_shapes: &[],
};

fn columns() -> Vec<RowColumn<()>> {
    vec![column("held", Type::Boolean, "", |_: &()| true.into())]
}
