//! What the conversions of one job have made, so that none makes it again.

use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use foldhash::quality::RandomState;

use crate::base::error::Result;
use crate::images::shelf::{Shelved, lock};

/// Stands for a value within one job: two hashes with seeds that no file can know.
pub(super) type Fingerprint = [u64; 2];

/// `None` if the source is right as it is.
type Made = Option<Shelved>;

#[derive(Default)]
pub(crate) struct Cache {
    seeds: [RandomState; 2],
    made: Mutex<HashMap<Fingerprint, Arc<Mutex<Option<Made>>>>>,
}

impl Cache {
    pub(super) fn fingerprint(&self, value: impl Hash) -> Fingerprint {
        self.seeds.each_ref().map(|seed| seed.hash_one(&value))
    }

    /// What `make` gave when it first succeeded for this `key`. A thread that comes meanwhile waits for it.
    pub(super) fn once(&self, key: impl Hash, make: impl FnOnce() -> Result<Made>) -> Result<Made> {
        let mut all = lock(&self.made);
        all.try_reserve(1)?;
        let entry = all.entry(self.fingerprint(key)).or_default().clone();
        drop(all);
        Ok(match &mut *lock(&entry) {
            Some(made) => made.clone(),
            none => none.insert(make()?).clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;
    use crate::base::parallel;

    #[test]
    fn threads_that_want_the_same_make_it_once() {
        let (cache, calls) = (Cache::default(), AtomicUsize::new(0));
        let make = || {
            calls.fetch_add(1, Relaxed);
            std::thread::yield_now();
            Ok(None)
        };
        parallel::with_threads(8, || parallel::map(0..64, |number| cache.once(number % 2, make))).unwrap();
        assert_eq!(calls.into_inner(), 2);
    }
}
