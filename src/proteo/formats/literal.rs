//! A list as Python prints it into a cell: `((0.5, 1), (nan,))`, `(0, '1/2')`, JSON, or NumPy's `[array([1, 2])]`.

use anyhow::{Context, Result, bail, ensure};

use crate::api::{Value, limits, quoted};

pub fn parse(mut text: &[u8]) -> Result<Value<'static>> {
    let value = value(&mut text, 0)?;
    ensure!(text.trim_ascii().is_empty(), "more text follows the list");
    Ok(value)
}

fn value(rest: &mut &[u8], depth: usize) -> Result<Value<'static>> {
    ensure!(depth < limits::NESTING, "it is nested past the limit of {} levels", limits::NESTING);
    *rest = rest.trim_ascii_start();
    match **rest {
        [b'(', ..] => items(rest, b')', depth).map(Value::packed),
        [b'[', ..] => items(rest, b']', depth).map(Value::packed),
        [quote @ (b'\'' | b'"'), ref inside @ ..] => {
            let end = memchr::memchr(quote, inside).context("a quote is not closed")?;
            *rest = &inside[end + 1..];
            Ok(str::from_utf8(&inside[..end])?.to_owned().into())
        }
        _ => {
            let length = rest.iter().position(|byte| b"()[],".contains(byte) || byte.is_ascii_whitespace());
            let word;
            (word, *rest) = rest.split_at(length.unwrap_or(rest.len()));
            let word = str::from_utf8(word)?;
            if (word == "array" || word.starts_with("np.")) && rest.starts_with(b"(") {
                return items(rest, b')', depth)?.into_iter().next().context("a call has no argument");
            }
            atom(word)
        }
    }
}

/// From the opening bracket to the closing one. NumPy separates items by blanks alone.
fn items(rest: &mut &[u8], closing: u8, depth: usize) -> Result<Vec<Value<'static>>> {
    let mut items = Vec::new();
    *rest = rest[1..].trim_ascii_start();
    while *rest.first().context("it is cut short")? != closing {
        items.push(value(rest, depth + 1)?);
        *rest = rest.trim_ascii_start();
        *rest = rest.strip_prefix(b",").unwrap_or(rest).trim_ascii_start();
    }
    *rest = &rest[1..];
    Ok(items)
}

fn atom(word: &str) -> Result<Value<'static>> {
    if let Some(number) = number(word) {
        return Ok(number);
    }
    match word {
        "..." => bail!("NumPy left out values when it printed the array; store lists or tuples, or use Parquet"),
        "None" | "null" | "NULL" | "NA" | "<NA>" | "--" | "masked" => Ok(Value::Null),
        // DuckDB writes the strategy '1/2' without its quotes.
        _ if word.split('/').all(|code| code.parse::<u32>().is_ok()) => Ok(word.to_owned().into()),
        _ if word.starts_with("dtype=") => Ok(Value::Null),
        _ => bail!("{} is not a number", quoted(word)),
    }
}

pub fn number(word: &str) -> Option<Value<'static>> {
    word.parse().map(Value::Int).or_else(|_| word.parse().map(Value::Double)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_print_a_list_gives_the_same_values() {
        for text in [
            "((0.5, 1), (None,), ())",
            "[[0.5,1],[null],[]]",
            "[array([0.5, 1]) array([None], dtype=object)\n array([])]",
            "((np.float64(0.5), np.int64(1)), (None,), ())",
        ] {
            assert_eq!(parse(text.as_bytes()).unwrap().to_string(), "[[0.5,1],[null],[]]");
        }
    }

    #[test]
    fn what_is_cut_short_or_no_list_is_refused() {
        for text in
            ["(1, 2", "(1, 2))", "(1,, 2)", "(1]", "[1 ... 9]", "('1/2)", "__import__('os')", &"(".repeat(100_000)]
        {
            assert!(parse(text.as_bytes()).is_err(), "{text}");
        }
    }
}
