//! SQLite's constraints as arguments and conditions.

use std::cmp::Ordering::{self, *};
use std::ffi::c_int;

use anyhow::Result;
use rusqlite::types::ValueRef;
use rusqlite::vtab::{IndexConstraintOp as Op, IndexInfo};
use serde::{Deserialize, Serialize};

use super::shape::TableShape;
use super::values;
use crate::api::{Admitted, Arguments, Condition, Selection, Type, Value, paths};

/// What `best_index` tells `filter`.
#[derive(Serialize, Deserialize)]
pub struct QueryPlan {
    /// All plans of one statement have the same.
    pub compilation: u64,
    /// SQLite's mask of the columns in use.
    columns: u64,
    /// What each value passed to `filter` is.
    pub roles: Vec<Role>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// The source is argument 0.
    Argument(usize),
    /// What a heading is compared with, by an entry of `COMPARISONS`. SQLite checks these again.
    Compared { heading: usize, comparison: usize },
}

const COMPARISONS: [(Op, &[Ordering]); 5] = [
    (Op::SQLITE_INDEX_CONSTRAINT_EQ, &[Equal]),
    (Op::SQLITE_INDEX_CONSTRAINT_LT, &[Less]),
    (Op::SQLITE_INDEX_CONSTRAINT_LE, &[Less, Equal]),
    (Op::SQLITE_INDEX_CONSTRAINT_GT, &[Greater]),
    (Op::SQLITE_INDEX_CONSTRAINT_GE, &[Equal, Greater]),
];

impl QueryPlan {
    /// Takes the constraints that it can use. `None` if an argument is not known yet in this order of the tables.
    pub fn choose(shape: &TableShape, info: &mut IndexInfo) -> Option<Self> {
        let mut plan =
            QueryPlan { compilation: shape.statements.compilation(), columns: info.col_used(), roles: Vec::new() };
        let mut unusable = Vec::new();
        for (constraint, mut usage) in info.constraints_and_usages() {
            let Ok(column) = usize::try_from(constraint.column()) else { continue };
            let operator = match constraint.operator() {
                Op::SQLITE_INDEX_CONSTRAINT_IS if column < shape.arguments() => Op::SQLITE_INDEX_CONSTRAINT_EQ,
                other => other,
            };
            let Some(comparison) = COMPARISONS.iter().position(|(known, _)| *known == operator) else { continue };
            let role = match column.checked_sub(shape.arguments()) {
                None if comparison == 0 => Role::Argument(column),
                Some(heading) => Role::Compared { heading, comparison },
                _ => continue,
            };
            if !constraint.is_usable() {
                unusable.push(role);
            } else if !plan.roles.contains(&role) {
                plan.roles.push(role);
                usage.set_argv_index(plan.roles.len() as c_int);
                usage.set_omit(matches!(role, Role::Argument(_)));
            }
        }
        // Other conditions spare little, so they must not make one scan for each row of another table look cheap.
        let rows = plan.roles.iter().fold(1_000_000, |rows, role| match *role {
            Role::Compared { heading, comparison } if is_run_id(shape, heading) => {
                rows / if comparison == 0 { 1000 } else { 2 }
            }
            _ => rows,
        });
        info.set_estimated_rows(rows);
        info.set_estimated_cost(1000.0 + rows as f64);
        unusable.iter().all(|role| !matches!(role, Role::Argument(_)) || plan.roles.contains(role)).then_some(plan)
    }

    /// The mask's last bit stands for all columns from there on.
    pub fn uses(&self, column: usize) -> bool {
        (self.columns >> column.min(63)) & 1 == 1
    }

    pub fn read(&self, shape: &TableShape, given: &[ValueRef]) -> Result<(Arguments, Vec<Condition>)> {
        let mut arguments = shape.fixed.clone();
        let mut conditions = Vec::new();
        for (&role, &value) in self.roles.iter().zip(given) {
            match role {
                Role::Argument(0) => arguments.source = paths(&values::source(value)?)?,
                Role::Argument(index) => {
                    let option = shape.options[index - 1];
                    arguments.options.push((option, values::option(value, &(option.ty)())?));
                }
                Role::Compared { heading, comparison } => {
                    let heading = &shape.headings[heading];
                    // Affinities and collations make any other comparison SQLite's own affair.
                    let constant = match (value, &heading.ty) {
                        (ValueRef::Integer(int), Type::Boolean | Type::Integer | Type::BigInt | Type::Double) => {
                            int.into()
                        }
                        (ValueRef::Real(real), Type::Integer | Type::BigInt | Type::Double) => real.into(),
                        _ => Value::Null,
                    };
                    let admitted = Admitted::compared(COMPARISONS[comparison].1, &constant);
                    conditions.extend(admitted.map(|admitted| Condition { column: heading.name.clone(), admitted }));
                }
            }
        }
        Ok((arguments, conditions))
    }
}

/// Only where it leads the key does a table skip runs by it.
fn is_run_id(shape: &TableShape, heading: usize) -> bool {
    heading == 0 && shape.headings[0].name == Selection::RUN_ID
}
