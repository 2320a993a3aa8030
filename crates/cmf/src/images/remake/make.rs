//! Following a recipe.

use cmf_runtime::{Channel, GpuImage, Image, PixelFormat, ktx2};

use super::coverage::Coverage;
#[cfg(feature = "gpu-images")]
use super::encode::encode;
use super::recipe::{Recipe, Treatment};
use super::sources::Source;
use crate::base::error::Result;
use crate::images::blocks::Blocks;
use crate::images::kind::JPEG;
use crate::images::levels::compressed;
use crate::images::merge::{Share, merge};
use crate::images::pixels::Pixels;
use crate::images::store::Store;

/// The new image, with no name, or `None` if its source is just that already.
pub(super) fn make(
    Recipe { layers, treatment }: &Recipe,
    sources: &[Source],
    store: Store,
    compression: Option<u8>,
) -> Result<Option<Image<'static>>> {
    let (limits, size, mut decoded, mut is_jpeg) = (&store.reach.limits, treatment.size, Vec::new(), false);
    for &(source, share) in layers {
        let source = &sources[source];
        let blame = |error| source.blame(error, store);
        let (image, _) = store.image(source.material, source.slot).map_err(|error| error.after("image "))?;
        // Encoding blocks again would only lose more.
        if let (Some(format), 1, Share::Whole | Share::Channel { from: Channel::Red, .. }) =
            (treatment.format, layers.len(), share)
            && let Some(blocks) = Blocks::open(&image, limits).map_err(blame)?
            && let Some(levels) = blocks.chain(format, size).map_err(blame)?
        {
            let is_wanted = |own: &GpuImage| {
                (own.format(), own.size(), own.is_compressed()) == (format, size, compression.is_some())
            };
            let stays = matches!(&blocks, Blocks::Ktx2(own) if is_wanted(own));
            return (!stays).then(|| to_ktx2(format, size, &levels, compression)).transpose();
        }
        is_jpeg = image.media_type == JPEG;
        decoded.push((share, Pixels::decode(&image, limits).map_err(blame)?));
    }
    let levels = levels(merge(decoded, treatment.is_blocky, limits)?, treatment)?;
    let image = match treatment.format {
        Some(format) => {
            let blocks = encode(&levels, format)?;
            drop(levels);
            to_ktx2(format, size, &blocks, compression)
        }
        None if is_jpeg => levels[0].to_jpeg(),
        None => levels[0].to_png(String::new()),
    };
    image.map(Some)
}

/// The image at its new size and, for a GPU, each mip level.
fn levels(mut pixels: Pixels, treatment: &Treatment) -> Result<Vec<Pixels>> {
    let &Treatment { meaning, is_grey, cutoff, is_blocky, size, format, .. } = treatment;
    if is_grey {
        pixels.values.iter_mut().for_each(|pixel| *pixel = [pixel[0], pixel[0], pixel[0], u8::MAX]);
    }
    let (coverage, untouched) = (cutoff.map(|cutoff| Coverage::of(&pixels, cutoff)), usize::from(pixels.size == size));
    let mut levels = vec![pixels.resized(size, meaning, is_blocky)?];
    while let Some(last) = levels.last().filter(|last| format.is_some() && last.values.len() > 1) {
        levels.push(last.halved(meaning)?);
    }
    // Only now, so that each level is a mean of the true alpha.
    if let Some(coverage) = coverage {
        levels[untouched..].iter_mut().for_each(|level| coverage.restore(level));
    }
    Ok(levels)
}

fn to_ktx2(
    format: PixelFormat,
    size: [u32; 2],
    levels: &[impl AsRef<[u8]> + Sync],
    compression: Option<u8>,
) -> Result<Image<'static>> {
    let file = match compression {
        Some(effort) => ktx2::write(format, size, &compressed(levels, effort)?, true),
        None => ktx2::write(format, size, levels, false),
    };
    Ok(Image::new("", GpuImage::MEDIA_TYPE, file?))
}

#[cfg(not(feature = "gpu-images"))]
fn encode(_: &[Pixels], format: PixelFormat) -> Result<Vec<Vec<u8>>> {
    Err(crate::base::error::Error::unsupported(format!("this build does not encode {}", format.name())))
}
