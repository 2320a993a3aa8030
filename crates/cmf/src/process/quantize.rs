//! Attributes in the formats that the vertex buffer will hold: as they are, or rounded to grids.

use std::borrow::Cow;

use bytemuck::Pod;

use super::weld::Column;
use crate::base::error::Result;
use crate::base::parallel;
use crate::gpu::{Grid, Semantic, VertexFormat, octahedral};
use crate::mesh::{Attribute, Bounds, Mesh, Value};
use crate::options::Quantization;

/// An attribute whose values are in their final format.
pub(crate) struct Encoded<'a> {
    pub(crate) semantic: Semantic,
    pub(crate) format: VertexFormat,
    pub(crate) grid: Option<Grid>,
    words: Cow<'a, [u32]>,
    indices: Option<&'a [u32]>,
}

impl Encoded<'_> {
    pub(crate) fn column(&self) -> Column<'_> {
        Column { words: &self.words, width: self.format.size() / 4, indices: self.indices }
    }
}

/// The mesh's attributes, in the order of a vertex.
#[inline(always)] // As `buffers::build` is.
pub(crate) fn attributes<'a>(mesh: &'a Mesh, quantization: Option<&Quantization>) -> Result<Vec<Encoded<'a>>> {
    let q = quantization;
    let all = [
        Some(encode(Semantic::Position, &mesh.positions, q, Source::position)),
        mesh.normals().map(|normals| encode(Semantic::Normal, normals, q, Source::normal)),
        mesh.tangents().map(|tangents| encode(Semantic::Tangent, tangents, q, Source::tangent)),
        mesh.uvs().map(|uvs| encode(Semantic::Uv, uvs, q, Source::uv)),
        mesh.second_uvs().map(|uvs| encode(Semantic::SecondUv, uvs, q, Source::uv)),
        mesh.colors().map(|colors| encode(Semantic::Color, colors, q, Source::color)),
    ];
    all.into_iter().flatten().collect()
}

#[inline(always)]
fn encode<'a, T: Value>(
    semantic: Semantic,
    attribute: &'a Attribute<T>,
    quantization: Option<&Quantization>,
    quantize: fn(Source<'a, T>, &Quantization) -> Result<Encoded<'a>>,
) -> Result<Encoded<'a>> {
    let source = Source { semantic, attribute };
    quantization.map_or(Ok(source.unchanged()), |quantization| quantize(source, quantization))
}

#[derive(Clone, Copy)]
struct Source<'a, T: Value> {
    semantic: Semantic,
    attribute: &'a Attribute<T>,
}

impl<'a, T: Value> Source<'a, T> {
    fn unchanged(self) -> Encoded<'a> {
        let (Self { semantic, attribute }, format) = (self, self.semantic.float_format());
        let words = Cow::Borrowed(bytemuck::cast_slice(attribute.values()));
        Encoded { semantic, format, grid: None, words, indices: attribute.indices() }
    }

    fn mapped<S: Pod>(self, format: VertexFormat, grid: Grid, store: impl Fn(T) -> S + Sync) -> Result<Encoded<'a>> {
        let (values, width) = (self.attribute.values(), size_of::<S>() / 4);
        let mut words = crate::base::memory::zeroed::<u32>(values.len() * width)?;
        parallel::visit(
            values.chunks(parallel::BLOCK).zip(words.chunks_mut(parallel::BLOCK * width)),
            |(values, words)| {
                bytemuck::cast_slice_mut(words).iter_mut().zip(values).for_each(|(slot, &value)| *slot = store(value));
            },
        );
        Ok(Encoded { format, grid: Some(grid), words: words.into(), ..self.unchanged() })
    }
}

impl<'a, const N: usize> Source<'a, [f32; N]> {
    /// Rounds to `grid`. Stores `M` 16-bit cells, counted from the least, if those span `bounds`,
    /// and else floats.
    fn snapped<const M: usize>(self, grid: Grid, bounds: Bounds, format: VertexFormat) -> Result<Encoded<'a>> {
        // Past this many cells, floats are coarser than the grid.
        const FAR: u64 = 1 << 29;
        let [least, most] = [bounds.min, bounds.max].map(|corner| [0, 1, 2].map(|axis| grid.cell(axis, corner[axis])));
        let is_near = least.iter().chain(&most).all(|cell| cell.unsigned_abs() < FAR);
        if is_near && (0..3).all(|axis| most[axis] - least[axis] <= u16::MAX.into()) {
            let origin = [0, 1, 2].map(|axis| grid.origin[axis] + grid.step * least[axis] as f64);
            return self.mapped(format, Grid { origin, ..grid }, |value| -> [u16; M] {
                std::array::from_fn(|axis| {
                    if axis < N { grid.cell(axis, value[axis]).wrapping_sub(least[axis]) as u16 } else { 0 }
                })
            });
        }
        self.mapped(self.semantic.float_format(), grid, |value| -> [f32; N] {
            std::array::from_fn(|axis| match grid.cell(axis, value[axis]) {
                cell if cell.unsigned_abs() < FAR => grid.value(axis, cell).clamp(f32::MIN, f32::MAX),
                _ => value[axis],
            })
        })
    }

    /// Octahedral cells, and for a tangent a zero and the sign.
    fn direction<const M: usize>(self, bits: u8, [narrow, wide]: [VertexFormat; 2]) -> Result<Encoded<'a>> {
        let one = (1 << (bits - 1)) - 1;
        let grid = Grid { step: 1.0 / one as f64, origin: [0.0; 3] };
        let cells = |value: [f32; N]| {
            let [x, y] = octahedral::encode([value[0], value[1], value[2]]).map(|part| grid.cell(0, part));
            [x, y, 0, value.get(3).map_or(0, |&sign| if sign < 0.0 { -one } else { one })]
        };
        if bits <= 8 {
            return self.mapped(narrow, grid, |value| cells(value).map(|cell| cell as i8));
        }
        self.mapped(wide, grid, |value| -> [i16; M] {
            let cells = cells(value);
            std::array::from_fn(|part| cells[part] as i16)
        })
    }
}

impl<'a> Source<'a, [f32; 3]> {
    fn position(self, quantization: &Quantization) -> Result<Encoded<'a>> {
        let bounds = self.attribute.bounds();
        let grid = match quantization.grid {
            // With a step of 24 bits its multiples are exact, and so the same in every file.
            Some(step) => Grid { step: f64::from(step as f32), origin: [0.0; 3] },
            None => {
                let size = Some(bounds.size()).filter(|&size| size > 0.0).unwrap_or(1.0);
                Grid {
                    step: size / f64::from((1 << quantization.position_bits) - 1),
                    origin: bounds.min.map(f64::from),
                }
            }
        };
        self.snapped::<4>(grid, bounds, VertexFormat::Unorm16x4)
    }

    fn normal(self, quantization: &Quantization) -> Result<Encoded<'a>> {
        self.direction::<2>(quantization.normal_bits, [VertexFormat::Snorm8x2, VertexFormat::Snorm16x2])
    }
}

impl<'a> Source<'a, [f32; 2]> {
    fn uv(self, quantization: &Quantization) -> Result<Encoded<'a>> {
        let grid = Grid { step: 1.0 / f64::from(1 << quantization.uv_bits), origin: [0.0; 3] };
        self.snapped::<2>(grid, self.attribute.bounds(), VertexFormat::Unorm16x2)
    }
}

impl<'a> Source<'a, [f32; 4]> {
    fn tangent(self, quantization: &Quantization) -> Result<Encoded<'a>> {
        self.direction::<4>(quantization.normal_bits, [VertexFormat::Snorm8x4, VertexFormat::Snorm16x4])
    }

    /// Bytes, unless a colour lies outside 0 to 1.
    fn color(self, _: &Quantization) -> Result<Encoded<'a>> {
        let grid = Grid { step: 1.0 / 255.0, origin: [0.0; 3] };
        if !self.attribute.values().as_flattened().iter().all(|&part| (0..=255).contains(&grid.cell(0, part))) {
            return Ok(self.unchanged());
        }
        self.mapped(VertexFormat::Unorm8x4, grid, |color| color.map(|part| grid.cell(0, part) as u8))
    }
}
