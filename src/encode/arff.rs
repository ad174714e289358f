//! ARFF, as Weka and AMIDST write it.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::arff_tokens::{Token, fields, token, words};
use super::categories::Categories;
use super::names::UniqueNames;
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
        let mut names = Categories::default();
        let mut has_begun = false;
        while arff.advance()? {
            let place = arff.lines.place(path);
            let line = arff.lines.text().context(place.clone())?;
            let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            match keyword.to_ascii_lowercase().as_str() {
                "@relation" => has_begun = true,
                "@attribute" => {
                    let (name, kind) = attribute(rest).context(place.clone())?;
                    let position = names.insert(&name);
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

    /// A finite attribute is an ENUM, which keeps the order of its states. To SQL `a` and `A` are one name, so the
    /// later gets a number.
    pub fn columns(&self) -> Vec<(String, Type)> {
        let ty = |kind: &Domain| match kind {
            Domain::Real => Type::Double,
            Domain::Text => Type::Text,
            Domain::Finite(states) => Type::Enum(states.names().into()),
        };
        let mut names = UniqueNames::default();
        self.attributes.iter().map(|(name, kind)| (names.unique(name), ty(kind))).collect()
    }

    fn advance(&mut self) -> Result<bool> {
        while self.lines.advance().with_context(|| self.path.clone())? {
            if !self.lines.bytes().starts_with(b"%") {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A cell for each attribute, and then the weight.
    pub fn next_row(&mut self) -> Result<Option<Vec<Value<'static>>>> {
        self.advance()?.then(|| self.row().with_context(|| self.lines.place(&self.path))).transpose()
    }

    fn row(&self) -> Result<Vec<Value<'static>>> {
        let line = self.lines.text()?;
        ensure!(
            !line.starts_with('{'),
            "sparse rows are not supported; save the file with Weka's SparseToNonSparse filter"
        );
        let (fields, weight) = self.values(line)?;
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
        fields.into_iter().zip(&self.attributes).map(cell).chain([Ok(weight.into())]).collect()
    }

    /// A line's values, by whichever way to divide it gives one for each attribute, and the weight in braces after them.
    fn values(&self, line: &str) -> Result<(Vec<Token>, f64)> {
        let weighed = |mut tokens: Vec<Token>| {
            let weight = tokens
                .last()
                .filter(|last| !last.is_quoted)
                .and_then(|last| last.text.strip_prefix('{')?.strip_suffix('}')?.trim().parse().ok());
            tokens.truncate(tokens.len() - usize::from(weight.is_some()));
            (tokens, weight.unwrap_or(1.0))
        };
        let fits = |(tokens, _): &(Vec<Token>, f64)| tokens.len() == self.attributes.len();
        let by_commas = fields(line, '%').map(weighed);
        if by_commas.as_ref().is_ok_and(fits) {
            return by_commas;
        }
        match Some(weighed(words(line, '%')?)).filter(fits) {
            Some(by_words) => Ok(by_words),
            None => bail!("{} comma-separated fields for {} attributes", by_commas?.0.len(), self.attributes.len()),
        }
    }
}

fn attribute(declaration: &str) -> Result<(String, Domain)> {
    let (name, rest) = token(declaration, |c| c.is_whitespace() || c == '{')?;
    ensure!(!name.text.is_empty(), "the attribute has no name");
    let ty = rest.trim_start().split([' ', '\t', '[', '%']).next().unwrap_or_default();
    let kind = match ty.to_ascii_lowercase().as_str() {
        "real" | "numeric" | "integer" => Domain::Real,
        "string" => Domain::Text,
        _ if ty.starts_with('{') && rest.contains('}') => {
            let listed = &rest.trim_start()[1..];
            let by_commas = fields(listed, '}').ok().filter(|states| states.len() > 1);
            let states = by_commas.map_or_else(|| words(listed, '}'), Ok)?.into_iter();
            let states: Vec<String> =
                states.filter(|state| state.is_quoted || !state.text.is_empty()).map(|state| state.text).collect();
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
