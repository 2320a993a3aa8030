//! Finding equal items, on all cores.

use std::hash::{BuildHasher, Hash};

use crate::base::error::Result;
use crate::base::{memory, parallel};

/// For each of `count` items, the first item with an equal key.
pub fn first_with_key<K: Hash + Eq>(count: usize, key: impl Fn(usize) -> K + Sync) -> Result<Vec<u32>> {
    let seed = foldhash::fast::RandomState::default();
    first_equal(count, |item| seed.hash_one(key(item)), |a, b| key(a) == key(b))
}

/// For each of `count` items, the first item that equals it. Seed `hash` at random, so that no file
/// can make it collide: the result depends on neither the hash nor the threads.
pub fn first_equal(
    count: usize,
    hash: impl Fn(usize) -> u64 + Sync,
    equal: impl Fn(usize, usize) -> bool + Sync,
) -> Result<Vec<u32>> {
    let mut hashes = parallel::tabulate(count, |item| (hash(item) >> 32) as u32)?;
    // Each thread takes the items of some hashes, into a table of its own. A shared table is slower:
    // its cache lines keep moving between the cores.
    let shares = parallel::threads().min(count.div_ceil(parallel::BLOCK / 2)).clamp(1, 16);
    let found = parallel::map(0..shares, |share| Share::find(&hashes, share, shares, &equal))?;
    parallel::visit(hashes.chunks_mut(parallel::BLOCK).enumerate(), |(block, firsts)| {
        let mut next = [0; 16];
        next.iter_mut().zip(&found).for_each(|(next, share)| *next = share.block_starts[block]);
        for first in firsts {
            let (share, _) = split(*first, shares);
            *first = found[share].firsts[next[share]];
            next[share] += 1;
        }
    });
    Ok(hashes)
}

/// Which of `ways` a hash falls in, and what is left of it.
#[inline]
fn split(hash: u32, ways: usize) -> (usize, u32) {
    let product = u64::from(hash) * ways as u64;
    ((product >> 32) as usize, product as u32)
}

/// One thread's results.
struct Share {
    /// The first equal of each of its items.
    firsts: Vec<u32>,
    /// Where in those each block of all items begins.
    block_starts: Vec<usize>,
}

impl Share {
    fn find(hashes: &[u32], share: usize, shares: usize, equal: &impl Fn(usize, usize) -> bool) -> Result<Self> {
        const BATCH: usize = 128;
        let count = hashes.iter().filter(|&&hash| split(hash, shares).0 == share).count();
        // Open addressing. A slot holds 0, or one more than an item and, in the bits that this
        // leaves, some of its hash, which spares most comparisons.
        let mut table = memory::zeroed::<u32>((2 * count + 1).min(u32::MAX as usize))?;
        let item_bits = u32::MAX.unbounded_shr((hashes.len() as u32).leading_zeros());
        let mut found = Self { firsts: memory::with_capacity(count)?, block_starts: Vec::new() };
        let mut ours = [0; BATCH];
        for (start, batch) in (0..).step_by(BATCH).zip(hashes.chunks(BATCH)) {
            if start % parallel::BLOCK == 0 {
                memory::push(&mut found.block_starts, found.firsts.len())?;
            }
            let mut len = 0;
            for (item, &hash) in (start..).zip(batch) {
                ours[len] = item;
                len += usize::from(split(hash, shares).0 == share);
            }
            let size = table.len();
            let home = |item: usize| split(split(hashes[item], shares).1, size).0;
            // Loading a batch's slots first lets their cache misses overlap.
            std::hint::black_box(ours[..len].iter().fold(0, |any, &item| any | table[home(item)]));
            for &item in &ours[..len] {
                let (mut slot, tag) = (home(item), hashes[item].swap_bytes() & !item_bits);
                while table[slot] != 0
                    && !(table[slot] & !item_bits == tag && equal(item, (table[slot] & item_bits) as usize - 1))
                {
                    slot = if slot + 1 == size { 0 } else { slot + 1 };
                }
                if table[slot] == 0 {
                    table[slot] = tag | (item as u32 + 1);
                }
                found.firsts.push((table[slot] & item_bits) - 1);
            }
        }
        Ok(found)
    }
}

/// Turns each item's first equal into the number of its kind, and returns each kind's first item.
pub fn number(firsts: &mut [u32]) -> Result<Vec<u32>> {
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
pub fn place(position: [f32; 3]) -> u128 {
    let [x, y, z] = position.map(|coordinate| u128::from((coordinate + 0.0).to_bits()));
    x | y << 32 | z << 64
}
