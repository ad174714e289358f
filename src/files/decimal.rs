//! Plain decimals, which are nearly all of a result file or a job log.

/// Takes a number such as `-12.345600` that ends at white space, finding its end and its value in one pass.
/// Anything else is left for `str::parse`.
///
/// Up to 15 digits and their power of ten are exact as doubles, so the one division rounds as `str::parse` does.
#[inline]
pub fn take(rest: &mut &[u8]) -> Option<f64> {
    const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let (sign, mut text) = rest.strip_prefix(b"-").map_or((1.0, *rest), |unsigned| (-1.0, unsigned));
    let mut digits = 0_i64;
    let mut take_digits = |text: &mut &[u8]| {
        let length = text.len();
        while let [digit @ b'0'..=b'9', more @ ..] = *text {
            digits = digits.wrapping_mul(10).wrapping_add((digit - b'0').into());
            *text = more;
        }
        length - text.len()
    };
    let whole = take_digits(&mut text);
    let mut decimals = 0;
    if let [b'.', fraction @ ..] = text {
        text = fraction;
        decimals = take_digits(&mut text);
    }
    if !(1..POWERS.len()).contains(&(whole + decimals)) || !text.first().is_none_or(u8::is_ascii_whitespace) {
        return None;
    }
    *rest = text;
    Some(sign * if decimals == 0 { digits as f64 } else { digits as f64 / POWERS[decimals] })
}

/// Takes whatever comes before the next white space.
pub fn take_word<'a>(rest: &mut &'a [u8]) -> std::borrow::Cow<'a, str> {
    let word;
    (word, *rest) = rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
    String::from_utf8_lossy(word)
}
