//! A scene's clips.

use super::records::ClipRecord;
use super::scene::Scene;
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::clip::Clip;
use crate::gpu::Bounds;
use crate::scene::ClipData;

/// What is known of a clip without decoding it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ClipInfo<'a> {
    /// Its name. It may be empty, and need not be unique.
    pub name: &'a str,
    /// In seconds.
    pub duration: f32,
    /// The farthest that a vertex strays from where the source had it, in the scene's units. Exact keys have 0.
    pub error: f32,
    /// A box that holds all that is [drawn](crate::scene::Node::is_drawn), at any time of the clip. If nothing
    /// is, it is a point at the origin.
    pub bounds: Bounds,
    /// The bytes that its keys take in the file.
    pub bytes: usize,
}

impl<'a> Scene<'a> {
    /// The number of clips.
    pub fn clip_count(&self) -> usize {
        self.graph.clips.len()
    }

    /// One clip's name, duration, error, bounds and size.
    pub fn clip_info(&self, clip: usize) -> ClipInfo<'_> {
        let ClipRecord { name, duration, error, bounds, .. } = self.graph.clips[clip];
        ClipInfo { name: self.graph.text.at(name), duration, error, bounds, bytes: self.shelf.clips[clip].len() }
    }

    /// The first clip that has this name.
    pub fn find_clip(&self, name: &str) -> Option<usize> {
        self.graph.clips.iter().position(|clip| self.graph.text.is(clip.name, name))
    }

    /// Checks one clip and makes it ready to play, decoding it if it is packed. It may outlive the scene.
    pub fn clip(&self, clip: usize) -> Result<Clip<'a>> {
        Clip::new(self.shelf.keys(&self.graph, clip)?, self.shelf.rest.clone(), self.graph.clips[clip].duration)
    }

    /// The same for every clip, on all cores.
    pub fn clips(&self) -> Result<Vec<Clip<'a>>> {
        self.each_clip(|clip| self.clip(clip))
    }

    /// One clip as tracks, to change or to convert.
    pub fn clip_data(&self, clip: usize) -> Result<ClipData> {
        let ClipInfo { name, duration, error, .. } = self.clip_info(clip);
        let data = self.shelf.keys(&self.graph, clip)?.into_data(&self.shelf.rest, error)?;
        Ok(ClipData { name: memory::string(name)?, duration, ..data })
    }

    pub(super) fn each_clip<T: Send>(&self, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
        let size = |&clip: &usize| (self.graph.clips[clip].size as usize / 16).min(parallel::BLOCK);
        parallel::with_threads(self.threads, || parallel::map_uneven(0..self.clip_count(), size, work))
    }
}
