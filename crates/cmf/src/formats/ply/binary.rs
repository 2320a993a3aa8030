//! Records as bytes, in either order.

use std::ops::Range;

use super::header::{Element, Header, Kind, Scalar};
use super::records::{Arrays, Fields, Setting};
use crate::base::error::{Error, Place, Result};
use crate::base::input::Input;
use crate::base::{memory, parallel};

/// Whole records of one element.
struct Span<'a> {
    element: &'a Element,
    bytes: Range<u64>,
    count: usize,
}

pub(super) fn read<const BIG_ENDIAN: bool>(
    input: &Input,
    header: &Header,
    setting: Setting,
    chunk_bytes: usize,
    mut add: impl FnMut(&mut Arrays) -> Result<()> + Send,
) -> Result<()> {
    let (mut spans, mut start, mut scratch) = (Vec::new(), header.end, Vec::new());
    // What follows the geometry does not matter.
    let needed = header.elements.iter().rposition(|element| element.kind != Kind::Other).map_or(0, |last| last + 1);
    for element in &header.elements[..needed] {
        let (mut left, mut window) = (element.count, chunk_bytes as u64);
        while left > 0 {
            let (count, len) = whole_records::<BIG_ENDIAN>(input, element, start..start + window, left, &mut scratch)?;
            if count == 0 && start + window >= input.len() {
                return Err(element.truncated(element.count - left).at(Place::Byte(start)));
            }
            if count > 0 && element.kind != Kind::Other {
                memory::push(&mut spans, Span { element, bytes: start..start + len, count: count as usize })?;
            }
            (start, left, window) =
                (start + len, left - count, if count == 0 { 4 * window } else { chunk_bytes as u64 });
        }
    }
    let produce = |(arrays, scratch): &mut (Arrays, Vec<u8>), span: Span| {
        let mut bytes = Bytes::<BIG_ENDIAN> { rest: input.piece(span.bytes.clone(), scratch)?, end: span.bytes.end };
        arrays.decode(&mut bytes, span.element, span.count, setting)
    };
    parallel::ordered(spans.into_iter(), produce, |(arrays, _)| add(arrays))
}

/// How many records lie wholly in `window`, up to `most`, and their length.
fn whole_records<const BIG_ENDIAN: bool>(
    input: &Input,
    element: &Element,
    window: Range<u64>,
    most: u64,
    scratch: &mut Vec<u8>,
) -> Result<(u64, u64)> {
    let (properties, len) = (&element.properties, window.end.min(input.len()) - window.start);
    if properties.iter().all(|property| property.list.is_none()) {
        let size: u64 = properties.iter().map(|property| property.scalar.size() as u64).sum();
        return Ok((most.min(len / size), most.min(len / size) * size));
    }
    let mut bytes = Bytes::<BIG_ENDIAN> { rest: input.piece(window.clone(), scratch)?, end: window.start + len };
    let (mut count, mut left) = (0, bytes.rest.len());
    'records: while count < most {
        for property in properties {
            let items = match property.list {
                Some(scalar) if bytes.rest.len() < scalar.size() => break 'records,
                Some(scalar) => bytes.list_len(scalar)?,
                None => 1,
            };
            let Some(rest) = bytes.rest.get(items.saturating_mul(property.scalar.size())..) else { break 'records };
            bytes.rest = rest;
        }
        (count, left) = (count + 1, bytes.rest.len());
    }
    Ok((count, len - left as u64))
}

struct Bytes<'a, const BIG_ENDIAN: bool> {
    rest: &'a [u8],
    /// The offset in the file at which they end.
    end: u64,
}

impl<const BIG_ENDIAN: bool> Bytes<'_, BIG_ENDIAN> {
    /// The next bytes, the least significant first.
    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let changed = || Error::invalid("the file changed while it was being read");
        let (&(mut bytes), rest) = self.rest.split_first_chunk::<N>().ok_or_else(changed)?;
        self.rest = rest;
        if BIG_ENDIAN {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

impl<const BIG_ENDIAN: bool> Fields for Bytes<'_, BIG_ENDIAN> {
    #[inline(always)]
    fn float(&mut self, scalar: Scalar, origin: f64) -> Result<f32> {
        let value = match scalar {
            Scalar::F32 => f32::from_le_bytes(self.take()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.take()?),
            _ => self.integer(scalar)? as f64,
        };
        Ok((value - origin) as f32)
    }

    #[inline(always)]
    fn integer(&mut self, scalar: Scalar) -> Result<i64> {
        Ok(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.take()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.take()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.take()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.take()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.take()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.take()?).into(),
            Scalar::I64 | Scalar::U64 => i64::from_le_bytes(self.take()?),
            Scalar::F32 => f32::from_le_bytes(self.take()?) as i64,
            Scalar::F64 => f64::from_le_bytes(self.take()?) as i64,
        })
    }

    #[inline(always)]
    fn skip(&mut self, scalar: Scalar) -> Result<()> {
        self.integer(scalar).map(drop)
    }

    fn next_record(&mut self) {}

    fn error(&self, cause: String) -> Error {
        Error::invalid(cause).at(Place::Byte(self.end - self.rest.len() as u64))
    }
}
