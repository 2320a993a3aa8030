//! Which table codes a symbol. A small machine follows the symbols before it, and since its steps
//! are built into the decoder's tables, context costs no time for each symbol.

use super::bits::{Reader, Writer};
use super::cost::{bits_for, log2};
use crate::base::error::Result;
use crate::codec::{Effort, ensure};

const MOST_TABLES: usize = 128;
/// A long stream is cut into this many runs, which a processor decodes side by side.
pub(super) const WAYS: usize = 4;

/// How a level follows the groups of the symbols.
#[derive(Clone, Copy, PartialEq)]
enum Memory {
    /// The level is the last so many groups, from 1 to 6.
    History(u32),
    /// The level moves a half (1) or a quarter (2) of the way to each group.
    Drift(u32),
}

/// Symbols are named by their place in the stream's alphabet.
pub(super) struct Machine {
    /// For each symbol its group. Groups are runs of the alphabet.
    groups: [u8; 256],
    alphabet: usize,
    memory: Memory,
    /// Each of this many components in turn has its own tables.
    lanes: usize,
    levels: usize,
}

impl Machine {
    #[inline(always)]
    fn new(groups: [u8; 256], alphabet: usize, memory: Memory, lanes: usize) -> Self {
        let count = usize::from(groups[alphabet - 1]) + 1;
        let levels = if let Memory::History(depth) = memory { count.saturating_pow(depth) } else { count };
        Self { groups, alphabet, memory, lanes, levels }
    }

    pub(super) fn tables(&self) -> usize {
        self.levels.saturating_mul(self.lanes)
    }

    /// For each symbol, the table that follows it in `table`.
    #[inline(always)]
    pub(super) fn next(&self, table: usize) -> impl Fn(usize) -> usize {
        let (lane, level) = (table / self.levels, table % self.levels);
        let first = if lane + 1 == self.lanes { 0 } else { (lane + 1) * self.levels };
        // A history is a number with a digit for each group. The oldest drops out, and leaves the
        // lowest place free.
        let aged = level * (usize::from(self.groups[self.alphabet - 1]) + 1) % self.levels;
        // A drift rounds towards the group, so it gets there and never passes it. Either way the level
        // stays below `levels`, and the table is one of the next lane's.
        move |symbol| match (self.memory, usize::from(self.groups[symbol])) {
            (Memory::History(_), group) => first + aged + group,
            (Memory::Drift(shift), group) if group > level => first + level + 1 + ((group - level - 1) >> shift),
            (Memory::Drift(shift), group) => first + level - ((level - group + (1 << shift) - 1) >> shift),
        }
    }

    #[inline(always)]
    pub(super) fn read(bits: &mut Reader, alphabet: usize, lanes: usize) -> Result<Self> {
        let lanes = if lanes > 1 && bits.flag() { lanes } else { 1 };
        let (mut groups, mut memory) = ([0; 256], Memory::History(1));
        if bits.flag() {
            memory = match bits.bits(3) {
                code @ ..2 => Memory::Drift(code + 1),
                code => Memory::History(code - 1),
            };
            // Groups rise by at most one a symbol, so they fit a byte, and the last is the highest.
            (1..alphabet).for_each(|symbol| groups[symbol] = groups[symbol - 1] + u8::from(bits.flag()));
        }
        let machine = Self::new(groups, alphabet, memory, lanes);
        // The counts saturate, so a long history of many groups cannot wrap to a small one.
        ensure(machine.tables() <= MOST_TABLES).map(|()| machine)
    }

    pub(super) fn write(&self, bits: &mut Writer, lanes: usize) {
        if lanes > 1 {
            bits.flag(self.lanes > 1);
        }
        if bits.flag(self.levels > 1) {
            let code = match self.memory {
                Memory::Drift(shift) => shift - 1,
                Memory::History(depth) => depth + 1,
            };
            bits.bits(code, 3);
            self.groups[..self.alphabet].windows(2).for_each(|pair| _ = bits.flag(pair[1] > pair[0]));
        }
    }

    /// Calls `visit` with each symbol's place and its cell in a matrix of tables by symbols. The
    /// symbols are runs of `len`, of which the last takes the rest.
    #[inline]
    pub(super) fn follow(&self, symbols: &[u8], len: usize, mut visit: impl FnMut(usize, usize)) {
        // For each cell, the start of the row that follows. 128 tables of 256 symbols fit 16 bits.
        let (width, mut rows) = (self.alphabet, Vec::with_capacity(self.tables() * self.alphabet));
        for table in 0..self.tables() {
            rows.extend((0..width).map(self.next(table)).map(|next| (next * width) as u16));
        }
        let mut step = |row: &mut usize, at: usize| {
            let cell = *row + usize::from(symbols[at]);
            visit(at, cell);
            *row = rows[cell].into();
        };
        // Each run starts in table 0, since the decoder does not yet know the symbols before it.
        let mut states = [0; WAYS];
        (0..len).for_each(|at| (0..WAYS).for_each(|way| step(&mut states[way], way * len + at)));
        (WAYS * len..symbols.len()).for_each(|at| step(&mut states[WAYS - 1], at));
    }

    /// The machine that should code `symbols`, which occur `counts` times each, in the fewest bits.
    pub(super) fn choose(symbols: &[u8], counts: &[u32], lanes: usize, effort: Effort) -> Self {
        use Memory::{Drift, History};
        /// Groups, and their memory. Low levels try only the first few.
        const CANDIDATES: [(usize, Memory); 14] = [
            (3, History(1)),
            (2, History(3)),
            (8, Drift(1)),
            (4, Drift(1)),
            (2, History(1)),
            (3, History(3)),
            (6, History(1)),
            (3, History(2)),
            (2, History(6)),
            (12, Drift(2)),
            (3, History(4)),
            (5, History(2)),
            (16, Drift(1)),
            (16, History(1)),
        ];
        // Each table should serve several times as many symbols as it has entries.
        let most_tables = (symbols.len() / (8 * counts.len()).max(64)).clamp(1, MOST_TABLES);
        let mut best = Self::new([0; 256], counts.len(), History(1), 1);
        if most_tables == 1 {
            return best;
        }
        // Whole tuples of any width, from all over the stream.
        let pieces = symbols.chunks(600).step_by(symbols.len().div_ceil(effort.samples() * 6));
        let sample = Vec::from_iter(pieces).concat();
        let scale = symbols.len() as f32 / sample.len() as f32;
        let cost = |machine: &Self| {
            let mut seen = vec![0; machine.tables() * counts.len()];
            machine.follow(&sample, sample.len() / (WAYS * lanes) * lanes, |_, cell| seen[cell] += 1);
            let of_table = |seen: &[u32]| {
                let weights = seen.iter().map(|&count| 1.0 + log2(1.0 + count as f32 * scale) * 0.75);
                // A table also takes time to build.
                bits_for(seen) * scale + weights.sum::<f32>() + effort.time_price(150.0)
            };
            seen.chunks(counts.len()).map(of_table).sum::<f32>() + (machine.levels.min(2) * counts.len()) as f32
        };
        let candidates = CANDIDATES.iter().take(3 + 2 * usize::from(effort.0));
        let mut least = cost(&best);
        let mut consider = |best: &mut Self, machine: Self| {
            if (2..=most_tables).contains(&machine.tables()) {
                let cost = cost(&machine);
                if cost < least {
                    (*best, least) = (machine, cost);
                }
            }
        };
        consider(&mut best, Self::new([0; 256], counts.len(), History(1), lanes));
        let own_lanes = best.lanes;
        candidates.for_each(|&(groups, memory)| {
            consider(&mut best, Self::new(grouped(counts, groups), counts.len(), memory, own_lanes))
        });
        if lanes > 1 {
            let other = Self::new(best.groups, counts.len(), best.memory, lanes + 1 - best.lanes);
            consider(&mut best, other);
        }
        best
    }
}

/// Cuts the alphabet into at most `most` groups that occur about equally often.
fn grouped(counts: &[u32], most: usize) -> [u8; 256] {
    let (mut left, mut group, mut held) = (counts.iter().map(|&count| count as usize).sum::<usize>(), 0, 0);
    let mut groups = [0; 256];
    for (&count, slot) in counts.iter().zip(&mut groups) {
        // Start a group once half of this symbol would take the last one past its share of what is
        // left.
        if held > 0 && group + 1 < most && (held + count as usize / 2) * (most - group) > left {
            (left, group, held) = (left - held, group + 1, 0);
        }
        (*slot, held) = (group as u8, held + count as usize);
    }
    groups
}
