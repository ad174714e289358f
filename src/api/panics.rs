//! Turns a panic into an error. Libraries panic on some damaged files, and a panic that reached a host would abort it.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::sync::Once;

use anyhow::Result;

use super::failure::Fatal;

thread_local! {
    /// What `blame` said of this thread's latest panic.
    static BLAME: Cell<Option<String>> = const { Cell::new(None) };
}

pub fn contain<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let blame = BLAME.take().unwrap_or_else(|| "iter_expand has a bug".into());
        Err(Fatal::Panic(format!("{blame} ({})", message.unwrap_or("no detail"))).into())
    })
}

/// Notes where a panic happens, and keeps it off the host's terminal. The hook is of this library's own copy of `std`.
pub fn install_hook() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let print = std::env::var_os("RUST_BACKTRACE").map(|_| std::panic::take_hook());
        std::panic::set_hook(Box::new(move |panic| {
            BLAME.set(panic.location().map(blame));
            print.iter().for_each(|print| print(panic));
        }));
    });
}

/// Our files are named from the root of the project, and a library's by the builder's absolute path.
fn blame(place: &Location) -> String {
    let path = place.file().replace('\\', "/");
    match path.rsplit_once("/src/") {
        None => format!("iter_expand has a bug at {path}:{}", place.line()),
        Some((folder, file)) => {
            let library = folder.rsplit('/').next().unwrap_or(folder);
            format!("the input is damaged: {library} gave up at {file}:{}", place.line())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_fatal_and_says_where_it_happened() {
        install_hook();
        let error = contain::<()>(|| panic!("on purpose")).unwrap_err();
        let line = line!() - 1;
        assert_eq!(error.to_string(), format!("iter_expand has a bug at src/api/panics.rs:{line} (on purpose)"));
        assert!(Fatal::caused(&error.context("while reading")));
    }
}
