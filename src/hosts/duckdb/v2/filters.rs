//! DuckDB's filters as conditions. What is not understood gives none.
//!
//! **No filter is ever accepted**, so DuckDB checks every row again. It merges and copies scans by their arguments
//! alone, and an accepted filter would be lost in that, or applied to another scan's rows.

use std::cmp::Ordering::{self, *};
use std::marker::PhantomData;

use libduckdb_sys::v2::DUCKDB_V2_EXPRESSION_TYPE::*;
use libduckdb_sys::v2::*;

use super::calls::{call, get, own};
use super::types::value_of;
use crate::api::{Admitted, Value};

/// The position of a column among those of the filters, and the values of it that may pass.
type Test = (idx_t, Admitted);

/// A node of a filter.
#[derive(Clone, Copy)]
pub struct Expression<'a> {
    raw: duckdb_v2_expression_handle,
    most_children: idx_t,
    owner: PhantomData<&'a ()>,
}

/// To give one value of an `IN` list, DuckDB walks through all of them. So a list is read only if that is quick, or
/// quicker than scanning the table's rows, which take about three such steps each.
fn most_children(rows: u64) -> idx_t {
    rows.saturating_mul(3).isqrt().max(2000)
}

impl<'a> Expression<'a> {
    /// `rows` is about how many the table has.
    ///
    /// # Safety
    /// `raw` must be valid for as long as `_owner`, the handle that it was taken from, is borrowed.
    pub unsafe fn new<T>(raw: duckdb_v2_expression_handle, _owner: &'a T, rows: u64) -> Self {
        Expression { raw, most_children: most_children(rows), owner: PhantomData }
    }

    /// Tests that each row passes for which this is true.
    pub fn tests(self) -> Vec<Test> {
        match (self.kind(), &self.children()[..]) {
            (Some(DUCKDB_V2_EXPRESSION_TYPE_CONJUNCTION_AND), parts) => {
                parts.iter().flat_map(|part| part.tests()).collect()
            }
            // The API does not say whether an end is included.
            (Some(DUCKDB_V2_EXPRESSION_TYPE_COMPARE_BETWEEN), &[column, low, high]) => {
                [column.compared(&[Equal, Greater], low), column.compared(&[Less, Equal], high)]
                    .into_iter()
                    .flatten()
                    .collect()
            }
            _ => self.test().into_iter().collect(),
        }
    }

    fn test(self) -> Option<Test> {
        let equals =
            |column: Self, flag| Some((column.column()?, Admitted::compared(&[Equal], &Value::Boolean(flag))?));
        match (self.kind()?, &self.children()[..]) {
            (DUCKDB_V2_EXPRESSION_TYPE_BOUND_COLUMN_REF, _) => equals(self, true),
            (DUCKDB_V2_EXPRESSION_TYPE_OPERATOR_NOT, &[column]) => equals(column, false),
            (DUCKDB_V2_EXPRESSION_TYPE_OPERATOR_IS_NULL, &[column]) => Some((column.column()?, Admitted::null())),
            (DUCKDB_V2_EXPRESSION_TYPE_COMPARE_IN, [column, listed @ ..]) => {
                either(listed.iter().map(|&constant| column.compared(&[Equal], constant)))
            }
            (DUCKDB_V2_EXPRESSION_TYPE_CONJUNCTION_OR, parts) => either(parts.iter().map(|part| part.test())),
            (kind, &[column, constant]) => column.compared(orders(kind)?, constant),
            _ => None,
        }
    }

    fn compared(self, orders: &[Ordering], constant: Self) -> Option<Test> {
        constant.kind().filter(|&kind| kind == DUCKDB_V2_EXPRESSION_TYPE_VALUE_CONSTANT)?;
        // SAFETY: the node is alive and a constant, whose copy is ours.
        let constant = unsafe { own!(duckdb_v2_expression_constant_get_value(constant.raw), duckdb_v2_value_destroy) };
        Some((self.column()?, Admitted::compared(orders, &value_of(&constant.ok()?).ok()?)?))
    }

    fn column(self) -> Option<idx_t> {
        self.kind().filter(|&kind| kind == DUCKDB_V2_EXPRESSION_TYPE_BOUND_COLUMN_REF)?;
        // SAFETY: the node is alive, and a column.
        unsafe { get!(duckdb_v2_expression_column_ref_get_index(self.raw)) }.ok()
    }

    fn kind(self) -> Option<DUCKDB_V2_EXPRESSION_TYPE> {
        // SAFETY: the node is alive.
        unsafe { get!(duckdb_v2_expression_get_type(self.raw)) }.ok()
    }

    /// All of them, or none.
    fn children(self) -> Vec<Self> {
        // SAFETY: the node is alive, and its children with it.
        unsafe {
            let count = get!(duckdb_v2_expression_get_child_count(self.raw)).unwrap_or(0);
            if count > self.most_children {
                return Vec::new();
            }
            let child = |index| {
                get!(duckdb_v2_expression_get_child(self.raw, index)).ok().map(|raw| Expression { raw, ..self })
            };
            (0..count).map(child).collect::<Option<_>>().unwrap_or_default()
        }
    }
}

fn orders(comparison: DUCKDB_V2_EXPRESSION_TYPE) -> Option<&'static [Ordering]> {
    Some(match comparison {
        DUCKDB_V2_EXPRESSION_TYPE_COMPARE_EQUAL | DUCKDB_V2_EXPRESSION_TYPE_COMPARE_NOT_DISTINCT_FROM => &[Equal],
        DUCKDB_V2_EXPRESSION_TYPE_COMPARE_NOTEQUAL => &[Less, Greater],
        DUCKDB_V2_EXPRESSION_TYPE_COMPARE_LESSTHAN => &[Less],
        DUCKDB_V2_EXPRESSION_TYPE_COMPARE_LESSTHANOREQUALTO => &[Less, Equal],
        DUCKDB_V2_EXPRESSION_TYPE_COMPARE_GREATERTHAN => &[Greater],
        DUCKDB_V2_EXPRESSION_TYPE_COMPARE_GREATERTHANOREQUALTO => &[Equal, Greater],
        _ => return None,
    })
}

/// The union of some tests, if all are known and of one column.
fn either(tests: impl Iterator<Item = Option<Test>>) -> Option<Test> {
    let (columns, admitted): (Vec<idx_t>, Vec<Admitted>) = tests.collect::<Option<Vec<Test>>>()?.into_iter().unzip();
    let column = *columns.first()?;
    columns.iter().all(|&other| other == column).then(|| (column, Admitted::any_of(admitted)))
}
