//! The grid that each attribute is rounded to: the one asked for, else the source's own, else ours.

use foldhash::HashSet;
use glam::{DAffine3, DVec3, Vec3};

use crate::base::error::Result;
use crate::gpu::{Grid, Semantic, VertexLayout};
use crate::mesh::{Bounds, Mesh};
use crate::options::Quantization;
use crate::process::precision::{Rounding, Survey};

/// Past this many cells, floats are coarser than the grid.
pub(super) const FAR: u64 = 1 << 29;

const POSITION_BITS: std::ops::RangeInclusive<u8> = 14..=24;
const FLOAT_BITS: u8 = 32;
const UV_BITS: u8 = 12;
const NORMAL_BITS: u8 = 8;

/// What is known of the grids before the mesh is looked at.
#[derive(Clone, Default)]
pub(crate) struct Grids {
    pub(crate) asked: Quantization,
    /// Those of a source that was quantised already.
    pub(crate) kept: Vec<(Semantic, Grid)>,
    /// The grid for positions, if a scene has chosen it.
    pub(crate) chosen: Option<PositionGrid>,
}

/// The grid for positions, and what the user should know of it.
#[derive(Clone, Default)]
pub(crate) struct PositionGrid {
    /// `None` if even the finest would do harm.
    pub(crate) grid: Option<Grid>,
    /// If they were not asked for or kept.
    pub(crate) chosen_bits: Option<u8>,
    pub(crate) damaged_parts: Vec<String>,
    /// The [places](crate::base::distinct::place) that are not rounded, because they meet another mesh.
    pub(crate) pinned: HashSet<u128>,
}

impl PositionGrid {
    /// The coarsest grid that does no harm, of those that `with` so many bits gives for the mesh's size.
    pub(crate) fn harmless(mesh: &Mesh, bounds: Bounds, with: impl Fn(u8, f64) -> Grid) -> Result<Self> {
        let size = size(bounds);
        let survey = Survey::new(mesh, with(*POSITION_BITS.start(), size).step, size)?;
        for bits in POSITION_BITS {
            if survey.is_harmless(&rounding(with(bits, size)))? {
                return Ok(Self { grid: Some(with(bits, size)), chosen_bits: Some(bits), ..Self::default() });
            }
        }
        Ok(Self::floats())
    }

    /// Halves the step until it is under `most`.
    pub(crate) fn refine(&mut self, most: f64) {
        while let (Some(grid), Some(bits)) = (&mut self.grid, &mut self.chosen_bits)
            && grid.step >= most
        {
            (grid.step, *bits) = (grid.step / 2.0, *bits + 1);
            if !POSITION_BITS.contains(bits) {
                *self = Self::floats();
            }
        }
    }

    fn floats() -> Self {
        Self { chosen_bits: Some(FLOAT_BITS), ..Self::default() }
    }
}

fn size(bounds: Bounds) -> f64 {
    Some(bounds.size()).filter(|&size| size > 0.0).unwrap_or(1.0)
}

/// The grids of a source that is quantised.
pub(crate) fn of(layout: &VertexLayout) -> Vec<(Semantic, Grid)> {
    let own = layout.attributes.iter().filter(|attribute| !attribute.semantic.is_for_skins());
    own.filter_map(|attribute| Some((attribute.semantic, attribute.grid?))).collect()
}

/// Makes them follow an `edit` of the positions, which scales evenly and only swaps or mirrors axes.
pub(crate) fn follow(grids: &mut [(Semantic, Grid)], edit: DAffine3) {
    for (_, Grid { step, origin }) in grids.iter_mut().filter(|(semantic, _)| *semantic == Semantic::Position) {
        *step *= edit.matrix3.x_axis.abs().max_element();
        *origin = edit.transform_point3((*origin).into()).into();
    }
}

impl Grids {
    pub(crate) fn kept(&self, semantic: Semantic) -> Option<Grid> {
        self.kept.iter().find(|(own, _)| *own == semantic).map(|&(_, grid)| grid)
    }

    pub(super) fn positions(&self, mesh: &Mesh, bounds: Bounds) -> Result<PositionGrid> {
        let across =
            |bits: u8, size: f64| Grid { step: size / f64::from((1 << bits) - 1), origin: bounds.min.map(f64::from) };
        // With a step of 24 bits its multiples are exact, and so the same in every file.
        let world = self.asked.grid.map(|step| Grid { step: f64::from(step as f32), origin: [0.0; 3] });
        if let Some(grid) = world.or(asked(self.asked.position_bits).map(|bits| across(bits, size(bounds)))) {
            let damaged_parts = Survey::new(mesh, grid.step, size(bounds))?.harmed_parts(&rounding(grid))?;
            return Ok(PositionGrid { grid: Some(grid), damaged_parts, ..PositionGrid::default() });
        }
        let kept = || Some(PositionGrid { grid: Some(self.kept(Semantic::Position)?), ..PositionGrid::default() });
        self.chosen.clone().or_else(kept).map_or_else(|| PositionGrid::harmless(mesh, bounds, across), Ok)
    }

    pub(super) fn uvs(&self, semantic: Semantic) -> Grid {
        let of = |bits: u8| Grid { step: 1.0 / f64::from(1 << bits), origin: [0.0; 3] };
        asked(self.asked.uv_bits).map(of).or(self.kept(semantic)).unwrap_or(of(UV_BITS))
    }

    /// The cell that stands for 1 in an octahedral coordinate. New tangents are as fine as the normals.
    pub(super) fn direction_unit(&self, semantic: Semantic) -> i64 {
        let of = |bits: u8| (1 << (bits - 1)) - 1;
        let kept = self.kept(semantic).or(self.kept(Semantic::Normal));
        let kept = kept.map(|grid| ((1.0 / grid.step + 0.5) as i64).clamp(1, i16::MAX.into()));
        asked(self.asked.normal_bits).map(of).or(kept).unwrap_or(of(NORMAL_BITS))
    }
}

fn asked(bits: u8) -> Option<u8> {
    (bits != 0).then_some(bits)
}

fn rounding(grid: Grid) -> Rounding<impl Fn(DVec3) -> DVec3 + Sync> {
    let round = move |position: DVec3| Vec3::from_array([0, 1, 2].map(|axis| snap(grid, axis, position[axis] as f32)));
    Rounding { step: DVec3::splat(grid.step), round: move |position| round(position).as_dvec3() }
}

/// The float on `grid` that is nearest to one component of a value.
#[inline]
pub(crate) fn snap(grid: Grid, component: usize, value: f32) -> f32 {
    match grid.cell(component, value) {
        cell if cell.unsigned_abs() < FAR => grid.value(component, cell).clamp(f32::MIN, f32::MAX),
        _ => value,
    }
}
