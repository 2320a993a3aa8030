//! From transforms to matrices.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};

use super::lanes::{LANES, gather};
use crate::scene::{Joint, Matrix, Transform};

const IDENTITY: Matrix = glam::Mat4::IDENTITY.to_cols_array();

type Columns<S> = [f32x4<S>; 4];

#[inline(always)]
fn columns<S: Simd>(simd: S, matrix: &Matrix) -> Columns<S> {
    let [a, b, c, d] = bytemuck::cast_ref::<_, [[f32; 4]; 4]>(matrix);
    let column = f32x4::load_array_ref;
    [column(simd, a), column(simd, b), column(simd, c), column(simd, d)]
}

/// Writes `[a, b, c, d]` times the affine matrix that has these `right` columns.
#[inline(always)]
fn multiply<S: Simd>([a, b, c, d]: Columns<S>, right: [[f32; 3]; 4], result: &mut Matrix) {
    for (number, ([x, y, z], result)) in right.into_iter().zip(result.as_chunks_mut().0).enumerate() {
        let column = a * x + b * y + c * z;
        if number == 3 { column + d } else { column }.store_array(result);
    }
}

/// Writes each node's matrix. A parent comes before its children, and any later number stands for none.
#[inline(always)]
pub(crate) fn world_matrices<T, N>(
    placed: &[T],
    transform: impl Fn(&T) -> &Transform,
    nodes: &[N],
    parent: impl Fn(&N) -> u32,
    worlds: &mut [Matrix],
) {
    dispatch!(Level::new(), simd => {
        for (first, (placed, nodes)) in (0..).step_by(LANES).zip(placed.chunks(LANES).zip(nodes.chunks(LANES))) {
            let own = |lane: usize| transform(&placed[lane.min(placed.len() - 1)]);
            let [x, y, z, w] = gather(simd, |lane| &own(lane).rotation);
            let [_, sx, sy, sz] = gather(simd, |lane| bytemuck::cast_ref::<_, [f32; 10]>(own(lane)).last_chunk().unwrap());
            let (x2, y2, z2) = (x + x, y + y, z + z);
            let ([xx, xy, xz], [yy, yz, zz]) = ([x * x2, x * y2, x * z2], [y * y2, y * z2, z * z2]);
            let [wx, wy, wz] = [w * x2, w * y2, w * z2];
            let turned = [
                [(-(yy + zz) + 1.0) * sx, (xy + wz) * sx, (xz - wy) * sx],
                [(xy - wz) * sy, (-(xx + zz) + 1.0) * sy, (yz + wx) * sy],
                [(xz + wy) * sz, (yz - wx) * sz, (-(xx + yy) + 1.0) * sz],
            ];
            for (lane, (placed, node)) in placed.iter().zip(nodes).enumerate().take(LANES) {
                let above = columns(simd, worlds[..first + lane].get(parent(node) as usize).unwrap_or(&IDENTITY));
                let column = |axis: usize| [turned[axis][0][lane], turned[axis][1][lane], turned[axis][2][lane]];
                multiply(above, [column(0), column(1), column(2), transform(placed).translation], &mut worlds[first + lane]);
            }
        }
    })
}

/// Writes the matrix that takes a vertex from its mesh's space to where each joint has it.
pub(crate) fn skin_matrices(joints: &[Joint], worlds: &[Matrix], matrices: &mut [Matrix]) {
    dispatch!(Level::new(), simd => {
        for (Joint { node, inverse_bind: m }, matrix) in joints.iter().zip(matrices) {
            let right = [[m[0], m[1], m[2]], [m[4], m[5], m[6]], [m[8], m[9], m[10]], [m[12], m[13], m[14]]];
            multiply(columns(simd, &worlds[*node as usize]), right, matrix);
        }
    })
}
