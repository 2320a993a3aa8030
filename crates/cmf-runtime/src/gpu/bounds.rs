//! Bounding boxes.

use bytemuck::{Pod, Zeroable};

use crate::base::parallel;

/// A box along the axes.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    /// The least X, Y and Z.
    pub min: [f32; 3],
    /// The greatest X, Y and Z.
    pub max: [f32; 3],
}

impl Bounds {
    #[doc(hidden)]
    pub const EMPTY: Self = Self { min: [f32::INFINITY; 3], max: [f32::NEG_INFINITY; 3] };

    #[inline]
    #[doc(hidden)]
    pub fn around(points: impl Iterator<Item = [f32; 3]>) -> Self {
        let Self { min, max } = points.fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }));
        // Adding zero turns -0 into 0, so that the order of the points cannot show.
        Self { min: min.map(|x| x + 0.0), max: max.map(|x| x + 0.0) }
    }

    /// The box around `point(0)` to `point(count - 1)`, found on all cores.
    #[doc(hidden)]
    pub fn of_many(count: usize, point: impl Fn(usize) -> [f32; 3] + Sync) -> Self {
        let of_block = |block: std::ops::Range<usize>| Self::around(block.map(&point));
        parallel::reduce(parallel::ranges(count, 4 * parallel::BLOCK), Self::EMPTY, of_block, Self::union)
    }

    #[inline]
    #[doc(hidden)]
    pub fn union(mut self, other: Self) -> Self {
        for axis in 0..3 {
            self.min[axis] = if other.min[axis] < self.min[axis] { other.min[axis] } else { self.min[axis] };
            self.max[axis] = if other.max[axis] > self.max[axis] { other.max[axis] } else { self.max[axis] };
        }
        self
    }

    /// The box around this one once `matrix`, given column after column, has moved it.
    pub fn moved(&self, matrix: &[f32; 16]) -> Self {
        let columns = matrix.as_chunks::<4>().0;
        let side = |pick: fn(f32, f32) -> f32| {
            let part = |axis: usize, row: usize| {
                pick(columns[axis][row] * self.min[axis], columns[axis][row] * self.max[axis])
            };
            [0, 1, 2].map(|row| part(0, row) + part(1, row) + part(2, row) + columns[3][row])
        };
        Self { min: side(f32::min), max: side(f32::max) }
    }

    /// The middle of the box.
    pub fn center(&self) -> [f64; 3] {
        [0, 1, 2].map(|axis| f64::from(self.min[axis]).midpoint(self.max[axis].into()))
    }

    /// The length of its longest side.
    pub fn size(&self) -> f64 {
        (0..3).map(|axis| f64::from(self.max[axis]) - f64::from(self.min[axis])).fold(0.0, f64::max)
    }
}
