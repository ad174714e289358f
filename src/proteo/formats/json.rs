//! JSON as `DataFrame.to_json(orient='records')` writes it: an array of runs, or a run on each line.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::{DeserializeOwned, IgnoredAny};

use super::format::{Format, Reader, Request, Survey};
use super::row::{is_extra, record_of_struct};
use crate::api::{Files, Type, Value, limits};
use crate::files::Lines;
use crate::files::Stream;
use crate::proteo::model::{Fault, Record};

const ADVICE: &str = "write runs with DataFrame.to_json(orient='records')";

pub struct Json;

impl Format for Json {
    fn survey(&self, files: &Files, path: &str) -> Result<Survey> {
        let (mut documents, stamp) = Documents::open(files, path)?;
        let mut runs = 0;
        while documents.next::<IgnoredAny>()?.is_some() {
            runs += 1;
        }
        Ok(Survey { parts: vec![runs], stamp })
    }

    fn open(&self, files: &Files, path: &str, request: &Request) -> Result<(Box<dyn Reader>, u64), Fault> {
        let (documents, stamp) = Documents::open(files, path)?;
        Ok((Box::new(JsonReader { documents, request: request.clone() }), stamp))
    }

    fn columns(&self, files: &Files, path: &str) -> Result<Vec<(String, Type)>> {
        let (mut documents, _) = Documents::open(files, path)?;
        let mut columns = Vec::new();
        while let Some(document) = documents.next::<serde_json::Value>()? {
            let Ok(serde_json::Value::Object(cells)) = document else { continue };
            for column in
                cells.into_iter().filter(|(name, _)| is_extra(name)).map(|(name, cell)| (name, type_of(&cell)))
            {
                if !columns.contains(&column) {
                    columns.push(column);
                }
            }
            ensure!(columns.len() <= limits::COLUMNS, "too many columns");
        }
        Ok(columns)
    }
}

fn type_of(json: &serde_json::Value) -> Type {
    use serde_json::Value::*;
    match json {
        Null => Type::Any,
        Bool(_) => Type::Boolean,
        Number(number) if number.is_i64() => Type::BigInt,
        Number(_) => Type::Double,
        Array(items) => items.iter().map(type_of).fold(Type::Any, Type::unify).list(),
        String(_) | Object(_) => Type::Text,
    }
}

struct JsonReader {
    documents: Documents,
    request: Request,
}

impl Reader for JsonReader {
    fn seek(&mut self, runs: Range<usize>) -> Result<()> {
        (0..runs.start).try_for_each(|_| self.documents.next::<IgnoredAny>().map(drop))
    }

    fn read(&mut self) -> Result<Result<Record, Fault>> {
        let document = self.documents.next::<serde_json::Value>()?.context("the file ends early")?;
        Ok(document.map_err(Fault::from).map(Value::from).and_then(|row| {
            if matches!(row.field("Total_Groups"), Value::Struct(_)) || !row.field("columns").is_null() {
                return Err(anyhow!("this table is not stored run by run; {ADVICE}").into());
            }
            record_of_struct(&row, self.request.fields, &self.request.extras)
        }))
    }
}

/// The documents of a file, one at a time.
enum Documents {
    Lines(Lines),
    Array { input: BufReader<Stream>, given: usize },
}

impl Documents {
    /// Also gives the file's size.
    fn open(files: &Files, path: &str) -> Result<(Self, u64)> {
        let file = files.open(path)?;
        let size = file.size();
        let mut input = BufReader::with_capacity(128 << 10, Stream::new(file, 0));
        if input.fill_buf()?.starts_with("\u{feff}".as_bytes()) {
            input.consume(3);
        }
        match peek(&mut input)? {
            Some(b'[') => Ok((Documents::Array { input, given: 0 }, size)),
            Some(b'{') => Ok((Documents::Lines(Lines::open(files.as_ref(), path)?), size)),
            Some(_) => bail!("not UTF-8 JSON, as it starts with neither [ nor {{; {ADVICE}"),
            None => bail!("the file is empty"),
        }
    }

    /// A bad line spoils one document. A syntax error in an array leaves no way to the next, so it is the outer error.
    fn next<T: DeserializeOwned>(&mut self) -> Result<Option<Result<T>>> {
        match self {
            Documents::Lines(lines) => Ok(lines.advance()?.then(|| {
                serde_json::from_slice(lines.bytes())
                    .with_context(|| format!("line {} is not one JSON record", lines.number()))
            })),
            Documents::Array { input, given } => {
                let separator = if *given == 0 { b'[' } else { b',' };
                let is_separated = peek(input)? == Some(separator);
                input.consume(is_separated.into());
                if peek(input)? == Some(b']') {
                    input.consume(1);
                    ensure!(peek(input)?.is_none(), "more text follows the array of runs");
                    return Ok(None);
                }
                ensure!(is_separated, "the array is cut short or damaged after record {given}");
                *given += 1;
                let mut parser = serde_json::Deserializer::from_reader(input.take(limits::LINE_BYTES as u64));
                let place = || {
                    format!(
                        "record {given} is damaged, cut short or past the limit of {} MiB",
                        limits::LINE_BYTES >> 20
                    )
                };
                Ok(Some(Ok(T::deserialize(&mut parser).with_context(place)?)))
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
