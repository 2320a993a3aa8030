//! Runs of a stream that have come before, as when a model holds one object many times (after
//! Lempel and Ziv, 1977). Lengths count tuples.

use super::bits::{Reader, Writer};
use super::cost::{histogram, log2};
use super::plain::Item;
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::{Effort, damaged, ensure};

/// The tuples that come as they are first, then the length and the distance of a copy.
pub(super) type Repeat = [u32; 3];

/// Reads the repeats and what lies between them, and fills `items`.
pub(super) fn read<T: Item>(bits: &mut Reader, items: &mut [T], lanes: usize) -> Result<()> {
    let tuples = items.len() / lanes;
    let mut repeats = memory::zeroed::<Repeat>(bits.count(tuples)?)?;
    u32::read_plain(bits, repeats.as_flattened_mut(), 3)?;
    let copied = repeats.iter().map(|repeat| u64::from(repeat[1])).sum::<u64>();
    ensure(copied <= tuples as u64)?;
    // The new items wait at the end, and move to the front as their turn comes.
    let (mut done, mut waiting) = (0, copied as usize * lanes);
    T::read_plain(bits, &mut items[waiting..], lanes)?;
    for repeat in repeats {
        // The items before `done` are final, and the gap up to `waiting` is as long as the copies still
        // to come. So no copy reaches a waiting item, and after the last the rest are in place.
        let [new, len, distance] = repeat.map(|tuples| (tuples as usize).saturating_mul(lanes));
        ensure(new <= items.len() - waiting && distance > 0)?;
        items.copy_within(waiting..waiting + new, done);
        (done, waiting) = (done + new, waiting + new);
        let (source, end) = (done.checked_sub(distance).ok_or_else(damaged)?, done + len);
        // A copy may overlap itself. What lies between `source` and `done` is always whole periods, so
        // all of it can be copied at once, and the pieces double.
        while done < end {
            let piece = (done - source).min(end - done);
            items.copy_within(source..source + piece, done);
            done += piece;
        }
    }
    Ok(())
}

pub(super) fn write<T: Item>(bits: &mut Writer, items: &[T], lanes: usize, repeats: &[Repeat], effort: Effort) {
    bits.count(repeats.len());
    u32::write_plain(bits, repeats.as_flattened(), 3, effort);
    let (mut new, mut rest) = (Vec::new(), items);
    for repeat in repeats {
        let [kept, copied, _] = repeat.map(|tuples| tuples as usize * lanes);
        new.extend_from_slice(&rest[..kept]);
        rest = &rest[kept + copied..];
    }
    new.extend_from_slice(rest);
    T::write_plain(bits, &new, lanes, effort);
}

/// The repeats that should save bits, or none if together they would save next to nothing.
pub(super) fn find<T: Item>(items: &[T], lanes: usize, effort: Effort) -> Vec<Repeat> {
    /// Prices are in sixteenths of a bit.
    const BIT: u32 = 16;
    let len = items.len() / lanes;
    let counts = histogram(items.iter().map(|item| item.symbol()));
    let (mut prices, highest) = ([0; 256], items.iter().fold(0, |most, item| most.max(item.symbol())));
    for (price, &count) in prices.iter_mut().zip(&counts[..=usize::from(highest)]) {
        *price = (log2(items.len() as f32 / count.max(1) as f32) * BIT as f32) as u32;
    }
    // Sums over all tuples before each, so that any run's price and hash take one step.
    let (mut totals, mut hashes) = (vec![0u64; len + 1], vec![0u32; len + 1]);
    const FACTOR: u32 = 0x9E37_79B1;
    for (at, tuple) in items.chunks_exact(lanes).enumerate() {
        let price = tuple.iter().map(|item| prices[usize::from(item.symbol())] + item.extra_bits() * BIT);
        totals[at + 1] = totals[at] + u64::from(price.sum::<u32>());
        let key = tuple.iter().fold(0u32, |key, &item| key.rotate_left(11) ^ item.into());
        hashes[at + 1] = hashes[at].wrapping_add(key).wrapping_mul(FACTOR);
    }
    // As many tuples as are worth about what a repeat costs.
    let window = ((28 * u64::from(BIT) * len as u64).div_ceil(totals[len].max(1)) as usize).clamp(1, 64);
    // The hashes are a polynomial in `FACTOR`, so taking off the shifted start leaves the window's own.
    let (power, log) = (FACTOR.wrapping_pow(window as u32), len.clamp(64, 1 << 17).ilog2() + 1);
    let slot = |at: usize| (hashes[at + window].wrapping_sub(hashes[at].wrapping_mul(power)) >> (32 - log)) as usize;

    // Places count from 1. Each links to the last one before it with the same hash.
    let (mut newest, mut older) = (vec![0u32; 1 << log], vec![0u32; (len + 1).saturating_sub(window)]);
    for (at, older) in older.iter_mut().enumerate() {
        *older = std::mem::replace(&mut newest[slot(at)], at as u32 + 1);
    }
    let hash = |at: usize| hashes[at + window].wrapping_sub(hashes[at].wrapping_mul(power));
    // Comparing slices would be a call.
    let tuple = |at: usize| items[at * lanes..][..lanes].iter();
    let (mut repeats, mut saved, mut done, mut at) = (Vec::new(), 0, 0, 0);
    // Repeats cover or skip the tuples before `done`, which is never past `at`.
    while at < older.len() {
        let (mut best, mut longest, mut source) = ((0, [0; 3]), 0, at);
        for _ in 0..effort.tries() {
            let Some(earlier) = older[source].checked_sub(1) else { break };
            source = earlier as usize;
            // A slot has only the hash's high bits. The rest turn most strangers away before a
            // comparison.
            if hash(source) != hash(at) {
                continue;
            }
            let same = items[source * lanes..].iter().zip(&items[at * lanes..]).take_while(|(a, b)| a == b);
            let ahead = same.count() / lanes;
            // The match may have begun before it was found, but not inside the last repeat.
            let back =
                (1..=source.min(at - done).min(window)).take_while(|back| tuple(source - back).eq(tuple(at - back)));
            let start = at - back.count();
            let repeat = [start - done, at + ahead - start, at - source].map(|number| number as u32);
            let cost = repeat.iter().map(|&number| 3 + (number + 1).ilog2()).sum::<u32>() + T::REPEAT_MARGIN;
            let gain = (totals[at + ahead] - totals[start]).saturating_sub((cost * BIT).into());
            best = if gain > best.0 { (gain, repeat) } else { best };
            longest = longest.max(ahead);
        }
        if best.0 > 0 {
            repeats.push(best.1);
            (saved, done) = (saved + best.0, done + (best.1[0] + best.1[1]) as usize);
        }
        // A long run that is not worth copying would not be a step later either.
        at = done.max(at + 1 + longest / 2 * usize::from(best.0 == 0));
    }
    if saved > totals[len] / 100 + 32 * u64::from(BIT) { repeats } else { Vec::new() }
}
