//! Many files at once.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use crate::failure::{Failure, Result};
use crate::flags::Running;

/// A file this large keeps every core busy alone, and several at once would take much memory.
const LARGE: u64 = 8 << 20;

/// Calls `work` with the index of each file and the threads that it may use. Small files go side by
/// side and large ones in turn. A failure does not stop the rest: all are reported at the end, in
/// order, and their number is returned.
pub fn run(sizes: &[u64], running: &Running, work: impl Fn(usize, usize) -> Result + Sync) -> usize {
    let progress = running.messages().progress(sizes.len(), sizes.iter().sum());
    let attempt = |index: usize, threads| {
        let failure = work(index, threads).err();
        progress.advance();
        Some((index, failure?))
    };
    let threads = running.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let (large, small): (Vec<_>, Vec<_>) = (0..sizes.len()).partition(|&index| sizes[index] >= LARGE);

    let workers = threads.min(small.len()).max(1);
    let next = AtomicUsize::new(0);
    let worker = || -> Vec<(usize, Failure)> {
        let queue = std::iter::from_fn(|| small.get(next.fetch_add(1, Relaxed)));
        queue.filter_map(|&index| attempt(index, threads / workers)).collect()
    };
    let mut failures = thread::scope(|scope| {
        // If the system refuses a thread, the others do its work.
        let helpers =
            Vec::from_iter((1..workers).map_while(|_| thread::Builder::new().spawn_scoped(scope, worker).ok()));
        let mut failures = worker();
        failures.extend(helpers.into_iter().flat_map(|helper| helper.join().expect("no worker panics")));
        failures
    });
    failures.extend(large.into_iter().filter_map(|index| attempt(index, threads)));

    drop(progress);
    failures.sort_by_key(|(index, _)| *index);
    failures.iter().for_each(|(_, failure)| failure.report());
    failures.len()
}

/// The groups of `count` inputs that would make the same output. Letter case does not tell outputs
/// apart, because on Windows and macOS it does not.
pub fn clashes(count: usize, output: impl Fn(usize) -> PathBuf) -> Vec<Vec<usize>> {
    let key = |index: usize| folded(&output(index));
    // Sorting hashes first spares holding every path.
    let seed = RandomState::new();
    let hash = |index| seed.hash_one(key(index));
    let mut hashes = Vec::from_iter((0..count).map(|index| (hash(index), index)));
    hashes.sort_unstable();
    let groups = hashes.chunk_by(|a, b| a.0 == b.0 && key(a.1) == key(b.1)).filter(|group| group.len() > 1);
    let mut groups = Vec::from_iter(groups.map(|group| Vec::from_iter(group.iter().map(|&(_, index)| index))));
    groups.sort_unstable();
    groups
}

/// The path in lower case, with any bytes that are not UTF-8 kept.
fn folded(path: &Path) -> Vec<u8> {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.flat_map(|chunk| [chunk.valid().to_lowercase().as_bytes(), chunk.invalid()].concat()).collect()
}

/// What to say of one of the groups from [`clashes`].
pub fn clash(inputs: impl Iterator<Item = PathBuf>, output: &Path) -> Failure {
    let names = Vec::from_iter(inputs.map(|input| input.display().to_string()));
    let names = crate::words::list(&names);
    Failure::Error(format!("{names} would make the same output, {}; rename or move all but one", output.display()))
}
