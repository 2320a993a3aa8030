//! Bytes coded with tabled asymmetric numeral systems (Duda, 2013), one table for each context.
//!
//! A state is a slot of a table. The slot names a symbol, and a few bits then lead to the next slot:
//! the more slots a symbol has, the fewer bits. The encoder takes the same steps backwards.

use std::ops::RangeInclusive;

use super::bits::{Reader, Writer, class, mask};
use super::context::{Machine, WAYS};
use super::cost::{bits_for, histogram};
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::{Effort, ensure};

/// A table has two to such a power of entries.
const TABLE_LOGS: RangeInclusive<u32> = 4..=11;
/// A weight is stored for each symbol, and its square is the symbol's share of the table.
const MOST_WEIGHT: u32 = 1023;

/// The entries that all of a stream's tables may have. It keeps building them in proportion.
fn most_entries(len: usize) -> usize {
    (8 * len + 64).min(1 << 15)
}

/// The length of each run but the last, which takes the rest. Runs are whole tuples, so each starts
/// in the first lane, as table 0 expects.
fn run_len(len: usize, lanes: usize) -> usize {
    if len < 96 { 0 } else { len / (WAYS * lanes) * lanes }
}

/// The bits that name one of `alphabet` symbols.
fn plain_width(alphabet: usize) -> u32 {
    alphabet.next_power_of_two().ilog2()
}

/// Shares out the slots of a table in proportion to the squares of `weights`, of which from one to
/// `2^log` are above zero. Each becomes its symbol's frequency.
#[inline(always)]
pub(super) fn share_slots(weights: &mut [u32], log: u32) {
    // No square exceeds the sum, so a square times this has at most 44 bits.
    let scale = (1 << (32 + log)) / weights.iter().map(|&weight| u64::from(weight * weight)).sum::<u64>();
    let mut sum = 0;
    for weight in weights.iter_mut() {
        // However rare, a symbol that occurs needs a slot. One that does not occur gets none.
        *weight = (((u64::from(*weight * *weight) * scale + (1 << 31)) >> 32) as u32).max((*weight).min(1));
        sum += *weight;
    }
    // The greatest frequency absorbs the rounding, since that costs least. While there are too many
    // slots it is above 1, so no symbol loses its last.
    while sum != 1 << log {
        // With the place inverted in the low byte, the first of equals is the greatest.
        let first_most = weights.iter().zip(0..).fold(0, |most, (weight, at)| most.max(weight << 8 | (255 - at)));
        let (most, target) =
            (&mut weights[255 - first_most as usize % 256], if sum > 1 << log { sum - 1 } else { 1 << log });
        (*most, sum) = (*most + target - sum, target);
    }
}

/// Room to list the symbols of a table's slots, and a little more to write past their end.
type Listing = [u8; (1 << *TABLE_LOGS.end()) + 16];

/// Calls `visit` with each slot of a table in order, its symbol, and the state that it stands for:
/// a number from the symbol's frequency up to twice that.
#[inline(always)]
pub(super) fn spread(
    frequencies: &mut [u32],
    log: u32,
    listing: &mut Listing,
    mut visit: impl FnMut(usize, usize, u32),
) {
    let mut end = 0;
    for (symbol, &frequency) in frequencies.iter().enumerate() {
        let mut at = end;
        end += frequency as usize;
        // Writing 16 at a time overshoots, into what a later symbol overwrites or no slot reads.
        while {
            listing[at..at + 16].fill(symbol as u8);
            at += 16;
            at < end
        } {}
    }
    // Steps of the golden ratio scatter each symbol evenly. The step is odd and the size a power of
    // two, so each place is taken once. The 2047 only shows the compiler that `listing` is long enough.
    let (step, last) = (0x9E37 >> (16 - log) | 1, ((1 << log) - 1) & 2047);
    for slot in 0..last + 1 {
        let symbol = usize::from(listing[(slot * step) & last]);
        // A symbol of frequency f comes f times, so its states count from f to 2f - 1.
        visit(slot, symbol, frequencies[symbol]);
        frequencies[symbol] += 1;
    }
}

/// Fills `bytes`, in which `lanes` components take turns.
pub(super) fn read(bits: &mut Reader, bytes: &mut [u8], lanes: usize) -> Result<()> {
    if bytes.is_empty() {
        return Ok(());
    }
    let (mut alphabet, size, mut least) = ([0; 256], bits.number(bytes.len().min(256) - 1)? + 1, 0);
    for byte in &mut alphabet[..size] {
        // `least` is one past the byte before, so the alphabet rises and has no byte twice.
        least += bits.number(255)? + 1;
        ensure(least <= 256)?;
        *byte = (least - 1) as u8;
    }
    if size == 1 {
        bytes.fill(alphabet[0]);
    } else if bits.flag() {
        fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => {
            let log = bits.bits(3) + TABLE_LOGS.start();
            let entries = read_tables(bits, &alphabet, size, log, lanes, bytes.len())?;
            decode(bits, &entries, log, bytes, lanes);
            Ok::<_, crate::Error>(())
        })?;
    } else {
        // A copy of the reader stays in registers. One peek covers seven symbols of up to 8 bits, and a
        // symbol past the alphabet gives 0, so the loop needs no check.
        let (width, mut local) = (plain_width(size), *bits);
        for bytes in bytes.chunks_mut(7) {
            let mut window = local.peek();
            local.skip(width * bytes.len() as u32);
            for byte in bytes {
                (*byte, window) = (alphabet[(window & mask(width)) as usize % 256], window >> width);
            }
        }
        *bits = local;
    }
    Ok(())
}

/// One slot of one table: from the lowest byte, a number of bits, the byte that it stands for, and in
/// two bytes the entry that those bits are added to for the next.
type Entry = u32;

#[inline(always)]
fn read_tables(
    bits: &mut Reader,
    alphabet: &[u8; 256],
    size: usize,
    log: u32,
    lanes: usize,
    len: usize,
) -> Result<Vec<Entry>> {
    let machine = Machine::read(bits, size, lanes)?;
    // This bounds the work, and makes every entry's number fit the 16 bits that an entry has for it.
    ensure(machine.tables() <= most_entries(len) >> log)?;
    let mut entries = memory::zeroed::<Entry>(machine.tables() << log)?;
    let (order, mut weights, mut nexts, mut listing) = (bits.bits(2), [0; 256], [0u32; 256], [0; _]);
    for (table, entries) in entries.chunks_exact_mut(1 << log).enumerate() {
        let (mut used, next) = (0, machine.next(table));
        for (symbol, weight) in weights[..size].iter_mut().enumerate() {
            *weight = bits.golomb(order)?;
            ensure(*weight <= MOST_WEIGHT)?;
            used += usize::from(*weight > 0);
            // The next table's start less one table's size, which the shifted state adds back. For
            // table 0 it wraps, and wraps back.
            nexts[symbol] = (next(symbol) as u32).wrapping_sub(1) << (log + 16) | u32::from(alphabet[symbol]) << 8;
        }
        // `share_slots` needs a slot for each symbol in use. A table with none keeps its zeros, which
        // take no bits and lead to entry 0.
        ensure(used <= entries.len())?;
        if used > 0 {
            share_slots(&mut weights[..size], log);
            spread(&mut weights[..size], log, &mut listing, |slot, symbol, state| {
                // The shift brings the state to between the table's size and twice that, with `width`
                // low zeros. So whichever bits fill them, the entry that follows is in the next table.
                let width = state.leading_zeros() + log - 31;
                entries[slot] = nexts[symbol].wrapping_add(state << 16 << width | width);
            });
        }
    }
    Ok(entries)
}

/// It cannot fail: any bits lead from an entry to an entry.
#[inline(always)]
fn decode(reader: &mut Reader, entries: &[Entry], log: u32, bytes: &mut [u8], lanes: usize) {
    let (mut bits, len) = (*reader, run_len(bytes.len(), lanes));
    let mut states = [0; WAYS];
    for (way, state) in states.iter_mut().enumerate() {
        // Each starts in table 0. A short stream has only the last run, and stores only its state.
        *state = bits.bits(if len > 0 || way == WAYS - 1 { log } else { 0 }) as usize;
    }
    let step = |state: &mut usize, window: &mut u64, bits: &mut Reader| {
        let entry = entries[*state];
        // The width is at most 11, so both remainders are the width. Each is the one that its
        // instruction takes for free.
        *state = (entry >> 16) as usize + (*window & mask(entry % 64)) as usize;
        *window >>= entry % 64;
        bits.skip(entry % 256);
        (entry >> 8) as u8
    };
    let (first, rest) = bytes.split_at_mut(len);
    let (second, rest) = rest.split_at_mut(len);
    let (third, rest) = rest.split_at_mut(len);
    let (fourth, rest) = rest.split_at_mut(len);
    let [mut a, mut b, mut c, mut d] = states;
    for at in 0..len {
        // Four steps take at most 44 of a peek's 57 bits. The four lookups do not wait for one another,
        // which is why there are runs.
        let window = &mut bits.peek();
        first[at] = step(&mut a, window, &mut bits);
        second[at] = step(&mut b, window, &mut bits);
        third[at] = step(&mut c, window, &mut bits);
        fourth[at] = step(&mut d, window, &mut bits);
    }
    // The last run goes on alone, still four steps to a peek.
    for bytes in rest.chunks_mut(WAYS) {
        let window = &mut bits.peek();
        for byte in bytes {
            *byte = step(&mut d, window, &mut bits);
        }
    }
    *reader = bits;
}

pub(super) fn write(bits: &mut Writer, bytes: &[u8], lanes: usize, effort: Effort) {
    if bytes.is_empty() {
        return;
    }
    let all = histogram(bytes.iter().copied());
    // Most streams have only low bytes.
    let highest = usize::from(bytes.iter().fold(0, |most, &byte| most.max(byte)));
    let alphabet = (0..=highest).filter(|&byte| all[byte] > 0);
    // From here on a symbol is a place in the alphabet, and every symbol occurs.
    let (mut counts, mut places, mut least) = (Vec::with_capacity(highest + 1), [0; 256], 0);
    counts.extend(alphabet.clone().map(|byte| all[byte]));
    bits.number(counts.len() - 1);
    for (place, byte) in alphabet.enumerate() {
        bits.number(byte - least);
        (places[byte], least) = (place as u8, byte + 1);
    }
    if counts.len() == 1 {
        return;
    }
    let symbols = Vec::from_iter(bytes.iter().map(|&byte| places[usize::from(byte)]));
    let (mut coded, width) = (Writer::default(), plain_width(counts.len()));
    // Tables take time to build, so they must gain more than a little. They take a bit a symbol at least.
    let budget = (symbols.len() * width as usize).saturating_sub(effort.time_price(128.0) as usize);
    let may_gain = counts.len() < budget;
    if may_gain {
        encode(&mut coded, &symbols, &counts, lanes, effort);
    }
    if bits.flag(may_gain && coded.len() < budget) {
        bits.append(&coded);
    } else {
        bits.all(symbols.iter().map(|&symbol| (symbol.into(), width)));
    }
}

/// Small tables are quick to build and stay in the cache, but rare symbols need large ones.
fn choose_log(counts: &[u32], tables: usize, len: usize) -> u32 {
    let least = plain_width(counts.len()).max(*TABLE_LOGS.start());
    let is_skewed = bits_for(counts) < len as f32;
    let wanted = ((len / if is_skewed { 8 } else { 16 }).clamp(1, 1 << 13) / tables).max(1).ilog2();
    let most = (most_entries(len) / tables).ilog2();
    // Each symbol must have a slot, whatever else is wanted.
    wanted.max(plain_width(counts.len() * 3 / 2)).min(most).clamp(least, *TABLE_LOGS.end())
}

/// The weights that stand for a table's counts. They are as exact as chance makes the counts.
fn weights_of(counts: &[u32], log: u32) -> impl Iterator<Item = u32> {
    let scale = ((4 << log) as f32 / counts.iter().sum::<u32>() as f32).min(0.4);
    counts.iter().map(move |&count| (((count as f32 * scale).sqrt() + 0.5) as u32).max(count.min(1)))
}

fn encode(bits: &mut Writer, symbols: &[u8], counts: &[u32], lanes: usize, effort: Effort) {
    let machine = Machine::choose(symbols, counts, lanes, effort);
    let (log, len) = (choose_log(counts, machine.tables(), symbols.len()), run_len(symbols.len(), lanes));
    // A symbol's table depends on the symbols before it, so find them all before going backwards.
    let (mut cells, mut seen) = (vec![0u16; symbols.len()], vec![0; machine.tables() * counts.len()]);
    machine.follow(symbols, len, |at, cell| {
        cells[at] = cell as u16;
        seen[cell] += 1;
    });
    let weights = Vec::from_iter(seen.chunks(counts.len()).flat_map(|counts| weights_of(counts, log)));
    let size_in = |order: &u32| weights.iter().map(|weight| 2 * class(weight >> order) + order).sum::<u32>();
    let order = (0..4).min_by_key(size_in).unwrap_or(0);
    bits.bits(log - TABLE_LOGS.start(), 3);
    machine.write(bits, lanes);
    bits.bits(order, 2);
    weights.iter().for_each(|&weight| bits.golomb(weight, order));

    // For each table and symbol: its frequency, and where its slots are listed.
    let (mut codes, mut slots) = (Vec::with_capacity(weights.len()), Vec::with_capacity(machine.tables() << log));
    let mut listing = [0; _];
    // The tables come from the stored weights and not from the counts, so they are the decoder's.
    for frequencies in { weights }.chunks_mut(counts.len()) {
        let (first, is_used) = (codes.len(), frequencies.iter().any(|&weight| weight > 0));
        if is_used {
            share_slots(frequencies, log);
        }
        for &frequency in &*frequencies {
            codes.push((frequency, slots.len()));
            slots.resize(slots.len() + frequency as usize, 0);
        }
        if is_used {
            spread(frequencies, log, &mut listing, |slot, symbol, state| {
                let (frequency, start): (u32, usize) = codes[first + symbol];
                // The inverse of the decoder's table: from a symbol and its state to the slot.
                slots[start + (state - frequency) as usize] = slot as u16;
            });
        }
    }

    // A state that reaches a symbol's bound gives up one bit more. Adding this finds how many.
    let prepared = |&(frequency, start): &(u32, usize)| {
        let most = log - (frequency | 1).ilog2();
        ((most << 16).wrapping_sub(frequency << most), (start as u32).wrapping_sub(frequency))
    };
    let codes = Vec::from_iter(codes.iter().map(prepared));
    // The coder is a stack, so go backwards. `slot` is where the decoder must be after this symbol, and
    // becomes where it must be before. All tables have one size, so a slot means the same in each.
    let step = |slot: &mut u32, cell: u16, (later, later_width): (u64, u32)| {
        let ((to_width, to_slot), state) = (codes[usize::from(cell)], *slot + (1 << log));
        let width = state.wrapping_add(to_width) >> 16;
        // Without its low bits, the state is from the symbol's frequency up to twice that.
        *slot = slots[(state >> width).wrapping_add(to_slot) as usize].into();
        // The decoder reads this symbol's bits first, so they go below those of the later ones.
        (later << width | u64::from(state) & mask(width), later_width + width)
    };
    // The decoder never uses the slot after a run's last symbol, so any will do to start from.
    let (mut states, mut pieces) = ([0; WAYS], Vec::with_capacity(len + 96));
    pieces.extend(cells[WAYS * len..].iter().rev().map(|&cell| step(&mut states[WAYS - 1], cell, (0, 0))));
    for at in (0..len).rev() {
        // One piece is what the decoder takes from one peek.
        pieces.push((0..WAYS).rev().fold((0, 0), |later, way| step(&mut states[way], cells[way * len + at], later)));
    }
    states[if len == 0 { WAYS - 1 } else { 0 }..].iter().for_each(|&state| bits.bits(state, log));
    bits.all(pieces.into_iter().rev());
}
