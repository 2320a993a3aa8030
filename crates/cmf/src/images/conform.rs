//! Images as glTF has them: PNG or JPEG, with opacity in the base colour's alpha, and with occlusion,
//! roughness and metalness in red, green and blue.

use std::path::PathBuf;
use std::sync::Arc;

use cmf_runtime::ImageSlot::{self, *};
use cmf_runtime::{Channel, Image, ImageUse, Material};
use foldhash::HashMap;

use super::kind::is_for_gltf;
use super::merge::{Share, merge};
use super::pixels::Pixels;
use super::store::Store;
use crate::base::error::{ErrorKind, Result};
use crate::base::memory;
use crate::base::side_files::Reach;
use crate::options::Loss;

/// The slots that share an image in glTF.
const GROUPS: [&[ImageSlot]; 5] = [&[BaseColor, Opacity], &[Normal], &[Roughness, Metallic], &[Occlusion], &[Emissive]];

/// What conforming read, and could not do.
#[derive(Default)]
pub(super) struct Conformed {
    pub(super) files: Vec<PathBuf>,
    pub(super) losses: Vec<Loss>,
    pub(super) notes: Vec<String>,
}

/// An image in a slot, by all that decides its share of a new one.
type Ingredient = (ImageSlot, Option<u32>, String, Channel);

/// Makes a new embedded image for each group of slots that is not as glTF has it. A group with an
/// image that is out of reach stays as it is.
pub(super) fn conform(
    materials: &mut [Material],
    images: &mut Vec<Arc<Image<'static>>>,
    reach: &Reach,
) -> Result<Conformed> {
    let (mut conformed, mut made) = (Conformed::default(), HashMap::<Vec<Ingredient>, Option<u32>>::default());
    for material in materials {
        for group in GROUPS {
            let slots = Vec::from_iter(group.iter().copied().filter(|&slot| material.has_image(slot)));
            let Some(&first) = slots.first() else { continue };
            let ingredient = |&slot: &ImageSlot| {
                (slot, material.images[slot].embedded, material.textures[slot].clone(), material.images[slot].channel)
            };
            let is_arranged = is_arranged(material, first);
            let mut recipe = Vec::from_iter(slots.iter().map(ingredient));
            // The same images may suit one material's factors and not another's.
            recipe.extend(is_arranged.then(|| ingredient(&first)));
            made.try_reserve(1)?;
            if !made.contains_key(&recipe) {
                let image = remade(material, &slots, is_arranged, Store { embedded: images, reach }, &mut conformed)?;
                let number = image.map(|image| memory::push(images, Arc::new(image)).map(|()| images.len() as u32 - 1));
                made.insert(recipe.clone(), number.transpose()?);
            }
            if let Some(number) = made[&recipe] {
                let place = |slot: ImageSlot| (material.images[slot].uv_set, material.images[slot].transform);
                conformed
                    .losses
                    .extend(slots.iter().any(|&slot| place(slot) != place(first)).then_some(Loss::TextureTransforms));
                let usage = ImageUse { embedded: Some(number), ..material.images[first] };
                for &slot in group {
                    material.remove_image(slot);
                    if slot != Opacity {
                        material.images[slot] = ImageUse { channel: material.images[slot].channel, ..usage };
                    }
                }
            }
        }
    }
    Ok(conformed)
}

/// Whether a viewer would read a slot's image rightly. The base colour is still right without its opacity.
pub(crate) fn is_usable(material: &Material, slot: ImageSlot) -> bool {
    slot == BaseColor || is_arranged(material, slot)
}

/// Whether a slot and the other of its group have one image, with each value where glTF looks for it.
fn is_arranged(material: &Material, slot: ImageSlot) -> bool {
    let group = GROUPS.into_iter().find(|group| group.contains(&slot)).unwrap_or_default();
    let slots = &Vec::from_iter(group.iter().copied().filter(|&slot| material.has_image(slot)))[..];
    let source = |slot: ImageSlot| (material.images[slot].embedded, &material.textures[slot]);
    let is_in_place = |&slot: &ImageSlot| {
        source(slot) == source(slots[0])
            && slot.usual_channel().is_none_or(|usual| usual == material.images[slot].channel)
    };
    // The image would multiply the other value too, which only a factor of 0 hides.
    let spills = match slots {
        [Roughness] => material.metallic != 0.0,
        [Metallic] => material.roughness != 0.0,
        _ => slots == [Opacity],
    };
    slots.iter().all(is_in_place) && !spills
}

/// The new image, if one is needed and can be made.
fn remade(
    material: &Material,
    slots: &[ImageSlot],
    is_arranged: bool,
    store: Store,
    conformed: &mut Conformed,
) -> Result<Option<Image<'static>>> {
    // Why one cannot be read is told when it is carried.
    let Ok(sources) = slots.iter().map(|&slot| store.image(material, slot)).collect::<Result<Vec<_>>>() else {
        return Ok(None);
    };
    if is_arranged && is_for_gltf(&sources[0].0.media_type) {
        return Ok(None);
    }
    let mut layers = Vec::new();
    for (&slot, (image, _)) in slots.iter().zip(&sources) {
        match Pixels::decode(image, &store.reach.limits)
            .map_err(|error| error.within(format_args!("image {}", store.name(material, slot))))
        {
            Ok(pixels) => {
                let from = material.images[slot].channel;
                layers.push((slot.usual_channel().map_or(Share::Whole, |to| Share::Channel { from, to }), pixels));
            }
            Err(error) if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Invalid) => {
                conformed.notes.push(format!("{error}, so it cannot be made into an image that glTF allows"));
                return Ok(None);
            }
            Err(error) => return Err(error),
        }
    }
    let merged = merge(layers, false, &store.reach.limits)?;
    let name = sources[0].0.name.clone().into_owned();
    conformed.files.extend(sources.into_iter().filter_map(|(_, file)| file));
    merged.to_png(name).map(Some)
}
