//! The offsets of nested lists, from Parquet's repetition and definition levels.
//!
//! Each entry has both. The repetition level is how many lists the entry continues: 0 starts a row, 1 a group, 2 an
//! iteration, 3 a further stage. The definition level says how much of the path to it exists, so an entry can also
//! stand for a list that is empty or NULL.
//!
//! ```text
//! T_iter        [[a, b], [c]]   [[], [d]]
//! repetition      0  2    1       0    1
//! offsets[1]      0       2       3    3   4
//! offsets[0]     0               2         4
//! ```

use parquet::basic::Repetition;
use parquet::schema::types::Type as Node;

use super::columnar::Columnar;
use super::levels;

/// What the definition levels of a column mean.
#[derive(Clone)]
pub struct Nesting {
    /// Per list, outermost first: the lowest level at which it has an element. One lower, it is empty; below that, NULL.
    filled: Vec<u8>,
    /// The level of a value that is not NULL.
    pub present: u8,
}

impl Nesting {
    /// Fits two- and three-level lists alike. `None` if these names lead elsewhere, as where two fields have one name.
    pub fn of(root: &Node, path: &[String], leaf: &Node) -> Option<Self> {
        let mut node = root;
        let mut nesting = Nesting { filled: Vec::new(), present: 0 };
        for name in path {
            let fields = if node.is_group() { node.get_fields() } else { &[] };
            node = fields.iter().find(|field| field.name() == name)?;
            let repetition = node.get_basic_info().repetition();
            nesting.present += u8::from(repetition != Repetition::REQUIRED);
            if repetition == Repetition::REPEATED {
                nesting.filled.push(nesting.present);
            }
        }
        std::ptr::eq(node, leaf).then_some(nesting)
    }

    pub fn depth(&self) -> usize {
        self.filled.len()
    }
}

/// A column whose entries are being added. Until `finish`, the offsets lack their last.
pub struct Growing<'a> {
    nesting: &'a Nesting,
    column: Columnar,
    pub items: u32,
}

impl<'a> Growing<'a> {
    pub fn new(nesting: &'a Nesting) -> Self {
        let lists = |count| vec![Vec::new(); count];
        Growing {
            nesting,
            column: Columnar {
                offsets: lists(nesting.depth()),
                nulls: lists(nesting.depth() + 1),
                ..Columnar::default()
            },
            items: 0,
        }
    }

    pub fn extend(&mut self, repetition: &[u8], definition: &[u8]) {
        /// Fewer entries than this are quicker one by one.
        const FEW: usize = 16;
        let mut done = 0;
        while done < definition.len() {
            let plain = done + levels::leading(&definition[done..], self.nesting.present);
            let end = definition.len().min(plain + FEW);
            self.extend_with_values(&repetition[done..plain]);
            (plain..end).for_each(|entry| self.push(repetition[entry], definition[entry]));
            done = end;
        }
    }

    /// Where every entry has a value, the innermost lists start at the entries below the highest level. The lists
    /// around them start at those of these that are below the next, and so on.
    pub fn extend_with_values(&mut self, repetition: &[u8]) {
        let mut base = self.items;
        let mut sieved = None::<Vec<u8>>;
        self.items += repetition.len() as u32;
        for (level, offsets) in self.column.offsets.iter_mut().enumerate().rev() {
            let before = offsets.len();
            let levels = sieved.as_deref().unwrap_or(repetition);
            levels::positions_below(levels, level as u8 + 1, base, offsets);
            if level > 0 {
                sieved = Some(offsets[before..].iter().map(|&position| levels[(position - base) as usize]).collect());
            }
            base = before as u32;
        }
    }

    fn push(&mut self, repetition: u8, definition: u8) {
        let Columnar { offsets, nulls, .. } = &mut self.column;
        for level in usize::from(repetition)..offsets.len() {
            let start = offsets.get(level + 1).map_or(self.items, |inner| inner.len() as u32);
            offsets[level].push(start);
            if definition + 1 < self.nesting.filled[level] {
                nulls[level].push(offsets[level].len() as u32 - 1);
            }
            if definition < self.nesting.filled[level] {
                return;
            }
        }
        if definition != self.nesting.present {
            nulls[offsets.len()].push(self.items);
        }
        self.items += 1;
    }

    /// `None` if an entry went on with a list that had not begun, or that is NULL.
    pub fn finish(mut self) -> Option<Columnar> {
        let mut end = self.items;
        for (offsets, nulls) in self.column.offsets.iter_mut().zip(&self.column.nulls).rev() {
            offsets.push(end);
            end = offsets.len() as u32 - 1;
            (offsets[0] == 0 && nulls.iter().all(|&list| offsets[list as usize] == offsets[list as usize + 1]))
                .then_some(())?;
        }
        Some(self.column)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::api::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        /// Each row is the lengths of its groups, in a column where everything may be NULL.
        #[test]
        fn levels_give_back_the_lists_that_they_were_made_from(rows in vec(vec(0..90_u32, 0..4), 1..12), cut in 0..300_usize) {
            let mut entries = Vec::new();
            for groups in &rows {
                if groups.is_empty() { entries.push((0, 1)); }
                for (group, &length) in groups.iter().enumerate() {
                    entries.push((u8::from(group > 0), if length == 0 { 3 } else { 5 }));
                    entries.extend((1..length).map(|_| (2, 5)));
                }
            }
            let nesting = Nesting { filled: vec![2, 4], present: 5 };
            let ((repetition, definition), mut growing): ((Vec<u8>, Vec<u8>), _) = (entries.into_iter().unzip(), Growing::new(&nesting));
            let cut = cut.min(repetition.len());
            growing.extend(&repetition[..cut], &definition[..cut]);
            growing.extend(&repetition[cut..], &definition[cut..]);
            let lengths = |offsets: &Vec<u32>| offsets.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>();
            let found: Vec<_> = growing.finish().unwrap().offsets.iter().map(lengths).collect();
            prop_assert_eq!(found, [rows.iter().map(|groups| groups.len() as u32).collect(), rows.concat()]);
        }
    }
}
