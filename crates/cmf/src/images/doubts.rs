//! What a file leaves open about an image, and only its pixels tell.

use cmf_runtime::{Channel, ImageSlot, Material};
use foldhash::HashMap;

use super::pixels::Pixels;
use super::store::Store;
use crate::base::error::{ErrorKind, Result};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Doubt {
    /// The normal slot came from a bump map, which holds heights if it is grey.
    Bump,
    /// The opacity image has its value in alpha if it uses that, and otherwise in its colour.
    OpacityChannel,
}

/// Settles each doubt about a material. An image that cannot be read leaves things as the file has
/// them. Returns notes.
pub(crate) fn settle_doubts(
    materials: &mut [Material],
    doubts: &[(usize, Doubt)],
    store: Store,
) -> Result<Vec<String>> {
    let (mut answers, mut notes) = (HashMap::default(), Vec::new());
    for &(number, doubt) in doubts {
        let material = &mut materials[number];
        let (slot, test): (_, fn(&Pixels) -> bool) = match doubt {
            Doubt::Bump => (ImageSlot::Normal, is_grey),
            Doubt::OpacityChannel => {
                (ImageSlot::Opacity, |pixels| pixels.values.iter().all(|pixel| pixel[3] == u8::MAX))
            }
        };
        if !material.has_image(slot) {
            continue;
        }
        let key = (doubt, material.images[slot].embedded, material.textures[slot].clone());
        let holds = match answers.get(&key) {
            Some(&holds) => holds,
            None => match store.pixels(material, slot) {
                Err(error) if matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::Limit) => return Err(error),
                pixels => pixels.is_ok_and(|pixels| test(&pixels)),
            },
        };
        answers.try_reserve(1)?;
        answers.insert(key, holds);
        match doubt {
            Doubt::Bump if holds => {
                let name = store.name(material, slot);
                notes.push(format!("image {name} is grey, so it is a height map and no normal map; it is left out"));
                material.remove_image(slot);
                material.normal_scale = 1.0;
            }
            Doubt::OpacityChannel if holds => material.images[slot].channel = Channel::Red,
            _ => {}
        }
    }
    Ok(notes)
}

/// JPEG tints grey a little, and a normal map is blue nearly everywhere.
fn is_grey(pixels: &Pixels) -> bool {
    let is_tinted = |&&[red, green, blue, _]: &&[u8; 4]| red.max(green).max(blue) - red.min(green).min(blue) > 16;
    pixels.values.iter().filter(is_tinted).count() <= pixels.values.len() / 100
}
