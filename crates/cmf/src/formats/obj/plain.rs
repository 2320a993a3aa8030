//! The fast path, for runs of lines as nearly every exporter writes them: `v -1.5 2.25 0.125` and
//! `f 1/2/3 4/5/6 7/8/9`. It gives up on any other line, having changed nothing.

use fearless_simd::{Level, Simd, dispatch};

use super::chunk::{BATCH, Batch, Chunk};
use super::index;
use crate::base::error::Result;
use crate::base::memory;
use crate::formats::text::{Digits, FixedPoint, Window};

/// Some lines of a chunk. Knowing where each starts, the processor can work on several at once.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a> {
    pub(super) text: &'a [u8],
    /// The start of the current line.
    pub(super) at: usize,
    /// The starts of later ones.
    pub(super) starts: &'a [usize],
}

impl<'a> Lines<'a> {
    pub(super) fn move_to(&mut self, at: usize) {
        self.at = at;
        self.starts = &self.starts[self.starts.iter().take_while(|&&start| start <= at).count()..];
    }

    /// The text from the current line on, and the lines after that one.
    #[inline(always)]
    fn split_first(self) -> Option<(&'a [u8], Self)> {
        let (&at, starts) = self.starts.split_first()?;
        Some((self.text.get(self.at..)?, Self { at, starts, ..self }))
    }
}

/// Adds lines to `chunk` as long as they are plain, and returns the rest.
pub(super) fn parse<'a>(chunk: &mut Chunk, lines: Lines<'a>) -> Result<Lines<'a>> {
    dispatch!(Level::new(), simd => parse_runs(simd, chunk, lines))
}

#[inline(always)]
fn parse_runs<'a, S: Simd>(simd: S, chunk: &mut Chunk, mut lines: Lines<'a>) -> Result<Lines<'a>> {
    while let Some((line, _)) = lines.split_first() {
        let start = lines.at;
        match line {
            [b'v', b't', ..] => {
                append(&mut chunk.uvs, vectors(simd, &mut lines, b"vt", &mut chunk.batch), FixedPoint::to_f32)?
            }
            [b'v', b'n', ..] => {
                append(&mut chunk.normals, vectors(simd, &mut lines, b"vn", &mut chunk.batch), FixedPoint::to_f32)?
            }
            [b'v', ..] if chunk.origin == glam::DVec3::ZERO => positions(simd, &mut lines, chunk)?,
            _ => match after_keyword(line, b"f").and_then(|line| line.split(|&byte| byte <= b' ').next()) {
                Some(corner @ [b'-', ..]) => lines = faces_like::<S, true>(simd, corner, lines, chunk)?,
                Some(corner) => lines = faces_like::<S, false>(simd, corner, lines, chunk)?,
                None => {}
            },
        }
        if lines.at == start {
            break;
        }
    }
    Ok(lines)
}

/// Reads a batch of positions, with colours or without.
#[inline(always)]
fn positions<S: Simd>(simd: S, lines: &mut Lines, chunk: &mut Chunk) -> Result<()> {
    let bare = vectors(simd, lines, b"v", &mut chunk.batch);
    if !bare.is_empty() {
        return append(&mut chunk.positions, bare, FixedPoint::to_f32);
    }
    for &[x, y, z, r, g, b] in vectors(simd, lines, b"v", &mut chunk.batch) {
        chunk.colors.add(chunk.positions.len(), [r.to_f64(), g.to_f64(), b.to_f64(), 1.0])?;
        memory::push(&mut chunk.positions, [x.to_f32(), y.to_f32(), z.to_f32()])?;
    }
    Ok(())
}

/// Picks up a batch of lines of `N` numbers.
#[inline(always)]
fn vectors<'b, S: Simd, const N: usize>(
    simd: S,
    lines: &mut Lines,
    keyword: &[u8],
    Batch(batch): &'b mut Batch,
) -> &'b [[FixedPoint; N]] {
    let batch = &mut bytemuck::cast_slice_mut::<_, FixedPoint>(batch).as_chunks_mut::<N>().0[..BATCH];
    let mut len = 0;
    while len < BATCH
        && let Some((line, rest)) = lines.split_first()
        && vector(simd, line, keyword, &mut batch[len]).is_some()
    {
        (*lines, len) = (rest, len + 1);
    }
    &batch[..len]
}

#[inline(always)]
fn vector<S: Simd, const N: usize>(simd: S, text: &[u8], keyword: &[u8], numbers: &mut [FixedPoint; N]) -> Option<()> {
    let mut window = Window::new(simd, after_keyword(text, keyword)?)?;
    for (index, number) in numbers.iter_mut().enumerate() {
        (index == 0 || is_blank(window.separator())).then_some(())?;
        if index == 3 {
            window = Window::new(simd, window.rest())?;
        }
        *number = window.fixed_point()?;
    }
    if N == 2 && window.separator() == b' ' {
        // 3ds Max and others write a third texture coordinate.
        let mut ahead = window;
        window = ahead.fixed_point().map_or(window, |_| ahead);
    }
    is_line_end(window.rest_from_separator()).then_some(())
}

/// Appends the value of each of `numbers`, in a loop that vectorises.
#[inline(always)]
fn append<T: Copy, V: Copy + Default, const N: usize>(
    values: &mut Vec<[V; N]>,
    numbers: &[[T; N]],
    value: impl Fn(T) -> V,
) -> Result<()> {
    let start = values.len();
    memory::pad(values, start + numbers.len(), [V::default(); N])?;
    for (slot, &number) in values[start..].as_flattened_mut().iter_mut().zip(numbers.as_flattened()) {
        *slot = value(number);
    }
    Ok(())
}

/// Reads faces whose corners all have the form of `corner`, and returns the rest.
#[inline(always)]
fn faces_like<'a, S: Simd, const NEGATIVE: bool>(
    simd: S,
    corner: &[u8],
    lines: Lines<'a>,
    chunk: &mut Chunk,
) -> Result<Lines<'a>> {
    match corner.iter().filter(|&&byte| byte == b'/').count() {
        0 => Form::<NEGATIVE, false, false>::faces(simd, lines, chunk),
        1 => Form::<NEGATIVE, true, false>::faces(simd, lines, chunk),
        _ if corner.windows(2).any(|two| two == b"//") => Form::<NEGATIVE, false, true>::faces(simd, lines, chunk),
        _ => Form::<NEGATIVE, true, true>::faces(simd, lines, chunk),
    }
}

/// A way to write a corner.
struct Form<const NEGATIVE: bool, const UV: bool, const NORMAL: bool>;

impl<const NEGATIVE: bool, const UV: bool, const NORMAL: bool> Form<NEGATIVE, UV, NORMAL> {
    const KINDS: [bool; 3] = [true, UV, NORMAL];

    #[inline(always)]
    fn faces<'a, S: Simd>(simd: S, mut lines: Lines<'a>, chunk: &mut Chunk) -> Result<Lines<'a>> {
        let counts = chunk.counts();
        loop {
            let (first, mut len) = (chunk.triangles[0].len(), 0);
            while len < BATCH
                && let Some((line, rest)) = lines.split_first()
                && let Some(end) = Self::face(simd, line, &mut chunk.batch, len)
            {
                chunk.polygons.add(first + len, end - len + 2)?;
                (lines, len) = (rest, end);
            }
            for kind in (0..3).filter(|&kind| Self::KINDS[kind] && len > 0) {
                memory::pad(&mut chunk.triangles[kind], first, [index::MISSING; 3])?;
                let code = |digits: Digits| index::encode_short(digits.value(), NEGATIVE, counts[kind]);
                append(&mut chunk.triangles[kind], &chunk.batch.0[kind][..len], code)?;
            }
            if len < BATCH {
                return Ok(lines);
            }
        }
    }

    /// Puts a face's fan into the batch from triangle `first` on. Returns where it ends there.
    #[inline(always)]
    fn face<S: Simd>(simd: S, text: &[u8], batch: &mut Batch, first: usize) -> Option<usize> {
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
            if is_line_end(window.rest_from_separator()) {
                return Some(triangle);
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
fn is_line_end(text: &[u8]) -> bool {
    matches!(text, [b'\n', ..] | [b'\r' | b' ', b'\n', ..] | [b' ', b'\r', b'\n', ..])
}
