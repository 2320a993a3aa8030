//! A column of floats. Things are placed on a grid or at random, so a float either comes again and has a
//! place in a sorted palette, or is written out.

use crate::base::error::Result;
use crate::codec::entropy::{Reader, Writer, unzigzag, zigzag};
use crate::codec::floats::ordered;
use crate::codec::{Effort, damaged};

#[cfg(feature = "encode")]
pub(super) fn write(bits: &mut Writer, words: &[u32], effort: Effort) -> Result<()> {
    let firsts = crate::base::distinct::first_with_key(words.len(), |row| words[row])?;
    // For the first row of each float that comes again, one more than its place in the palette.
    let (mut places, mut palette) = (vec![0; words.len()], Vec::new());
    for (&first, _) in firsts.iter().zip(0..).filter(|&(&first, row)| first != row) {
        if std::mem::replace(&mut places[first as usize], 1) == 0 {
            palette.push((ordered(words[first as usize]).cast_signed(), first));
        }
    }
    palette.sort_unstable();
    palette.iter().zip(1..).for_each(|(&(_, first), place)| places[first as usize] = place);
    let (mut alone, mut last) = (Vec::new(), 1);
    // 0 for one that is written out, or else one more than the step from the last place.
    let codes = words.iter().zip(&firsts).map(|(&word, &first)| match places[first as usize] {
        0 => {
            alone.push(word);
            0
        }
        place => 1 + zigzag(place - std::mem::replace(&mut last, place)),
    });
    bits.stream(&Vec::from_iter(codes), 1, effort);
    bits.count(palette.len());
    for words in [&Vec::from_iter(palette.iter().map(|&(_, first)| words[first as usize])), &alone] {
        write_out(bits, words, effort);
    }
    Ok(())
}

pub(super) fn read(bits: &mut Reader, count: usize) -> Result<Vec<u32>> {
    let mut words = bits.stream::<u32>(count, 1)?;
    let palette_len = bits.count(count)?;
    let palette = read_out(bits, palette_len)?;
    let mut alone = read_out(bits, words.iter().filter(|&&code| code == 0).count())?.into_iter();
    let mut place = 0u32;
    for word in &mut words {
        let found = match word.checked_sub(1) {
            Some(step) => {
                place = place.wrapping_add_signed(unzigzag(step));
                palette.get(place as usize).copied()
            }
            None => alone.next(),
        };
        *word = found.ok_or_else(damaged)?;
    }
    Ok(words)
}

/// The exponents as a stream, then each sign and fraction, less the low bits that all have as zeros.
fn write_out(bits: &mut Writer, words: &[u32], effort: Effort) {
    let zeros = words.iter().fold(1 << 23, |any, word| any | word).trailing_zeros();
    bits.bits(zeros, 5);
    bits.stream(&Vec::from_iter(words.iter().map(|word| (word >> 23) as u8)), 1, effort);
    words.iter().for_each(|word| bits.bits((word >> 31 << 23 | word & 0x7F_FFFF) >> zeros, 24 - zeros));
}

fn read_out(bits: &mut Reader, count: usize) -> Result<Vec<u32>> {
    let zeros = bits.bits(5).min(23);
    let exponents = bits.stream::<u8>(count, 1)?;
    crate::base::memory::collect(exponents.into_iter().map(|exponent| {
        let rest = bits.bits(24 - zeros) << zeros;
        rest >> 23 << 31 | u32::from(exponent) << 23 | rest & 0x7F_FFFF
    }))
}
