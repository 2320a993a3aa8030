//! Between sRGB, in which OBJ and PLY give vertex colours, and linear light. `libm` gives the same
//! bits on every system, as the system's own `pow` does not.

use std::sync::LazyLock;

use glam::Vec3;

pub(crate) static LINEAR_OF_SRGB_BYTE: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| linear_from_srgb(byte as f64 / 255.0)));

#[inline]
pub(crate) fn linear_from_srgb(value: f64) -> f32 {
    (if value <= 0.04045 { value / 12.92 } else { to_the_2_4((value + 0.055) / 1.055) }) as f32
}

pub(crate) fn srgb_from_linear(value: f32) -> f64 {
    let value = f64::from(value);
    if value <= 0.04045 / 12.92 { value * 12.92 } else { 1.055 * libm::pow(value, 1.0 / 2.4) - 0.055 }
}

/// From linear light to sRGB, by a table over the square root, in which sRGB is nearly even.
pub(crate) struct Srgb([u8; Self::STEPS + 1]);

impl Srgb {
    const STEPS: usize = 1023;

    pub(crate) fn new() -> Self {
        let root = |step| step as f32 / Self::STEPS as f32;
        Self(std::array::from_fn(|step| (srgb_from_linear(root(step) * root(step)) * 255.0 + 0.5) as u8))
    }

    #[inline]
    pub(crate) fn encode(&self, color: Vec3) -> [u8; 3] {
        color.to_array().map(|linear| self.0[Self::STEPS.min((linear.sqrt() * Self::STEPS as f32 + 0.5) as usize)])
    }
}

/// `x` cubed times the cube of `x` to the -1/5, which Newton's method finds with no division.
#[inline]
fn to_the_2_4(x: f64) -> f64 {
    // A fifth of the exponent, negated, is within 4% to start from.
    let mut root = f64::from_bits(0x4CB8_A000_0000_0000 - x.to_bits() / 5);
    for _ in 0..4 {
        let square = root * root;
        root *= 1.2 - (0.2 * x * root) * (square * square);
    }
    (x * root) * (x * root) * (x * root)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_power_is_as_good_as_libm_s() {
        for x in (90..5000).map(|step| f64::from(step) / 1000.0).chain([255.0, 1e15]) {
            assert!((super::to_the_2_4(x) / libm::pow(x, 2.4) - 1.0).abs() < 1e-14, "{x}");
        }
    }
}
