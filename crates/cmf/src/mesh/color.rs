//! Between sRGB, in which OBJ and PLY give vertex colours, and linear light. `libm` gives the same
//! bits on every system, as the system's own `pow` does not.

#[cfg(feature = "text")]
pub(crate) fn linear_from_srgb(value: f64) -> f32 {
    (if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) }) as f32
}

pub(crate) fn srgb_from_linear(value: f32) -> f64 {
    let value = f64::from(value);
    if value <= 0.04045 / 12.92 { value * 12.92 } else { 1.055 * libm::pow(value, 1.0 / 2.4) - 0.055 }
}
