//! The images that a picture needs, each decoded once.

use cmf_runtime::ImageSlot::{self, BaseColor, Emissive, Opacity};
use cmf_runtime::{AlphaMode, Channel, Material};
use foldhash::HashMap;

use super::texture::Texture;
use crate::base::error::{ErrorKind, Result};
use crate::base::side_files::Reach;
use crate::base::text::printable;
use crate::base::{memory, parallel};
use crate::formats::MOST_NOTES;
use crate::images::{Pixels, Store};
use crate::mesh::Mesh;

/// The pixels that all images share. Past that, the largest are drawn from a mip level.
const BUDGET: usize = 1 << 27;

#[derive(Default)]
pub(super) struct Textures {
    images: Vec<Variants>,
    /// For each material and slot, its place in `images`.
    places: Vec<[Option<usize>; ImageSlot::ALL.len()]>,
    pub(super) notes: Vec<String>,
}

/// An image by the channel that serves as its alpha.
type Variants = [Option<Texture>; 4];

struct Job<'a> {
    material: &'a Material,
    slot: ImageSlot,
    variants: [bool; 4],
}

impl Textures {
    pub(super) fn load(mesh: &Mesh) -> Result<Self> {
        let mut textures =
            Self { places: memory::filled(Default::default(), mesh.materials.len())?, ..Self::default() };
        let (mut jobs, mut known) = (Vec::new(), HashMap::default());
        for number in mesh.parts.iter().filter_map(|part| part.material) {
            let material = &mesh.materials[number];
            for slot in material.slots().filter(|&slot| shows(material, slot)) {
                known.try_reserve(1)?;
                let source = material.images[slot].embedded.ok_or(&material.textures[slot]);
                let place = *known.entry(source).or_insert(jobs.len());
                if place == jobs.len() {
                    memory::push(&mut jobs, Job { material, slot, variants: [false; 4] })?;
                }
                jobs[place].variants[variant(material, slot)] = true;
                textures.places[number][slot as usize] = Some(place);
            }
        }
        if !jobs.is_empty() && mesh.uvs().or(mesh.second_uvs()).is_none() {
            return Ok(Self { notes: vec!["its images are not drawn: it has no UVs".into()], ..Self::default() });
        }
        let nowhere = Reach::default();
        let store = Store { embedded: &mesh.images, reach: mesh.history.reach.as_deref().unwrap_or(&nowhere) };
        let decoded = parallel::map(jobs.iter(), |job| match store.pixels(job.material, job.slot) {
            Ok(pixels) => variants(pixels, job.variants, BUDGET / jobs.len()).map(Ok),
            Err(error) if error.kind() == ErrorKind::OutOfMemory => Err(error),
            Err(error) => Ok(Err(printable(&format!("drawn without image {error}")).into_owned())),
        })?;
        textures.notes.extend(decoded.iter().filter_map(|image| image.as_ref().err()).take(MOST_NOTES).cloned());
        textures.images = memory::collect(decoded.into_iter().map(Result::unwrap_or_default))?;
        Ok(textures)
    }

    /// The image in a slot of the `material` with this `number`. An opacity image has its value in alpha.
    #[inline]
    pub(super) fn get(&self, number: usize, material: &Material, slot: ImageSlot) -> Option<&Texture> {
        self.images[self.places.get(number)?[slot as usize]?][variant(material, slot)].as_ref()
    }
}

fn shows(material: &Material, slot: ImageSlot) -> bool {
    match slot {
        BaseColor => true,
        Emissive => !material.unlit && material.emissive != [0.0; 3],
        Opacity => material.alpha_mode != AlphaMode::Opaque,
        _ => false,
    }
}

fn variant(material: &Material, slot: ImageSlot) -> usize {
    (if slot == Opacity { material.images[slot].channel } else { Channel::Alpha }) as usize
}

fn variants(pixels: Pixels, wanted: [bool; 4], most: usize) -> Result<Variants> {
    let mut variants = Variants::default();
    for channel in (0..3).filter(|&channel| wanted[channel]) {
        let values = memory::collect(pixels.values.iter().map(|pixel| [0, 0, 0, pixel[channel]]))?;
        variants[channel] = Some(Texture::new(Pixels { size: pixels.size, values }, most)?);
    }
    variants[3] = wanted[3].then(|| Texture::new(pixels, most)).transpose()?;
    Ok(variants)
}
