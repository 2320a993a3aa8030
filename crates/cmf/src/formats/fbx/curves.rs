//! What a take's curves move, and at which times to sample them.

use ufbx::{AnimCurve, AnimProp, ElementType, ExtrapolationMode, Interpolation};

use crate::base::error::Result;
use crate::base::memory;

/// What an animated property moves.
pub(super) enum Subject {
    /// The transform of the node with this number.
    Node(usize),
    /// The blend channel with this number.
    Channel(usize),
    /// A layer's weight, and with it all that the layer moves.
    Layer,
    /// Nothing of its own: Maya repeats a channel's curve on its mesh.
    Echo,
    /// Something that clips do not hold, in plain words.
    Other(&'static str),
}

impl Subject {
    pub(super) fn of(animated: &AnimProp) -> Self {
        let number = animated.element.typed_id as usize;
        match (animated.element.type_, &*animated.prop_name) {
            (
                ElementType::Node,
                "Lcl Translation" | "Lcl Rotation" | "Lcl Scaling" | "PreRotation" | "PostRotation" | "RotationOrder"
                | "RotationOffset" | "RotationPivot" | "ScalingOffset" | "ScalingPivot",
            ) => Self::Node(number),
            (ElementType::Node, "Visibility") => Self::Other("animated visibility"),
            (ElementType::BlendChannel, "DeformPercent") => Self::Channel(number),
            (ElementType::AnimLayer, _) => Self::Layer,
            _ if ufbx::as_mesh(&animated.element).is_some_and(|mesh| !mesh.blend_deformers.is_empty()) => Self::Echo,
            (ElementType::Material | ElementType::Texture, _) => Self::Other("animated materials"),
            (ElementType::Camera, _) => Self::Other("animated cameras"),
            (ElementType::Light, _) => Self::Other("animated lights"),
            _ => Self::Other("animated properties"),
        }
    }
}

pub(super) fn curves(animated: &AnimProp) -> impl Iterator<Item = &AnimCurve> {
    animated.anim_value.curves.iter().flatten().map(|curve| &**curve)
}

pub(super) fn varies(curve: &AnimCurve) -> bool {
    curve.max_value - curve.min_value > 1e-5 * curve.max_value.abs()
}

/// A time at which a take is evaluated.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) time: f64,
    /// It is not one of the source's keys, and is needed only where the motion bends.
    pub(super) is_filler: bool,
}

/// When a take plays, in the file's seconds.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) begin: f64,
    pub(super) end: f64,
    /// Samples in a second between keys.
    pub(super) rate: f64,
}

impl Span {
    /// The part in which any of `curves` can change.
    fn moving(self, curves: &[&AnimCurve]) -> Self {
        let goes_on = |how: &ufbx::Extrapolation| how.mode != ExtrapolationMode::Constant;
        let keyed = || curves.iter().filter(|curve| curve.keyframes.len() > 1);
        let begins = keyed().map(|own| if goes_on(&own.pre_extrapolation) { self.begin } else { own.min_time });
        let ends = keyed().map(|own| if goes_on(&own.post_extrapolation) { self.end } else { own.max_time });
        let begin = begins.fold(self.end, f64::min).max(self.begin);
        Self { begin, end: ends.fold(begin, f64::max).min(self.end), ..self }
    }

    /// The most samples that `curves` can need.
    pub(super) fn most_samples(self, curves: &[&AnimCurve]) -> f64 {
        let Self { begin, end, rate } = self.moving(curves);
        (end - begin) * rate + curves.iter().map(|curve| curve.keyframes.len()).sum::<usize>() as f64 + 2.0
    }

    /// Each key of `curves`, both sides of each step, and fillers. Keys that are a frame apart were sampled by their
    /// exporter, and Euler angles can swing wildly between those, so they get fillers only if the motion `is_derived`.
    pub(super) fn samples(self, curves: &[&AnimCurve], is_derived: bool) -> Result<Vec<Sample>> {
        const FRAME: f64 = 1.0 / 19.5;
        let Self { begin, end, rate } = self.moving(curves);
        let mut times = vec![begin, end];
        for curve in curves {
            memory::reserve(&mut times, 2 * curve.keyframes.len())?;
            times.extend(curve.keyframes.iter().map(|key| key.time));
            let changes = curve.keyframes.windows(2).filter(|pair| pair[0].value != pair[1].value);
            times.extend(changes.filter_map(|pair| match pair[0].interpolation {
                Interpolation::ConstantPrev => Some(pair[1].time.next_down()),
                Interpolation::ConstantNext => Some(pair[0].time.next_up()),
                _ => None,
            }));
        }
        times.retain(|time| (begin..=end).contains(time));
        times.sort_unstable_by(f64::total_cmp);
        times.dedup();
        let mut samples = Vec::new();
        for (number, &time) in times.iter().enumerate() {
            let gap = times.get(number + 1).map_or(0.0, |next| next - time);
            let steps = if gap > FRAME || is_derived { (gap * rate).round().max(1.0) } else { 1.0 };
            memory::reserve(&mut samples, steps as usize)?;
            let sample = |step| Sample { time: time + gap * step as f64 / steps, is_filler: step > 0 };
            samples.extend((0..steps as usize).map(sample));
        }
        Ok(samples)
    }
}
