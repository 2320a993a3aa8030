//! What a material's images must become.

use cmf_runtime::ImageSlot::{self, *};
use cmf_runtime::{AlphaMode, Channel, Filter, ImageUse, Material, PixelFormat};

use super::sources::Source;
use crate::images::merge::{Share, merged_size};
use crate::images::resample::Meaning;
use crate::options::{BlockFormats, SaveOptions};

/// With nearest filtering, an image of up to so many pixels is pixel art.
const PIXEL_ART: u64 = 512 * 512;

/// A new image: the sources that it is made of, each by its number, and how.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    pub(super) layers: Vec<(usize, Share)>,
    pub(super) treatment: Treatment,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Treatment {
    pub(super) meaning: Meaning,
    /// Only red is given, and the image is grey.
    pub(super) is_grey: bool,
    /// For a cut-out, the channel that decides and its least value that is drawn.
    pub(super) cutoff: Option<(Channel, u8)>,
    pub(super) is_blocky: bool,
    pub(super) size: [u32; 2],
    /// Whether the options made it smaller.
    pub(super) is_reduced: bool,
    /// `None` for a PNG or JPEG.
    pub(super) format: Option<PixelFormat>,
}

/// Slots that will share an image.
pub(super) struct Group {
    pub(super) recipe: Recipe,
    /// Each with the channel that its value will be in, or `None` if the base colour's alpha takes its place.
    pub(super) slots: Vec<(ImageSlot, Option<Channel>)>,
}

/// A slot and the number of its source.
type Input = (ImageSlot, usize);

/// The new images that these `inputs` of a `material` need. They come in the order of the slots.
pub(super) fn groups(material: &Material, inputs: &[Input], sources: &[Source], options: &SaveOptions) -> Vec<Group> {
    let mut teams: Vec<Vec<Input>> = Vec::new();
    for &input in inputs {
        match teams.iter_mut().find(|team| belong_together(material, [team[0], input], options)) {
            Some(team) => team.push(input),
            None => teams.push(vec![input]),
        }
    }
    teams.iter().filter_map(|team| group(material, team, sources, options)).collect()
}

fn belong_together(material: &Material, inputs: [Input; 2], options: &SaveOptions) -> bool {
    let [(first, first_source), (second, second_source)] = inputs;
    let [one, other] = [first, second].map(|slot| ImageUse { embedded: None, ..material.images[slot] });
    match (first, second, options.gpu_images) {
        (BaseColor, Opacity, None) => first_source == second_source && other.channel == Channel::Alpha,
        // Opacity gives up its slot, so it must be sampled just as the colour is.
        (BaseColor, Opacity, Some(_)) => one == ImageUse { channel: one.channel, ..other },
        // These keep their slots. But values from unrelated places would spoil each other's blocks.
        (Metallic | Roughness, Roughness | Occlusion, Some(_)) => {
            first_source == second_source || (one.uv_set, one.transform) == (other.uv_set, other.transform)
        }
        _ => false,
    }
}

/// `None` if its one image is small enough, and nothing else is asked.
fn group(material: &Material, team: &[Input], sources: &[Source], options: &SaveOptions) -> Option<Group> {
    let (lead, first_source) = team[0];
    let Arrangement { layers, slots, is_grey } = arrange(material, team, options.gpu_images.is_some());
    let full_size = merged_size(team.iter().map(|&(_, source)| sources[source].size));
    let most = options.max_image_size.unwrap_or(u32::MAX);
    let size = fitted(full_size, most);

    let has_opacity = team.iter().any(|&(slot, _)| slot == Opacity);
    let gives_alpha = has_opacity || (lead == BaseColor && !material.has_image(Opacity));
    let meaning = match lead {
        BaseColor if gives_alpha && material.alpha_mode != AlphaMode::Opaque => Meaning::ColorWithAlpha,
        BaseColor | Emissive => Meaning::Color,
        Normal => Meaning::Normal,
        _ => Meaning::Values,
    };
    let alpha = if lead == Opacity { slots[0].1 } else { Some(Channel::Alpha) };
    let cutoff = alpha.zip(cutoff(material)).filter(|_| gives_alpha);
    let is_blocky = material.images[lead].magnify == Filter::Nearest;
    let is_pixel_art = is_blocky && u64::from(size[0]) * u64::from(size[1]) <= PIXEL_ART;
    let format = match options.gpu_images {
        Some(formats) => Some(format((!is_pixel_art).then_some(formats), meaning, is_grey)),
        None if size == full_size => return None,
        None => sources[first_source].format,
    };
    // WebGPU and Direct3D take only whole blocks at the full size. Stretching to them leaves the UVs right.
    let block = format.map_or(1, PixelFormat::block_side);
    let (is_reduced, size) =
        (size != full_size, size.map(|side| side.min(most / block * block).next_multiple_of(block)));
    let treatment = Treatment { meaning, is_grey, cutoff, is_blocky, size, is_reduced, format };
    Some(Group { recipe: Recipe { layers, treatment }, slots })
}

struct Arrangement {
    layers: Vec<(usize, Share)>,
    slots: Vec<(ImageSlot, Option<Channel>)>,
    is_grey: bool,
}

/// Which channel of the new image each value goes to. They move only if they `may_move`, and have to.
fn arrange(material: &Material, team: &[Input], may_move: bool) -> Arrangement {
    let channel = |slot: ImageSlot| material.images[slot].channel;
    let moved = |(slot, source): Input, to| (source, Share::Channel { from: channel(slot), to });
    let (lead, source) = team[0];
    let has_one_source = team.iter().all(|&(_, other)| other == source);
    let mut layers = vec![(source, Share::Whole)];
    let mut slots = Vec::from_iter(team.iter().map(|&(slot, _)| (slot, Some(channel(slot)))));
    let is_grey = may_move
        && lead.usual_channel().is_some()
        && has_one_source
        && team.iter().all(|&(slot, _)| channel(slot) == channel(lead));
    match team {
        _ if is_grey => {
            layers = vec![moved(team[0], Channel::Red)];
            slots.iter_mut().for_each(|(_, channel)| *channel = Some(Channel::Red));
        }
        [(BaseColor, _), opacity] if may_move => {
            let is_in_place = has_one_source && channel(Opacity) == Channel::Alpha;
            layers.extend((!is_in_place).then(|| moved(*opacity, Channel::Alpha)));
            slots[1].1 = None;
        }
        _ if !has_one_source => {
            slots.iter_mut().for_each(|(slot, channel)| *channel = slot.usual_channel());
            layers = team.iter().filter_map(|&input| Some(moved(input, input.0.usual_channel()?))).collect();
        }
        _ => {}
    }
    Arrangement { layers, slots, is_grey }
}

/// The least byte of alpha that a cut-out draws, unless it draws all or nothing.
fn cutoff(material: &Material) -> Option<u8> {
    let least = (material.alpha_cutoff / material.base_color[3] * 255.0).ceil();
    (material.alpha_mode == AlphaMode::Mask && (1.0..=255.0).contains(&least)).then_some(least as u8)
}

/// With the same proportions, and no side over `most`.
fn fitted(size: [u32; 2], most: u32) -> [u32; 2] {
    let longest = u64::from(size[0].max(size[1]));
    size.map(|side| ((u64::from(side) * longest.min(most.into()) + longest / 2) / longest).max(1) as u32)
}

fn format(formats: Option<BlockFormats>, meaning: Meaning, is_grey: bool) -> PixelFormat {
    let is_color = matches!(meaning, Meaning::Color | Meaning::ColorWithAlpha);
    match formats {
        None if is_color => PixelFormat::Rgba8Srgb,
        None => PixelFormat::Rgba8,
        Some(BlockFormats::Astc) if is_color => PixelFormat::Astc4x4Srgb,
        Some(BlockFormats::Astc) => PixelFormat::Astc4x4,
        Some(BlockFormats::Bc) if is_color => PixelFormat::Bc7Srgb,
        Some(BlockFormats::Bc) if is_grey => PixelFormat::Bc4,
        Some(BlockFormats::Bc) if meaning == Meaning::Normal => PixelFormat::Bc5,
        Some(BlockFormats::Bc) => PixelFormat::Bc7,
    }
}
