//! Slurm's node lists: `r[1-2]n[01,03-04],login`.

use anyhow::{Context, Result, ensure};

use crate::api::{limits, quoted};

/// What `sacct` prints for a job that has no nodes.
pub const NONE: &str = "None assigned";

/// Keeps order and repeats. Of several brackets in one name, the last varies fastest.
pub fn expand(list: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    if list.trim().eq_ignore_ascii_case(NONE) {
        return Ok(names);
    }
    let mut is_inside = false;
    let mut bytes = 0;
    let separates = |c: char| {
        is_inside = (is_inside || c == '[') && c != ']';
        (c == ',' || c.is_whitespace()) && !is_inside
    };
    for pattern in list.split(separates).filter(|pattern| !pattern.is_empty()) {
        let expanded = expand_pattern(pattern, limits::NODES - names.len(), limits::NODE_LIST_BYTES - bytes);
        let expanded = expanded.with_context(|| format!("bad node list {}", quoted(list)))?;
        bytes += expanded.iter().map(String::len).sum::<usize>();
        names.extend(expanded);
    }
    Ok(names)
}

fn expand_pattern(pattern: &str, most_names: usize, most_bytes: usize) -> Result<Vec<String>> {
    let mut pieces = pattern.split('[');
    let mut names = vec![pieces.next().unwrap_or_default().to_owned()];
    ensure!(!names[0].contains(']'), "a bracket is closed but not opened");
    let pieces = pieces.map(|piece| {
        let (bracket, after) =
            piece.split_once(']').filter(|(_, after)| !after.contains(']')).context("unbalanced brackets")?;
        Ok((ranges(bracket)?, after))
    });
    let pieces = pieces.collect::<Result<Vec<_>>>()?;
    // Both limits are checked before anything is built.
    let count = pieces.iter().fold(1_usize, |count, (ranges, _)| count.saturating_mul(size(ranges)));
    ensure!(count <= most_names, "it expands past the limit of {} names", limits::NODES);
    let longest = names[0].len()
        + pieces
            .iter()
            .map(|(ranges, after)| after.len() + ranges.iter().map(Numbering::digits).max().unwrap_or(0))
            .sum::<usize>();
    ensure!(count * longest <= most_bytes, "it expands past the limit of {} MiB", limits::NODE_LIST_BYTES >> 20);
    for (ranges, after) in pieces {
        let numbers = ranges.iter().flat_map(|&Numbering { first, last, width }| {
            (first..=last).map(move |number| format!("{number:0width$}{after}"))
        });
        match &numbers.collect::<Vec<_>>()[..] {
            [only] => names.iter_mut().for_each(|name| name.push_str(only)),
            endings => {
                names =
                    names.iter().flat_map(|name| endings.iter().map(move |ending| format!("{name}{ending}"))).collect()
            }
        }
    }
    Ok(names)
}

struct Numbering {
    first: u64,
    last: u64,
    /// The digits of the lower bound as written.
    width: usize,
}

impl Numbering {
    fn digits(&self) -> usize {
        self.width.max(self.last.to_string().len())
    }
}

/// The numbers and inclusive ranges within a bracket.
fn ranges(bracket: &str) -> Result<Vec<Numbering>> {
    let number = |text: &str| {
        text.parse().ok().filter(|_| text.len() <= 20).with_context(|| format!("{} is not a number", quoted(text)))
    };
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let range = Numbering { first: number(first)?, last: number(last)?, width: first.len() };
        ensure!(range.first <= range.last, "the range {text} is descending");
        Ok(range)
    };
    bracket.split(',').map(str::trim).map(range).collect()
}

fn size(ranges: &[Numbering]) -> usize {
    ranges
        .iter()
        .fold(0, |size: usize, range| size.saturating_add((range.last - range.first) as usize).saturating_add(1))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::api::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_list_gives_the_names_that_it_was_written_from(
            patterns in vec(("[a-z]{1,3}", vec((0..120_u64, 0..4_u64), 1..4), 1..4_usize, "[, \n]{1,2}"), 1..4),
        ) {
            let mut list = String::new();
            let mut names = Vec::new();
            for (prefix, ranges, width, separator) in patterns {
                let written: Vec<_> = ranges.iter().map(|(first, more)| format!("{first:0width$}-{:0width$}", first + more)).collect();
                list += &format!("{prefix}[{}]{separator}", written.join(","));
                for (first, more) in ranges {
                    names.extend((first..=first + more).map(|number| format!("{prefix}{number:0width$}")));
                }
            }
            prop_assert_eq!(expand(&list).unwrap(), names);
        }
    }
}
