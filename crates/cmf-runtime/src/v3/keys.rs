//! The section that holds the keys of all clips, stored or packed.

use std::sync::Arc;

use super::graph::Graph;
use super::records::ClipRecord;
use super::tables::Tables;
use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::clip::Keys;
use crate::codec;
use crate::container::Section;
use crate::pose::{self, Rest};
use crate::scene::SceneData;
use crate::v2::records::malformed;

/// Each clip's keys in turn.
const STORED: [u8; 4] = *b"KEYS";
/// The same as the clip codec makes them.
const PACKED: [u8; 4] = *b"KEYP";

/// The keys of a file's clips, which have not been looked at.
#[derive(Debug, Default)]
pub(super) struct Shelf<'a> {
    pub(super) clips: Vec<&'a [u8]>,
    is_packed: bool,
    /// Only a scene that has clips pays for these two.
    pub(super) rest: Arc<Rest>,
    pub(super) order: Vec<u8>,
}

impl<'a> Shelf<'a> {
    /// The graph must have been checked.
    pub(super) fn open(tables: &mut Tables<'a>, graph: &Graph) -> Result<Self> {
        let (mut rest, mut order) = Default::default();
        if !graph.clips.is_empty() {
            (rest, order) = (Arc::new(graph.rest()?), pose::order(graph.nodes.iter().map(|node| node.parent))?);
        }
        if let Some(bytes) = tables.bytes(PACKED)? {
            return Ok(Self { clips: codec::clips::split(bytes, graph.clips.len())?, is_packed: true, rest, order });
        }
        let mut bytes = tables.bytes(STORED)?.unwrap_or_default();
        if graph.clips.iter().map(|clip| 4 * u64::from(clip.size)).sum::<u64>() != bytes.len() as u64 {
            return Err(malformed(STORED, "does not have the size of the clips"));
        }
        let own = |clip: &ClipRecord| bytes.split_off(..4 * clip.size as usize).expect("the sizes fit");
        Ok(Self { clips: memory::collect(graph.clips.iter().map(own))?, is_packed: false, rest, order })
    }

    /// One clip's keys, checked.
    pub(super) fn keys(&self, graph: &Graph, clip: usize) -> Result<Keys<'a>> {
        let (ClipRecord { name, size, duration, .. }, bytes) = (graph.clips[clip], self.clips[clip]);
        let keys = if self.is_packed { codec::clips::decode(bytes, size as usize) } else { Keys::read(bytes) };
        let checked = keys.and_then(|keys| keys.check(&self.rest, duration).map(|()| keys));
        checked.map_err(|error| error.within(graph.named("clip", clip, name)))
    }
}

/// Each clip's keys, checked, with their error.
#[cfg(feature = "encode")]
pub(super) fn flattened<'a>(data: &'a SceneData, graph: &Graph) -> Result<Vec<(Keys<'a>, f32)>> {
    let rest = if data.clips.is_empty() { Rest::default() } else { graph.rest()? };
    parallel::map_uneven(
        data.clips.iter().enumerate(),
        |(_, clip)| clip.job_size(),
        |(number, clip)| {
            Keys::of(clip, &rest).map_err(|error| error.within(graph.named("clip", number, graph.clips[number].name)))
        },
    )
}

/// Clips on their way to a file.
#[cfg(feature = "encode")]
pub(super) struct Written {
    pub(super) records: Vec<ClipRecord>,
    tag: [u8; 4],
    bytes: Vec<u8>,
}

#[cfg(feature = "encode")]
impl Written {
    pub(super) fn of(data: &SceneData, graph: &Graph, level: Option<u8>) -> Result<Self> {
        let (all, mut records) = (flattened(data, graph)?, memory::copied(&graph.clips)?);
        let boxes = if all.is_empty() { Vec::new() } else { crate::fit::bounds(data, graph.rest()?)? };
        for ((record, (keys, error)), bounds) in records.iter_mut().zip(&all).zip(boxes) {
            let size = u32::try_from(keys.size()).map_err(|_| Error::limit("a clip takes more than 16 GiB"))?;
            *record = ClipRecord { size, error: *error, bounds, ..*record };
        }
        let mut bytes = Vec::new();
        match level {
            Some(level) => bytes = codec::clips::encode(all.iter().map(|(keys, _)| keys), level)?,
            None => all.iter().try_for_each(|(keys, _)| keys.write(&mut bytes))?,
        }
        Ok(Self { records, tag: if level.is_some() { PACKED } else { STORED }, bytes })
    }

    pub(super) fn section(&self) -> Section<'_> {
        Section::new(self.tag, false, &self.bytes)
    }
}
