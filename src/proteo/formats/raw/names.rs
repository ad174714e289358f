//! The names of result files.

use std::collections::BTreeMap;

use crate::files::{COMPRESSED_ENDINGS, extension, file_name};

const GLOBAL: &str = "_Global.out";

pub struct SetName<'a> {
    /// The path up to and with `R<id>`.
    pub prefix: &'a str,
    /// What follows, without the ending of a compression.
    rest: &'a str,
    compression: &'a str,
}

impl<'a> SetName<'a> {
    pub fn of(path: &'a str) -> Option<Self> {
        let plain = extension(path).0;
        let id = file_name(plain).strip_prefix(['R', 'r'])?;
        let rest = id.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
        (rest.len() < id.len()).then(|| SetName {
            prefix: &plain[..plain.len() - rest.len()],
            rest,
            compression: &path[plain.len()..],
        })
    }

    pub fn id(&self) -> Option<i64> {
        file_name(self.prefix)[1..].parse().ok()
    }

    /// Where a group's file may be. Often only the large files of a set were compressed.
    pub fn group_files(&self, group: usize, size: i64) -> impl Iterator<Item = String> {
        let plain = format!("{}_G{group}NP{size}ID0.out", self.prefix);
        let as_global = [format!("{plain}{}", self.compression), plain.clone()];
        as_global.into_iter().chain(COMPRESSED_ENDINGS.into_iter().map(move |ending| format!("{plain}.{ending}")))
    }

    /// Whether it is the file of one of the set's groups.
    pub fn is_of_group(&self) -> bool {
        self.rest.starts_with("_G") && self.rest.contains("NP") && self.rest.ends_with(".out")
    }
}

/// The number in `R<id>`, if this is a Global file.
pub fn config_id(path: &str) -> Option<i64> {
    SetName::of(path).filter(|_| is_global(path))?.id()
}

/// The id that a configuration file is run under. Proteo's `runAll.sh` makes it of all digits in the file's name.
pub fn planned_id(path: &str) -> Option<i64> {
    let (stem, ending) = file_name(path).rsplit_once('.')?;
    let digits: String = stem.chars().filter(char::is_ascii_digit).collect();
    let is_configuration = ["ini", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known));
    digits.parse().ok().filter(|_| is_configuration)
}

pub fn is_global(path: &str) -> bool {
    SetName::of(path).is_some_and(|name| name.rest.eq_ignore_ascii_case(GLOBAL))
}

/// The Global file of each set among these paths, also where only its group files are there, so that it is missed.
/// Of a plain file and its compressed copy, the plain one counts.
pub fn globals_of(paths: &[String]) -> Vec<String> {
    let mut globals = BTreeMap::new();
    let mut firsts = BTreeMap::new();
    for (path, name) in paths.iter().filter_map(|path| Some((path, SetName::of(path)?))) {
        if is_global(path) && (name.compression.is_empty() || !globals.contains_key(name.prefix)) {
            globals.insert(name.prefix, path.clone());
        } else if name.rest.starts_with("_G0NP") && name.rest.ends_with("ID0.out") {
            firsts.insert(name.prefix, [name.prefix, GLOBAL].concat());
        }
    }
    firsts.extend(globals);
    firsts.into_values().collect()
}
