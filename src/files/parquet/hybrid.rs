//! Parquet's encoding of small numbers, which serves for levels and for positions in a dictionary.
//!
//! ```text
//! count * 2        value                    one value, repeated
//! groups * 2 + 1   width * groups bytes     eight values a group, `width` bits each, lowest bits first
//! ```
//!
//! The library's decoder goes through a buffer of its own. This one writes each number straight to its place.

use anyhow::{Context, Result, ensure};
use bytes::Bytes;

use super::thrift::Thrift;

const CUT_SHORT: &str = "a page holds fewer values than it declares";

pub struct Hybrid {
    encoded: Bytes,
    /// At most 32.
    width: usize,
    /// Where the next header starts.
    next: usize,
    /// What is left of the current run.
    run: Run,
    left: usize,
}

#[derive(Clone, Copy)]
enum Run {
    Repeated(u32),
    /// From this bit on.
    Packed(usize),
}

impl Hybrid {
    pub fn new(encoded: Bytes, width: u8) -> Result<Self> {
        ensure!(width <= 32, "its values are damaged");
        Ok(Hybrid { encoded, width: width.into(), next: 0, run: Run::Repeated(0), left: 0 })
    }

    /// The next values of one run, up to `most` of them, and their count.
    #[inline]
    fn take(&mut self, most: usize) -> Result<(Run, usize)> {
        while self.left == 0 {
            self.start_run().context(CUT_SHORT)?;
        }
        let run = self.run;
        let count = most.min(self.left);
        self.left -= count;
        if let Run::Packed(bit) = &mut self.run {
            *bit += count * self.width;
        }
        Ok((run, count))
    }

    #[inline]
    fn start_run(&mut self) -> Option<()> {
        let mut header = Thrift { rest: self.encoded.get(self.next..)? };
        let code = u32::try_from(header.varint()?).ok()? as usize;
        let body = header.rest;
        let start = self.encoded.len() - body.len();
        if code & 1 == 0 || self.width == 0 {
            let value = body.get(..self.width.div_ceil(8))?;
            self.run = Run::Repeated(value.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte)));
            self.left = if code & 1 == 0 { code / 2 } else { code / 2 * 8 };
            self.next = start + value.len();
        } else {
            let bytes = code / 2 * self.width;
            self.run = Run::Packed(8 * start);
            // Some writers leave out the padding of the last group.
            self.left = if bytes <= body.len() { code / 2 * 8 } else { 8 * body.len() / self.width };
            self.next = start + bytes;
        }
        Some(())
    }

    /// `count` packed values from this bit on.
    #[inline]
    fn unpacked(&self, first_bit: usize, count: usize) -> impl Iterator<Item = u32> {
        let encoded = &self.encoded[..];
        let width = self.width;
        let mask = (1_u64 << width) - 1;
        (0..count).map(move |index| {
            let bit = first_bit + index * width;
            let word = match encoded.get(bit / 8..bit / 8 + 8).and_then(<[u8]>::first_chunk) {
                Some(&eight) => u64::from_le_bytes(eight),
                None => last_word(encoded, bit / 8),
            };
            (word >> (bit % 8) & mask) as u32
        })
    }

    pub fn skip(&mut self, mut count: usize) -> Result<()> {
        while count > 0 {
            count -= self.take(count)?.1;
        }
        Ok(())
    }

    /// Whether the next `count` values are all `value`, and stored as one run. It passes none of them.
    pub fn repeats(&mut self, value: u8, count: usize) -> Result<bool> {
        let (run, _) = self.take(0)?;
        Ok(matches!(run, Run::Repeated(own) if own == u32::from(value)) && self.left >= count)
    }

    /// Adds the words of the dictionary at the next `count` positions. They are unpacked first and looked up in a
    /// loop of its own, so that many lookups in a large dictionary can wait for memory at once.
    pub fn pick<Word: Clone, T: Clone>(
        &mut self,
        dictionary: &[Word],
        value: impl Fn(Word) -> T,
        mut count: usize,
        values: &mut Vec<T>,
    ) -> Result<()> {
        const MISSING: &str = "a value is missing from its dictionary";
        let mut buffer = [0; 512];
        while count > 0 {
            let (run, length) = self.take(count.min(buffer.len()))?;
            match run {
                Run::Repeated(position) => {
                    let word = dictionary.get(position as usize).context(MISSING)?;
                    values.resize(values.len() + length, value(word.clone()));
                }
                Run::Packed(bit) => {
                    let positions = &mut buffer[..length];
                    self.unpack(bit, positions);
                    let size = dictionary.len().try_into().unwrap_or(u32::MAX);
                    ensure!(positions.iter().fold(true, |all, &position| all & (position < size)), MISSING);
                    values.extend(positions.iter().map(|&position| value(dictionary[position as usize].clone())));
                }
            }
            count -= length;
        }
        Ok(())
    }

    /// Whole groups of eight go through a loop that is compiled for their width.
    fn unpack(&self, first_bit: usize, numbers: &mut [u32]) {
        let one_by_one = |start: usize, numbers: &mut [u32]| {
            let unpacked = self.unpacked(first_bit + start * self.width, numbers.len());
            numbers.iter_mut().zip(unpacked).for_each(|(slot, number)| *slot = number);
        };
        let starts_a_byte = |index: &usize| (first_bit + index * self.width).is_multiple_of(8);
        let head = (0..8).find(starts_a_byte).unwrap_or(0).min(numbers.len());
        one_by_one(0, &mut numbers[..head]);
        let packed = &self.encoded[(first_bit + head * self.width) / 8..];
        let unpack_groups = UNPACK_GROUPS.get(self.width - 1);
        let done = head + unpack_groups.map_or(0, |unpack| unpack(packed, &mut numbers[head..]));
        one_by_one(done, &mut numbers[done..]);
    }

    /// Fills `levels` with the first values. Their width must be at most 8.
    pub fn fill(mut self, mut levels: &mut [u8]) -> Result<()> {
        while !levels.is_empty() {
            let (run, length) = self.take(levels.len())?;
            let (own, rest) = levels.split_at_mut(length);
            levels = rest;
            match run {
                Run::Repeated(level) => own.fill(level as u8),
                Run::Packed(bit) => {
                    let packed = &self.encoded[bit / 8..];
                    let done = match self.width {
                        1 => look_up(&ONE_BIT, packed, own),
                        2 => look_up(&TWO_BITS, packed, own),
                        _ => 0,
                    };
                    let others = self.unpacked(bit + done * self.width, length - done);
                    own[done..].iter_mut().zip(others).for_each(|(level, other)| *level = other as u8);
                }
            }
        }
        Ok(())
    }
}

#[cold]
fn last_word(encoded: &[u8], start: usize) -> u64 {
    encoded[start..].iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

type UnpackGroups = fn(&[u8], &mut [u32]) -> usize;

macro_rules! for_widths {
    ($($width:literal)*) => { &[$(unpack_groups::<$width>),*] };
}

/// By width, from 1. Writers end a dictionary at about 1 MB, so wider positions are rare.
const UNPACK_GROUPS: &[UnpackGroups] = for_widths!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20);

/// Gives how many numbers it has unpacked. It stops before the last eight bytes, as it loads that many at a time.
fn unpack_groups<const WIDTH: usize>(packed: &[u8], numbers: &mut [u32]) -> usize {
    let mut done = 0;
    for (group, bytes) in numbers.as_chunks_mut::<8>().0.iter_mut().zip(packed.windows(WIDTH + 8).step_by(WIDTH)) {
        for (index, number) in group.iter_mut().enumerate() {
            let bit = index * WIDTH;
            let word = bytes[bit / 8..].first_chunk().copied().map_or(0, u64::from_le_bytes);
            *number = (word >> (bit % 8)) as u32 & ((1 << WIDTH) - 1);
        }
        done += 8;
    }
    done
}

/// Up to three lists deep, repetition levels have one of these widths.
static ONE_BIT: [[u8; 8]; 256] = values_of_each_byte();
static TWO_BITS: [[u8; 4]; 256] = values_of_each_byte();

const fn values_of_each_byte<const N: usize>() -> [[u8; N]; 256] {
    let width = 8 / N;
    let mut table = [[0; N]; 256];
    let mut slot = 0;
    while slot < 256 * N {
        let byte = slot / N;
        table[byte][slot % N] = (byte >> (slot % N * width) & ((1 << width) - 1)) as u8;
        slot += 1;
    }
    table
}

/// Unpacks whole bytes, and gives how many levels they held.
fn look_up<const N: usize>(table: &[[u8; N]; 256], packed: &[u8], levels: &mut [u8]) -> usize {
    let (whole, _) = levels.as_chunks_mut();
    whole.iter_mut().zip(packed).for_each(|(levels, &byte)| *levels = table[usize::from(byte)]);
    N * whole.len()
}

#[cfg(test)]
mod tests {
    use parquet::encodings::rle::RleEncoder;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::api::testing::seeded;

    #[test]
    fn a_run_and_a_packed_group_decode_as_the_format_says() {
        // Three times 2, then one group of eight two-bit levels, lowest bits first.
        let hybrid = || Hybrid::new(Bytes::from_static(&[3 << 1, 2, 1 << 1 | 1, 0b1110_0100, 0b0000_0011]), 2).unwrap();
        let mut levels = [9; 9];
        hybrid().fill(&mut levels).unwrap();
        assert_eq!(levels, [2, 2, 2, 0, 1, 2, 3, 3, 0]);
        assert!(hybrid().fill(&mut [0; 12]).is_err());
        assert!(hybrid().repeats(2, 3).unwrap());
        assert!(!hybrid().repeats(2, 4).unwrap());
        assert!(hybrid().pick(&['a', 'b', 'c'], u32::from, 6, &mut Vec::new()).is_ok());
        assert!(hybrid().pick(&['a', 'b', 'c'], u32::from, 7, &mut Vec::new()).is_err());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn it_reads_what_the_library_writes(
            width in 0..=32_u8,
            runs in vec((0..4096_u64, prop_oneof![Just(1), 1..40_usize]), 1..80),
            skipped in 0..60_usize,
        ) {
            let numbers: Vec<u64> = runs.iter().flat_map(|&(number, count)| vec![number % (1 << width); count]).collect();
            let mut encoder = RleEncoder::new(width, 1024);
            numbers.iter().for_each(|&number| encoder.put(number));
            let encoded = Bytes::from(encoder.consume());

            let skipped = skipped.min(numbers.len());
            let mut hybrid = Hybrid::new(encoded.clone(), width).unwrap();
            let mut picked = Vec::new();
            hybrid.skip(skipped).unwrap();
            hybrid.pick(&(0..4096).collect::<Vec<u32>>(), u64::from, numbers.len() - skipped, &mut picked).unwrap();
            prop_assert_eq!(&picked, &numbers[skipped..]);

            if width <= 8 {
                let mut levels = vec![0; numbers.len()];
                Hybrid::new(encoded, width).unwrap().fill(&mut levels).unwrap();
                prop_assert_eq!(levels.into_iter().map(u64::from).collect::<Vec<_>>(), numbers);
            }
        }
    }
}
