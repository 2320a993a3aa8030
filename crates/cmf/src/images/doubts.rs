//! What a file leaves open about an image, and only its pixels tell.

use cmf_runtime::{AlphaMode, Channel, ImageSlot, Material};
use foldhash::HashMap;

use super::pixels::Pixels;
use super::store::Store;
use crate::base::error::{ErrorKind, Result};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Doubt {
    /// The normal slot came from a bump map, which holds heights if it is grey.
    Bump,
    /// The opacity image has its value in alpha if it uses that, and otherwise in its colour. With none,
    /// the value is the base colour's alpha. It may blend or cut out.
    OpacityChannel,
}

/// What an image's pixels say.
#[derive(Clone, Copy)]
enum Answer {
    AsTheFileSays,
    Heights,
    Opacity(Channel, AlphaMode),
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
        let slot = match doubt {
            Doubt::Bump => ImageSlot::Normal,
            Doubt::OpacityChannel if material.has_image(ImageSlot::Opacity) => ImageSlot::Opacity,
            Doubt::OpacityChannel => ImageSlot::BaseColor,
        };
        if !material.has_image(slot) {
            continue;
        }
        let key = (slot, material.images[slot].embedded, material.textures[slot].clone());
        let answer = match answers.get(&key) {
            Some(&answer) => answer,
            None => match store.pixels(material, slot) {
                Err(error) if matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::Limit) => return Err(error),
                pixels => pixels.map_or(Answer::AsTheFileSays, |pixels| answer(&pixels, slot)),
            },
        };
        answers.try_reserve(1)?;
        answers.insert(key, answer);
        match answer {
            Answer::Heights => {
                let name = store.name(material, slot);
                notes.push(format!("image {name} is grey, so it is a height map and no normal map; it is left out"));
                material.remove_image(slot);
                material.normal_scale = 1.0;
            }
            Answer::Opacity(channel, mode) => {
                if slot == ImageSlot::Opacity {
                    material.images[slot].channel = channel;
                }
                if material.base_color[3] >= 1.0 {
                    material.alpha_mode = mode;
                }
            }
            Answer::AsTheFileSays => {}
        }
    }
    Ok(notes)
}

fn answer(pixels: &Pixels, slot: ImageSlot) -> Answer {
    if slot == ImageSlot::Normal {
        return if is_grey(pixels) { Answer::Heights } else { Answer::AsTheFileSays };
    }
    let is_in_color = slot == ImageSlot::Opacity && pixels.values.iter().all(|pixel| pixel[3] == u8::MAX);
    let channel = if is_in_color { Channel::Red } else { Channel::Alpha };
    Answer::Opacity(channel, alpha_mode(pixels, channel))
}

/// A cut-out is partly clear only along its edges, so in few places and nowhere evenly, as a pane is.
fn alpha_mode(pixels: &Pixels, channel: Channel) -> AlphaMode {
    let value = |at: usize| pixels.values.get(at).map(|pixel| pixel[channel as usize]);
    let (mut clear, mut solid, mut partial, mut even) = (0usize, 0, 0, 0);
    for at in 0..pixels.values.len() {
        match value(at) {
            Some(..16) => clear += 1,
            Some(240..) => solid += 1,
            own => {
                partial += 1;
                even += usize::from(value(at + 1) == own && value(at + pixels.size[0] as usize) == own);
            }
        }
    }
    match (clear, partial) {
        (0, 0) if pixels.values.iter().all(|pixel| pixel[channel as usize] == u8::MAX) => AlphaMode::Opaque,
        (1.., _) if partial <= solid / 2 && even <= solid / 200 => AlphaMode::Mask,
        _ => AlphaMode::Blend,
    }
}

/// JPEG tints grey a little, and a normal map is blue nearly everywhere.
fn is_grey(pixels: &Pixels) -> bool {
    let is_tinted = |&&[red, green, blue, _]: &&[u8; 4]| red.max(green).max(blue) - red.min(green).min(blue) > 16;
    pixels.values.iter().filter(is_tinted).count() <= pixels.values.len() / 100
}
