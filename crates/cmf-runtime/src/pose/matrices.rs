//! From transforms to matrices.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x8};

use super::lanes::{LANES, across, apart, gather, load};
use crate::base::error::Result;
use crate::base::memory;
use crate::scene::{Joint, Matrix, Transform};

const IDENTITY: Matrix = glam::Mat4::IDENTITY.to_cols_array();

/// The product of two affine matrices. The last row of `right` is not looked at.
#[inline(always)]
fn product<S: Simd>(simd: S, left: &Matrix, right: &Matrix) -> Matrix {
    // Each half of the lanes works out a column.
    let ([x, y, z, w], [first, second]) =
        (bytemuck::cast_ref::<_, [[f32; 4]; 4]>(left), load(simd, bytemuck::cast_ref(right)));
    let (x, y, z) = (f32x4::load_array_ref(simd, x), f32x4::load_array_ref(simd, y), f32x4::load_array_ref(simd, z));
    let (x, y, z, w) =
        (x.combine(x), y.combine(y), z.combine(z), f32x4::splat(simd, 0.0).combine(f32x4::load_array_ref(simd, w)));
    let first = (x * across(first, 0) + y * across(first, 1)) + z * across(first, 2);
    let second = (x * across(second, 0) + y * across(second, 1)) + (z * across(second, 2) + w);
    bytemuck::cast([first.to_array(), second.to_array()])
}

/// Four of a transform's floats.
#[inline(always)]
fn four(transform: &Transform, first: usize) -> &[f32; 4] {
    bytemuck::cast_ref::<_, [f32; 10]>(transform)[first..].first_chunk().expect("they are among the ten")
}

/// Writes the matrix of each transform, but for its last row.
#[inline(always)]
fn local_matrices<S: Simd, T>(simd: S, placed: &[T], transform: impl Fn(&T) -> &Transform, matrices: &mut [Matrix]) {
    let Some(last) = placed.len().checked_sub(LANES) else {
        let (mut spare, mut room) = ([Transform::default(); LANES], [IDENTITY; LANES]);
        spare.iter_mut().zip(placed).for_each(|(spare, own)| *spare = *transform(own));
        eight(simd, |lane| &spare[lane], &mut room);
        return matrices[..placed.len()].copy_from_slice(&room[..placed.len()]);
    };
    // The last lanes may go over some transforms again.
    for group in 0..placed.len().div_ceil(LANES) {
        let start = last.min(group * LANES);
        let own = placed[start..].first_chunk::<LANES>().expect("so many are left");
        eight(simd, |lane| transform(&own[lane]), matrices[start..].first_chunk_mut().expect("so many are left"));
    }
}

#[inline(always)]
fn eight<'a, S: Simd>(simd: S, transform: impl Fn(usize) -> &'a Transform, matrices: &mut [Matrix; LANES]) {
    let [x, y, z, w] = gather(simd, |lane| &transform(lane).rotation);
    let [_, sx, sy, sz] = gather(simd, |lane| four(transform(lane), 6));
    let (one, [x2, y2, z2]) = (f32x8::splat(simd, 1.0), [x + x, y + y, z + z]);
    let ([xx, xy, xz], [yy, yz, zz], [wx, wy, wz]) =
        ([x * x2, x * y2, x * z2], [y * y2, y * z2, z * z2], [w * x2, w * y2, w * z2]);
    let [x, y, z] = [
        apart([(one - (yy + zz)) * sx, (xy + wz) * sx, (xz - wy) * sx, one]),
        apart([(xy - wz) * sy, (one - (xx + zz)) * sy, (yz + wx) * sy, one]),
        apart([(xz + wy) * sz, (yz - wx) * sz, (one - (xx + yy)) * sz, one]),
    ];
    for lane in 0..LANES {
        matrices[lane] =
            bytemuck::cast([x[lane].to_array(), y[lane].to_array(), z[lane].to_array(), *four(transform(lane), 0)]);
    }
}

/// The nodes that are worked on together. Their places in an [`order`] fit a byte.
const WINDOW: usize = 256;

/// For each window of nodes, their places in it from the shallowest to the deepest. A node then seldom follows
/// its parent, and so does not wait for it.
pub(crate) fn order(parents: impl ExactSizeIterator<Item = u32>) -> Result<Vec<u8>> {
    let (mut order, mut depths) = (memory::zeroed(parents.len())?, memory::with_capacity::<u32>(parents.len())?);
    parents.for_each(|parent| depths.push(depths.get(parent as usize).map_or(0, |depth| depth + 1)));
    for (order, depths) in order.chunks_mut(WINDOW).zip(depths.chunks(WINDOW)) {
        // Each is put among those before it, which is quick enough and takes no sorting code.
        for place in 0..order.len() {
            let at = order[..place].partition_point(|&own| depths[usize::from(own)] <= depths[place]);
            order.copy_within(at..place, at + 1);
            order[at] = place as u8;
        }
    }
    Ok(order)
}

/// Writes each node's matrix. A parent comes before its children, and a number past the end stands for none.
/// The [`order`] only saves time, and may be empty.
#[inline(always)]
pub(crate) fn world_matrices<T, N>(
    (placed, transform): (&[T], impl Fn(&T) -> &Transform),
    (nodes, parent): (&[N], impl Fn(&N) -> u32),
    order: &[u8],
    worlds: &mut [Matrix],
) {
    static IN_TURN: [u8; WINDOW] = {
        let (mut all, mut place) = ([0; WINDOW], 0);
        while place < WINDOW {
            (all[place], place) = (place as u8, place + 1);
        }
        all
    };
    dispatch!(Level::new(), simd => {
        let (nodes, worlds) = (&nodes[..placed.len()], &mut worlds[..placed.len()]);
        for (window, placed) in placed.chunks(WINDOW).enumerate() {
            let first = window * WINDOW;
            local_matrices(simd, placed, &transform, &mut worlds[first..]);
            for &place in &order.get(first..).filter(|order| !order.is_empty()).unwrap_or(&IN_TURN)[..placed.len()] {
                let node = first + usize::from(place);
                worlds[node] = product(simd, worlds.get(parent(&nodes[node]) as usize).unwrap_or(&IDENTITY), &worlds[node]);
            }
        }
    })
}

/// Writes the matrix that takes a vertex from its mesh's space to where each joint has it.
pub(crate) fn skin_matrices(joints: &[Joint], worlds: &[Matrix], matrices: &mut [Matrix]) {
    dispatch!(Level::new(), simd => {
        for (Joint { node, inverse_bind }, matrix) in joints.iter().zip(matrices) {
            *matrix = product(simd, &worlds[*node as usize], inverse_bind);
        }
    })
}
