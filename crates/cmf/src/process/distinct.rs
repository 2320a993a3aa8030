//! Finding equal items, on all cores.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::base::error::Result;
use crate::base::{memory, parallel};

/// For each of `count` items, the first item with an equal key.
pub(crate) fn first_with_key<K: Hash + Eq>(count: usize, key: impl Fn(usize) -> K + Sync) -> Result<Vec<u32>> {
    let seed = foldhash::fast::RandomState::default();
    first_equal(count, |item| seed.hash_one(key(item)), |a, b| key(a) == key(b))
}

/// For each of `count` items, the first item that equals it. Seed `hash` at random, so that no file
/// can make it collide: the result depends on neither the hash nor the threads.
pub(crate) fn first_equal(
    count: usize,
    hash: impl Fn(usize) -> u64 + Sync,
    equal: impl Fn(usize, usize) -> bool + Sync,
) -> Result<Vec<u32>> {
    const BATCH: usize = 64;
    // Open addressing. A slot holds 0, or one more than the least item of its kind seen so far.
    let size = (count + count / 2 + 1).min(u32::MAX as usize);
    let table = memory::zeroed::<AtomicU32>(size)?;
    let insert = |item: usize, mut slot: usize| loop {
        let entry = item as u32 + 1;
        let other = match table[slot].load(Relaxed) {
            0 => table[slot].compare_exchange(0, entry, Relaxed, Relaxed).unwrap_or_else(|other| other),
            other => other,
        };
        if other == 0 || equal(item, other as usize - 1) {
            if entry < other {
                table[slot].fetch_min(entry, Relaxed);
            }
            return slot as u32;
        }
        slot = if slot + 1 == size { 0 } else { slot + 1 };
    };

    let mut slots = memory::zeroed::<u32>(count)?;
    parallel::visit(slots.chunks_mut(parallel::BLOCK).enumerate(), |(block, slots)| {
        for (first, batch) in (block * parallel::BLOCK..).step_by(BATCH).zip(slots.chunks_mut(BATCH)) {
            for (item, slot) in (first..).zip(&mut *batch) {
                *slot = (((hash(item) >> 32) * size as u64) >> 32) as u32;
            }
            // Loading a batch's slots first lets their cache misses overlap.
            std::hint::black_box(batch.iter().fold(0, |any, &slot| any | table[slot as usize].load(Relaxed)));
            for (item, slot) in (first..).zip(batch) {
                *slot = insert(item, *slot as usize);
            }
        }
    });
    parallel::update(&mut slots, |_, slot| *slot = table[*slot as usize].load(Relaxed) - 1);
    Ok(slots)
}

/// Turns each item's first equal into the number of its kind, and returns each kind's first item.
pub(crate) fn number(firsts: &mut [u32]) -> Result<Vec<u32>> {
    let mut kinds = memory::with_capacity(firsts.iter().zip(0..).filter(|&(&first, item)| first == item).count())?;
    for item in 0..firsts.len() {
        firsts[item] = match firsts[item] as usize {
            first if first < item => firsts[first],
            _ => {
                kinds.push(item as u32);
                kinds.len() as u32 - 1
            }
        };
    }
    Ok(kinds)
}

/// A key under which positions at the same place are equal, as 0 and -0 are.
#[inline]
pub(crate) fn place(position: [f32; 3]) -> u128 {
    let [x, y, z] = position.map(|coordinate| u128::from((coordinate + 0.0).to_bits()));
    x | y << 32 | z << 64
}
