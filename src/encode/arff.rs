//! ARFF, as Weka and AMIDST write it.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::categories::Categories;
use crate::api::{Type, Value, limits, quoted};
use crate::files::{Lines, Storage};

pub struct Arff {
    path: String,
    lines: Lines,
    attributes: Vec<(String, Domain)>,
}

enum Domain {
    Real,
    Text,
    Finite(Categories),
}

impl Arff {
    /// Reads up to `@data`.
    pub fn open(storage: &Storage, path: &str) -> Result<Self> {
        let mut arff = Arff {
            path: path.into(),
            lines: Lines::open(storage, path).context(path.to_owned())?,
            attributes: Vec::new(),
        };
        let (mut names, mut has_begun) = (Categories::default(), false);
        while arff.advance()? {
            let place = arff.lines.place(path);
            let line = arff.lines.text().context(place.clone())?;
            let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            match keyword.to_ascii_lowercase().as_str() {
                "@relation" => has_begun = true,
                "@attribute" => {
                    let (name, kind) = attribute(rest).context(place.clone())?;
                    let position = names.insert(&name.to_lowercase());
                    ensure!(
                        position == arff.attributes.len(),
                        "{place}: the attribute {} is declared twice",
                        quoted(&name)
                    );
                    ensure!(
                        position < limits::COLUMNS,
                        "{place}: more attributes than the limit of {}",
                        limits::COLUMNS
                    );
                    arff.attributes.push((name, kind));
                    has_begun = true;
                }
                "@data" if !arff.attributes.is_empty() => return Ok(arff),
                // A title may come first.
                _ => ensure!(!has_begun, "{place}: expected @attribute or, after those, @data; found {}", quoted(line)),
            }
        }
        bail!("{path}: not an ARFF file, or one cut short: it lacks @attribute or @data")
    }

    /// A finite attribute is an ENUM, which keeps the order of its states.
    pub fn columns(&self) -> Vec<(String, Type)> {
        let ty = |kind: &Domain| match kind {
            Domain::Real => Type::Double,
            Domain::Text => Type::Text,
            Domain::Finite(states) => Type::Enum(states.names().into()),
        };
        self.attributes.iter().map(|(name, kind)| (name.clone(), ty(kind))).collect()
    }

    fn advance(&mut self) -> Result<bool> {
        while self.lines.advance().with_context(|| self.path.clone())? {
            if !self.lines.bytes().starts_with(b"%") {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn next_row(&mut self) -> Result<Option<Vec<Value<'static>>>> {
        self.advance()?.then(|| self.row().with_context(|| self.lines.place(&self.path))).transpose()
    }

    fn row(&self) -> Result<Vec<Value<'static>>> {
        let line = self.lines.text()?;
        ensure!(
            !line.starts_with('{'),
            "sparse rows are not supported; save the file with Weka's SparseToNonSparse filter"
        );
        let fields = fields(line, '%')?;
        ensure!(
            fields.len() == self.attributes.len(),
            "{} comma-separated fields for {} attributes",
            fields.len(),
            self.attributes.len()
        );
        let cell = |(field, (name, kind)): (Token, &(String, Domain))| {
            let wrong =
                |what| anyhow!("the attribute {} holds {}, which is not {what}", quoted(name), quoted(&field.text));
            Ok(match kind {
                _ if field.text == "?" && !field.is_quoted => Value::Null,
                Domain::Real => field.text.parse::<f64>().map_err(|_| wrong("a number"))?.into(),
                Domain::Finite(states) => {
                    states.position(&field.text).ok_or_else(|| wrong("one of its states"))?.into()
                }
                Domain::Text => field.text.into(),
            })
        };
        fields.into_iter().zip(&self.attributes).map(cell).collect()
    }
}

fn attribute(declaration: &str) -> Result<(String, Domain)> {
    let (name, rest) = field(declaration, |c| c.is_whitespace() || c == '{')?;
    ensure!(!name.text.is_empty(), "the attribute has no name");
    let ty = rest.trim_start().split([' ', '\t', '[', '%']).next().unwrap_or_default();
    let kind = match ty.to_ascii_lowercase().as_str() {
        "real" | "numeric" | "integer" => Domain::Real,
        "string" => Domain::Text,
        _ if ty.starts_with('{') && rest.contains('}') => {
            let states: Vec<String> =
                fields(&rest.trim_start()[1..], '}')?.into_iter().map(|state| state.text).collect();
            Domain::Finite(states.try_into().map_err(anyhow::Error::msg)?)
        }
        _ => bail!(
            "the type {} of the attribute {} is not supported; numeric, string and {{...}} are",
            quoted(ty),
            quoted(&name.text)
        ),
    };
    Ok((name.text, kind))
}

struct Token {
    text: String,
    is_quoted: bool,
}

/// The fields up to an unquoted `end`, separated by commas or tabs.
fn fields(mut line: &str, end: char) -> Result<Vec<Token>> {
    let mut fields = Vec::new();
    loop {
        let (next, rest) = field(line, |c| c == ',' || c == '\t' || c == end)?;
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

/// The first field of `text`, and what follows it. Within quotes a backslash escapes.
fn field(text: &str, is_end: impl Fn(char) -> bool) -> Result<(Token, &str)> {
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
            '\\' => match chars.next().context("a quote is not closed")? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            },
            c => c,
        });
    }
}
