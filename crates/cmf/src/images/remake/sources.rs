//! The images that a model has, as far as their headers tell.

use std::path::PathBuf;

use cmf_runtime::{GpuImage, ImageSlot, Material, PixelFormat};
use foldhash::HashMap;

use super::cache::{Cache, Fingerprint};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::memory;
use crate::base::text::printable;
use crate::images::pixels::Pixels;
use crate::images::store::Store;

/// An image that can be decoded. Its bytes are read again when they are needed.
pub(super) struct Source<'a> {
    /// Where it is first used.
    pub(super) material: &'a Material,
    pub(super) slot: ImageSlot,
    pub(super) name: String,
    pub(super) file: Option<PathBuf>,
    pub(super) size: [u32; 2],
    /// Its format, if it is KTX2.
    pub(super) format: Option<PixelFormat>,
    pub(super) fingerprint: Fingerprint,
}

#[derive(Default)]
pub(super) struct Sources<'a> {
    pub(super) all: Vec<Source<'a>>,
    pub(super) notes: Vec<String>,
    known: HashMap<Result<u32, &'a str>, Option<usize>>,
}

impl<'a> Sources<'a> {
    /// The place in `all` of a slot's image, or `None` if that has to stay as it is.
    pub(super) fn add(
        &mut self,
        material: &'a Material,
        slot: ImageSlot,
        store: Store,
        cache: &Cache,
    ) -> Result<Option<usize>> {
        let key = material.images[slot].embedded.ok_or(&material.textures[slot][..]);
        if let Some(&place) = self.known.get(&key) {
            return Ok(place);
        }
        let place = match Source::read(material, slot, store, cache) {
            Ok(source) => memory::push(&mut self.all, source).map(|()| Some(self.all.len() - 1))?,
            // Why one is out of reach is told when it is carried.
            Err(error) if matches!(error.kind(), ErrorKind::Io(_)) => None,
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                let note = printable(&format!("image {error}, so it stays as it is")).into_owned();
                memory::push(&mut self.notes, note).map(|()| None)?
            }
            Err(error) => return Err(error.after("image ")),
        };
        self.known.try_reserve(1)?;
        Ok(*self.known.entry(key).or_insert(place))
    }
}

impl<'a> Source<'a> {
    fn read(material: &'a Material, slot: ImageSlot, store: Store, cache: &Cache) -> Result<Self> {
        let ((image, file), limits) = (store.image(material, slot)?, &store.reach.limits);
        let size = Pixels::measure(&image, limits).map_err(|error| error.within(store.name(material, slot)))?;
        let format = GpuImage::open(&image.bytes, limits).ok().map(|image| image.format());
        let (name, fingerprint) = (memory::string(&image.name)?, cache.fingerprint(&image.bytes));
        Ok(Self { material, slot, name, file, size, format, fingerprint })
    }

    /// Its path in the model, unless it is embedded.
    pub(super) fn path(&self) -> Option<&'a str> {
        self.material.images[self.slot].embedded.is_none().then_some(&self.material.textures[self.slot])
    }

    pub(super) fn blame(&self, error: Error, store: Store) -> Error {
        error.within(format_args!("image {}", store.name(self.material, self.slot)))
    }
}
