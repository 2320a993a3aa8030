//! Choosing a joint's rotation once those above it are rounded. It turns to make up for their errors, so that
//! errors do not add up along a limb, and it takes the cheapest cells that keep its own vertices near enough.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use glam::{Mat3, Quat, Vec3};

use super::gauge::squares;
use crate::pose::lanes::LANES;
use crate::scene::rows::CELLS_IN_ONE;

/// A point that a joint carries, in its space but already scaled, and how much an error there counts.
#[derive(Clone, Copy)]
pub(super) struct Load {
    pub(super) point: Vec3,
    pub(super) weight: f32,
}

/// How a joint's points would stray if it kept the source's rotation: `turned * point + moved`, in its own space.
pub(super) struct Drift {
    pub(super) turned: Mat3,
    pub(super) moved: Vec3,
}

pub(super) struct Aim {
    loads: Vec<Load>,
    /// The weighted sums of the points, and of their products with themselves.
    middle: Vec3,
    products: Mat3,
    /// From a torque on the points to the small turn that balances it.
    response: Mat3,
}

/// The cells of a rotation, before rounding.
#[inline]
pub(super) fn cells_of(turn: Quat) -> Vec3 {
    turn.xyz() * (CELLS_IN_ONE.copysign(turn.w) / (1.0 + turn.w.abs()))
}

impl Aim {
    pub(super) fn new(loads: Vec<Load>) -> Self {
        let (mut middle, mut products) = (Vec3::ZERO, Mat3::ZERO);
        for &Load { point, weight } in &loads {
            let weighted = point * (weight * weight);
            middle += weighted;
            products += Mat3::from_cols(weighted * point.x, weighted * point.y, weighted * point.z);
        }
        // A little more inertia keeps a thin bone from spinning about its length.
        let trace = products.x_axis.x + products.y_axis.y + products.z_axis.z;
        let inertia = Mat3::IDENTITY * 1.002 - products * trace.recip();
        Self { loads, middle, products, response: inertia.inverse() * trace.recip() }
    }

    /// The numbers of `steps` from the `guess` that give a cheap rotation near `wanted`, with which no point
    /// strays past `limit` if that can be helped. `care` is the bits that it is worth to have no error at all.
    /// Also returns how far the points then stray, over the limit.
    #[inline]
    pub(super) fn steps(
        &self,
        wanted: Quat,
        drift: &Drift,
        [guess, steps]: [Vec3; 2],
        limit: f32,
        care: f32,
    ) -> ([i32; 3], f32) {
        let Drift { turned, moved } = *drift;
        let torque =
            self.middle.cross(moved) + (0..3).map(|axis| self.products.col(axis).cross(turned.col(axis))).sum::<Vec3>();
        let cure = -(self.response * torque);
        let cure = if cure.length_squared() < 0.25 { cure } else { Vec3::ZERO };

        // How cells and small turns change one another here.
        let exact = cells_of(wanted);
        let (p, square) = (exact / CELLS_IN_ONE, (exact / CELLS_IN_ONE).length_squared());
        let change = |by: Vec3, sign: f32| by * (1.0 - square) + (p.cross(by) * sign + p * p.dot(by)) * 2.0;
        let turn_of = |cells: Vec3| change(cells, -1.0) * (4.0 / CELLS_IN_ONE / ((1.0 + square) * (1.0 + square)));
        let ideal = (exact + change(cure, 1.0) * (CELLS_IN_ONE / 4.0) - guess) / steps;

        // Each axis has its nearest number, and the next one towards zero. The lanes have all eight choices.
        let nearest = ideal.map(|x| (x + 0.5f32.copysign(x)) as i32 as f32);
        let other = Vec3::select(nearest.cmpeq(Vec3::ZERO), ideal.signum(), -nearest.signum());
        let first = turn_of(guess + nearest * steps - exact);
        let others = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| turn_of(axis * other * steps));
        let prices = (nearest + other).map(bits_for) - nearest.map(bits_for);
        let (scores, errors) = dispatch!(Level::new(), simd => {
            let mut turn = [f32x8::splat(simd, first.x), f32x8::splat(simd, first.y), f32x8::splat(simd, first.z)];
            let mut bits = f32x8::splat(simd, 0.0);
            for axis in 0..3 {
                let takes = f32x8::from_fn(simd, |lane| (lane >> axis & 1) as f32);
                (0..3).for_each(|row| turn[row] += takes * others[axis][row]);
                bits += takes * prices[axis];
            }
            let ([x, y, z], mut worst) = (turn, f32x8::splat(simd, 0.0));
            let ([a, b, c], splat) = ([turned.x_axis, turned.y_axis, turned.z_axis], |float| f32x8::splat(simd, float));
            let rows = [[splat(a.x), -z + b.x, y + c.x], [z + a.y, splat(b.y), -x + c.y], [-y + a.z, x + b.z, splat(c.z)]];
            for &Load { point, weight } in &self.loads {
                let row = |row: usize| (rows[row][0] * point.x + rows[row][1] * point.y) + (rows[row][2] * point.z + moved[row]);
                worst = worst.max_precise(squares([row(0), row(1), row(2)]) * (weight * weight));
            }
            let error = worst * (limit * limit).recip();
            ((bits + error * error.simd_gt(1.0).select(splat(1000.0), splat(care))).to_array(), error.to_array())
        });
        let best = (1..LANES).fold(0, |best, lane| if scores[lane] < scores[best] { lane } else { best });
        ([0, 1, 2].map(|axis| (nearest[axis] + (best >> axis & 1) as f32 * other[axis]) as i32), errors[best].sqrt())
    }
}

/// About how many more bits a number of steps takes than none does.
#[inline]
fn bits_for(steps: f32) -> f32 {
    let size = steps.abs();
    6.0 * size / (size + 1.0)
}
