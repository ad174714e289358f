//! JSON as `DataFrame.to_json(orient='records')` or `json.dump` writes it: an array of runs, or a run on each line.

use std::io::{BufRead, BufReader};

use anyhow::{Context, Result, bail, ensure};

use super::records::{Records, TextTable, mentions_runs};
use crate::api::{Type, Value, limits};
use crate::files::{Input, Lines, Storage, json};
use crate::proteo::model::{Fault, Field};

const ADVICE: &str = "write runs with DataFrame.to_json(orient='records')";

pub const JSON: TextTable = TextTable { name: "json", records: open };

fn open(storage: &Storage, path: &str) -> Result<Box<dyn Records>> {
    let mut input = BufReader::with_capacity(128 << 10, storage.read(path)?.0);
    if input.fill_buf()?.starts_with("\u{feff}".as_bytes()) {
        input.consume(3);
    }
    let first = peek(&mut input)?.context("the file is empty")?;
    ensure!(first == b'[' || first == b'{', "not UTF-8 JSON, as it starts with neither [ nor {{; {ADVICE}");
    input.consume(1);
    let is_empty = first == b'[' && peek(&mut input)? == Some(b']');
    ensure!(
        is_empty || mentions_runs(storage, path)?,
        Fault::new(Fault::NO_RUNS, "it holds no runs of Proteo, as nothing in it is called Total_Groups")
    );
    Ok(if first == b'[' {
        Box::new(Array { input, record: Vec::new(), number: 0 })
    } else {
        Box::new(Lines::open(storage, path)?)
    })
}

impl Records for Lines {
    fn advance(&mut self) -> Result<bool> {
        Lines::advance(self)
    }

    fn record(&self, wanted: &dyn Fn(&str) -> Option<Type>) -> Result<Value<'static>> {
        record(self.bytes(), wanted).with_context(|| format!("line {} is not one JSON record", self.number()))
    }
}

/// The objects of an array, which are cut out by their braces so that the whole need not be in memory.
struct Array {
    input: BufReader<Input>,
    record: Vec<u8>,
    /// Of the current record, from 1.
    number: usize,
}

impl Records for Array {
    fn advance(&mut self) -> Result<bool> {
        let is_separated = peek(&mut self.input)? == Some(b',');
        self.input.consume(is_separated.into());
        match peek(&mut self.input)? {
            Some(b']') => {
                self.input.consume(1);
                ensure!(peek(&mut self.input)?.is_none(), "more text follows the array of runs");
                return Ok(false);
            }
            Some(b'{') if is_separated == (self.number > 0) => self.number += 1,
            Some(_) if is_separated || self.number == 0 => {
                bail!("item {} of the array is not a run record; {ADVICE}", self.number + 1)
            }
            _ => bail!("the array is cut short or damaged after record {}", self.number),
        }
        self.cut_out_object().with_context(|| format!("record {}", self.number)).map(|()| true)
    }

    fn record(&self, wanted: &dyn Fn(&str) -> Option<Type>) -> Result<Value<'static>> {
        record(&self.record, wanted).with_context(|| format!("record {} is damaged", self.number))
    }
}

impl Array {
    fn cut_out_object(&mut self) -> Result<()> {
        let mut depth = 0;
        let mut is_in_text = false;
        self.record.clear();
        loop {
            let buffer = self.input.fill_buf()?;
            ensure!(!buffer.is_empty(), "it is cut short");
            let found = memchr::memchr3(b'{', b'}', b'"', buffer);
            let length = found.map_or(buffer.len(), |at| at + 1);
            self.record.extend_from_slice(&buffer[..length]);
            self.input.consume(length);
            ensure!(
                self.record.len() <= limits::LINE_BYTES,
                "it is past the limit of {} MiB",
                limits::LINE_BYTES >> 20
            );
            match found.and(self.record.split_last()) {
                Some((b'"', before)) => {
                    is_in_text ^= before.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0
                }
                Some((b'{', _)) if !is_in_text => depth += 1,
                Some((b'}', _)) if !is_in_text && depth == 1 => return Ok(()),
                Some((b'}', _)) if !is_in_text => depth -= 1,
                _ => {}
            }
        }
    }
}

/// The next byte that is not white space, left unread.
fn peek(input: &mut impl BufRead) -> Result<Option<u8>> {
    loop {
        match input.fill_buf()?.first() {
            Some(byte) if byte.is_ascii_whitespace() => input.consume(1),
            byte => return Ok(byte.copied()),
        }
    }
}

fn record(text: &[u8], wanted: &dyn Fn(&str) -> Option<Type>) -> Result<Value<'static>> {
    let row = json::parse(text, &|name| wanted(name).is_some())?;
    // By columns, `Total_Groups` is an object. Split, it is only one of the texts under `columns`.
    let groups = row.field(Field::TotalGroups.name());
    let is_split = groups.is_null() && wanted(Field::TotalGroups.name()).is_some() && text.starts_with(b"{\"columns\"");
    ensure!(
        !is_split && !matches!(groups, Value::Struct(_) | Value::List(_)),
        "this table is not stored run by run; {ADVICE}"
    );
    Ok(row)
}
