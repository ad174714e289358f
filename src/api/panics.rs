//! Turns a panic into an error. Decoders panic on some damaged files, and a panic that reached a host would abort it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};

pub fn contain<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(anyhow!("the input is damaged, or iter_expand has a bug ({})", message.unwrap_or("no detail")))
    })
}

/// Keeps contained panics off the host's terminal. The hook belongs to this library's own copy of `std`.
pub fn install_hook() {
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
}
