//! The new images, on their way to an output.

use std::path::PathBuf;
use std::sync::Arc;

use cmf_runtime::{Image, ImageSlot};
use foldhash::HashMap;

use crate::base::error::Result;
use crate::base::memory;
use crate::images::shelf::Shelved;

#[derive(Default)]
pub(crate) struct Remakes {
    pub(crate) images: Vec<Remade>,
    /// The place among them for each material and slot that has one.
    pub(crate) places: HashMap<(usize, ImageSlot), usize>,
    /// The files that were read.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) notes: Vec<String>,
}

pub(crate) struct Remade {
    pub(crate) content: Shelved,
    pub(super) name: String,
    /// The path and the file of each image that it was made from, or nothing if any was embedded.
    pub(crate) sources: Vec<(String, Option<PathBuf>)>,
    pub(super) file_name: String,
    /// What tells it from others that are made from those. It is the same on every run.
    pub(crate) variant: String,
}

impl Remade {
    pub(crate) fn image(&self) -> Result<Arc<Image<'static>>> {
        let mut image = match Arc::try_unwrap(self.content.get()?) {
            Ok(own) => own,
            Err(shared) => shared.copied()?,
        };
        image.name = memory::string(&self.name)?.into();
        Ok(Arc::new(image))
    }

    /// Its path, if its first source's would have been `path`.
    pub(crate) fn beside(&self, path: &str) -> String {
        format!("{}{}", &path[..path.rfind('/').map_or(0, |slash| slash + 1)], self.file_name)
    }
}
