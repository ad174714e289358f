//! Work on threads of our own, for what happens outside a scan and so has none of the host's.

use std::panic::resume_unwind;
use std::sync::LazyLock;
use std::thread;

use anyhow::Result;

/// A browser has no threads to start.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    if cfg!(target_family = "wasm") { 1 } else { *CORES }
}

/// Cuts the items into at most `threads` shares, and gives the result of each in their order.
pub fn in_shares<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&[T]) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut shares = items.chunks(items.len().div_ceil(threads.clamp(1, cores())).max(1));
    let own = shares.next().unwrap_or_default();
    let work = &work;
    thread::scope(|scope| {
        let spawn = |share| thread::Builder::new().spawn_scoped(scope, move || work(share));
        let helpers = shares.map(spawn).collect::<std::io::Result<Vec<_>>>()?;
        let others = helpers.into_iter().map(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        [work(own)].into_iter().chain(others).collect()
    })
}
