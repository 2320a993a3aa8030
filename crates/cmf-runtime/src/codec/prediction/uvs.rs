//! A UV is predicted by laying its triangle's shape on the side opposite, if that side's UVs are known.

use std::hint::select_unpredictable as select;

use fearless_simd::{Level, dispatch};

use super::choices::{Time, Values, each};
use super::lanes::{self, BATCH, cross, dot, length, round, vectors};
use super::residuals::Residuals;
use super::{Cell, Geometry, Numbering};
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::entropy::{Reader, Writer};
use crate::codec::seams::{POINT, Seams};
use crate::codec::{Effort, damaged};

/// The parallelogram; the triangle unfolded as the one behind it is; and the triangle in its own
/// proportions, as it is or mirrored.
const MODES: usize = 4;

/// The bits of a factor that are fraction.
const SHIFT: u32 = 16;

/// The UVs that one is predicted from.
#[derive(Clone, Copy)]
enum Known {
    /// Those at the start and the end of the opposite side, and behind that side.
    Side([usize; 3]),
    /// Any that is known, where a chart starts.
    Far(usize),
}

/// Where a tip lies: how far along the side and how far from it, in lengths of the side; then the
/// same in terms of the side and the way to the point behind it.
type Factors = Cell;

#[inline(always)]
fn predict(cells: &[Cell], uv: usize, known: Known, factors: &Factors, mode: usize) -> [i32; 2] {
    let (start, end, behind) = match known {
        Known::Side([start, end, behind]) => (&cells[start], &cells[end], &cells[behind]),
        Known::Far(_) if uv == 0 => return [0; 2],
        Known::Far(other) => return [cells[other][0], cells[other][1]],
    };
    let [along, height, unfolded, ratio] = *factors;
    let side = [end[0].wrapping_sub(start[0]), end[1].wrapping_sub(start[1])];
    let back = [start[0].wrapping_sub(behind[0]), start[1].wrapping_sub(behind[1])];
    let sum = |first: i32, second: i32, [by_first, by_second]: [i32; 2]| {
        // Each product fits 64 bits. Their sum may just not, and wraps.
        let rounded = i64::from(first) * i64::from(by_first) + (1 << (SHIFT - 1));
        (rounded.wrapping_add(i64::from(second) * i64::from(by_second)) >> SHIFT) as i32
    };
    let offset = match mode {
        0 => [side[0].wrapping_add(back[0]), side[1].wrapping_add(back[1])],
        1 => [sum(side[0], back[0], [unfolded, ratio]), sum(side[1], back[1], [unfolded, ratio])],
        _ => {
            let height = select(mode == 2, height, -height);
            [sum(side[0], side[1], [along, -height]), sum(side[1], side[0], [along, height])]
        }
    };
    [start[0].wrapping_add(offset[0]), start[1].wrapping_add(offset[1])]
}

/// The UVs, with the vertices that they belong to.
struct Layer<'a> {
    /// For each UV, its first vertex.
    firsts: Vec<u32>,
    seams: &'a Seams,
    uvs: Numbering<'a>,
}

impl<'a> Layer<'a> {
    fn new(seams: &'a Seams, uvs: Numbering<'a>) -> Result<Self> {
        let mut firsts = memory::zeroed::<u32>(uvs.count)?;
        // Backwards, so that the first vertex is the last to write.
        (0..seams.vertices.len() as u32).rev().for_each(|vertex| firsts[uvs.of(vertex)] = vertex);
        Ok(Self { firsts, seams, uvs })
    }

    /// What each UV is predicted from.
    #[inline(always)]
    fn known(&self) -> impl Iterator<Item = Known> {
        let (around, uvs) = (&self.seams.around[..], self.uvs);
        self.firsts.iter().enumerate().map(
            #[inline(always)]
            move |(uv, &vertex)| {
                let [start, end, behind] = around[vertex as usize];
                let (start, end) = (uvs.of(start), uvs.of(end));
                // `behind` needs no test. It is `start`, or a vertex of an earlier triangle, and UVs
                // are numbered in the order of their first vertices.
                if start < uv && end < uv {
                    return Known::Side([start, end, uvs.of(behind)]);
                }
                // Below `uv` in any case, except for UV 0, which `predict` does not look up.
                Known::Far(select(start < uv, start, end.min(uv.wrapping_sub(1))))
            },
        )
    }

    /// Each UV's factors, and more to the end of a batch.
    fn factors(&self, positions: &[Cell]) -> Result<Vec<Factors>> {
        let mut factors = memory::zeroed(self.firsts.len().next_multiple_of(BATCH))?;
        dispatch!(Level::new(), simd => {
            let (vertices, around) = (&self.seams.vertices[..], &self.seams.around[..self.seams.vertices.len()]);
            let position = |vertex: u32| &positions[vertices[vertex as usize][POINT] as usize];
            let [mut sides, mut tips, mut backs] = [[[0; 4]; BATCH]; 3];
            for (firsts, factors) in self.firsts.chunks(BATCH).zip(factors.as_chunks_mut().0) {
                for (at, &vertex) in (0..BATCH).zip(firsts) {
                    let [start, end, behind] = around[vertex as usize];
                    let (origin, end) = (*position(start), *position(end));
                    let (tip, behind) = (*position(vertex), *position(behind));
                    sides[at] = lanes::difference(simd, &end, &origin);
                    tips[at] = lanes::difference(simd, &tip, &origin);
                    backs[at] = lanes::difference(simd, &behind, &origin);
                }
                // A short last batch keeps values of the one before, whose factors go to the spare
                // places.
                let (side, tip, back) = (vectors(simd, &sides), vectors(simd, &tips), vectors(simd, &backs));
                let (one, area) = ((1 << SHIFT) as f32, length(cross(tip, side)));
                // A triangle with no area divides by zero. `round` makes the same integer of that
                // everywhere.
                let (scale, ratio) = (one / dot(side, side), area / length(cross(back, side)));
                let (along, unfolded) = (dot(tip, side), dot(tip, side) + ratio * dot(back, side));
                let (along, height) = (round(along * scale), round(area * scale));
                lanes::store([along, height, round(unfolded * scale), round(ratio * one)], factors);
            }
        });
        Ok(factors)
    }
}

pub(crate) fn read(bits: &mut Reader, geometry: &Geometry, seams: &Seams, uvs: Numbering) -> Result<Vec<Cell>> {
    let (residuals, layer) = (Residuals::read(bits, uvs.count, 2, MODES)?, Layer::new(seams, uvs)?);
    let mut all = if residuals.has_modes() { layer.factors(geometry.positions) } else { memory::zeroed(uvs.count) }?;
    all.truncate(uvs.count);
    dispatch!(Level::new(), _simd => {
        let (cells, [for_u, for_v, ..]) = (&mut all[..], residuals.palettes());
        let (near, far) = residuals.numbers.split_at(residuals.far_start);
        let (mut near, mut far) = (near.as_chunks::<2>().0.iter(), far.as_chunks::<2>().0.iter());
        // Each UV takes the place of its factors. Those before it are UVs by then, and it is
        // predicted only from those.
        for (uv, (known, &mode)) in layer.known().zip(&residuals.modes).enumerate() {
            let [u, v] = predict(cells, uv, known, &cells[uv], mode.into());
            // Which UVs are far follows from the seams, so a wrong count makes one list run out.
            let numbers = if let Known::Far(_) = known { far.next() } else { near.next() }.ok_or_else(damaged)?;
            (cells[uv][0], cells[uv][1]) = (for_u.correct(u, numbers[0]), for_v.correct(v, numbers[1]));
        }
        Ok::<_, crate::Error>(())
    })?;
    Ok(all)
}

pub(crate) fn write(
    bits: &mut Writer,
    geometry: &Geometry,
    seams: &Seams,
    uvs: Numbering,
    cells: &[Cell],
    effort: Effort,
) -> Result<()> {
    let layer = Layer::new(seams, uvs)?;
    let (known, factors) = (Vec::from_iter(layer.known()), layer.factors(geometry.positions)?);
    let predict = each(|uv, mode| {
        let [u, v] = predict(cells, uv, known[uv], &factors[uv], mode);
        [u, v, 0, 0]
    });
    Values {
        cells,
        lanes: 2,
        mode_count: MODES,
        predict: &predict,
        is_far: &|uv| matches!(known[uv], Known::Far(_)),
        time: Time { palettes: 2.5, other_modes: 1.0 },
    }
    .write(bits, effort)
}
