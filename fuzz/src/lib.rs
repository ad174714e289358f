//! Reads bytes as a source of runs, through the interface that hosts use.

use std::sync::{Arc, Once};

use anyhow::Result;
use iter_expand::api::{Arguments, File, FileSystem, Files, Missing, Parameter, Stat, Statement, Value};

/// The source, then the file of each group if it is a set of raw results.
struct Contents(Vec<Vec<u8>>);
struct Bytes(Vec<u8>);

impl FileSystem for Contents {
    fn connection(&self) -> usize {
        0
    }

    fn open(&self, path: &str) -> Result<Arc<dyn File>> {
        let group = path.split_once("R0_G").and_then(|(_, rest)| rest.split_once("NP"));
        let index = group.map_or(Ok(0), |(group, _)| group.parse().map(|group: usize| group + 1))?;
        Ok(Arc::new(Bytes(self.0.get(index).ok_or(Missing)?.clone())))
    }

    fn permit_listing(&self, _: &str) -> Result<()> {
        Ok(())
    }

    fn list(&self, _: &str) -> std::io::Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn stat(&self, _: &str) -> Option<Stat> {
        None
    }
}

impl File for Bytes {
    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> std::io::Result<usize> {
        std::io::Read::read(&mut self.0.get(offset as usize..).unwrap_or_default(), buffer)
    }
}

/// A library's panic reaches the user as the error that the input is damaged, so the fuzzer goes on after one.
fn allow_panics_of_libraries() {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("registry")) {
            abort(panic);
        }
    }));
}

/// An error is a right answer to most inputs. A finding is a panic of our own, a hang or running out of memory.
pub fn exercise(name: &str, contents: Vec<Vec<u8>>) {
    static ONCE: Once = Once::new();
    ONCE.call_once(allow_panics_of_libraries);
    let files: Files = Arc::new(Contents(contents));
    let repair = Parameter { name: "repair", ty: Parameter::IGNORE_ERRORS.ty };
    let arguments = Arguments { source: vec![name.into()], options: vec![(repair, Value::Boolean(true))] };
    let read = |function: &iter_expand::api::Function| -> Result<()> {
        let table = (function.bind)(&files, &arguments)?;
        let columns: Vec<usize> = (0..table.headings().len()).collect();
        let mut cursor = (table.scan(&Statement::start(), &columns, &[])?.cursor)();
        while cursor.advance_over_parts(2048)? > 0 {
            columns.iter().for_each(|&column| drop(cursor.cells(column)));
        }
        Ok(())
    };
    for function in iter_expand::proteo::SUBJECT.all_functions() {
        if ["read_runs", "iter_expand", "check_runs"].contains(&function.name) {
            let _ = read(function);
        }
    }
}
