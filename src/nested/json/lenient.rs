//! What `read_json` takes and the parser does not: `nan` and `inf` as C prints them, and a comma before a bracket.

use crate::files::scan::json_records::end_of_string;

/// The same record as the parser needs it, on the same lines.
pub fn standardised(mut rest: &[u8]) -> Vec<u8> {
    let mut standard = Vec::with_capacity(rest.len());
    while let Some(&first) = rest.first() {
        let length = match first {
            b'"' => end_of_string(rest).unwrap_or(rest.len()),
            _ => rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count().max(1),
        };
        let (token, after) = rest.split_at(length);
        let is_word = |word: &str| token.eq_ignore_ascii_case(word.as_bytes());
        if is_word("nan") {
            standard.pop_if(|sign| *sign == b'-');
            standard.extend(b"NaN");
        } else if is_word("inf") || is_word("infinity") {
            standard.extend(b"Infinity");
        } else if first != b',' || !matches!(after.trim_ascii_start().first(), Some(b']' | b'}')) {
            standard.extend(token);
        }
        rest = after;
    }
    standard
}
