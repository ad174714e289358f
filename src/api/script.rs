//! A file of `sql/`. Its opening comment is its documentation:
//!
//! ```sql
//! -- What it gives, in one line.
//! -- Example: FROM iter.name(...)
//! -- Option: level DOUBLE := 0.05
//! -- a_column: what the column means
//! ```
//!
//! Only views declare options. Their SQL has `$level` for the value.

#[derive(Clone, Copy)]
pub struct Script {
    pub name: &'static str,
    pub text: &'static str,
}

#[derive(Clone, Copy)]
pub struct ViewOption {
    pub name: &'static str,
    pub sql_type: &'static str,
    /// In SQL.
    pub default: &'static str,
}

/// The file `sql/<folder>/<name>.sql`.
macro_rules! script {
    ($folder:literal: $name:ident) => {
        $crate::api::Script {
            name: stringify!($name),
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/sql/", $folder, "/", stringify!($name), ".sql")),
        }
    };
}

macro_rules! scripts {
    ($folder:literal: $($name:ident),* $(,)?) => {
        &[$($crate::api::script!($folder: $name)),*]
    };
}

pub(crate) use {script, scripts};

impl ViewOption {
    pub const fn new(name: &'static str, sql_type: &'static str, default: &'static str) -> Self {
        ViewOption { name, sql_type, default }
    }
}

impl Script {
    /// For a step that is too small for a file.
    pub const fn inline(name: &'static str, text: &'static str) -> Self {
        Script { name, text }
    }
    fn header(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.text.lines().map_while(|line| line.strip_prefix("-- "))
    }

    pub fn help(&self) -> &'static str {
        self.header().next().unwrap_or_default()
    }

    pub fn example(&self) -> Option<&'static str> {
        self.header().find_map(|line| line.strip_prefix("Example: "))
    }

    pub fn options(&self) -> impl Iterator<Item = ViewOption> + use<> {
        self.header().filter_map(|line| {
            let (declared, default) = line.strip_prefix("Option: ")?.split_once(" := ")?;
            declared.split_once(' ').map(|(name, sql_type)| ViewOption { name, sql_type, default })
        })
    }

    /// The columns that the header explains, with their meanings.
    pub fn columns(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let is_column = |name: &str| name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        self.header().skip(1).filter_map(|line| line.split_once(": ")).filter(move |(name, _)| is_column(name))
    }

    /// The statement, without comments or a closing semicolon.
    pub fn sql(&self) -> String {
        let lines: Vec<&str> = self.text.lines().filter(|line| !line.trim_start().starts_with("--")).collect();
        lines.join("\n").trim().trim_end_matches(';').into()
    }

    /// The statement with each `$option` replaced by `given(option)`, or else by its default, and each other `$word`
    /// by its SQL in `spliced`. It is done in one pass, so a `$` within a user's value stays as it is.
    pub fn sql_with(&self, given: impl Fn(&str) -> Option<String>, spliced: &[(&str, String)]) -> String {
        let sql = self.sql();
        let mut pieces = sql.split('$');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let word_end = piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(piece.len());
            let (word, rest) = piece.split_at(word_end);
            filled += &match self.options().find(|option| option.name == word) {
                Some(ViewOption { sql_type, default, .. }) => {
                    format!("CAST({} AS {sql_type}){rest}", given(word).as_deref().unwrap_or(default))
                }
                None => match spliced.iter().find(|(name, _)| *name == word) {
                    Some((_, sql)) => format!("{sql}{rest}"),
                    None => format!("${piece}"),
                },
            };
        }
        filled
    }

    /// The names that follow FROM or JOIN. This is the one place that knows what a view depends on.
    pub fn reads(&self) -> Vec<&'static str> {
        let lines = self.text.lines().filter(|line| !line.trim_start().starts_with("--"));
        let words = lines.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        words.windows(2).filter(|pair| matches!(pair[0], "FROM" | "JOIN")).map(|pair| pair[1]).collect()
    }
}
