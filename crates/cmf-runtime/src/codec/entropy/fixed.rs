//! 16-bit numbers, coded with tables that are part of the format and chosen for each number by the caller. A
//! short stream so pays for no table.
//!
//! The tables work as those of [`ans`](super::ans) do. A symbol is a number's class, and two states take turns.

use std::sync::LazyLock;

use fearless_simd::i32x8;
use fearless_simd::prelude::*;

use super::ans::{share_slots, spread};
use super::bits::{Reader, Writer, class, mask, zigzag};

/// A table has two to this power of entries.
const LOG: u32 = 9;
/// Its 16 bits wrap round to any number, so it stands in for the classes that a table lacks.
const ESCAPE: usize = 16;

pub(crate) const TABLES: usize = 22;
/// For each table and class, a weight whose square is its share of the table.
#[rustfmt::skip]
const WEIGHTS: [[u8; ESCAPE + 1]; TABLES] = [
    [251,  41,  13,   7,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   1],
    [244,  69,  24,   8,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   1],
    [239,  84,  31,   9,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   1],
    [233,  94,  39,  12,   6,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   1],
    [228, 102,  47,  16,   9,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   1],
    [220, 114,  57,  19,   7,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   1],
    [213, 122,  66,  25,   9,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   1],
    [198, 133,  81,  33,  13,   7,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   1],
    [183, 138,  98,  47,  19,   8,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   1],
    [168, 136, 114,  64,  28,  13,   6,   0,   0,   0,   0,   0,   0,   0,   0,   0,   1],
    [153, 131, 124,  83,  40,  17,   7,   0,   0,   0,   0,   0,   0,   0,   0,   0,   1],
    [138, 123, 128, 101,  58,  27,  12,   0,   0,   0,   0,   0,   0,   0,   0,   0,   1],
    [125, 115, 127, 113,  74,  38,  16,  10,   6,   0,   0,   0,   0,   0,   0,   0,   1],
    [112, 105, 123, 121,  90,  54,  23,  13,   0,   0,   0,   0,   0,   0,   0,   0,   1],
    [101,  95, 115, 123, 106,  68,  36,  17,  10,   0,   0,   0,   0,   0,   0,   0,   1],
    [ 90,  84, 105, 120, 114,  87,  52,  27,  15,   0,   0,   0,   0,   0,   0,   0,   1],
    [ 80,  73,  98, 116, 119, 102,  66,  33,  18,   8,   0,   0,   0,   0,   0,   0,   1],
    [ 71,  64,  85, 107, 119, 112,  85,  50,  26,  11,   7,   0,   0,   0,   0,   0,   1],
    [ 63,  60,  73, 100, 115, 115,  98,  65,  38,  17,   0,   0,   0,   0,   0,   0,   1],
    [ 48,  41,  56,  75,  88, 105, 113, 100,  78,  55,  34,  16,   7,   0,   0,   0,   1],
    [152,  59,  72,  64,  65,  72,  71,  71,  70,  49,  36,  28,  20,  11,   0,   0,   1],
    [217,  58,  55,  51,  49,  46,  41,  38,  26,  19,  15,   7,   0,   0,   0,   0,   1],
];

/// From the lowest byte: all the bits that a number takes, those of them that lead to the next state, and in two
/// bytes what those add to.
type Entry = u32;

/// Calls `visit` with each slot of all tables, its class, and the state that it stands for.
fn each_slot(mut visit: impl FnMut(usize, usize, u32)) {
    for (table, weights) in WEIGHTS.iter().enumerate() {
        let mut frequencies = weights.map(u32::from);
        share_slots(&mut frequencies, LOG);
        spread(&mut frequencies, LOG, &mut [0; _], |slot, class, state| visit(table << LOG | slot, class, state));
    }
}

/// There is room for a whole power of two, so that no index needs a check.
static ENTRIES: LazyLock<Box<[Entry; 32 << LOG]>> = LazyLock::new(|| {
    let mut entries = bytemuck::zeroed_box::<[Entry; 32 << LOG]>();
    each_slot(|slot, class, state| {
        let width = state.leading_zeros() + LOG - 31;
        entries[slot] = ((state << width) - (1 << LOG)) << 16 | width << 8 | (width + class as u32);
    });
    entries
});

pub(crate) struct Decoder {
    entries: &'static [Entry; 32 << LOG],
    states: [u32; 2],
}

impl Decoder {
    pub(crate) fn new(bits: &mut Reader) -> Self {
        Self { entries: &ENTRIES, states: [bits.bits(LOG), bits.bits(LOG)] }
    }

    /// Reads a number with each of the tables, for [`values`] to finish. A table gives way to the entry that was
    /// used, and `taken` gets the bits from there on. It cannot fail: any bits lead from an entry to an entry.
    #[inline(always)]
    pub(crate) fn read(&mut self, reader: &mut Reader, tables: &mut [i32], taken: &mut [i32]) {
        let (mut bits, [mut a, mut b]) = (*reader, self.states);
        let step = |state: &mut u32, table: &mut i32, window: u64| {
            let entry = self.entries[(((*table as u32) << LOG) + *state) as usize % (32 << LOG)];
            (*state, *table) = ((entry >> 16) + (window & mask((entry >> 8) % 64)) as u32, entry as i32);
            entry
        };
        let ((pairs, odd), (results, odd_result)) = (tables.as_chunks_mut::<2>(), taken.as_chunks_mut::<2>());
        for ([first, second], result) in pairs.iter_mut().zip(results) {
            // Two steps take at most 50 of a peek's 57 bits.
            let window = bits.peek();
            let first = step(&mut a, first, window);
            let second = step(&mut b, second, window >> (first % 64));
            *result = [window as i32, (window >> (first % 64)) as i32];
            bits.skip((first + second) % 256);
        }
        if let ([table], [result]) = (odd, odd_result) {
            *result = bits.peek() as i32;
            bits.skip(step(&mut a, table, bits.peek()) % 256);
            (a, b) = (b, a);
        }
        (*reader, self.states) = (bits, [a, b]);
    }
}

/// The values of eight numbers that were read. Only the states wait for one another, so this part is done in lanes.
#[inline(always)]
pub(crate) fn values<S: Simd>(entries: i32x8<S>, taken: i32x8<S>) -> i32x8<S> {
    let width = (entries >> 8) & 15;
    // A class's least number is also the mask for its bits.
    let least = (i32x8::splat(entries.simd, 1) << ((entries - width) & 31)) - 1;
    let numbers = ((taken >> width) & least) + least;
    ((numbers & 0xFFFF) >> 1) ^ -(numbers & 1)
}

/// Writes values, each with its table.
pub(crate) fn write(bits: &mut Writer, values: &[(u8, i16)]) {
    /// For each table and class, its slots in the order of their states.
    static SLOTS: LazyLock<Vec<[Vec<u16>; ESCAPE + 1]>> = LazyLock::new(|| {
        let mut all = vec![<[Vec<u16>; ESCAPE + 1]>::default(); TABLES];
        each_slot(|slot, class, _| all[slot >> LOG][class].push(slot as u16 % (1 << LOG)));
        all
    });
    // The coder is a stack, so go backwards.
    let (all, mut states, mut pieces) = (&*SLOTS, [0u32; 2], Vec::with_capacity(values.len()));
    for (at, &(table, value)) in values.iter().enumerate().rev() {
        let (table, number) = (&all[usize::from(table)], zigzag(value.into()));
        let class = Some(class(number)).filter(|&class| !table[class as usize].is_empty()).unwrap_or(ESCAPE as u32);
        let (slots, state) = (&table[class as usize], states[at % 2] + (1 << LOG));
        // Without its low bits, the state is from the class's frequency up to twice that.
        let most = LOG - slots.len().ilog2();
        let width = most - u32::from(((state >> most) as usize) < slots.len());
        states[at % 2] = slots[(state >> width) as usize - slots.len()].into();
        let place = u64::from(number).wrapping_sub(mask(class)) & mask(class);
        pieces.push(((place << width | u64::from(state) & mask(width)) as u32, width + class));
    }
    states.iter().for_each(|&state| bits.bits(state, LOG));
    bits.all(pieces.into_iter().rev().map(|(piece, width)| (piece.into(), width)));
}
