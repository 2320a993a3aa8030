//! Between the formats of the vertex buffer and the cells that are predicted.

use std::array::from_fn;

use super::Effort;
use super::entropy::{Reader, Writer};
use super::floats::{self, Floats};
use super::prediction::directions::Form;
use super::prediction::{Cell, Numbering, round};
use crate::base::error::Result;
use crate::gpu::VertexFormat::*;
use crate::gpu::{Grid, Kind, VertexAttribute};

/// The lanes of an attribute's cells. What its format always has as zero takes none.
pub(super) fn lanes(attribute: &VertexAttribute) -> usize {
    match attribute.format {
        Unorm16x4 if attribute.semantic.is_for_skins() => 4,
        Float32x2 | Unorm16x2 | Snorm8x2 | Snorm16x2 => 2,
        Float32x3 | Unorm16x4 | Snorm8x4 | Snorm16x4 => 3,
        Float32x4 | Unorm8x4 | Uint8x4 | Uint16x4 => 4,
    }
}

fn is_direction(attribute: &VertexAttribute) -> bool {
    attribute.semantic.kind() == Kind::Direction
}

fn form(attribute: &VertexAttribute, grid: Option<Grid>) -> Form {
    let unit = grid.map_or(1, |grid| round((1.0 / grid.step) as f32));
    match attribute.format.one() {
        Some(one) => Form { is_octahedral: true, lanes: lanes(attribute), unit: unit.min(one.into()) },
        None => Form { is_octahedral: false, lanes: lanes(attribute), unit },
    }
}

/// An attribute of one block, on its way out of the decoder.
pub(super) struct Decoding<'a> {
    attribute: &'a VertexAttribute,
    floats: Option<Floats>,
    pub(super) form: Form,
}

impl<'a> Decoding<'a> {
    /// Reads what comes before the cells of `count` values.
    pub(super) fn start(bits: &mut Reader, attribute: &'a VertexAttribute, count: usize) -> Result<Self> {
        let is_float = attribute.format.one().is_none();
        let floats = is_float.then(|| Floats::read(bits, count, lanes(attribute), attribute.grid)).transpose()?;
        let mut form = form(attribute, floats.as_ref().map(|floats| floats.grid).or(attribute.grid));
        if is_direction(attribute) && !is_float {
            form.unit += bits.number(1 << 15)? as i32;
        }
        Ok(Self { attribute, floats, form })
    }

    /// Writes the attribute into each of `vertices`.
    pub(super) fn finish(
        self,
        mut cells: Vec<Cell>,
        numbering: Numbering,
        vertices: &mut [u8],
        stride: usize,
    ) -> Result<()> {
        if let Some(floats) = self.floats {
            floats.restore(&mut cells)?;
        }
        let interleaver = Interleaver { cells: &cells, numbering, vertices, stride, offset: self.attribute.offset };
        match self.attribute.format {
            Float32x2 => interleaver.fill(|[x, y, ..]| [x, y]),
            Float32x3 => interleaver.fill(|[x, y, z, _]| [x, y, z]),
            Float32x4 => interleaver.fill(|cell| cell),
            Unorm16x2 | Snorm16x2 => interleaver.fill(|[x, y, ..]| [x as u16, y as u16]),
            Unorm16x4 | Uint16x4 if lanes(self.attribute) == 4 => interleaver.fill(|cell| cell.map(|lane| lane as u16)),
            Unorm16x4 | Uint16x4 => interleaver.fill(|[x, y, z, _]| [x & 0xFFFF | y << 16, z & 0xFFFF]),
            Snorm16x4 => interleaver.fill(|[x, y, sign, _]| [x as u16, y as u16, 0, sign as u16]),
            Snorm8x2 => interleaver.fill(|[x, y, ..]| x & 0xFF | (y & 0xFF) << 8),
            Snorm8x4 => interleaver.fill(|[x, y, sign, _]| [x as u8, y as u8, 0, sign as u8]),
            Unorm8x4 | Uint8x4 => interleaver.fill(|cell| cell.map(|lane| lane as u8)),
        }
        Ok(())
    }
}

/// Puts one attribute's values into the vertices that have them.
struct Interleaver<'a> {
    cells: &'a [Cell],
    numbering: Numbering<'a>,
    vertices: &'a mut [u8],
    stride: usize,
    offset: usize,
}

impl Interleaver<'_> {
    #[inline(always)]
    fn fill<T: bytemuck::Pod>(self, store: impl Fn(Cell) -> T) {
        let (vertices, bytes) =
            (self.vertices.chunks_exact_mut(self.stride), self.offset..self.offset + size_of::<T>());
        assert!(bytes.start <= bytes.end && bytes.end <= self.stride, "checked here, so that the loops need not");
        let put = |(vertex, &cell): (&mut [u8], &Cell)| {
            vertex[bytes.clone()].copy_from_slice(bytemuck::bytes_of(&store(cell)))
        };
        match self.numbering.shared() {
            Some(values) => vertices.zip(values.map(|value| &self.cells[value])).for_each(put),
            None => vertices.zip(self.cells).for_each(put),
        }
    }
}

/// An attribute's words in one vertex, as a cell. Floats are still their bits.
#[inline]
pub(super) fn load(attribute: &VertexAttribute, vertex: &[u32]) -> Cell {
    let words = &vertex[attribute.words()];
    let words: [u32; 4] = from_fn(|at| words.get(at).copied().unwrap_or(0));
    let (bytes, halves) = (words[0].to_le_bytes(), bytemuck::cast::<_, [u16; 8]>(words));
    match attribute.format {
        Float32x2 | Float32x3 | Float32x4 => words.map(u32::cast_signed),
        Unorm16x2 | Unorm16x4 | Uint16x4 => {
            from_fn(|lane| if lane < lanes(attribute) { halves[lane].into() } else { 0 })
        }
        Snorm16x2 | Snorm16x4 => [0, 1, 3, 4].map(|at| halves[at].cast_signed().into()),
        Snorm8x2 | Snorm8x4 => [bytes[0], bytes[1], bytes[3], 0].map(|byte| byte.cast_signed().into()),
        Unorm8x4 | Uint8x4 => bytes.map(i32::from),
    }
}

/// Makes loaded values into cells, and writes what [`Decoding::start`] reads.
pub(super) fn start(
    bits: &mut Writer,
    attribute: &VertexAttribute,
    cells: &mut [Cell],
    effort: Effort,
) -> Result<Form> {
    if attribute.format.one().is_none() {
        return Ok(form(attribute, Some(floats::write(bits, cells, lanes(attribute), attribute.grid, effort)?)));
    }
    let mut form = form(attribute, attribute.grid);
    if is_direction(attribute) {
        // Another writer's cells may lie past 1, and must not be taken for folded ones.
        let unit = cells.iter().fold(form.unit, |unit, cell| unit.max(cell[0].abs()).max(cell[1].abs()));
        bits.number((unit - form.unit) as usize);
        form.unit = unit;
    }
    Ok(form)
}
