//! A user's SQL expression, such as a condition or a metric, as part of one of our queries.

use super::quote;

/// The commonest words of an expression that name no column.
const KEYWORDS: [&str; 16] = [
    "true", "false", "null", "and", "or", "not", "is", "in", "like", "ilike", "between", "case", "when", "then",
    "else", "end",
];

/// In brackets, which a comment at its end cannot swallow.
pub fn bracketed(expression: &str) -> String {
    format!("({expression}\n)")
}

/// The words outside its quoted texts that may name a column, each with what follows it.
pub fn names(expression: &str) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    let mut rest = expression;
    while let Some(first) = rest.chars().next() {
        let is_in_word = |sign: char| sign.is_alphanumeric() || sign == '_';
        let length = match first {
            '\'' | '"' => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
            _ if is_in_word(first) => rest.find(|sign| !is_in_word(sign)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        let is_name = first == '"' || (is_in_word(first) && !first.is_numeric());
        if is_name && !after.trim_start().starts_with('(') && !token.trim_matches('"').is_empty() {
            found.push((token.trim_matches('"'), after));
        }
        rest = after;
    }
    found
}

/// Further columns for a `SELECT *`, by which a name that is no column fails with the list of those that are. DuckDB's
/// own error would show a few of our keys. A real column of the same name comes first, and DuckDB drops one that
/// is unused.
pub fn stand_ins(option: &str, expression: &str, columns: &[String], more: &str) -> String {
    let mut sql = String::new();
    for (name, after) in names(expression) {
        if columns.iter().map(String::as_str).chain(KEYWORDS).any(|known| known.eq_ignore_ascii_case(name)) {
            continue;
        }
        // It must have a type that the rest of the expression takes.
        let ty = match operand(after).chars().next() {
            Some('\'') => "VARCHAR",
            Some('[') => "DOUBLE[]",
            _ => "DOUBLE",
        };
        let message = format!("{option}: there is no column {name}. The columns are {}{more}", columns.join(", "));
        sql += &format!(", error({})::{ty} AS {}", quote::text(&message), quote::name(name));
    }
    sql
}

/// What follows a comparison such as `>=`, `NOT LIKE` or `IN (`.
fn operand(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|sign: char| sign.is_whitespace() || "=<>!(".contains(sign));
        let word = text.split(|sign: char| !sign.is_alphabetic()).next().unwrap_or_default();
        if !["not", "like", "ilike", "in", "between"].iter().any(|known| known.eq_ignore_ascii_case(word)) {
            return text;
        }
        text = &text[word.len()..];
    }
}
