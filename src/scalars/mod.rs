//! The scalar functions. Those named `iter_*` serve the macros of `sql/` and are not for users to call.

mod encode;
pub mod jobs;
mod runs;
mod stats;
mod summary;

use std::sync::Arc;

use anyhow::Result;

use crate::tables::Cells;
use crate::value::{Type, Value};

pub fn all() -> Vec<Scalar> {
    [runs::scalars, stats::scalars, encode::scalars, summary::scalars, jobs::scalars, crate::catalog::scalars]
        .iter()
        .flat_map(|scalars| scalars())
        .collect()
}

pub struct Scalar {
    pub name: &'static str,
    pub parameters: Vec<Type>,
    pub returns: Type,
    pub body: Body,
}

/// NULL arguments are passed like any other.
pub enum Body {
    Plain(Plain),
    /// A function of a constant text and one value. The text is digested once for the whole query.
    Prepared(fn(&str) -> Result<Prepared>),
}

type Plain = Box<dyn Fn(&[Value]) -> Result<Value<'static>> + Send + Sync>;

/// Takes the values of a chunk of rows, and gives their results.
pub type Prepared = Arc<dyn Fn(&[Value]) -> Result<Cells<'static>> + Send + Sync>;

impl Scalar {
    pub fn prepared(name: &'static str, returns: Type, prepare: fn(&str) -> Result<Prepared>) -> Self {
        Scalar { name, parameters: vec![Type::Text, Type::Any], returns, body: Body::Prepared(prepare) }
    }

    pub fn new<const N: usize>(
        name: &'static str,
        parameters: [Type; N],
        returns: Type,
        body: impl Fn(&[Value; N]) -> Result<Value<'static>> + Send + Sync + 'static,
    ) -> Self {
        Scalar {
            name,
            parameters: parameters.into(),
            returns,
            body: Body::Plain(Box::new(move |arguments| body(arguments.try_into()?))),
        }
    }
}
