//! Work spread over the cores. Threads live only as long as the call that needs them, so nothing
//! is left running in a host program, and a job of one item starts none.
//!
//! Results are the same on every machine: where a cut between pieces can show, callers cut by a fixed
//! size, and never by the number of threads.

use std::cell::Cell;
use std::num::NonZero;
use std::ops::Range;
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

use bytemuck::Zeroable;

use super::error::{Error, Result};
use super::memory;
use super::threads::run_with_helpers;

/// Items of light work, such as a vertex or a corner, that are worth a thread's start.
pub const BLOCK: usize = 1 << 16;

thread_local! {
    /// The most threads that work started on this thread may use; 0 for one a core.
    static LIMIT: Cell<usize> = const { Cell::new(0) };
}

/// Runs `work` with at most `threads` threads, or one a core if that is 0.
pub fn with_threads<R>(threads: usize, work: impl FnOnce() -> R) -> R {
    struct Restore(usize);
    impl Drop for Restore {
        fn drop(&mut self) {
            LIMIT.set(self.0);
        }
    }
    let _restore = Restore(LIMIT.replace(threads));
    work()
}

/// What `with_threads` was last given.
pub fn limit() -> usize {
    LIMIT.get()
}

pub fn threads() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    match LIMIT.get() {
        0 => *CORES.get_or_init(|| thread::available_parallelism().map_or(1, NonZero::get)),
        limit => limit,
    }
}

/// `0..len` in ranges of `size`.
pub fn ranges(len: usize, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> + Clone + Send {
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}

/// `values` cut into slices of the given lengths, each with its offset, for threads to fill.
pub fn shares<T>(mut values: &mut [T], lens: impl ExactSizeIterator<Item = usize>) -> Result<Vec<(usize, &mut [T])>> {
    let total = values.len();
    memory::collect(lens.map(|len| (total - values.len(), values.split_off_mut(..len).expect("the lengths fit"))))
}

/// Does `work` on every item. Of several errors, the earliest item's is returned.
pub fn for_each<T>(
    items: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    for_each_with(items, |(): &mut (), item| work(item))
}

/// [`for_each`] with scratch space that each thread keeps from one item to the next.
pub fn for_each_with<S: Default, T>(
    items: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(&mut S, T) -> Result<()> + Sync,
) -> Result<()> {
    let count = items.len();
    let queue = Mutex::new(Some(items.enumerate()));
    let failure = Mutex::new(None::<(usize, Error)>);
    let next = || lock(&queue).as_mut()?.next();
    run_on_threads(count, &|| {
        let mut scratch = S::default();
        while let Some((index, item)) = next() {
            if let Err(error) = work(&mut scratch, item) {
                *lock(&queue) = None;
                let mut failure = lock(&failure);
                if failure.as_ref().is_none_or(|(earliest, _)| index < *earliest) {
                    *failure = Some((index, error));
                }
            }
        }
    });
    lock(&failure).take().map_or(Ok(()), |(_, error)| Err(error))
}

/// The result of `work` for every item, in order.
pub fn map<T, R: Send>(
    items: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut results = memory::collect((0..items.len()).map(|_| None))?;
    for_each(items.zip(&mut results), |(item, result)| work(item).map(|value| *result = Some(value)))?;
    memory::collect(results.into_iter().map(|result| result.expect("every item was worked on")))
}

/// [`map`] for items of very different `size`, counted in light work. Each large one has all threads to
/// itself, the small ones share them, and little work in all starts none.
pub fn map_uneven<T: Send, R: Send>(
    items: impl ExactSizeIterator<Item = T>,
    size: impl Fn(&T) -> usize,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut results = memory::collect((0..items.len()).map(|_| None))?;
    let (mut small, mut total) = (Vec::new(), 0);
    for (item, result) in items.zip(&mut results) {
        match size(&item) {
            size if size > 4 * BLOCK => *result = Some(work(item)?),
            size => total += memory::push(&mut small, (item, result)).map(|()| size)?,
        }
    }
    let work = || for_each(small.into_iter(), |(item, result)| work(item).map(|value| *result = Some(value)));
    with_threads(if total > BLOCK / 16 { limit() } else { 1 }, work)?;
    memory::collect(results.into_iter().map(|result| result.expect("every item was worked on")))
}

/// The array of `value(0)` to `value(len - 1)`.
pub fn tabulate<T: Zeroable + Send>(len: usize, value: impl Fn(usize) -> T + Sync) -> Result<Vec<T>> {
    let mut values = memory::zeroed(len)?;
    update(&mut values, |index, slot| *slot = value(index));
    Ok(values)
}

/// Calls `change` with each value and its index.
pub fn update<T: Send>(values: &mut [T], change: impl Fn(usize, &mut T) + Sync) {
    visit(values.chunks_mut(BLOCK).enumerate(), |(block, values)| {
        for (offset, value) in values.iter_mut().enumerate() {
            change(block * BLOCK + offset, value);
        }
    });
}

/// `copy_from_slice` on all cores.
pub fn copy(from: &[u8], to: &mut [u8]) {
    const PIECE: usize = 4 << 20;
    visit(from.chunks(PIECE).zip(to.chunks_mut(PIECE)), |(from, to)| to.copy_from_slice(from));
}

/// Combines the result of `work` for every item, in no fixed order.
pub fn reduce<T, R: Copy + Send>(
    items: impl ExactSizeIterator<Item = T> + Send,
    start: R,
    work: impl Fn(T) -> R + Sync,
    combine: impl Fn(R, R) -> R + Sync,
) -> R {
    let total = Mutex::new(start);
    visit(items, |item| {
        let result = work(item);
        let mut total = lock(&total);
        *total = combine(*total, result);
    });
    *lock(&total)
}

/// [`for_each`] for work that cannot fail.
pub fn visit<T>(items: impl ExactSizeIterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    let count = items.len();
    let queue = Mutex::new(items);
    let next = || lock(&queue).next();
    run_on_threads(count, &|| std::iter::from_fn(next).for_each(&work));
}

/// A pipeline: threads `produce` into scratch space side by side, and one at a time `consume` it in
/// the items' order. Mostly a thread consumes its own while it is still in its cache, but none
/// waits for a slow consumer until it is some way ahead.
pub fn ordered<S: Default + Send, T>(
    items: impl ExactSizeIterator<Item = T> + Send,
    produce: impl Fn(&mut S, T) -> Result<()> + Sync,
    consume: impl FnMut(&mut S) -> Result<()> + Send,
) -> Result<()> {
    let most_ahead = if items.len() > 1 { 6 + threads() } else { 1 };
    let line = Line {
        queue: Mutex::new(Queue { next: 0, ready: Vec::new(), spare: Vec::new(), failed: false }),
        moved: Condvar::new(),
    };
    let consume = Mutex::new(consume);
    for_each(items.enumerate(), |(index, item)| {
        let alarm = Alarm(&line);
        let is_early = |queue: &mut Queue<S>| !queue.failed && index >= queue.next + most_ahead;
        let spare =
            line.moved.wait_while(lock(&line.queue), is_early).unwrap_or_else(PoisonError::into_inner).spare.pop();
        let mut scratch = spare.unwrap_or_default();
        let produced = produce(&mut scratch, item);

        let mut queue = lock(&line.queue);
        queue.ready.push((index, produced.map(|()| scratch)));
        // While one thread consumes the next item, no other finds it here.
        while let Some(at) = queue.ready.iter().position(|(index, _)| *index == queue.next) {
            let (_, produced) = queue.ready.swap_remove(at);
            drop(queue);
            let mut scratch = produced?;
            lock(&consume)(&mut scratch)?;
            queue = lock(&line.queue);
            queue.next += 1;
            queue.spare.push(scratch);
            line.moved.notify_all();
        }
        std::mem::forget(alarm);
        Ok(())
    })
}

/// All that `produce` appends for each item, in order, which is about `len` values. They are made in the cache, and
/// then moved while other threads make more.
pub fn concat<T, R: Send>(
    items: impl ExactSizeIterator<Item = T> + Send,
    len: usize,
    produce: impl Fn(&mut Vec<R>, T) -> Result<()> + Sync,
) -> Result<Vec<R>> {
    let mut all = memory::with_capacity(len)?;
    ordered(items, produce, |own| memory::reserve(&mut all, own.len()).map(|()| all.append(own)))?;
    Ok(all)
}

struct Line<S> {
    queue: Mutex<Queue<S>>,
    moved: Condvar,
}

struct Queue<S> {
    /// The item to consume next.
    next: usize,
    ready: Vec<(usize, Result<S>)>,
    spare: Vec<S>,
    failed: bool,
}

/// Wakes the waiting threads if an error or a panic drops it.
struct Alarm<'a, S>(&'a Line<S>);

impl<S> Drop for Alarm<'_, S> {
    fn drop(&mut self) {
        lock(&self.0.queue).failed = true;
        self.0.moved.notify_all();
    }
}

/// Runs `worker` on this thread and on as many more as `items` can keep busy.
#[inline(never)] // Or each caller would hold its worker twice.
fn run_on_threads(items: usize, worker: &(dyn Fn() + Sync)) {
    if items <= 1 || threads() == 1 {
        return worker();
    }
    let count = threads().min(items);
    let share = threads() / count;
    run_with_helpers(count - 1, &|| with_threads(share, worker));
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pipeline_consumes_in_order_and_stops_at_the_first_error() {
        let mut seen = Vec::new();
        let produce = |slot: &mut usize, item: usize| {
            *slot = item;
            if item >= 700 { Err(Error::invalid(item.to_string())) } else { Ok(()) }
        };
        let result = with_threads(7, || ordered(0..1000, produce, |slot| memory::push(&mut seen, *slot)));
        assert_eq!(result.unwrap_err().to_string(), "700");
        assert_eq!(seen, Vec::from_iter(0..700));
    }

    #[test]
    fn a_limit_of_one_starts_no_thread() {
        let ids = with_threads(1, || map(0..50, |_| Ok(thread::current().id()))).unwrap();
        assert_eq!(ids, vec![thread::current().id(); 50]);
    }
}
