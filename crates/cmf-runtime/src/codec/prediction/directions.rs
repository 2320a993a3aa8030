//! Normals and tangents are predicted from the triangles that use them, or repeat a recent one.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x4, i32x16};
use glam::Vec3;

use super::choices::{Time, Values, each};
use super::faces::{self, Sum, WEIGHTINGS, normal_sums};
use super::lanes::{self, BATCH, round};
use super::residuals::{self, Residuals};
use super::{Cell, Geometry, Numbering};
use crate::base::error::Result;
use crate::codec::Effort;
use crate::codec::entropy::{Reader, Writer, class, zigzag};
use crate::gpu::octahedral;

/// Mode 0 takes the triangles' direction. Any other takes the value so many before.
const MODES: usize = 8;

/// How directions are cells.
#[derive(Clone, Copy)]
pub(crate) struct Form {
    /// Two octahedral lanes rather than X, Y and Z. A tangent's sign is one more.
    pub(crate) is_octahedral: bool,
    pub(crate) lanes: usize,
    /// The cell of the value 1.
    pub(crate) unit: i32,
}

impl Form {
    /// The cells of whole batches of sums.
    fn cells(self, sums: Vec<Sum>) -> Vec<Cell> {
        let (mut cells, unit) = (bytemuck::cast_vec::<Sum, Cell>(sums), self.unit as f32);
        dispatch!(Level::new(), simd => for batch in cells.as_chunks_mut::<BATCH>().0 {
            let [x, y, z, sign] = lanes::columns(simd, batch);
            let [x, y, z, sign]: [f32x16<_>; 4] = [x.bitcast(), y.bitcast(), z.bitcast(), sign.bitcast()];
            let one = i32x16::splat(simd, self.unit);
            let sign = sign.simd_lt(0.0).select(-one, one);
            if self.is_octahedral {
                let scale = unit / (x.abs() + y.abs() + z.abs());
                let (u, v, is_below) = (x * scale, y * scale, z.simd_lt(0.0));
                // The lower half of the octahedron folds out over the square's corners.
                let (far_u, far_v) = (unit - v.abs(), unit - u.abs());
                let u = is_below.select(x.simd_lt(0.0).select(-far_u, far_u), u);
                let v = is_below.select(y.simd_lt(0.0).select(-far_v, far_v), v);
                lanes::store([round(u), round(v), sign, sign], batch);
            } else {
                let scale = unit / lanes::length([x, y, z]);
                lanes::store([round(x * scale), round(y * scale), round(z * scale), sign], batch);
            }
        });
        cells
    }

    fn direction(self, [x, y, z, _]: Cell) -> Vec3 {
        let parts = Vec3::new(x as f32, y as f32, z as f32) * (1.0 / self.unit as f32);
        if self.is_octahedral { octahedral::decode([parts.x, parts.y]).into() } else { parts }
    }

    /// The octahedral square's sides are folds, so past one the square goes on as its own image.
    #[inline(always)]
    fn image(self, mut cell: Cell, lane: usize, is_positive: bool) -> Cell {
        let fold = self.unit.wrapping_mul(2).wrapping_add(1);
        cell[lane] = (if is_positive { fold } else { fold.wrapping_neg() }).wrapping_sub(cell[lane]);
        cell[1 - lane] = cell[1 - lane].wrapping_neg();
        cell
    }

    #[inline(always)]
    fn fold(self, cell: &mut Cell) {
        for lane in 0..2 {
            if cell[lane].unsigned_abs() > self.unit as u32 {
                *cell = self.image(*cell, lane, cell[lane] > 0);
            }
        }
    }

    /// Of the cells that fold to `cell`, the nearest to `target`.
    fn unfolded(self, cell: Cell, target: Cell) -> Cell {
        let distance = |cell: &Cell| cell[0].abs_diff(target[0]) + cell[1].abs_diff(target[1]);
        if !self.is_octahedral || distance(&cell) < 2 {
            return cell;
        }
        let image = |cell, lane: usize| self.image(cell, lane, target[lane] > 0);
        let over_corner = image(self.image(cell, 1, target[1] < 0), 0);
        [cell, image(cell, 0), image(cell, 1), over_corner].into_iter().min_by_key(distance).unwrap_or(cell)
    }

    /// A better prediction for X, Y and Z: the largest follows from the other two of `actual`.
    #[inline(always)]
    fn completed(self, mut predicted: Cell, actual: Cell) -> Cell {
        let [x, y, z] = [0, 1, 2].map(|lane| predicted[lane].unsigned_abs());
        let largest = if x >= y && x >= z { 0 } else { 2 - usize::from(y >= z) };
        let [unit, one, other] = [self.unit, actual[(largest + 1) % 3], actual[(largest + 2) % 3]].map(f64::from);
        // The root of a negative number is not a number, which becomes 0.
        let rest = ((unit * unit - one * one - other * other).sqrt() + 0.5) as i32;
        predicted[largest] = if predicted[largest] < 0 { rest.wrapping_neg() } else { rest };
        predicted
    }
}

/// Whole batches of sums, and how many of them belong to values.
pub(crate) struct Sums(Vec<Sum>, usize);

pub(crate) fn read_normals(
    bits: &mut Reader,
    geometry: &Geometry,
    normals: Numbering,
    form: Form,
) -> Result<Vec<Cell>> {
    let sums = normal_sums(geometry, normals, bits.bits(2), geometry.triangles.len())?;
    read(bits, Sums(sums, normals.count), form)
}

pub(crate) fn write_normals(
    bits: &mut Writer,
    geometry: &Geometry,
    normals: Numbering,
    form: Form,
    cells: &[Cell],
    effort: Effort,
) -> Result<()> {
    // Try each weighting on the first triangles, with the normals that those should complete.
    let tried = geometry.triangles.len().min(4 * effort.samples());
    let judged = if tried == geometry.triangles.len() {
        cells.len()
    } else {
        cells.len() * tried / geometry.triangles.len() * 3 / 4
    };
    let mut best = (u32::MAX, 0);
    for weighting in 0..WEIGHTINGS {
        let size = |(predicted, &cell): (Cell, &Cell)| {
            let cell = form.unfolded(cell, predicted);
            (0..form.lanes).map(|lane| 1 + class(zigzag(cell[lane].wrapping_sub(predicted[lane])))).sum::<u32>()
        };
        let size = form
            .cells(normal_sums(geometry, normals.first(tried), weighting, tried)?)
            .into_iter()
            .zip(&cells[..judged])
            .map(size)
            .sum::<u32>();
        // Areas are the quickest to decode.
        best = best.min((if weighting == 0 { size - size / 64 } else { size }, weighting));
    }
    bits.bits(best.1, 2);
    write(
        bits,
        Sums(normal_sums(geometry, normals, best.1, geometry.triangles.len())?, cells.len()),
        form,
        cells,
        effort,
    )
}

/// An attribute that has been decoded.
type Earlier<'a> = Option<(Numbering<'a>, &'a [Cell], Form)>;

/// For each vertex, the direction in which U grows, at right angles to its normal.
pub(crate) fn tangent_sums(geometry: &Geometry, uvs: Earlier, normals: Earlier) -> Result<Sums> {
    let count = geometry.numbering(None).count;
    let Some((uvs, cells, _)) = uvs else { return Ok(Sums(faces::no_sums(count)?, count)) };
    let mut sums = faces::tangent_sums(geometry, count, uvs, cells)?;
    if let Some((normals, cells, form)) = normals {
        for (vertex, [x, y, z, _]) in (0..).zip(&mut sums[..count]) {
            let (normal, tangent) = (form.direction(cells[normals.of(vertex)]), Vec3::new(*x, *y, *z));
            [*x, *y, *z] = (tangent - normal * normal.dot(tangent)).into();
        }
    }
    Ok(Sums(sums, count))
}

pub(crate) fn read(bits: &mut Reader, Sums(sums, count): Sums, form: Form) -> Result<Vec<Cell>> {
    /// Each value takes the place of its prediction from the triangles.
    #[inline(always)]
    fn correct<const LANES: usize>(cells: &mut [Cell], residuals: &Residuals, form: Form) {
        let palettes = residuals.palettes();
        for (value, (&mode, numbers)) in
            residuals.modes.iter().zip(residuals.numbers.as_chunks::<LANES>().0).enumerate()
        {
            // Cells before `value` are decoded, and the rest are still guesses. So mode 0, and any mode
            // of value 0, finds its own guess here.
            let source = value.saturating_sub(mode.into());
            if LANES > 2 && !form.is_octahedral && mode == 0 {
                // The two smaller lanes are right after this, and `completed` reads no other. It
                // changes only the largest, so the loop below gives those two again.
                let actual =
                    std::array::from_fn(|lane| palettes[lane].correct(cells[value][lane], numbers[lane % LANES]));
                cells[value] = form.completed(cells[value], actual);
            }
            for (lane, &number) in numbers.iter().enumerate() {
                cells[value][lane] = palettes[lane].correct(cells[source][lane], number);
            }
        }
    }
    let (residuals, mut cells) = (Residuals::read(bits, count, form.lanes, MODES)?, form.cells(sums));
    cells.truncate(count);
    match form.lanes {
        2 if !residuals.has_palettes() => dispatch!(Level::new(), simd => {
            // The upper two lanes get the next value's numbers, and nothing reads them.
            let numbers = residuals.numbers.windows(4).step_by(2);
            for (value, (&mode, numbers)) in residuals.modes.iter().zip(numbers).enumerate() {
                let predicted = i32x4::load_array_ref(simd, &cells[value.saturating_sub(mode.into())]);
                residuals::add(predicted, numbers).store_array(&mut cells[value]);
            }
        }),
        2 => correct::<2>(&mut cells, &residuals, form),
        3 => correct::<3>(&mut cells, &residuals, form),
        _ => correct::<4>(&mut cells, &residuals, form),
    }
    if form.is_octahedral {
        // Only now, since the encoder predicts from earlier values as they were before folding.
        cells.iter_mut().for_each(|cell| form.fold(cell));
    }
    Ok(cells)
}

pub(crate) fn write(bits: &mut Writer, Sums(sums, _): Sums, form: Form, cells: &[Cell], effort: Effort) -> Result<()> {
    let guesses = form.cells(sums);
    // A direction just across a fold from its guess is far away in the square, but its image is near.
    let cells = Vec::from_iter(cells.iter().zip(&guesses).map(|(&cell, &guess)| form.unfolded(cell, guess)));
    let predict = each(|value, mode| match mode {
        0 if !form.is_octahedral => form.completed(guesses[value], cells[value]),
        _ if mode == 0 || value == 0 => guesses[value],
        _ => cells[value.saturating_sub(mode)],
    });
    Values {
        cells: &cells,
        lanes: form.lanes,
        mode_count: MODES,
        predict: &predict,
        is_far: &|_| false,
        time: Time { palettes: 2.0, other_modes: 0.0 },
    }
    .write(bits, effort)
}
