//! Remaking all the images of a model.

use std::path::Path;
use std::sync::Arc;

use cmf_runtime::{Image, ImageSlot, Material, PixelFormat};
use foldhash::HashMap;

use super::cache::Cache;
use super::make::make;
use super::recipe::{Group, Recipe, Treatment, groups};
use super::remade::{Remade, Remakes};
use super::sources::{Source, Sources};
use crate::base::error::Result;
use crate::base::side_files::Reach;
use crate::base::{memory, parallel};
use crate::images::kind;
use crate::images::merge::Share;
use crate::images::shelf::{Shelf, Shelved};
use crate::images::store::Store;
use crate::options::SaveOptions;

/// The most images that a model has decoded at once, however many cores there are.
const AT_ONCE: usize = 4;

/// What to make, and where the results wait.
#[derive(Clone, Copy)]
pub(crate) struct Workshop<'a> {
    pub(crate) options: &'a SaveOptions,
    pub(crate) cache: &'a Cache,
    pub(crate) shelf: &'a Shelf,
    pub(crate) output: Option<&'a Path>,
}

/// Makes what the options ask for from the image in each slot that `is_wanted`. The materials keep their old
/// images, but say which channels of the new ones to read.
pub(crate) fn remake(
    materials: &mut [Material],
    embedded: &[Arc<Image<'static>>],
    reach: &Reach,
    workshop: Workshop,
    is_wanted: impl Fn(&Material, ImageSlot) -> bool,
) -> Result<Remakes> {
    let (store, mut sources) = (Store { embedded, reach }, Sources::default());
    let (mut recipes, mut numbers, mut uses) = (Vec::new(), HashMap::default(), Vec::new());
    // Every header is read first, so that a bad one is refused before any work.
    for (number, material) in materials.iter().enumerate() {
        let mut inputs = Vec::new();
        for slot in material.slots().filter(|&slot| is_wanted(material, slot)) {
            inputs.extend(sources.add(material, slot, store, workshop.cache)?.map(|source| (slot, source)));
        }
        for Group { recipe, slots } in groups(material, &inputs, &sources.all, workshop.options) {
            numbers.try_reserve(1)?;
            let place = *numbers.entry(recipe.clone()).or_insert(recipes.len());
            if place == recipes.len() {
                memory::push(&mut recipes, recipe)?;
            }
            slots
                .into_iter()
                .try_for_each(|(slot, channel)| memory::push(&mut uses, (number, slot, channel, place)))?;
        }
    }

    let Sources { all: sources, notes, .. } = sources;
    let mut remakes = Remakes { notes, ..Remakes::default() };
    let mut places = memory::filled(None, recipes.len())?;
    for (place, content) in make_all(&recipes, &sources, store, workshop)? {
        let Some(content) = content else { continue };
        places[place] = Some(remakes.images.len());
        memory::push(&mut remakes.images, describe(content, &recipes[place], &sources))?;
    }
    remakes.files.extend(sources.into_iter().filter_map(|source| source.file));
    for (number, slot, channel, place) in uses {
        let Some(channel) = channel else {
            materials[number].remove_image(slot);
            continue;
        };
        materials[number].images[slot].channel = channel;
        remakes.places.try_reserve(1)?;
        remakes.places.extend(places[place].map(|place| ((number, slot), place)));
    }
    Ok(remakes)
}

/// Each recipe's number and result. Decoding takes one thread, so images go side by side, from the largest.
/// One that would still be at work after all the others gets every thread instead.
fn make_all(
    recipes: &[Recipe],
    sources: &[Source],
    store: Store,
    Workshop { options, cache, shelf, output }: Workshop,
) -> Result<Vec<(usize, Option<Shelved>)>> {
    let result = |&number: &usize| {
        let (recipe, compression) = (&recipes[number], options.compression());
        let layers = Vec::from_iter(recipe.layers.iter().map(|&(source, share)| (sources[source].fingerprint, share)));
        let shelved = cache.once((layers, recipe.treatment, compression), || {
            let image = make(recipe, sources, store, compression)?;
            image.map(|image| shelf.put(Arc::new(image), output)).transpose()
        });
        Ok((number, shelved?))
    };
    let work = |&number: &usize| {
        let Treatment { size: [width, height], format, .. } = recipes[number].treatment;
        let is_quick = matches!(format, Some(PixelFormat::Bc4 | PixelFormat::Bc5));
        u64::from(width) * u64::from(height) * if is_quick { 2 } else { 3 }
    };
    let mut order = memory::collect(0..recipes.len())?;
    order.sort_by_key(|number| std::cmp::Reverse(work(number)));
    let (threads, mut rest, mut results) = (parallel::threads(), &order[..], memory::with_capacity(order.len())?);
    let (lanes, mut left) = (threads.min(AT_ONCE), order.iter().map(work).sum::<u64>());
    while let Some((first, others)) = rest.split_first().filter(|(first, _)| work(first) * lanes as u64 > left) {
        results.push(result(first)?);
        (rest, left) = (others, left - work(first));
    }
    let in_a_lane = |number| parallel::with_threads(threads / lanes, || result(number));
    results.append(&mut parallel::with_threads(lanes, || parallel::map(rest.iter(), in_a_lane))?);
    Ok(results)
}

fn describe(content: Shelved, Recipe { layers, treatment }: &Recipe, sources: &[Source]) -> Remade {
    let &Treatment { meaning, cutoff, is_blocky, size: [width, height], is_reduced, format, .. } = treatment;
    let mut names = Vec::from_iter(layers.iter().map(|&(source, _)| &sources[source].name[..]));
    // A colour that took in its opacity is still that colour.
    names.truncate(if layers[0].1 == Share::Whole { 1 } else { layers.len() });
    names.retain(|name| !name.is_empty());
    names.dedup();
    let name = names.join("_");

    // Outputs for several machines may share a folder, so their images have names of their own.
    let stem = &name[..name.floor_char_boundary(200)];
    let size = if is_reduced { format!("-{}", width.max(height)) } else { String::new() };
    let family = if matches!(format, Some(PixelFormat::Astc4x4 | PixelFormat::Astc4x4Srgb)) { "-astc" } else { "" };
    let file_name = format!("{stem}{size}{family}.{}", kind::extension(content.media_type()));

    let shares = Vec::from_iter(layers.iter().map(|&(_, share)| share));
    let variant = format!("{shares:?} {meaning:?} {cutoff:?} {is_blocky} {format:?}");
    let place = |source: &Source| Some((source.path()?.to_owned(), source.file.clone()));
    let sources = Option::from_iter(layers.iter().map(|&(source, _)| place(&sources[source]))).unwrap_or_default();
    Remade { content, name, sources, file_name, variant }
}
