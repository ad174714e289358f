//! JSON as values. Python and Google Benchmark write bare `NaN` and `Infinity`, so those are taken too.

use std::borrow::Cow;
use std::io::Read;

use anyhow::{Context, Result, anyhow, ensure};
use jiter::{Jiter, JiterError, NumberAny, NumberInt, Peek};

use super::threads::in_shares;
use crate::api::{Value, limits};

/// One document. Of an object at the top, only the keys that are wanted are kept. NaN is NULL.
pub fn parse(text: &[u8], is_wanted: &dyn Fn(&str) -> bool) -> Result<Value<'static>> {
    Parser::new(text, &[]).placing_errors(is_wanted)
}

/// As `parse`, but whole, and without copying its strings.
pub fn parse_in_place(text: &[u8]) -> Result<Value<'_>> {
    Parser::new(text, text).placing_errors(&|_| true)
}

/// The objects of a document that is one array of them, with a few megabytes of it in memory. It is cut wherever the
/// first object's opening recurs, so that two threads can parse it. A wrong cut leaves a piece that is no JSON: an
/// error may thus come from a sound document, and names no place.
pub fn each_object(mut input: impl Read, mut each: impl FnMut(&Value) -> Result<()>) -> Result<()> {
    let mut text = Vec::new();
    let mut read_more = |text: &mut Vec<u8>| {
        let wanted = text.len().max(2 << 20);
        input.by_ref().take(wanted as u64).read_to_end(text).map(|read| read < wanted)
    };
    let mut is_all = read_more(&mut text)?;
    text = text.trim_ascii_start().strip_prefix(b"[").context("no array")?.trim_ascii_start().into();
    let opening = text[..memchr::memchr(b':', &text).context("no object")?].to_vec();
    ensure!(opening.starts_with(b"{"), "no object");
    loop {
        let starts: Vec<usize> = memchr::memmem::find_iter(&text, &opening).collect();
        let last = *starts.last().context("no object")?;
        let pieces = starts.windows(2).map(|pair| (&text[pair[0]..pair[1]], b","));
        let pieces = pieces.chain(is_all.then_some((&text[last..], b"]")));
        let objects: Option<Vec<_>> = pieces.map(|(piece, end)| piece.trim_ascii_end().strip_suffix(end)).collect();
        parse_on_two_threads(&objects.context("a wrong cut")?)?.try_for_each(|object| each(&object))?;
        if is_all {
            return Ok(());
        }
        text.drain(..last);
        is_all = read_more(&mut text)?;
    }
}

fn parse_on_two_threads<'a>(documents: &[&'a [u8]]) -> Result<impl Iterator<Item = Value<'a>> + use<'a>> {
    // Each is an item of the file's array, and so one level deep already.
    let parse_all = |texts: &[&'a [u8]]| {
        texts.iter().map(|text| Parser::new(text, text).document(&|_| true, 1)).collect::<Result<Vec<_>>>()
    };
    Ok(in_shares(documents, 2, parse_all)?.into_iter().flatten())
}

struct Parser<'a, 'v> {
    json: Jiter<'a>,
    /// The text, if values may borrow from it.
    lender: &'v [u8],
    /// Of the array being read, for as long as it has only doubles.
    numbers: Vec<f64>,
}

/// One past BIGINT, such as a seed, keeps its digits as text.
fn whole_number(whole: NumberInt) -> Value<'static> {
    match whole {
        NumberInt::Int(int) => int.into(),
        NumberInt::BigInt(wide) => Value::whole(&wide),
    }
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
        self.document(is_wanted, 0).map_err(|error| match error.downcast::<JiterError>() {
            Ok(error) => anyhow!("{} at {}", error.error_type, error.get_position(&self.json)),
            Err(other) => other,
        })
    }

    fn document(&mut self, is_wanted: &dyn Fn(&str) -> bool, depth: usize) -> Result<Value<'v>> {
        let document = match self.json.peek()? {
            Peek::Object => self.object(is_wanted, depth)?,
            next => self.value(next, depth)?,
        };
        self.json.finish()?;
        Ok(document)
    }

    fn object(&mut self, is_wanted: &dyn Fn(&str) -> bool, depth: usize) -> Result<Value<'v>> {
        let mut cells = Vec::new();
        let mut key = self.json.known_object()?.map(|key| borrowed(self.lender, key));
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
        let mut items = Vec::new();
        let mut item = self.json.known_array()?;
        self.numbers.clear();
        while let Some(next) = item.filter(|next| next.is_num() && items.is_empty()) {
            match self.json.known_number(next)? {
                NumberAny::Float(number) => self.numbers.push(number),
                NumberAny::Int(whole) => {
                    items.extend(self.numbers.drain(..).map(Value::figure));
                    items.push(whole_number(whole));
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
                NumberAny::Int(whole) => whole_number(whole),
                NumberAny::Float(number) => Value::figure(number),
            },
        })
    }
}
