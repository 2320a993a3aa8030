//! What a reader is given besides its bytes, and where it leaves its remarks.

use std::sync::Arc;

use cmf_runtime::Image;
use glam::DVec3;

use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::memory;
use crate::base::side_files::SideFiles;
use crate::base::text::printable;
use crate::images::{Doubt, media_type};
use crate::options::Loss;

/// A file cannot flood the user.
pub(crate) const MOST_NOTES: usize = 20;

/// What a model is read for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Purpose {
    /// To be baked as it was saved. A reader may skip what that does not need, and then reports it as left out.
    #[default]
    Mesh,
    /// To be baked in the pose of a clip. Everything is read.
    Pose,
    /// To stay a scene. Everything is read.
    Scene,
}

#[derive(Default)]
pub(crate) struct Context {
    pub(crate) purpose: Purpose,
    pub(crate) limits: Limits,
    /// For a reader of a model with no nodes to subtract from each position before it rounds that to
    /// 32 bits. Nearly always zero.
    pub(crate) origin: DVec3,
    pub(crate) side_files: SideFiles,
    /// The result will hold no image, so none is read or looked for.
    pub(crate) skips_images: bool,
    pub(crate) images: Vec<Arc<Image<'static>>>,
    /// Each with its material, counted as the reader's are.
    pub(crate) doubts: Vec<(usize, Doubt)>,
    pub(crate) losses: Vec<Loss>,
    pub(crate) notes: Vec<String>,
}

impl Context {
    /// Keeps an image that lies inside the file, and returns its number for [`ImageUse::embedded`](cmf_runtime::ImageUse).
    /// Bytes that are no image get a note instead.
    pub(crate) fn embed(&mut self, name: &str, bytes: impl FnOnce() -> Result<Vec<u8>>) -> Result<Option<u32>> {
        let image = if self.skips_images {
            self.leave_out(Loss::EmbeddedImages);
            Image::new("", "", Vec::new())
        } else {
            let bytes = bytes()?;
            let Some(media_type) = media_type(&bytes) else {
                self.note(&format!("embedded image \"{name:.200}\" is left out: it is not an image of a known kind"));
                return Ok(None);
            };
            Image::new(memory::string(name)?, media_type, bytes)
        };
        memory::push(&mut self.images, Arc::new(image))?;
        Ok(Some(self.images.len() as u32 - 1))
    }

    /// Tells the user something.
    pub(crate) fn note(&mut self, note: &str) {
        let note = printable(note).into_owned();
        if self.notes.len() < MOST_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Records that the file has something that a mesh does not hold.
    pub(crate) fn leave_out(&mut self, what: Loss) {
        if !self.losses.contains(&what) {
            self.losses.push(what);
        }
    }

    /// The same for each of several things that the file may have.
    pub(crate) fn leave_out_if<const N: usize>(&mut self, things: [(bool, Loss); N]) {
        things.into_iter().filter(|(has, _)| *has).for_each(|(_, what)| self.leave_out(what));
    }
}
