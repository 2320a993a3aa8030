//! A column of names. Editors number their copies, as in `wall.017`, so a name is one of a few stems and
//! a step from that stem's last number.

use crate::base::error::Result;
use crate::base::memory;
use crate::codec::entropy::{Reader, Writer, unzigzag, zigzag};
use crate::codec::{Effort, damaged, ensure};

const MOST_DIGITS: usize = 9;

/// Returns the bytes that the names take, with a zero after each that is not empty.
#[cfg(feature = "encode")]
pub(super) fn write<'a>(bits: &mut Writer, names: impl Iterator<Item = &'a [u8]>, effort: Effort) -> Result<usize> {
    let (mut known, mut total) = (foldhash::HashMap::default(), 0);
    let (mut uses, mut steps, mut shapes, mut letters) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for name in names {
        let width = name.iter().rev().take(MOST_DIGITS).take_while(|byte| byte.is_ascii_digit()).count();
        let (stem, digits) = name.split_at(name.len() - width);
        known.try_reserve(1)?;
        let new = known.len() as u32 + 1;
        let (number, next) = known.entry((stem, width)).or_insert((new, 0));
        if *number == new {
            shapes.extend([stem.len() as u32, width as u32]);
            memory::extend(&mut letters, stem)?;
        }
        // 0 for a new stem.
        uses.push(*number % new);
        if width > 0 {
            let value = digits.iter().fold(0, |value, digit| 10 * value + i32::from(digit - b'0'));
            steps.push(zigzag(value - std::mem::replace(next, value + 1)));
        }
        total += name.len() + usize::from(!name.is_empty());
    }
    bits.stream(&uses, 1, effort);
    bits.stream(&shapes, 2, effort);
    memory::ensure_room(32 * letters.len())?;
    bits.list(&letters, effort);
    bits.list(&steps, effort);
    Ok(total)
}

/// Fills `text`, which is zeros and begins at offset `start`. Returns each name's offset.
pub(super) fn read(bits: &mut Reader, count: usize, start: u32, text: &mut [u8]) -> Result<Vec<u32>> {
    let mut uses = bits.stream::<u32>(count, 1)?;
    let shapes = bits.stream::<u32>(uses.iter().filter(|&&number| number == 0).count(), 2)?;
    let (letters, steps) = (bits.list::<u8>(text.len())?, bits.list::<u32>(count)?);
    let (mut letters, mut steps) = (&letters[..], steps.into_iter());
    let mut stems = memory::with_capacity(shapes.len() / 2)?;
    for &[len, width] in shapes.as_chunks().0 {
        ensure(width as usize <= MOST_DIGITS)?;
        stems.push((letters.split_off(..len as usize).ok_or_else(damaged)?, width as usize, 0u32));
    }
    let (mut met, mut end) = (0, 0);
    for slot in &mut uses {
        met += usize::from(*slot == 0);
        let number = if *slot == 0 { met } else { *slot as usize };
        let (stem, width, next) = stems[..met].get_mut(number - 1).ok_or_else(damaged)?;
        let len = stem.len() + *width;
        *slot = if len == 0 { 0 } else { start + end as u32 };
        let (own, digits) = text.get_mut(end..end + len).ok_or_else(damaged)?.split_at_mut(stem.len());
        own.copy_from_slice(stem);
        if *width > 0 {
            let value = next.wrapping_add_signed(unzigzag(steps.next().ok_or_else(damaged)?));
            *next = value.wrapping_add(1);
            digits.iter_mut().rfold(value, |rest, digit| {
                *digit = b'0' + (rest % 10) as u8;
                rest / 10
            });
        }
        end += len + usize::from(len > 0);
    }
    ensure(end == text.len()).map(|()| uses)
}
