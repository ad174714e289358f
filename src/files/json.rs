//! JSON as values. Python and Google Benchmark write bare `NaN` and `Infinity`, so those are taken too.

use std::borrow::Cow;
use std::io::Read;

use anyhow::{Result, anyhow, ensure};
use jiter::{Jiter, JiterError, NumberAny, NumberInt, Peek};

use crate::api::{Value, limits};

/// One document. Of an object at the top, only the keys that are wanted are kept. NaN is NULL.
pub fn parse(text: &[u8], is_wanted: &dyn Fn(&str) -> bool) -> Result<Value<'static>> {
    Parser::new(text, &[]).placing_errors(is_wanted)
}

/// As `parse`, but whole, and without copying its strings.
pub fn parse_in_place(text: &[u8]) -> Result<Value<'_>> {
    Parser::new(text, text).placing_errors(&|_| true)
}

/// The items of a document that is one array, with little more than one of them in memory. Errors name no place.
pub fn each_item(mut input: impl Read, mut each: impl FnMut(&Value) -> Result<()>) -> Result<()> {
    let mut text = Vec::new();
    loop {
        let wanted = text.len().max(1 << 18);
        let is_all = input.by_ref().take(wanted as u64).read_to_end(&mut text)? < wanted;
        let (mut parser, mut start) = (Parser::new(&text, &text), 0);
        let mut next = parser.json.next_array()?;
        while let Some(first) = next {
            start = parser.json.current_index();
            match parser.value(first, 1).and_then(|item| Ok((item, parser.json.array_step()?))) {
                Ok((item, following)) if is_all || following.is_some() => next = each(&item).map(|()| following)?,
                Err(error) if is_all => return Err(error),
                _ => break,
            }
        }
        if is_all {
            return Ok(parser.json.finish()?);
        }
        // What is left begins an array again.
        text.drain(..start.saturating_sub(1));
        text[0] = b'[';
    }
}

struct Parser<'a, 'v> {
    json: Jiter<'a>,
    /// The text, if values may borrow from it.
    lender: &'v [u8],
    /// Of the array being read, for as long as it has only doubles.
    numbers: Vec<f64>,
}

/// The parser gives a string with escapes from a buffer of its own, and any other from the text.
fn borrowed<'v>(lender: &'v [u8], string: &str) -> Cow<'v, str> {
    let rest = lender.get(string.as_ptr().addr().wrapping_sub(lender.as_ptr().addr())..);
    let lent = rest.and_then(|rest| str::from_utf8(rest.get(..string.len())?).ok());
    lent.map_or_else(|| string.to_owned().into(), Cow::Borrowed)
}

impl<'a, 'v> Parser<'a, 'v> {
    fn new(text: &'a [u8], lender: &'v [u8]) -> Self {
        Parser { json: Jiter::new(text).with_allow_inf_nan(), lender, numbers: Vec::new() }
    }

    fn placing_errors(mut self, is_wanted: &dyn Fn(&str) -> bool) -> Result<Value<'v>> {
        self.document(is_wanted).map_err(|error| match error.downcast::<JiterError>() {
            Ok(error) => anyhow!("{} at {}", error.error_type, error.get_position(&self.json)),
            Err(other) => other,
        })
    }

    fn document(&mut self, is_wanted: &dyn Fn(&str) -> bool) -> Result<Value<'v>> {
        let document = match self.json.peek()? {
            Peek::Object => self.object(is_wanted, 0)?,
            next => self.value(next, 0)?,
        };
        self.json.finish()?;
        Ok(document)
    }

    fn object(&mut self, is_wanted: &dyn Fn(&str) -> bool, depth: usize) -> Result<Value<'v>> {
        let (mut cells, mut key) = (Vec::new(), self.json.known_object()?.map(|key| borrowed(self.lender, key)));
        while let Some(name) = key {
            let next = self.json.peek()?;
            match is_wanted(&name) {
                true => cells.push((name, self.value(next, depth + 1)?)),
                false => self.json.known_skip(next)?,
            }
            key = self.json.next_key()?.map(|key| borrowed(self.lender, key));
        }
        Ok(Value::Struct(cells))
    }

    fn array(&mut self, depth: usize) -> Result<Value<'v>> {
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

    fn value(&mut self, next: Peek, depth: usize) -> Result<Value<'v>> {
        ensure!(depth <= limits::NESTING, "it is nested past the limit of {} levels", limits::NESTING);
        Ok(match next {
            Peek::Null => self.json.known_null().map(|()| Value::Null)?,
            Peek::True | Peek::False => self.json.known_bool(next)?.into(),
            Peek::String => Value::Text(borrowed(self.lender, self.json.known_str()?)),
            Peek::Object => self.object(&|_| true, depth)?,
            Peek::Array => self.array(depth)?,
            _ => match self.json.known_number(next)? {
                NumberAny::Int(NumberInt::Int(whole)) => whole.into(),
                NumberAny::Float(number) => Value::figure(number),
            },
        })
    }
}
