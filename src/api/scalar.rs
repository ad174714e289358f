//! Scalar functions. Those without a `Usage` are named `iter_*`, serve the macros, and are not for users to call.

use std::sync::Arc;

use anyhow::Result;

use super::cells::Cells;
use super::file_system::Files;
use super::types::Type;
use super::value::Value;

pub struct Scalar {
    pub name: &'static str,
    pub parameters: Vec<Type>,
    pub returns: Type,
    pub body: Body,
    pub usage: Option<Usage>,
}

/// What the reference says of a scalar function that users call.
#[derive(Clone, Copy)]
pub struct Usage {
    pub parameters: &'static str,
    pub help: &'static str,
    pub example: &'static str,
}

/// NULL arguments are passed like any other.
pub enum Body {
    Plain(Plain),
    /// A function that looks at the files or the tables of the connection that calls it.
    OfCaller(OfCaller),
    /// A function of a constant text and one value. The text is digested once for the whole query.
    Prepared(fn(&str) -> Result<Prepared>),
    /// For results that are too large to be made value by value. It takes as many of the rows as suit it, and at least
    /// the first.
    Batched(fn(&mut ArgumentRows) -> Result<Box<dyn Results>>),
}

/// The arguments of each row.
pub type ArgumentRows<'a, 'b> = dyn Iterator<Item = Result<Vec<Value<'b>>>> + 'a;

/// Those of the first rows that a batched function was given.
pub trait Results {
    fn cells(&self) -> Cells<'_>;
}

type Plain = Box<dyn Fn(&[Value]) -> Result<Value<'static>> + Send + Sync>;

type OfCaller = Box<dyn Fn(&dyn Caller, &[Value]) -> Result<Value<'static>> + Send + Sync>;

/// The connection that calls a function.
pub trait Caller {
    fn files(&self) -> Files;

    /// Whether it has a table or a view of this name there.
    fn has_table(&self, database: &str, schema: &str, name: &str) -> bool;
}

/// Takes the values of a chunk of rows, and gives their results.
pub type Prepared = Arc<dyn Fn(&[Value]) -> Result<Cells<'static>> + Send + Sync>;

impl Scalar {
    pub fn prepared(name: &'static str, returns: Type, prepare: fn(&str) -> Result<Prepared>) -> Self {
        Scalar { name, parameters: vec![Type::Text, Type::Any], returns, body: Body::Prepared(prepare), usage: None }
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
            usage: None,
        }
    }

    pub fn of_caller<const N: usize>(
        name: &'static str,
        parameters: [Type; N],
        returns: Type,
        body: impl Fn(&dyn Caller, &[Value; N]) -> Result<Value<'static>> + Send + Sync + 'static,
    ) -> Self {
        let body = Body::OfCaller(Box::new(move |caller, arguments| body(caller, arguments.try_into()?)));
        Scalar { name, parameters: parameters.into(), returns, body, usage: None }
    }

    pub fn public(self, usage: Usage) -> Self {
        Scalar { usage: Some(usage), ..self }
    }
}
