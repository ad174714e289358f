//! JSON as values. Python and Google Benchmark write bare `NaN` and `Infinity`, so those are taken too.

use anyhow::{Result, anyhow, ensure};
use jiter::{Jiter, JiterError, NumberAny, NumberInt, Peek};

use crate::api::{Value, limits};

/// One document. Of an object at the top, only the keys that are wanted are kept. NaN is NULL.
pub fn parse(text: &[u8], is_wanted: &dyn Fn(&str) -> bool) -> Result<Value<'static>> {
    let mut parser = Parser { json: Jiter::new(text).with_allow_inf_nan(), numbers: Vec::new() };
    let document = parser.document(is_wanted);
    document.map_err(|error| match error.downcast::<JiterError>() {
        Ok(error) => anyhow!("{} at {}", error.error_type, error.get_position(&parser.json)),
        Err(other) => other,
    })
}

struct Parser<'a> {
    json: Jiter<'a>,
    /// Of the array being read, for as long as it has only doubles.
    numbers: Vec<f64>,
}

impl Parser<'_> {
    fn document(&mut self, is_wanted: &dyn Fn(&str) -> bool) -> Result<Value<'static>> {
        let document = match self.json.peek()? {
            Peek::Object => self.object(is_wanted, 0)?,
            next => self.value(next, 0)?,
        };
        self.json.finish()?;
        Ok(document)
    }

    fn object(&mut self, is_wanted: &dyn Fn(&str) -> bool, depth: usize) -> Result<Value<'static>> {
        let (mut cells, mut key) = (Vec::new(), self.json.known_object()?.map(String::from));
        while let Some(name) = key {
            let next = self.json.peek()?;
            match is_wanted(&name) {
                true => cells.push((name.into(), self.value(next, depth + 1)?)),
                false => self.json.known_skip(next)?,
            }
            key = self.json.next_key()?.map(String::from);
        }
        Ok(Value::Struct(cells))
    }

    fn array(&mut self, depth: usize) -> Result<Value<'static>> {
        let (mut items, mut item) = (Vec::new(), self.json.known_array()?);
        self.numbers.clear();
        while let Some(next) = item.filter(|next| next.is_num() && items.is_empty()) {
            match self.json.known_number(next)? {
                NumberAny::Float(number) => self.numbers.push(number),
                NumberAny::Int(NumberInt::Int(whole)) => {
                    items.extend(self.numbers.drain(..).map(Value::figure).chain([whole.into()]))
                }
            }
            item = self.json.array_step()?;
        }
        if item.is_none() && !self.numbers.is_empty() {
            return Ok(Value::Doubles(self.numbers.clone().into()));
        }
        items.extend(self.numbers.drain(..).map(Value::figure));
        while let Some(next) = item {
            items.push(self.value(next, depth + 1)?);
            item = self.json.array_step()?;
        }
        Ok(Value::List(items))
    }

    fn value(&mut self, next: Peek, depth: usize) -> Result<Value<'static>> {
        ensure!(depth <= limits::NESTING, "it is nested past the limit of {} levels", limits::NESTING);
        Ok(match next {
            Peek::Null => self.json.known_null().map(|()| Value::Null)?,
            Peek::True | Peek::False => self.json.known_bool(next)?.into(),
            Peek::String => self.json.known_str()?.to_owned().into(),
            Peek::Object => self.object(&|_| true, depth)?,
            Peek::Array => self.array(depth)?,
            _ => match self.json.known_number(next)? {
                NumberAny::Int(NumberInt::Int(whole)) => whole.into(),
                NumberAny::Float(number) => Value::figure(number),
            },
        })
    }
}
