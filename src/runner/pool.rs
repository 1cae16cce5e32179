use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

/// The limits on nesting are set for a stack of this size.
const STACK_SIZE: usize = 32 << 20;

/// Maps in parallel and keeps the order.
pub(super) fn map<T: Sync, R: Send>(
    items: &[T],
    workers: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let serve = || {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indexes
            .map_while(|index| Some((index, work(items.get(index)?))))
            .collect::<Vec<_>>()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let spawn = |_| {
            thread::Builder::new()
                .stack_size(STACK_SIZE)
                .spawn_scoped(scope, serve)
                .ok()
        };
        let helpers: Vec<_> = (1..workers.min(items.len())).filter_map(spawn).collect();
        let own = serve();
        let theirs = helpers.into_iter().map(|helper| {
            helper
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        theirs.flatten().chain(own).collect()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
