//! A page's levels: decoding them, and searching them many at a time. `nesting` says what they mean.

use anyhow::{Context, Result, ensure};
use bytes::Bytes;

use super::hybrid::Hybrid;

/// Levels from 0 to `highest`.
pub fn decoder(encoded: Bytes, highest: u8) -> Result<Hybrid> {
    Hybrid::new(encoded, (u8::BITS - highest.leading_zeros()) as u8)
}

/// Makes `levels` hold `count` of them.
pub fn decode(encoded: Bytes, highest: u8, count: usize, levels: &mut Vec<u8>) -> Result<()> {
    levels.resize(count, 0);
    if highest > 0 {
        decoder(encoded, highest)?.fill(levels).context("its levels are cut short")?;
        ensure!(levels.iter().fold(0, |most, &level| level.max(most)) <= highest, "its levels are damaged");
    }
    Ok(())
}

/// Takes the levels from the start of a version 1 page, where their length stands before them.
pub fn split_off(content: &mut Bytes, highest: u8) -> Result<Bytes> {
    if highest == 0 {
        return Ok(Bytes::new());
    }
    let length = content.first_chunk().map(|length| 4 + u32::from_le_bytes(*length) as usize);
    Ok(content
        .split_to(length.filter(|&length| length <= content.len()).context("its levels are cut short")?)
        .slice(4..))
}

pub fn count(levels: &[u8], level: u8) -> usize {
    memchr::memchr_iter(level, levels).count()
}

/// How many levels come before the `rows` + 1-th that starts a row, and how many rows start among them.
pub fn take_rows(repetition: &[u8], rows: usize) -> (usize, usize) {
    let mut length = 0;
    let mut started = 0;
    for stretch in repetition.chunks(512) {
        let starts = count(stretch, 0);
        if started + starts > rows {
            return (length + memchr::memchr_iter(0, stretch).nth(rows - started).unwrap_or(0), rows);
        }
        length += stretch.len();
        started += starts;
    }
    (length, started)
}

/// How many of the first levels equal `level`. Whole stretches are tested without branching.
pub fn leading(levels: &[u8], level: u8) -> usize {
    let is_even = |stretch: &&[u8; 32]| stretch.iter().fold(0, |odd, other| odd | (other ^ level)) == 0;
    let skipped = 32 * levels.as_chunks().0.iter().take_while(is_even).count();
    skipped + levels[skipped..].iter().take_while(|&&other| other == level).count()
}

/// Adds `base` plus the position of each level below `limit`. All levels must be below 128.
pub fn positions_below(levels: &[u8], limit: u8, base: u32, positions: &mut Vec<u32>) {
    const ONES: u64 = u64::MAX / 255;
    // Subtracting from a byte with its top bit set clears that bit if the rest is smaller. The product gathers the bits.
    let below = |eight: &[u8; 8]| {
        let tops = !((u64::from_le_bytes(*eight) | (ONES << 7)) - ONES * u64::from(limit)) & (ONES << 7);
        (tops >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
    };
    let (stretches, rest) = levels.as_chunks::<64>();
    let mut base = base;
    for stretch in stretches {
        // In long lists, most stretches have none.
        if stretch.iter().fold(u8::MAX, |least, &level| level.min(least)) >= limit {
            base += 64;
            continue;
        }
        let mut bits =
            stretch.as_chunks().0.iter().enumerate().fold(0, |bits, (index, eight)| bits | below(eight) << (8 * index));
        positions.extend((0..bits.count_ones()).map(|_| {
            let position = base + bits.trailing_zeros();
            bits &= bits - 1;
            position
        }));
        base += 64;
    }
    positions.extend((base..).zip(rest).filter(|(_, level)| **level < limit).map(|(position, _)| position));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::api::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_searches_agree_with_plain_loops(levels in prop::collection::vec(0..4_u8, 0..1500), limit in 0..5_u8, rows in 0..400_usize) {
            let mut found = Vec::new();
            positions_below(&levels, limit, 7, &mut found);
            prop_assert_eq!(found, (0..levels.len()).filter(|&at| levels[at] < limit).map(|at| at as u32 + 7).collect::<Vec<_>>());
            let starts: Vec<usize> = (0..levels.len()).filter(|&at| levels[at] == 0).collect();
            prop_assert_eq!(take_rows(&levels, rows), (starts.get(rows).copied().unwrap_or(levels.len()), rows.min(starts.len())));
            prop_assert_eq!(leading(&[vec![9; rows], levels].concat(), 9), rows);
        }
    }
}
