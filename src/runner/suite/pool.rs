//! Work on several threads.

use std::{
    panic,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

/// The limits on nesting are set for a stack of this size.
pub(crate) const STACK_SIZE: usize = 32 << 20;

/// Maps in parallel and keeps the order. The calling thread is one of the workers.
pub(crate) fn map<T: Sync, R: Send>(
    items: &[T],
    workers: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let serve = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else {
                return done;
            };
            done.push((index, work(item)));
        }
    };
    let mut results = thread::scope(|scope| {
        let mut threads = Vec::new();
        for _ in 1..workers.min(items.len()) {
            // If the system refuses a thread, the others do its share.
            let builder = thread::Builder::new().stack_size(STACK_SIZE);
            if let Ok(thread) = builder.spawn_scoped(scope, serve) {
                threads.push(thread);
            }
        }
        let mut results = serve();
        for thread in threads {
            match thread.join() {
                Ok(done) => results.extend(done),
                Err(payload) => panic::resume_unwind(payload),
            }
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn any_number_of_workers_does_all_the_work() {
        for workers in [0, 1, 2, 100] {
            assert_eq!(map(&[1, 2, 3], workers, |number| number * 2), [2, 4, 6]);
        }
    }

    #[test]
    fn the_order_is_kept_when_threads_take_turns() {
        // No thread can finish an item until two others have taken one.
        let barrier = Barrier::new(3);
        let items: Vec<_> = (0..30).collect();
        let results = map(&items, 3, |item| {
            barrier.wait();
            *item
        });
        assert_eq!(results, items);
    }
}
