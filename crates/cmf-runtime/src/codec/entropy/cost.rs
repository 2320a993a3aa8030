//! The encoder's estimates of how many bits symbols take.

pub(super) fn histogram(symbols: impl Iterator<Item = u8>) -> [u32; 256] {
    if symbols.size_hint().0 < 512 {
        let mut counts = [0; 256];
        symbols.for_each(|symbol| counts[usize::from(symbol)] += 1);
        return counts;
    }
    // Taking turns among arrays keeps a run of one symbol from waiting on one counter.
    let mut counts = [[0; 256]; 4];
    symbols.enumerate().for_each(|(at, symbol)| counts[at % 4][usize::from(symbol)] += 1);
    std::array::from_fn(|symbol| counts.iter().map(|counts| counts[symbol]).sum())
}

/// Good to 0.001, and the same on every processor.
#[inline]
pub(crate) fn log2(value: f32) -> f32 {
    let (exponent, fraction) =
        ((value.to_bits() >> 23) as f32 - 127.0, (value.to_bits() & 0x7F_FFFF) as f32 / 8_388_608.0);
    exponent + fraction + fraction * (1.0 - fraction) * (0.422_86 - 0.159_22 * fraction)
}

/// The bits that an ideal coder takes for symbols that occur `counts` times.
pub(crate) fn bits_for(counts: &[u32]) -> f32 {
    let total = counts.iter().sum::<u32>() as f32;
    counts.iter().filter(|&&count| count > 0).map(|&count| count as f32 * log2(total / count as f32)).sum()
}
