//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.
//!
//! The filters are ours because meshoptimizer's use approximate and fused instructions, whose
//! results differ between processors.

use ::meshopt::ffi;

use super::json::Meshopt;
use crate::base::error::{Error, Result};
use crate::base::memory;

/// One byte of the vertex codec can stand for a block's 256 words, and none for more.
const MOST_GROWTH: usize = 1024;

pub(super) fn decode(source: &[u8], how: &Meshopt) -> Result<Vec<u8>> {
    let (count, stride) = (how.count.0, how.byte_stride.0);
    let decoder = match (&how.mode[..], stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => ffi::meshopt_decodeVertexBuffer,
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => ffi::meshopt_decodeIndexBuffer,
        ("INDICES", 2 | 4) => ffi::meshopt_decodeIndexSequence,
        (mode, _) => {
            return Err(Error::invalid(format!("meshopt mode \"{mode}\" cannot hold {count} items of {stride} bytes")));
        }
    };
    let damaged = || Error::invalid("its meshopt data is damaged or cut short");
    let len = count.checked_mul(stride).filter(|len| len / MOST_GROWTH <= source.len()).ok_or_else(damaged)?;
    // Three bytes to spare, so that the decoder can be given an aligned address.
    let mut bytes = memory::zeroed::<u8>(len + 3)?;
    let lead = bytes.as_ptr().addr().wrapping_neg() % 4;
    // SAFETY: the target is aligned and holds `count` items of `stride` bytes, those two are what
    // the decoder's documentation asks for, and it checks its reads against the source's length.
    if unsafe { decoder(bytes[lead..].as_mut_ptr().cast(), count, stride, source.as_ptr(), source.len()) } != 0 {
        return Err(damaged());
    }
    bytes.drain(..lead);
    bytes.truncate(len);
    match (how.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4 | 8) => filter(&mut bytes, stride / 4, octahedral),
        ("QUATERNION", 8) => filter(&mut bytes, 2, quaternion),
        ("COLOR", 4 | 8) => filter(&mut bytes, stride / 4, color),
        ("EXPONENTIAL", _) => bytes.as_chunks_mut().0.iter_mut().for_each(exponential),
        (name, _) => return Err(Error::invalid(format!("meshopt filter \"{name}\" cannot take {stride}-byte items"))),
    }
    Ok(bytes)
}

/// Applies `change` to each four signed components of `size` bytes. It is given their bit count.
fn filter(bytes: &mut [u8], size: usize, change: impl Fn([i32; 4], u32) -> [i32; 4]) {
    for item in bytes.chunks_exact_mut(4 * size) {
        let component = |index: usize| match size {
            1 => i32::from(item[index] as i8),
            _ => i32::from(i16::from_le_bytes([item[2 * index], item[2 * index + 1]])),
        };
        let changed = change([0, 1, 2, 3].map(component), 8 * size as u32);
        for (slot, value) in item.chunks_exact_mut(size).zip(changed) {
            slot.copy_from_slice(&value.to_le_bytes()[..size]);
        }
    }
}

fn rounded(value: f32) -> i32 {
    (value + 0.5f32.copysign(value)) as i32
}

fn octahedral([x, y, one, w]: [i32; 4], bits: u32) -> [i32; 4] {
    let z = one - x.abs() - y.abs();
    let unfolded = |value: i32| if value >= 0 { value + z.min(0) } else { value - z.min(0) };
    let direction = glam::Vec3::new(unfolded(x) as f32, unfolded(y) as f32, z as f32);
    let [x, y, z] = (direction * (((1 << (bits - 1)) - 1) as f32 / direction.length())).to_array().map(rounded);
    [x, y, z, w]
}

fn quaternion([a, b, c, tag]: [i32; 4], _bits: u32) -> [i32; 4] {
    let [a, b, c] = [a, b, c].map(|value| value as f32 / (tag | 3) as f32 * std::f32::consts::FRAC_1_SQRT_2);
    let largest = (1.0 - a * a - b * b - c * c).max(0.0).sqrt();
    let mut components = [largest, a, b, c].map(|value| rounded(value * 32767.0));
    components.rotate_right(tag as usize & 3);
    components
}

/// YCoCg to RGB. The top set bit of alpha says how many bits the colour has.
fn color([y, co, cg, alpha]: [i32; 4], bits: u32) -> [i32; 4] {
    let full = (1 << bits) - 1;
    let (y, alpha) = (y & full, alpha & full);
    let most = (2 << (alpha | 1).ilog2()) - 1;
    let alpha = ((alpha << 1) & most) | (alpha & 1);
    [y + co - cg, y + cg, y - co - cg, alpha].map(|value| rounded(value as f32 * (full as f32 / most as f32)))
}

fn exponential(word: &mut [u8; 4]) {
    let bits = i32::from_le_bytes(*word);
    *word = libm::ldexpf(((bits << 8) >> 8) as f32, bits >> 24).to_le_bytes();
}

#[cfg(test)]
mod tests {
    use super::super::json::Index;
    use super::*;

    /// Our decoding of `items` differs from meshoptimizer's by at most its rounding.
    fn check<C: bytemuck::Pod + Into<i32>>(name: &str, mut items: Vec<[C; 4]>, theirs: fn(&mut [[C; 4]])) {
        let how = Meshopt {
            count: Index(items.len()),
            byte_stride: Index(size_of::<[C; 4]>()),
            mode: "ATTRIBUTES".into(),
            filter: Some(name.into()),
            ..Meshopt::default()
        };
        let ours = decode(&::meshopt::encode_vertex_buffer(&items).unwrap(), &how).unwrap();
        theirs(&mut items);
        for (&ours, &theirs) in bytemuck::pod_collect_to_vec::<u8, C>(&ours).iter().zip(items.as_flattened()) {
            assert!((ours.into() - theirs.into()).abs() <= 1, "{name}: {} for {}", ours.into(), theirs.into());
        }
    }

    #[test]
    fn filters_agree_with_meshoptimizer() {
        use ::meshopt::*;
        let waves = |n: i32| glam::Vec4::from([1.0, 2.3, 3.7, 5.1].map(|rate| libm::sinf(rate * n as f32)));
        let directions = Vec::from_iter((1..500).map(|n| waves(n).truncate().normalize().extend(1.0).to_array()));
        let rotations = Vec::from_iter((1..500).map(|n| waves(n).normalize().to_array()));
        let colors = Vec::from_iter((1..500).map(|n| waves(n).abs().to_array()));
        check::<i8>("OCTAHEDRAL", encode_filter_oct(&directions, 8), decode_filter_oct);
        check::<i16>("OCTAHEDRAL", encode_filter_oct(&directions, 12), decode_filter_oct);
        check("QUATERNION", encode_filter_quat(&rotations, 12), decode_filter_quat);
        check::<u8>("COLOR", encode_filter_color(&colors, 6), decode_filter_color);
        check::<u16>("COLOR", encode_filter_color(&colors, 10), decode_filter_color);
    }
}
