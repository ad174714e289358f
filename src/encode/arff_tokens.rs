//! How a line of an ARFF file divides into values.

use anyhow::{Context, Result, bail};

use crate::api::quoted;

pub struct Token {
    pub text: String,
    pub is_quoted: bool,
}

/// As Weka reads them, up to an unquoted `end`: any run of commas and white space separates.
pub fn words(mut line: &str, end: char) -> Result<Vec<Token>> {
    let mut words = Vec::new();
    let separates = |c: char| c == ',' || c.is_whitespace();
    loop {
        line = line.trim_start_matches(separates);
        if line.is_empty() || line.starts_with(end) {
            return Ok(words);
        }
        let word;
        (word, line) = token(line, |c| separates(c) || c == end)?;
        words.push(word);
    }
}

/// As other tools write them: only commas and tabs separate, so a value may hold blanks without quotes.
pub fn fields(mut line: &str, end: char) -> Result<Vec<Token>> {
    let mut fields = Vec::new();
    loop {
        let (next, rest) = token(line, |c| c == ',' || c == '\t' || c == end)?;
        fields.push(next);
        let after = rest.trim_start();
        line = match after.strip_prefix(',') {
            Some(more) => more,
            None if after.is_empty() || after.starts_with(end) => return Ok(fields),
            None if rest.trim_start_matches(' ').starts_with('\t') => after,
            None => bail!("expected a comma before {}", quoted(after)),
        };
    }
}

/// The first value of `text`, and what follows it.
pub fn token(text: &str, is_end: impl Fn(char) -> bool) -> Result<(Token, &str)> {
    let text = text.trim_start();
    let mut chars = text.chars();
    let Some(quote @ ('\'' | '"')) = chars.next() else {
        let (word, rest) = text.split_at(text.find(is_end).unwrap_or(text.len()));
        return Ok((Token { text: word.trim_end().into(), is_quoted: false }, rest));
    };
    let mut content = String::new();
    loop {
        content.push(match chars.next().context("a quote is not closed")? {
            c if c == quote => return Ok((Token { text: content, is_quoted: true }, chars.as_str())),
            '\\' => escaped(&mut chars).context("a quote is not closed")?,
            c => c,
        });
    }
}

/// What follows a backslash, as in Java's `StreamTokenizer`. Octal digits count for as long as they stay below 256.
fn escaped(chars: &mut std::str::Chars) -> Option<char> {
    let first = chars.next()?;
    let Some(mut code) = first.to_digit(8) else {
        return Some("abfnrtv".find(first).map_or(first, |named| b"\x07\x08\x0c\n\r\t\x0b"[named].into()));
    };
    for _ in 0..if code <= 3 { 2 } else { 1 } {
        let Some(digit) = chars.clone().next().and_then(|c| c.to_digit(8)) else { break };
        code = 8 * code + digit;
        chars.next();
    }
    char::from_u32(code)
}
