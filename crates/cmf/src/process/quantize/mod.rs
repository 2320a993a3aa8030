//! Attributes in the formats that the vertex buffer will hold: as they are, or rounded to grids.

mod colors;
pub(crate) mod grids;

use std::any::Any;
use std::borrow::Cow;

use bytemuck::Pod;
use colors::Depth;
use grids::{FAR, Grids, PositionGrid, snap};

use super::weld::Column;
use crate::base::error::Result;
use crate::base::{distinct, parallel};
use crate::gpu::{Grid, Kind, Semantic, VertexFormat, VertexLayout, octahedral};
use crate::mesh::{Attribute, Bounds, Mesh, Part, Value, each_attribute, each_row};

/// What quantising did to the positions.
#[derive(Default)]
pub(crate) struct Report {
    /// The farthest that one moved along an axis.
    pub(crate) error: f64,
    pub(crate) chosen_bits: Option<u8>,
    pub(crate) damaged_parts: Vec<String>,
}

/// An attribute whose values are in their final format.
pub(crate) struct Encoded<'a> {
    pub(crate) semantic: Semantic,
    pub(crate) format: VertexFormat,
    pub(crate) grid: Option<Grid>,
    pub(crate) words: Cow<'a, [u32]>,
    pub(crate) indices: Option<&'a [u32]>,
}

impl Encoded<'_> {
    pub(crate) fn column(&self) -> Column<'_> {
        Column { words: &self.words, width: self.format.size() / 4, indices: self.indices }
    }
}

/// The mesh's attributes, in the order of a vertex.
pub(crate) fn unchanged(mesh: &Mesh) -> Vec<Encoded<'_>> {
    let mut all = Vec::new();
    each_attribute!(&*mesh, |semantic, attribute| all.push(Unrounded::new(semantic, attribute).unchanged()));
    all
}

/// The same, rounded.
pub(crate) fn rounded<'a>(mesh: &'a Mesh, grids: &Grids) -> Result<(Vec<Encoded<'a>>, Report)> {
    let (source, bounds) = (Unrounded::new(Semantic::Position, &mesh.positions), mesh.bounds());
    let PositionGrid { grid, chosen_bits, damaged_parts, pinned } = grids.positions(mesh, bounds)?;
    let positions = match grid {
        None => source.unchanged(),
        Some(grid) if pinned.is_empty() => source.snapped::<4>(grid, bounds)?,
        Some(grid) => {
            source.mapped(VertexFormat::Float32x3, grid, |own| match pinned.contains(&distinct::place(own)) {
                true => own,
                false => [0, 1, 2].map(|axis| snap(grid, axis, own[axis])),
            })?
        }
    };
    let report =
        Report { error: farthest_move(mesh.positions.values(), &positions, bounds), chosen_bits, damaged_parts };
    let mut all = vec![positions];
    each_row!(|row| if let Some(attribute) = (row.of)(mesh) {
        let source = Unrounded::new(row.semantic, attribute);
        all.push(source.rounded(&mesh.parts, grids).unwrap_or(Ok(source.unchanged()))?);
    });
    Ok((all, report))
}

/// Positions outside `bounds` are in no triangle, and their cells mean nothing.
fn farthest_move(positions: &[[f32; 3]], encoded: &Encoded, bounds: Bounds) -> f64 {
    let attribute = VertexLayout::new([(encoded.semantic, encoded.format, encoded.grid)]).attributes[0];
    let width = encoded.format.size() / 4;
    let of_block = |(positions, words): (&[[f32; 3]], &[u32])| {
        let mut most = [0.0f32; 3];
        for (before, words) in positions.iter().zip(words.chunks_exact(width)) {
            let after = attribute.read(bytemuck::cast_slice(words));
            for axis in 0..3 {
                let is_used = (bounds.min[axis]..=bounds.max[axis]).contains(&before[axis]);
                let moved = (after[axis] - before[axis]).abs();
                most[axis] = if is_used && moved > most[axis] { moved } else { most[axis] };
            }
        }
        most.into_iter().fold(0.0, f32::max)
    };
    const BLOCK: usize = 2 * parallel::BLOCK;
    parallel::reduce(positions.chunks(BLOCK).zip(encoded.words.chunks(BLOCK * width)), 0.0, of_block, f32::max).into()
}

#[derive(Clone, Copy)]
struct Unrounded<'a, T: Value> {
    semantic: Semantic,
    attribute: &'a Attribute<T>,
}

impl<'a, T: Value> Unrounded<'a, T> {
    fn new(semantic: Semantic, attribute: &'a Attribute<T>) -> Self {
        Self { semantic, attribute }
    }

    /// `None` for an attribute that is never rounded.
    fn rounded(self, parts: &[Part], grids: &Grids) -> Option<Result<Encoded<'a>>> {
        match self.semantic.kind() {
            Kind::Direction if size_of::<T>() == 12 => self.floats::<3>().map(|normals| normals.direction::<2>(grids)),
            Kind::Direction => self.floats::<4>().map(|tangents| tangents.direction::<4>(grids)),
            Kind::Uv => {
                self.floats::<2>().map(|uvs| uvs.snapped::<2>(grids.uvs(self.semantic), uvs.attribute.bounds()))
            }
            Kind::Color => self.floats::<4>().map(|colors| colors.color(parts, grids)),
            Kind::Point | Kind::Plain => None,
        }
    }

    fn floats<const N: usize>(self) -> Option<Unrounded<'a, [f32; N]>> {
        Some(Unrounded::new(self.semantic, (self.attribute as &dyn Any).downcast_ref()?))
    }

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

impl<'a, const N: usize> Unrounded<'a, [f32; N]> {
    /// Rounds to `grid`. Stores `M` 16-bit cells, counted from the least, if those span `bounds`,
    /// and else floats.
    fn snapped<const M: usize>(self, grid: Grid, bounds: Bounds) -> Result<Encoded<'a>> {
        let [least, most] = [bounds.min, bounds.max].map(|corner| [0, 1, 2].map(|axis| grid.cell(axis, corner[axis])));
        let is_near = least.iter().chain(&most).all(|cell| cell.unsigned_abs() < FAR);
        if is_near && (0..3).all(|axis| most[axis] - least[axis] <= u16::MAX.into()) {
            let origin = [0, 1, 2].map(|axis| grid.origin[axis] + grid.step * least[axis] as f64);
            return self.mapped(self.semantic.quantized_formats()[0], Grid { origin, ..grid }, |value| -> [u16; M] {
                std::array::from_fn(|axis| {
                    if axis < N { grid.cell(axis, value[axis]).wrapping_sub(least[axis]) as u16 } else { 0 }
                })
            });
        }
        self.as_floats_on(grid)
    }

    fn as_floats_on(self, grid: Grid) -> Result<Encoded<'a>> {
        self.mapped(self.semantic.float_format(), grid, |value| -> [f32; N] {
            std::array::from_fn(|component| snap(grid, component, value[component]))
        })
    }

    /// Octahedral cells, and for a tangent a zero and the sign.
    fn direction<const M: usize>(self, grids: &Grids) -> Result<Encoded<'a>> {
        let (one, formats) = (grids.direction_unit(self.semantic), self.semantic.quantized_formats());
        let grid = Grid { step: 1.0 / one as f64, origin: [0.0; 3] };
        let cells = |value: [f32; N]| {
            let [x, y] = octahedral::encode([value[0], value[1], value[2]]).map(|part| grid.cell(0, part));
            [x, y, 0, value.get(3).map_or(0, |&sign| if sign < 0.0 { -one } else { one })]
        };
        if one <= i8::MAX.into() {
            return self.mapped(formats[0], grid, |value| cells(value).map(|cell| cell as i8));
        }
        self.mapped(formats[1], grid, |value| -> [i16; M] {
            let cells = cells(value);
            std::array::from_fn(|part| cells[part] as i16)
        })
    }
}

impl<'a> Unrounded<'a, [f32; 4]> {
    fn color(self, parts: &[Part], grids: &Grids) -> Result<Encoded<'a>> {
        let depth = match grids.kept(self.semantic) {
            Some(colors::FINE) => Depth::Fine,
            None if !grids.kept.is_empty() => Depth::Unchanged,
            _ => colors::depth(self.attribute, parts)?,
        };
        let bytes = |color: [f32; 4]| color.map(|part| colors::BYTES.cell(0, part) as u8);
        match depth {
            Depth::Bytes => self.mapped(self.semantic.quantized_formats()[0], colors::BYTES, bytes),
            Depth::Fine => self.as_floats_on(colors::FINE),
            Depth::Unchanged => Ok(self.unchanged()),
        }
    }
}
