//! A result file as blocks of lines, and a line as a label with its `key=value` pairs or its numbers.

use std::ops::Range;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::api::quoted;
use crate::files::{Lines, Storage, decimal, file_name};

/// The lines that one run wrote to one file. The first starts with `Config`.
#[derive(Default)]
pub struct Block {
    pub file: String,
    /// The number of its first line.
    pub line: usize,
    text: String,
    /// Each line's number in the file, and where it ends in `text`.
    lines: Vec<(usize, usize)>,
    /// Why the block cannot be trusted, whatever it says.
    damage: Option<String>,
}

pub trait Parser: Clone {
    fn read(&mut self, line: Line) -> Result<()>;
}

/// The `key=value` lines that began the last block, and a parser that has read them. Repetitions repeat those lines.
pub type Known<P> = Option<(String, P)>;

impl Block {
    /// Gives each line to a new parser, and names the line in its error.
    pub fn parse<P: Parser>(&self, known: &mut Known<P>, new: impl FnOnce() -> P) -> Result<P> {
        if let Some(damage) = &self.damage {
            bail!("{damage}");
        }
        let start_of = |index: usize| index.checked_sub(1).map_or(0, |before| self.lines[before].1);
        let line = |index: usize| &self.text[start_of(index)..self.lines[index].1 - 1];
        let read = |parser: &mut P, mut lines: Range<usize>| {
            lines.try_for_each(|index| {
                parser.read(Line::new(line(index))).with_context(|| format!("line {}", self.lines[index].0))
            })
        };
        let settings = (0..self.lines.len()).take_while(|&index| line(index).contains('=')).count();
        let text = &self.text[..start_of(settings)];
        let mut parser = match known {
            Some((same, parser)) if same == text => parser.clone(),
            _ => {
                let mut parser = new();
                read(&mut parser, 0..settings)?;
                known.insert((text.into(), parser)).1.clone()
            }
        };
        read(&mut parser, settings..self.lines.len())?;
        Ok(parser)
    }

    pub fn place(&self) -> String {
        format!("the block at line {}", self.line)
    }
}

pub struct Blocks {
    lines: Lines,
    /// Whether `lines` is on the first line of a block.
    has_next: bool,
    block: Block,
}

impl Blocks {
    pub fn open(storage: &Storage, path: &str) -> Result<Self> {
        Blocks::new(Lines::open(storage, path)?, path)
    }

    /// Before the first block again.
    pub fn reopened(self, storage: &Storage, path: &str) -> Result<Self> {
        self.lines.rewound().map_or_else(|| Blocks::open(storage, path), |lines| Blocks::new(lines, path))
    }

    /// Passes over up to `most` blocks, and gives their number.
    pub fn pass(&mut self, most: usize) -> Result<usize> {
        let mut passed = 0;
        while self.has_next && passed < most {
            self.has_next = self.lines.advance()?;
            passed += usize::from(!self.has_next || starts_block(&self.lines));
        }
        Ok(passed)
    }

    fn new(mut lines: Lines, path: &str) -> Result<Self> {
        skip_title(&mut lines)?;
        Ok(Blocks { lines, has_next: true, block: Block { file: file_name(path).into(), ..Block::default() } })
    }

    pub fn next(&mut self) -> Result<Option<&Block>> {
        if !std::mem::take(&mut self.has_next) {
            return Ok(None);
        }
        let block = &mut self.block;
        let lines = &mut self.lines;
        block.text.clear();
        block.lines.clear();
        block.damage = None;
        block.line = lines.number();
        while !self.has_next {
            match lines.text().and_then(|text| if lines.is_terminated() { Ok(text) } else { whole(text) }) {
                Ok(text) if text.starts_with('#') => {}
                Ok(text) => {
                    block.text.push_str(text);
                    block.text.push('\n');
                    block.lines.push((lines.number(), block.text.len()));
                }
                Err(error) => block.damage = Some(format!("line {}: {error}", lines.number())),
            }
            if !lines.advance()? {
                break;
            }
            self.has_next = starts_block(lines);
        }
        Ok(Some(block))
    }
}

/// Moves to the first block. A title may precede it. Results may not: they would belong to no run.
fn skip_title(lines: &mut Lines) -> Result<()> {
    while lines.advance()? {
        if starts_block(lines) {
            return Ok(());
        }
        let number = lines.number();
        let line = Line::new(lines.text().with_context(|| format!("line {number}"))?);
        ensure!(!line.is_result(), "line {number} holds results, but no 'Config' line comes before it");
    }
    bail!("the file is empty or not Proteo's: no line starts with 'Config'")
}

/// Proteo prints six decimals, so fewer on a last line without a line end mean that it was cut mid-number.
fn whole(line: &str) -> Result<&str> {
    let last = line.rsplit([' ', '\t']).next().unwrap_or_default();
    let is_cut = Line::new(line).is_timing()
        && !last.ends_with(':')
        && last.split_once('.').is_none_or(|(_, decimals)| decimals.len() < 6);
    ensure!(!is_cut, "the file is cut short within the number {}", quoted(last));
    Ok(line)
}

fn starts_block(lines: &Lines) -> bool {
    let line = lines.bytes();
    let starts_with = |start: &[u8]| {
        // A file that is being written may end within these words.
        let length = if lines.is_terminated() { start.len() } else { start.len().min(line.len()) };
        line.get(..length).is_some_and(|own| own.eq_ignore_ascii_case(&start[..length]))
    };
    matches!(line.first(), Some(b'C' | b'c')) && (starts_with(b"Config:") || starts_with(b"Config loaded"))
}

/// `Stage 3: PT=0, bytes=8` has the label `Stage`, the index `3` and two pairs. Labels and keys match in any case.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub label: &'a str,
    index: &'a str,
    rest: &'a str,
}

impl<'a> Line<'a> {
    fn new(text: &'a str) -> Self {
        let (head, rest) = cut(text, |byte| byte == b':');
        let (label, index) = cut(head, |byte| byte.is_ascii_whitespace());
        Line { label, index, rest }
    }

    pub fn is(&self, label: &str) -> bool {
        self.label.eq_ignore_ascii_case(label)
    }

    fn is_timing(&self) -> bool {
        self.label.starts_with("T_") || self.label.starts_with("t_")
    }

    fn is_result(&self) -> bool {
        self.is_timing() || ["Stage", "Group", "Phase"].iter().any(|label| self.is(label) && self.rest.contains('='))
    }

    pub fn index(&self) -> Result<usize> {
        parse(self.index).with_context(|| format!("after {}", self.label))
    }

    /// Fails unless this is entry `expected` of its kind.
    pub fn expect_index(&self, expected: usize) -> Result<()> {
        ensure!(self.index()? == expected, "expected {0} {expected}, found {0} {1}", self.label, self.index);
        Ok(())
    }

    /// The single value after the colon.
    pub fn value<T: FromStr>(&self) -> Result<T> {
        parse(self.rest).with_context(|| self.label.to_owned())
    }

    pub fn numbers(&self) -> Result<Vec<f64>> {
        let mut numbers = Vec::with_capacity(self.rest.len() / "0.000000 ".len() + 1);
        let mut rest = self.rest.as_bytes();
        while !rest.is_empty() {
            numbers.push(match decimal::take(&mut rest) {
                Some(number) => number,
                None => parse(&decimal::take_word(&mut rest)).with_context(|| self.label.to_owned())?,
            });
            rest = rest.trim_ascii_start();
        }
        Ok(numbers)
    }

    pub fn pairs(&self) -> Result<Pairs<'a>> {
        let mut pairs = Pairs(Vec::with_capacity(10));
        let mut rest = self.rest;
        while !rest.is_empty() {
            let pair;
            (pair, rest) = cut(rest, |byte| byte == b',');
            ensure!(pair.contains('='), "expected key=value, found {}", quoted(pair));
            let (key, value) = cut(pair, |byte| byte == b'=');
            ensure!(pairs.position(key).is_none(), "{} is given twice", quoted(key));
            ensure!(pairs.0.len() < 100, "more keys than Proteo writes");
            pairs.0.push((key, value));
        }
        Ok(pairs)
    }

    pub fn unexpected(&self) -> anyhow::Error {
        anyhow!("unexpected or repeated line {}", quoted(self.label))
    }
}

/// The trimmed text before and after the first ASCII byte that matches.
fn cut(text: &str, is_separator: impl Fn(u8) -> bool) -> (&str, &str) {
    match text.bytes().position(is_separator) {
        Some(at) => (text[..at].trim_ascii(), text[at + 1..].trim_ascii()),
        None => (text.trim_ascii(), ""),
    }
}

fn parse<T: FromStr>(text: &str) -> Result<T> {
    text.parse().map_err(|_| anyhow!("{} is not a valid number here, or is past the limit", quoted(text)))
}

pub struct Pairs<'a>(Vec<(&'a str, &'a str)>);

impl Pairs<'_> {
    pub fn position(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|(known, _)| known.eq_ignore_ascii_case(key))
    }

    pub fn has(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    pub fn optional<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        self.position(key).map(|index| parse(self.0[index].1).with_context(|| key.to_owned())).transpose()
    }

    pub fn get<T: FromStr>(&self, key: &str) -> Result<T> {
        self.optional(key)?.with_context(|| format!("the key {key} is missing"))
    }

    /// A declared count. It is checked against the lines that follow, and nothing is allocated by it.
    pub fn count(&self, key: &str, limit: usize) -> Result<usize> {
        let count: i128 = self.get(key)?;
        ensure!((0..=limit as i128).contains(&count), "{key}={count} is outside the limits of 0 to {limit}");
        Ok(count as usize)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::api::testing::seeded;

    #[test]
    fn a_line_has_a_label_an_index_and_pairs_in_any_case() {
        let line = Line::new("STAGE 3 : pt=7,  Bytes = 1024");
        assert!(line.is("Stage"));
        assert_eq!(line.index().unwrap(), 3);
        let pairs = line.pairs().unwrap();
        assert_eq!((pairs.get::<i32>("PT").unwrap(), pairs.get::<i64>("bytes").unwrap()), (7, 1024));
        assert_eq!(pairs.optional::<f64>("T_stage").unwrap(), None);
    }

    #[test]
    fn a_key_given_twice_is_refused() {
        let error = Line::new("Group 0: Procs=2, procs=4").pairs().err().unwrap();
        assert!(error.to_string().ends_with("is given twice"), "{error}");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn numbers_are_those_of_the_standard_parser(words in vec(r"-?[0-9]{1,20}(\.[0-9]{0,20})?(e-?[0-9])?", 0..20), gap in "[ \t]{1,3}") {
            let expected: Vec<f64> = words.iter().map(|word| word.parse().unwrap()).collect();
            prop_assert_eq!(Line::new(&format!("T_iter: {}", words.join(&gap))).numbers().unwrap(), expected);
        }

        #[test]
        fn a_number_with_a_tail_is_refused(tail in "[,;x_]{1,3}[0-9]?") {
            let text = format!("T_iter: 0.500000 0.250000{tail} 1.000000");
            prop_assert!(Line::new(&text).numbers().is_err());
        }
    }
}
