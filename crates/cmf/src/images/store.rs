//! The image in a slot, whether it lies inside the model or in a file that the model may reach.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmf_runtime::{Image, ImageSlot, Material};

use super::kind::media_type;
use super::pixels::Pixels;
use crate::base::error::{Error, Result};
use crate::base::side_files::Reach;

#[derive(Clone, Copy)]
pub(crate) struct Store<'a> {
    pub(crate) embedded: &'a [Arc<Image<'static>>],
    pub(crate) reach: &'a Reach,
}

impl Store<'_> {
    /// The image, and its file if it has one. An error's text starts with the image's name.
    pub(crate) fn image(&self, material: &Material, slot: ImageSlot) -> Result<(Arc<Image<'static>>, Option<PathBuf>)> {
        let Some(number) = material.images[slot].embedded else { return read(self.reach, &material.textures[slot]) };
        let image = self.embedded.get(number as usize).cloned();
        Ok((image.ok_or_else(|| Error::invalid(format!("embedded image {number} does not exist")))?, None))
    }

    pub(crate) fn pixels(&self, material: &Material, slot: ImageSlot) -> Result<Pixels> {
        let (image, _) = self.image(material, slot)?;
        Pixels::decode(&image, &self.reach.limits).map_err(|error| error.within(self.name(material, slot)))
    }

    /// What a message calls it.
    pub(crate) fn name(&self, material: &Material, slot: ImageSlot) -> String {
        match material.images[slot].embedded.map(|number| (number, self.embedded.get(number as usize))) {
            None => format!("\"{:.200}\"", material.textures[slot]),
            Some((_, Some(image))) if !image.name.is_empty() => format!("\"{:.200}\"", image.name),
            Some((number, _)) => format!("number {number}"),
        }
    }
}

/// The image at a model's `path`, and its file unless a resolver gave it.
pub(super) fn read(reach: &Reach, path: &str) -> Result<(Arc<Image<'static>>, Option<PathBuf>)> {
    let read = || {
        let (input, file) = reach.open(Path::new(path))?;
        let media_type = media_type(&input.head(32)?).ok_or_else(|| Error::invalid("it is not an image"))?;
        let name = Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok((Arc::new(Image::new(name, media_type, input.into_bytes()?)), file))
    };
    read().map_err(|error: Error| error.within(format_args!("\"{path:.200}\"")))
}
