//! Spreads work over the cores, where there is enough of it to pay for starting threads.

use rayon::prelude::*;

/// From this many objects, a release is worked on by several threads.
pub(crate) const MANY_OBJECTS: usize = 200;

/// The results in order. Fewer than `least` items stay on this thread.
pub(crate) fn map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    least: usize,
    work: impl Fn(I) -> T + Sync + Send,
) -> impl Iterator<Item = T> {
    let items = Vec::from_iter(items);
    let results: Vec<_> = match items.len() < least {
        true => items.into_iter().map(work).collect(),
        false => items.into_par_iter().map(work).collect(),
    };
    results.into_iter()
}

/// Like [`map`], for the brief stages of one release. `objects` is how many the work is about.
pub(crate) fn map_for<I: Send, T: Send>(
    objects: usize,
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> T + Sync + Send,
) -> impl Iterator<Item = T> {
    let is_many = objects >= MANY_OBJECTS;
    if is_many {
        // This thread takes part, and need not be woken after each stage. It fails where a fleet has made the pool.
        _ = rayon::ThreadPoolBuilder::new().use_current_thread().build_global();
    }
    map(items, if is_many { 2 } else { usize::MAX }, work)
}
