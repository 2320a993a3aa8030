//! The sections that a loader can do without, and that all files of versions 2 and 3 share: the rest
//! of the materials, the embedded images, and which way is up.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::records::{malformed, records};
use crate::base::error::Result;
use crate::base::memory;
use crate::container::Section;
use crate::gpu::{Axis, Conventions};
use crate::material::{Field, Image, ImageSlot, ImageUse, Material, RECORDED_SLOTS, Textures};

const VALUES: [u8; 4] = *b"MATX";
const STRINGS: [u8; 4] = *b"STRS";
const AXES: [u8; 4] = *b"AXES";
pub(crate) const TAGS: [[u8; 4]; 3] = [VALUES, STRINGS, AXES];
/// It comes once for each image.
pub(crate) const IMAGE: [u8; 4] = *b"IMAG";

/// The slot of a value that belongs to the material itself.
const NO_SLOT: u8 = 255;
/// The field of a slot whose value is the number of its path among the strings.
const PATH: u8 = 255;

/// One number in which a material differs from what its own record implies.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ValueRecord {
    material: u32,
    slot: u8,
    field: u8,
    component: u16,
    value: f32,
}

/// What the sections hold, on its way to a file.
#[derive(Default)]
pub(crate) struct Extras {
    values: Vec<ValueRecord>,
    strings: Vec<u8>,
    string_count: usize,
    axes: Vec<u32>,
}

impl Extras {
    pub(crate) fn of(conventions: Conventions, materials: &[Material], images: &[Arc<Image>]) -> Result<Self> {
        let Conventions { up, left_handed, flip_v } = conventions;
        let flags = u32::from(up == Axis::Z) | u32::from(left_handed) << 1 | u32::from(flip_v) << 2;
        let mut extras = Self { axes: Vec::from_iter((flags != 0).then_some(flags)), ..Self::default() };
        images
            .iter()
            .flat_map(|image| [&image.media_type, &image.name])
            .try_for_each(|text| extras.add_string(text))?;
        for (material, number) in materials.iter().zip(0..) {
            // Only whether there is an emissive image matters to what is implied.
            let emissive = if material.textures.emissive.is_empty() { "" } else { "*" }.into();
            let Material { base_color, metallic, roughness, .. } = *material;
            let implied = Material::basic(
                String::new(),
                base_color,
                metallic,
                roughness,
                Textures { emissive, ..Textures::default() },
            );
            extras.add_values((number, NO_SLOT), Material::FIELDS, [material, &implied])?;
            for &slot in ImageSlot::ALL {
                extras.add_values(
                    (number, slot as u8),
                    ImageUse::FIELDS,
                    [&material.images[slot], &implied.images[slot]],
                )?;
            }
            for (slot, path) in material.textures.iter().filter(|&(slot, _)| slot as usize >= RECORDED_SLOTS) {
                let value = extras.string_count as f32;
                memory::push(
                    &mut extras.values,
                    ValueRecord { material: number, slot: slot as u8, field: PATH, component: 0, value },
                )?;
                extras.add_string(path)?;
            }
        }
        Ok(extras)
    }

    fn add_string(&mut self, text: &str) -> Result<()> {
        self.string_count += 1;
        crate::base::limits::check_fixed(self.string_count, 1 << f32::MANTISSA_DIGITS, "images and paths")?;
        memory::extend(&mut self.strings, text.replace('\0', "\u{fffd}").as_bytes())?;
        memory::push(&mut self.strings, 0)
    }

    fn add_values<T>(
        &mut self,
        (material, slot): (u32, u8),
        fields: &[Field<T>],
        [own, implied]: [&T; 2],
    ) -> Result<()> {
        for field in fields {
            let pairs = field.of(own).numbers().zip(field.of(implied).numbers()).zip(0..);
            for ((value, _), component) in pairs.filter(|((own, implied), _)| own.to_bits() != implied.to_bits()) {
                memory::push(&mut self.values, ValueRecord { material, slot, field: field.number, component, value })?;
            }
        }
        Ok(())
    }

    pub(crate) fn sections<'a>(&'a self, images: &'a [Arc<Image>]) -> impl Iterator<Item = Section<'a>> {
        let own = [
            Section::new(AXES, false, &self.axes),
            Section::new(VALUES, false, &self.values),
            Section::new(STRINGS, false, &self.strings),
        ];
        let images = images.iter().map(|image| Section::new(IMAGE, false, &image.bytes));
        own.into_iter().filter(|section| !section.bytes.is_empty()).chain(images)
    }
}

/// Completes `materials`. Also returns whether anything in these sections was from a later release.
pub(crate) fn read<'a>(
    sections: &[Section<'a>],
    materials: &mut [Material],
) -> Result<(Conventions, Vec<Image<'a>>, bool)> {
    let bytes = |tag| sections.iter().find(|section| section.tag == tag).map_or(&[][..], |section| section.bytes);
    let flags = records::<u32>(AXES, bytes(AXES))?.next().unwrap_or(0);
    let up = if flags & 1 != 0 { Axis::Z } else { Axis::Y };
    let conventions = Conventions { up, left_handed: flags & 2 != 0, flip_v: flags & 4 != 0 };

    // Each string is taken once, so a small file cannot hold a great many long paths.
    let no_string = || malformed(STRINGS, "lacks a name, or has one that is not UTF-8");
    let text = str::from_utf8(bytes(STRINGS)).ok().filter(|text| text.is_empty() || text.ends_with('\0'));
    let mut strings = text.ok_or_else(no_string)?.split_terminator('\0').enumerate();
    let mut images = Vec::new();
    for section in sections.iter().filter(|section| section.tag == IMAGE) {
        let ((_, media_type), (_, name)) = strings.next().zip(strings.next()).ok_or_else(no_string)?;
        memory::push(&mut images, Image::new(name, media_type, section.bytes))?;
    }

    let mut has_unknown = flags > 7;
    for ValueRecord { material, slot, field, component, value } in records(VALUES, bytes(VALUES))? {
        let material = materials.get_mut(material as usize).filter(|_| value.is_finite());
        let material =
            material.ok_or_else(|| malformed(VALUES, "names a missing material, or a value that is not finite"))?;
        let known = match (ImageSlot::ALL.get(usize::from(slot)), field) {
            (Some(&slot), PATH) => {
                let (_, path) = strings.find(|&(number, _)| number as f32 == value).ok_or_else(no_string)?;
                material.textures[slot] = memory::string(path)?;
                Some(())
            }
            (Some(&slot), _) => set(ImageUse::FIELDS, &mut material.images[slot], field, component, value),
            (None, _) if slot == NO_SLOT => set(Material::FIELDS, material, field, component, value),
            (None, _) => None,
        };
        has_unknown |= known.is_none();
    }
    let needed = materials.iter().flat_map(|own| ImageSlot::ALL.iter().map(|&slot| images_needed(&own.images[slot])));
    match needed.fold(0, u64::max) {
        count if count > images.len() as u64 => {
            Err(malformed(VALUES, &format!("names image {}, and there are {}", count - 1, images.len())))
        }
        _ => Ok((conventions, images, has_unknown)),
    }
}

// Inlined, it compares the number of an image that is not there, which valgrind reports.
#[inline(never)]
fn images_needed(usage: &ImageUse) -> u64 {
    usage.embedded.map_or(0, |number| u64::from(number) + 1)
}

fn set<T>(fields: &[Field<T>], owner: &mut T, field: u8, component: u16, value: f32) -> Option<()> {
    fields.iter().find(|known| known.number == field)?.set(owner, component.into(), value)
}
