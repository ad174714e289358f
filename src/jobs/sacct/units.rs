//! The forms in which `sacct` prints times, durations, sizes and counts. An outer `None` means a malformed value.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Seconds since 1970, from `2025-09-12T14:06:12` in `zone`, from the same with an offset, or from the seconds themselves.
/// It gives the earlier and the later reading, which differ only in the hour that is repeated when the clocks go back.
pub fn time(text: &str, zone: &TimeZone) -> Option<Option<[f64; 2]>> {
    if text.len() == "2025-09-12T14:06:12".len() && text.as_bytes()[4] == b'-' {
        let local = zone.to_ambiguous_timestamp(text.parse::<DateTime>().ok()?);
        let first = local.compatible().ok()?;
        let last = if local.is_ambiguous() { local.later().ok()? } else { first };
        return Some(Some([first, last].map(|moment| moment.as_second() as f64)));
    }
    if is_one_of(text, &["Unknown", "None"]) {
        return Some(None);
    }
    let with_offset = || text.parse::<Timestamp>().ok().map(|moment| moment.as_second() as f64);
    text.parse::<u32>().ok().map(f64::from).or_else(with_offset).map(|seconds| Some([seconds; 2]))
}

pub fn is_unset(text: &str) -> bool {
    is_one_of(text, &["UNLIMITED", "Partition_Limit", "INVALID", "Unknown"])
}

/// Seconds, from `[D-]HH:MM:SS` or `MM:SS.mmm`.
pub fn duration(text: &str) -> Option<Option<f64>> {
    if is_unset(text) {
        return Some(None);
    }
    let whole = |digits: &str| digits.parse::<u32>().ok().map(f64::from);
    let (days, clock) = text.split_once('-').unwrap_or(("0", text));
    let mut parts = clock.rsplitn(3, ':');
    let seconds: f64 = parts.next()?.parse().ok().filter(|seconds| (0.0..61.0).contains(seconds))?;
    let minutes = whole(parts.next()?)?;
    let hours = whole(parts.next().unwrap_or("0"))?;
    Some(Some(((whole(days)? * 24.0 + hours) * 60.0 + minutes) * 60.0 + seconds))
}

/// Seconds, from a whole number of `unit` seconds.
pub fn raw_duration(text: &str, unit: f64) -> Option<Option<f64>> {
    if is_unset(text) { Some(None) } else { Some(Some(text.parse::<u64>().ok()? as f64 * unit)) }
}

/// A number with an optional K, M, G, T or P, which are powers of 1024. Slurm also prints large counts this way.
pub fn size(text: &str) -> Option<Option<f64>> {
    let power = "KMGTP".find(text.chars().last()?.to_ascii_uppercase());
    let number: f64 = text[..text.len() - usize::from(power.is_some())].parse().ok()?;
    let size = number * power.map_or(1, |power| 1024_u64 << (10 * power)) as f64;
    (0.0..9e18).contains(&size).then_some(Some(size))
}

/// The count of one resource in a list such as `cpu=32,mem=128G,node=1`.
pub fn resource(list: &str, name: &str) -> Option<Option<f64>> {
    let count =
        list.split(',').find_map(|entry| entry.split_once('=').filter(|(key, _)| key.eq_ignore_ascii_case(name)));
    count.map_or(Some(None), |(_, count)| size(count))
}
