//! Writing a scene, stored or packed.

use super::geometry::{self, Geometry, Records};
use super::graph::Graph;
use super::keys::{self, Written};
use super::tables::{self, described};
use super::{streams, text};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::memory::{self, Buffer};
use crate::base::parallel;
use crate::codec;
use crate::container::{self, Destination, INDICES, Section, VERTICES};
use crate::material::ImageSlot;
use crate::scene::{GeometryData, SceneData};
use crate::v2::extras::Extras;

/// A writer takes what a reader with any limits could.
const NO_LIMITS: Limits = Limits {
    triangles: u64::MAX,
    decompressed_bytes: u64::MAX,
    nesting: u32::MAX,
    instances: u64::MAX,
    pixels: u64::MAX,
};

impl SceneData {
    /// The bytes of its version 3 file: stored, or compressed without loss at a `level` from 1 to 22, of
    /// which 3 is usual. It needs the feature `encode`.
    pub fn to_bytes(self, level: Option<u8>) -> Result<Vec<u8>> {
        let mut file = Buffer::default();
        self.write(level.map(|level| level.clamp(1, 22)), &mut file).map(|_| file.0)
    }

    /// Fails if it breaks a rule of the format, with the node or other thing at fault.
    pub fn validate(&self) -> Result<()> {
        let (graph, _) = self.checked()?;
        keys::flattened(self, &graph).map(drop)
    }

    /// Quantises the clips, so that at no time does a vertex stray farther than `error` from where their tracks
    /// had it. `None` is 1/2000 of the scene's longest side at rest, and leaves clips that are quantised already
    /// as they are. Returns the farthest that any vertex strays. It needs the feature `encode`.
    pub fn quantize_clips(&mut self, error: Option<f64>) -> Result<f32> {
        if error.is_some_and(|error| !(error.is_normal() && error > 0.0)) {
            return Err(Error::options("the error of a clip must be a number above 0"));
        }
        let (graph, _) = self.checked()?;
        let known = memory::collect(
            keys::flattened(self, &graph)?.iter().map(|(keys, own)| error.is_none() && keys.is_quantized(*own)),
        )?;
        let quantized = crate::fit::quantize(self, graph.rest()?, &known, error)?;
        for (clip, quantized) in self.clips.iter_mut().zip(quantized) {
            if let Some(own) = quantized {
                (clip.tracks, clip.quantized) = (own.tracks, own.quantized);
            }
        }
        Ok(self.clips.iter().filter_map(|clip| Some(clip.quantized.as_ref()?.error)).fold(0.0, f32::max))
    }

    fn checked(&self) -> Result<(Graph<'static>, Vec<Geometry>)> {
        let (graph, mut descriptions) = (Graph::of(self)?, memory::with_capacity(self.geometries.len())?);
        self.geometries
            .iter()
            .try_for_each(|own| own.buffers.description.try_clone().map(|copy| descriptions.push(copy)))?;
        let mut geometries = geometry::place(descriptions, &NO_LIMITS)?;
        graph.check(&geometries, &NO_LIMITS)?;
        graph.count_joints(&mut geometries);
        for (number, (geometry, own)) in geometries.iter().zip(&self.geometries).enumerate() {
            let checked = geometry.check_joints(own.buffers.vertices());
            checked.map_err(|error| error.within(format_args!("geometry {number}")))?;
        }
        for (number, material) in self.materials.iter().enumerate() {
            let has =
                |&slot: &ImageSlot| material.images[slot].embedded.is_none_or(|own| (own as usize) < self.images.len());
            if !material.numbers().all(f32::is_finite) || !ImageSlot::ALL.iter().all(has) {
                let what = graph.named("material", number, graph.materials[number].name);
                return Err(Error::invalid(format!(
                    "{what}: a value is not a finite number, or an image does not exist"
                )));
            }
        }
        Ok((graph, geometries))
    }

    /// Returns the number of vertices in the file.
    #[doc(hidden)]
    pub fn write(mut self, level: Option<u8>, sink: &mut dyn Destination) -> Result<usize> {
        let (mut graph, geometries) = self.checked()?;
        let extras = Extras::of(self.conventions, &self.materials, &self.images)?;
        let clips = Written::of(&self, &graph, level)?;
        let mut finish = |own: Vec<Section>, images| {
            let own = own.into_iter().chain([clips.section()]).filter(|section| !section.bytes.is_empty());
            container::write(container::SCENE_VERSION, &Vec::from_iter(own.chain(extras.sections(images))), sink)
        };
        let Some(level) = level else {
            graph.mark_mirrored()?;
            graph.clips = clips.records.clone().into();
            let records = Records::of(&geometries)?;
            let mut all = graph.tables();
            all.extend([described(&records.geometries), described(&records.attributes), described(&records.parts)]);
            all.retain(|(table, _)| !table.words.is_empty());
            let words = all.iter().map(|(table, _)| tables::stored(table)).collect::<Result<Vec<_>>>()?;
            let (vertices, indices) = joined(&self.geometries, &geometries)?;
            let mut sections = Vec::from_iter(
                all.iter().zip(&words).map(|((own, _), words)| Section::new(own.tag, own.required, words)),
            );
            sections.push(Section::new(text::TAG, true, graph.text.bytes()));
            sections.extend([Section::new(VERTICES, true, &vertices), Section::new(INDICES, true, &indices)]);
            finish(sections, &self.images)?;
            return Ok(geometries.iter().map(|own| own.description.vertex_count as usize).sum());
        };

        let (streams, vertices) = streams::write(&mut self.geometries, level)?;
        if !graph.targets.is_empty() {
            graph = Graph::of(&self)?;
        }
        graph.mark_mirrored()?;
        graph.clips = clips.records.clone().into();
        let mut all = graph.tables();
        all.retain(|(table, _)| !table.words.is_empty());
        let tables = codec::tables::encode(&all, graph.text.bytes(), level)?;
        finish(
            vec![Section::new(tables::PACKED, true, &tables), Section::new(streams::TAG, true, &streams)],
            &self.images,
        )?;
        Ok(vertices)
    }
}

/// The scene's two buffers.
fn joined(sources: &[GeometryData], geometries: &[Geometry]) -> Result<(Vec<u8>, Vec<u8>)> {
    let [vertex_bytes, index_bytes] = geometry::sizes(geometries);
    let (mut vertices, mut indices) = (memory::zeroed(vertex_bytes)?, memory::with_capacity(index_bytes)?);
    for (GeometryData { buffers, .. }, geometry) in sources.iter().zip(geometries) {
        parallel::copy(buffers.vertices(), &mut vertices[geometry.vertices()]);
        let narrow = buffers.narrow_indices()?;
        indices
            .extend_from_slice(narrow.as_deref().map_or(bytemuck::cast_slice(buffers.indices()), bytemuck::cast_slice));
    }
    Ok((vertices, indices))
}
