//! How many blocks the files of a set hold, and how many they should.

use super::names::SetName;
use crate::files::file_name;

/// A group file that can be opened.
pub struct Counted<'a> {
    pub group: usize,
    pub path: &'a str,
    /// The blocks that it holds, and those that the Global file calls for.
    pub count: usize,
    pub expected: usize,
}

pub struct Counts<'a> {
    pub global: &'a str,
    pub runs: usize,
    pub files: Vec<Counted<'a>>,
    /// Each group has one file, which all runs share. Only then can blocks be paired in another way than in order.
    pub is_regular: bool,
}

impl Counts<'_> {
    pub fn is_uneven(&self) -> bool {
        self.files.iter().any(|file| file.count != file.expected)
    }

    /// Such as `R5`.
    pub fn id(&self) -> &str {
        SetName::of(self.global).map_or("R0", |name| file_name(name.prefix))
    }
}
