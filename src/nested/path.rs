//! The text of a path, such as `audits.*.details.{names,sizes}`.

use anyhow::{Context, Result, bail, ensure};

#[derive(Debug, PartialEq)]
pub enum PathStep {
    Name(String),
    /// `*`
    Keys,
    /// `{a,b}`, or `{*}` if there are no names.
    Siblings(Vec<String>),
}

const SIGNS: [char; 6] = ['.', '{', '}', ',', '*', '"'];

pub fn parse(path: &str) -> Result<Vec<PathStep>> {
    let mut steps = Vec::new();
    let mut rest = path.trim();
    while !rest.is_empty() {
        ensure!(!matches!(steps.last(), Some(PathStep::Siblings(_))), "braces must be its last step");
        if !steps.is_empty() {
            ensure!(
                take(&mut rest, '.'),
                "expected a dot before {rest}; a name with a space or a sign goes in double quotes"
            );
        }
        steps.push(if take(&mut rest, '*') {
            PathStep::Keys
        } else if take(&mut rest, '{') {
            PathStep::Siblings(siblings(&mut rest)?)
        } else {
            PathStep::Name(name(&mut rest)?)
        });
    }
    Ok(steps)
}

/// Moves past the sign if it comes next.
fn take(rest: &mut &str, sign: char) -> bool {
    let Some(after) = rest.trim_start().strip_prefix(sign) else { return false };
    *rest = after.trim_start();
    true
}

fn siblings(rest: &mut &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    if !take(rest, '*') {
        names.push(name(rest)?);
        while take(rest, ',') {
            names.push(name(rest)?);
        }
    }
    ensure!(take(rest, '}'), "a brace is not closed");
    Ok(names)
}

/// Within double quotes, two of them stand for one.
fn name(rest: &mut &str) -> Result<String> {
    if !rest.starts_with('"') {
        let end = rest.find(|sign: char| SIGNS.contains(&sign) || sign.is_whitespace()).unwrap_or(rest.len());
        if end == 0 {
            bail!("expected a name {}", if rest.is_empty() { "at its end".into() } else { format!("before {rest}") });
        }
        let (name, after) = rest.split_at(end);
        *rest = after;
        return Ok(name.to_owned());
    }
    let mut parts = Vec::new();
    while let Some(inside) = rest.strip_prefix('"') {
        let (part, after) = inside.split_once('"').context("a double quote is not closed")?;
        parts.push(part);
        *rest = after;
    }
    Ok(parts.join("\""))
}

/// A name as a path must write it.
pub fn written(name: &str) -> String {
    let needs_quotes = name.is_empty() || name.contains(|sign: char| SIGNS.contains(&sign) || sign.is_whitespace());
    if needs_quotes { format!("\"{}\"", name.replace('"', "\"\"")) } else { name.to_owned() }
}

/// A path with one more step.
pub fn extended(path: &str, step: &str) -> String {
    if path.is_empty() { step.to_owned() } else { format!("{path}.{step}") }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::api::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_name_reads_back_as_it_was_written(first in "[a .{},*\"]{0,5}", second in "[b .{},*\"]{0,5}") {
            let path = format!("{0}.*.{{{0}, {1}}}", written(&first), written(&second));
            let steps = [PathStep::Name(first.clone()), PathStep::Keys, PathStep::Siblings(vec![first, second])];
            prop_assert_eq!(parse(&path).unwrap(), steps);
        }
    }
}
