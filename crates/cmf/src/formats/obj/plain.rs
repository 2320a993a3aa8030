//! The fast path, for runs of lines as nearly every exporter writes them: `v -1.5 2.25 0.125` and
//! `f 1/2/3 4/5/6 7/8/9`. It gives up on any other line, having changed nothing.

use fearless_simd::{Level, Simd, dispatch};

use super::chunk::Chunk;
use super::index;
use crate::base::error::Result;
use crate::base::memory;
use crate::formats::text::{Digits, FixedPoint, Window};

/// The vectors or triangles whose numbers are worked out together.
const BATCH: usize = 64;
/// A polygon with more triangles takes the general path.
const MOST_TRIANGLES: usize = 32;

/// Adds the plain lines at the start of `text` to `chunk`, and returns their length.
pub(super) fn parse(chunk: &mut Chunk, text: &[u8]) -> Result<usize> {
    dispatch!(Level::new(), simd => parse_runs(simd, chunk, text))
}

#[inline(always)]
fn parse_runs<S: Simd>(simd: S, chunk: &mut Chunk, text: &[u8]) -> Result<usize> {
    let mut rest = text;
    loop {
        let before = rest.len();
        rest = match rest {
            [b'v', b't', ..] => vectors(simd, rest, b"vt", &mut chunk.uvs, &mut chunk.batch)?,
            [b'v', b'n', ..] => vectors(simd, rest, b"vn", &mut chunk.normals, &mut chunk.batch)?,
            [b'v', ..] if chunk.origin == glam::DVec3::ZERO => vectors(simd, rest, b"v", &mut chunk.positions, &mut chunk.batch)?,
            [b'f', ..] => {
                let corner = after_keyword(rest, b"f").and_then(|line| line.split(|&byte| byte <= b' ').next()).unwrap_or_default();
                match corner.first() {
                    Some(b'-') => faces_like::<S, true>(simd, corner, rest, chunk)?,
                    _ => faces_like::<S, false>(simd, corner, rest, chunk)?,
                }
            }
            _ => rest,
        };
        if rest.len() == before {
            return Ok(text.len() - before);
        }
    }
}

/// Room for digits that have been picked up: a batch of vectors, or of triangles for each kind of index.
pub(super) struct Batch([Triangles; 3]);

type Triangles = [[Digits; 3]; BATCH + MOST_TRIANGLES];

impl Default for Batch {
    fn default() -> Self {
        Self([[Default::default(); BATCH + MOST_TRIANGLES]; 3])
    }
}

/// Reads lines of `N` floats, and returns the text after them.
#[inline(always)]
fn vectors<'a, S: Simd, const N: usize>(
    simd: S,
    mut text: &'a [u8],
    keyword: &[u8],
    values: &mut Vec<[f32; N]>,
    Batch(batch): &mut Batch,
) -> Result<&'a [u8]> {
    let batch = &mut bytemuck::cast_slice_mut::<_, FixedPoint>(batch).as_chunks_mut::<N>().0[..BATCH];
    loop {
        let mut len = 0;
        while len < BATCH && let Some(rest) = vector(simd, text, keyword, &mut batch[len]) {
            (text, len) = (rest, len + 1);
        }
        append(values, &batch[..len], FixedPoint::value)?;
        if len < BATCH {
            return Ok(text);
        }
    }
}

#[inline(always)]
fn vector<'a, S: Simd, const N: usize>(simd: S, text: &'a [u8], keyword: &[u8], numbers: &mut [FixedPoint; N]) -> Option<&'a [u8]> {
    let mut window = Window::new(simd, after_keyword(text, keyword)?)?;
    for (index, number) in numbers.iter_mut().enumerate() {
        (index == 0 || is_blank(window.separator())).then_some(())?;
        *number = window.fixed_point()?;
    }
    if N == 2 && window.separator() == b' ' {
        // 3ds Max and others write a third texture coordinate.
        let mut ahead = window;
        window = ahead.fixed_point().map_or(window, |_| ahead);
    }
    after_line_end(window.rest_from_separator())
}

/// Appends the value of each of `numbers`, in a loop that vectorises.
#[inline(always)]
fn append<T: Copy, V: Copy + Default, const N: usize>(values: &mut Vec<[V; N]>, numbers: &[[T; N]], value: impl Fn(T) -> V) -> Result<()> {
    let start = values.len();
    memory::pad(values, start + numbers.len(), [V::default(); N])?;
    for (slot, &number) in values[start..].as_flattened_mut().iter_mut().zip(numbers.as_flattened()) {
        *slot = value(number);
    }
    Ok(())
}

/// Reads faces whose corners all have the form of `corner`, and returns the text after them.
#[inline(always)]
fn faces_like<'a, S: Simd, const NEGATIVE: bool>(simd: S, corner: &[u8], text: &'a [u8], chunk: &mut Chunk) -> Result<&'a [u8]> {
    match corner.iter().filter(|&&byte| byte == b'/').count() {
        0 => Form::<NEGATIVE, false, false>::faces(simd, text, chunk),
        1 => Form::<NEGATIVE, true, false>::faces(simd, text, chunk),
        _ if corner.windows(2).any(|two| two == b"//") => Form::<NEGATIVE, false, true>::faces(simd, text, chunk),
        _ => Form::<NEGATIVE, true, true>::faces(simd, text, chunk),
    }
}

/// A way to write a corner.
struct Form<const NEGATIVE: bool, const UV: bool, const NORMAL: bool>;

impl<const NEGATIVE: bool, const UV: bool, const NORMAL: bool> Form<NEGATIVE, UV, NORMAL> {
    const KINDS: [bool; 3] = [true, UV, NORMAL];

    #[inline(always)]
    fn faces<'a, S: Simd>(simd: S, mut text: &'a [u8], chunk: &mut Chunk) -> Result<&'a [u8]> {
        let counts = chunk.counts();
        loop {
            let (first, mut len) = (chunk.triangles[0].len(), 0);
            while len < BATCH
                && let Some((end, rest)) = Self::face(simd, text, &mut chunk.batch, len)
            {
                chunk.polygons.add(first + len, end - len + 2)?;
                (text, len) = (rest, end);
            }
            for kind in (0..3).filter(|&kind| Self::KINDS[kind] && len > 0) {
                memory::pad(&mut chunk.triangles[kind], first, [index::MISSING; 3])?;
                let code = |digits: Digits| index::encode_short(digits.value(), NEGATIVE, counts[kind]);
                append(&mut chunk.triangles[kind], &chunk.batch.0[kind][..len], code)?;
            }
            if len < BATCH {
                return Ok(text);
            }
        }
    }

    /// Puts a face's fan into the batch from triangle `first` on. Returns where it ends there.
    #[inline(always)]
    fn face<'a, S: Simd>(simd: S, text: &'a [u8], batch: &mut Batch, first: usize) -> Option<(usize, &'a [u8])> {
        let mut window = Window::new(simd, after_keyword(text, b"f")?)?;
        Self::corner(&mut window, batch, first, 0)?;
        is_blank(window.separator()).then_some(())?;
        Self::corner(&mut window, batch, first, 1)?;
        let mut triangle = first;
        loop {
            is_blank(window.separator()).then_some(())?;
            // A window holds two corners of three indices, or three of two.
            if (UV && NORMAL) || triangle > first {
                window = Window::new(simd, window.rest())?;
            }
            Self::corner(&mut window, batch, triangle, 2)?;
            triangle += 1;
            if let Some(rest) = after_line_end(window.rest_from_separator()) {
                return Some((triangle, rest));
            }
            for (list, _) in batch.0.iter_mut().zip(Self::KINDS).filter(|(_, present)| *present) {
                let [hub, _, last] = *list.get(triangle - 1)?;
                list.get_mut(triangle)?[..2].copy_from_slice(&[hub, last]);
            }
        }
    }

    #[inline(always)]
    fn corner(window: &mut Window, Batch(batch): &mut Batch, triangle: usize, corner: usize) -> Option<()> {
        for (kind, list) in batch.iter_mut().enumerate() {
            if kind > 0 && (Self::KINDS[kind] || NORMAL) {
                (window.separator() == b'/').then_some(())?;
            }
            if Self::KINDS[kind] {
                (!NEGATIVE || window.minus()).then_some(())?;
                list.get_mut(triangle)?[corner] = window.integer()?;
            } else if NORMAL {
                window.nothing()?;
            }
        }
        Some(())
    }
}

#[inline(always)]
fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

#[inline(always)]
fn after_keyword<'a>(text: &'a [u8], keyword: &[u8]) -> Option<&'a [u8]> {
    match text.strip_prefix(keyword)? {
        [b' ', b' ', rest @ ..] | [b' ' | b'\t', rest @ ..] => Some(rest),
        _ => None,
    }
}

#[inline(always)]
fn after_line_end(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | [b' ', b'\n', rest @ ..] | [b' ', b'\r', b'\n', rest @ ..] => Some(rest),
        _ => None,
    }
}
