//! Mixing two poses.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

use super::lanes::{LANES, apart, dot, gather, mix, normalized};
use crate::scene::Transform;

/// Moves each transform its `share` of the way to the other. Rotations go along the shorter arc.
pub(crate) fn blend_transforms(transforms: &mut [Transform], others: &[Transform], share: impl Fn(usize) -> f32) {
    dispatch!(Level::new(), simd => {
        for (first, (own, others)) in (0..).step_by(LANES).zip(transforms.chunks_mut(LANES).zip(others.chunks(LANES))) {
            let last = own.len() - 1;
            let shares = f32x8::from_fn(simd, |lane| share(first + lane.min(last)));
            let from = gather(simd, |lane| &own[lane.min(last)].rotation);
            let to = gather(simd, |lane| &others[lane.min(last)].rotation);
            let sign = f32x8::splat(simd, 1.0).copysign(dot(from, to));
            let rotations = apart(normalized(mix(from, -shares + 1.0, to, shares * sign)));
            for (((own, other), rotation), share) in own.iter_mut().zip(others).zip(rotations).zip(shares.to_array()) {
                let floats = bytemuck::cast_mut::<_, [f32; 10]>(own).iter_mut();
                let others = bytemuck::cast_ref::<_, [f32; 10]>(other);
                floats.zip(others).for_each(|(own, other)| *own = *own * (1.0 - share) + other * share);
                own.rotation = rotation.to_array();
            }
        }
    })
}
