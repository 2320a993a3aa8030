//! One image from the channels of several.

use cmf_runtime::Channel;

use super::pixels::Pixels;
use super::resample::Meaning;
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::memory;

/// What an image gives to a merged one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Share {
    /// All of itself. Only the first may, and beside others it is a colour.
    Whole,
    Channel {
        from: Channel,
        to: Channel,
    },
}

/// The size of what images of these `sizes` merge into.
pub(super) fn merged_size(sizes: impl Iterator<Item = [u32; 2]>) -> [u32; 2] {
    sizes.fold([1; 2], |most, size| [0, 1].map(|axis| most[axis].max(size[axis])))
}

/// A channel that none gives is full, and so multiplies by 1.
pub(super) fn merge(layers: Vec<(Share, Pixels)>, is_blocky: bool, limits: &Limits) -> Result<Pixels> {
    let size = merged_size(layers.iter().map(|(_, pixels)| pixels.size));
    limits.check_pixels(u64::from(size[0]) * u64::from(size[1]))?;
    let mut values = Vec::new();
    for (share, pixels) in layers {
        match share {
            Share::Whole => values = pixels.resized(size, Meaning::Color, is_blocky)?.values,
            Share::Channel { from, to } => {
                let pixels = pixels.resized(size, Meaning::Values, is_blocky)?;
                memory::pad(&mut values, pixels.values.len(), [u8::MAX; 4])?;
                values.iter_mut().zip(&pixels.values).for_each(|(new, old)| new[to as usize] = old[from as usize]);
            }
        }
    }
    Ok(Pixels { size, values })
}
