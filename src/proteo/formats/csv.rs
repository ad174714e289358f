//! Runs as `DataFrame.to_csv` writes them, with Python's tuples in the cells.

use std::io::{Read, Take};

use anyhow::{Context, Result, bail, ensure};
use csv::{ByteRecord, ReaderBuilder};

use super::literal;
use super::records::{Records, TextTable};
use crate::api::{Type, Value, limits};
use crate::files::{Input, Storage};
use crate::proteo::model::{Fault, Field};

/// How many rows may stand above the header.
const TITLE_ROWS: usize = 10;

pub const CSV: TextTable = TextTable { name: "csv", records: open };

struct Csv {
    reader: csv::Reader<Take<Input>>,
    names: Vec<String>,
    record: ByteRecord,
    has_decimal_commas: bool,
}

/// The separator is the one that makes `Total_Groups` a cell of its own.
fn open(storage: &Storage, path: &str) -> Result<Box<dyn Records>> {
    for separator in [b',', b';', b'\t'] {
        let input = storage.read(path)?.0.take(0);
        let reader = ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(input);
        let mut csv =
            Csv { reader, names: Vec::new(), record: ByteRecord::new(), has_decimal_commas: separator != b',' };
        for _ in 0..=TITLE_ROWS {
            if csv.advance()?
                && csv
                    .record
                    .iter()
                    .any(|cell| cell.trim_ascii().eq_ignore_ascii_case(Field::TotalGroups.name().as_bytes()))
            {
                csv.names = csv
                    .record
                    .iter()
                    .map(|name| text(name).map(String::from))
                    .collect::<Result<_>>()
                    .context("the header")?;
                return Ok(Box::new(csv));
            }
        }
    }
    let advice = "expected runs in UTF-8, separated by commas, semicolons or tabs";
    bail!(Fault::new(Fault::NO_RUNS, format!("no header names the column Total_Groups; {advice}")))
}

fn text(cell: &[u8]) -> Result<&str> {
    str::from_utf8(cell.trim_ascii()).ok().context("the text is not UTF-8; save the file as UTF-8")
}

impl Records for Csv {
    fn advance(&mut self) -> Result<bool> {
        loop {
            self.reader.get_mut().set_limit(limits::LINE_BYTES as u64);
            let has_record =
                self.reader.read_byte_record(&mut self.record).map_err(|error| match error.into_kind() {
                    csv::ErrorKind::Io(cause) => cause,
                    other => std::io::Error::other(format!("{other:?}")),
                })?;
            ensure!(
                self.reader.get_ref().limit() > 0,
                "{} is past the limit of {} MiB",
                self.place(),
                limits::LINE_BYTES >> 20
            );
            if !has_record || !(self.record.as_slice().trim_ascii().is_empty() || self.is_header_again()) {
                return Ok(has_record);
            }
        }
    }

    fn record(&self, wanted: &dyn Fn(&str) -> Option<Type>) -> Result<Value<'static>> {
        let found = self.record.len();
        let expected = self.names.len();
        ensure!(found == expected, "{} has {found} cells but the header has {expected}", self.place());
        // pandas writes its row labels under no name, and calls them `Unnamed: 0` once it has read them back.
        let named =
            self.names.iter().zip(&self.record).filter(|(name, _)| !name.is_empty() && !name.starts_with("Unnamed: "));
        let cells = named.filter_map(|(name, cell)| {
            wanted(name).map(|ty| Ok((name.clone().into(), self.named_cell(name, text(cell)?, &ty))))
        });
        cells.collect::<Result<_>>().map(Value::Struct).with_context(|| self.place())
    }
}

impl Csv {
    /// `cat` and `to_csv(mode='a')` repeat the header, the first perhaps with its byte order mark.
    fn is_header_again(&self) -> bool {
        let is_name =
            |(cell, name): (&[u8], &String)| text(cell).is_ok_and(|cell| cell.trim_start_matches('\u{feff}') == name);
        self.record.len() == self.names.len() && self.record.iter().zip(&self.names).all(is_name)
    }

    fn place(&self) -> String {
        format!("row {}", self.record.position().map_or(0, |position| position.record()) + 1)
    }

    /// No dialect is called NA, so there it marks a gap although the column is text.
    fn named_cell(&self, name: &str, text: &str, ty: &Type) -> Value<'static> {
        self.cell(text, if Field::named(name) == Some(Field::Dialect) { &Type::Any } else { ty })
    }

    fn cell(&self, text: &str, ty: &Type) -> Value<'static> {
        let number = || {
            literal::number(text)
                .or_else(|| literal::number(&text.replace(',', ".")).filter(|_| self.has_decimal_commas))
        };
        // As numbers, `007` would lose its zeros, and a seed past BIGINT its last digits.
        let has_leading_zero = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let is_wide =
            || text.len() > 18 && text.bytes().all(|byte| byte.is_ascii_digit()) && text.parse::<i64>().is_err();
        match text {
            "" => Value::Null,
            // R, pandas, Excel and SQL write these for what is missing. As text they may be names, such as Namibia's.
            "NA" | "<NA>" | "N/A" | "#N/A" | "NULL" | "None" if *ty != Type::Text => Value::Null,
            _ if matches!(ty, Type::Text | Type::List(_)) || has_leading_zero || is_wide() => text.to_owned().into(),
            "True" | "true" | "TRUE" => true.into(),
            "False" | "false" | "FALSE" => false.into(),
            _ => number().unwrap_or_else(|| text.to_owned().into()),
        }
    }
}
