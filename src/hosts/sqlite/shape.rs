//! A table function with fixed columns, and what the cursors of its virtual table share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use anyhow::{Result, ensure};

use super::statements::Statements;
use super::values::declared_type;
use crate::api::{Arguments, Files, Function, Heading, Parameter, Statement, Table, locked, quote};
use crate::files::LocalFiles;

/// Its columns are the source, `options` and then `headings`: a call's arguments go to the first hidden columns.
pub struct TableShape {
    pub function: &'static Function,
    /// The options that change the columns, as they were chosen.
    pub fixed: Arguments,
    pub options: Vec<Parameter>,
    pub headings: Vec<Heading>,
    pub statements: Arc<Statements>,
    /// The tables that open cursors hold.
    bound: Mutex<Vec<Weak<Binding>>>,
    /// A number for each set of arguments and block of keys whose rowids SQLite has asked for.
    blocks: Mutex<HashMap<(String, u64), i64>>,
}

pub struct Binding {
    pub statement: Arc<Statement>,
    arguments: Arguments,
    pub table: Box<dyn Table>,
    /// Where each of the shape's headings is among the table's.
    pub positions: Vec<usize>,
}

impl TableShape {
    pub fn new(
        function: &'static Function,
        choice: Option<(Parameter, &'static str)>,
        statements: Arc<Statements>,
    ) -> Result<Self> {
        let chosen = choice.map(|(option, choice)| (option, choice.into()));
        let fixed = Arguments {
            source: vec![],
            options: [(Parameter::FILENAME, true.into())].into_iter().chain(chosen).collect(),
        };
        Ok(TableShape {
            options: function.options.iter().copied().filter(|&option| option != Parameter::FILENAME).collect(),
            headings: (function.headings)(&fixed)?,
            function,
            fixed,
            statements,
            bound: Mutex::default(),
            blocks: Mutex::default(),
        })
    }

    /// How many hidden columns come before the headings.
    pub fn arguments(&self) -> usize {
        1 + self.options.len()
    }

    /// Where a heading has the name of an option, the option's column takes a prefix.
    pub fn declaration(&self) -> String {
        let hidden = |name: &str| {
            let is_taken = self.headings.iter().any(|heading| heading.name == name);
            format!("{}{name} HIDDEN", if is_taken { "given_" } else { "" })
        };
        let shown = |heading: &Heading| {
            let is_optional =
                heading.name == Parameter::FILENAME.name && self.function.options.contains(&Parameter::FILENAME);
            format!(
                "{} {}{}",
                quote::name(&heading.name),
                declared_type(&heading.ty),
                if is_optional { " HIDDEN" } else { "" }
            )
        };
        let arguments = ["source"].into_iter().chain(self.options.iter().map(|option| option.name));
        let columns: Vec<String> = arguments.map(hidden).chain(self.headings.iter().map(shown)).collect();
        format!("CREATE TABLE x({})", columns.join(", "))
    }

    /// A subquery gets a new cursor for each outer row, just before the last is closed. This carries its table over.
    pub fn held(&self) -> Option<Arc<Binding>> {
        locked(&self.bound).iter().rev().find_map(Weak::upgrade)
    }

    /// The table of these arguments, and whether the statement held it already, as in the inner loop of a join.
    pub fn bind(&self, compilation: u64, arguments: Arguments) -> Result<(Arc<Binding>, bool)> {
        let statement = self.statements.of_scan(compilation);
        let mut bound = locked(&self.bound);
        bound.retain(|binding| binding.strong_count() > 0);
        let is_same = |held: &Arc<Binding>| held.statement.id == statement.id && held.arguments == arguments;
        if let Some(held) = bound.iter().filter_map(Weak::upgrade).find(is_same) {
            return Ok((held, true));
        }
        let name = self.function.name;
        ensure!(!arguments.source.is_empty(), "{name} needs a source, as in {name}('runs.parquet')");
        let files: Files = Arc::new(LocalFiles { connection: self.statements.connection() });
        let table = (self.function.bind)(&files, &arguments)?;
        let given = table.headings();
        let positions: Vec<usize> =
            self.headings.iter().filter_map(|own| given.iter().position(|other| other.name == own.name)).collect();
        let others: Vec<String> =
            self.function.fixed_shapes.iter().flatten().map(|(_, choice)| format!("{name}_{choice}")).collect();
        ensure!(
            positions.len() == self.headings.len(),
            "in SQLite, those columns are the function {}",
            others.join(" or ")
        );
        let binding = Arc::new(Binding { statement, arguments, table, positions });
        bound.push(Arc::downgrade(&binding));
        Ok((binding, false))
    }

    /// SQLite tells rows apart by rowid when it unites several scans, for OR and for outer joins. A row must have the
    /// same in each, and rows of other arguments another.
    pub fn rowid(&self, arguments: &str, key: u64) -> i64 {
        const BITS: u32 = 38;
        let mut blocks = locked(&self.blocks);
        let count = blocks.len() as i64;
        (*blocks.entry((arguments.into(), key >> BITS)).or_insert(count) << BITS) | (key % (1 << BITS)) as i64
    }
}
