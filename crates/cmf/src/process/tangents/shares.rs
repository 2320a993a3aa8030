//! Summing into vertices on all cores.

use std::iter::Zip;
use std::slice::Iter;

use crate::base::parallel;

/// Gives each thread a share of `values`, which has one for each vertex, and the triangles that
/// touch it. Those come in their order, so sums do not depend on the number of threads.
pub(super) fn by_shares<T: Send>(
    values: &mut [T],
    triangles: &[[u32; 3]],
    sides: &[i8],
    work: impl Fn(Share<T>, Touching) + Sync,
) {
    let len = values.len().div_ceil(parallel::threads()).max(parallel::BLOCK / 4);
    parallel::visit(values.chunks_mut(len).enumerate(), |(number, values)| {
        let first = (number * len) as u32;
        let touching = Touching { rest: triangles.iter().zip(sides), first, len: values.len() as u32 };
        work(Share { first, values }, touching);
    });
}

pub(super) struct Share<'a, T> {
    pub(super) first: u32,
    pub(super) values: &'a mut [T],
}

impl<T> Share<'_, T> {
    #[inline(always)]
    pub(super) fn get_mut(&mut self, vertex: u32) -> Option<&mut T> {
        self.values.get_mut(vertex.wrapping_sub(self.first) as usize)
    }
}

/// The triangles that touch a share, with their sides.
pub(super) struct Touching<'a> {
    rest: Zip<Iter<'a, [u32; 3]>, Iter<'a, i8>>,
    first: u32,
    len: u32,
}

impl Iterator for Touching<'_> {
    type Item = ([u32; 3], i8);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let is_ours = |vertex: u32| vertex.wrapping_sub(self.first) < self.len;
        let (&triangle, &side) = self.rest.find(|&(&[a, b, c], _)| is_ours(a) | is_ours(b) | is_ours(c))?;
        Some((triangle, side))
    }
}
