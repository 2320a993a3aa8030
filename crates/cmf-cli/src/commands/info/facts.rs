//! What both reports say of a model, be it one mesh or a scene.

use std::collections::BTreeMap;

use cmf::scene::SceneData;
use cmf::{
    Conventions, Description, Image, Inspected, InspectedScene, Material, Semantic, Share, SourceInfo, Statistics,
    VertexFormat,
};

use super::figures::{decimal, total};

pub(super) struct Facts<'a> {
    pub(super) source: &'a SourceInfo,
    pub(super) compressed: bool,
    pub(super) quantized: bool,
    pub(super) file_bytes: &'a [Share],
    pub(super) gpu_bytes: &'a [Share],
    /// With each instance that is drawn.
    pub(super) triangles: usize,
    pub(super) statistics: &'a Statistics,
    /// Each with its format, if that is stored, and its number of values.
    pub(super) attributes: Vec<(Semantic, Option<VertexFormat>, usize)>,
    /// The least and greatest corner, where the file has them.
    pub(super) bounds: Option<[[f64; 3]; 2]>,
    pub(super) conventions: Conventions,
    /// Each one's name, material and triangles.
    pub(super) parts: Vec<(&'a str, Option<usize>, usize)>,
    pub(super) materials: &'a [Material],
    pub(super) images: Vec<Image<'a>>,
    /// The triangles and the error of each, from the full one.
    pub(super) levels: Vec<(usize, f32)>,
    pub(super) missing_images: &'a [String],
    pub(super) scene: Option<&'a InspectedScene>,
}

impl<'a> Facts<'a> {
    pub(super) fn of_mesh(inspected: &'a Inspected, scene: Option<&'a InspectedScene>) -> Self {
        let Inspected { mesh, source, description, .. } = inspected;
        let format = |semantic| Some(description.as_ref()?.layout.attribute(semantic)?.format);
        let (bounds, offset) = (mesh.bounds(), source.offset.unwrap_or_default());
        Self {
            source,
            compressed: inspected.compressed,
            quantized: description.iter().any(is_quantized),
            file_bytes: &inspected.file_bytes,
            gpu_bytes: &inspected.gpu_bytes,
            triangles: mesh.triangle_count(),
            statistics: &inspected.statistics,
            attributes: mesh.semantics().map(|(semantic, values)| (semantic, format(semantic), values)).collect(),
            bounds: Some(
                [bounds.min, bounds.max].map(|corner| [0, 1, 2].map(|axis| decimal(corner[axis]) + offset[axis])),
            ),
            conventions: mesh.conventions(),
            parts: mesh.parts().iter().map(|part| (&part.name[..], part.material, part.triangle_count())).collect(),
            materials: mesh.materials(),
            images: mesh.images().collect(),
            levels: description
                .as_ref()
                .map_or(vec![(mesh.triangle_count(), 0.0)], |model| levels([model].into_iter())),
            missing_images: &inspected.missing_images,
            scene,
        }
    }

    pub(super) fn of_scene(inspected: &'a InspectedScene) -> Self {
        let InspectedScene { scene, source, .. } = inspected;
        let models = || scene.geometries.iter().map(|geometry| &geometry.buffers.description);
        let mut attributes = BTreeMap::new();
        for model in models() {
            for own in &model.layout.attributes {
                let format = (source.layout.is_some()).then_some(own.format);
                attributes
                    .entry((own.semantic, format.map(|own| own as u32)))
                    .or_insert((own.semantic, format, 0))
                    .2 += model.vertex_count as usize;
            }
        }
        let parts = Vec::from_iter(drawn_parts(scene));
        // A corner that is a float prints as one.
        let spelled = |value: f64| if source.offset.is_some() { value } else { decimal(value as f32) };
        Self {
            source,
            compressed: inspected.compressed,
            quantized: models().any(is_quantized),
            file_bytes: &inspected.file_bytes,
            gpu_bytes: &inspected.gpu_bytes,
            triangles: parts.iter().map(|&(.., triangles)| triangles).sum(),
            statistics: &inspected.statistics,
            attributes: attributes.into_values().collect(),
            bounds: inspected.bounds.map(|corners| corners.map(|corner| corner.map(spelled))),
            conventions: scene.conventions,
            parts,
            materials: &scene.materials,
            images: scene.images.iter().map(|image| image.borrowed()).collect(),
            levels: levels(models()),
            missing_images: &inspected.missing_images,
            scene: Some(inspected),
        }
    }

    /// Its side files count too.
    pub(super) fn bytes(&self) -> u64 {
        total(self.file_bytes).max(self.source.bytes)
    }

    pub(super) fn bytes_per_triangle(&self) -> Option<f64> {
        (self.triangles > 0).then(|| self.bytes() as f64 / self.triangles as f64)
    }
}

fn is_quantized(model: &Description) -> bool {
    model.layout.attributes.iter().any(|own| own.grid.is_some() && own.format.one() != Some(1))
}

fn levels<'a>(models: impl Iterator<Item = &'a Description>) -> Vec<(usize, f32)> {
    let mut all = Vec::new();
    for (number, level) in models.flat_map(|model| model.levels.iter().enumerate()) {
        all.resize(all.len().max(number + 1), (0, 0.0));
        all[number] = (all[number].0 + level.indices().len() / 3, level.error.max(all[number].1));
    }
    all
}

fn drawn_parts(scene: &SceneData) -> impl Iterator<Item = (&str, Option<usize>, usize)> {
    let drawn =
        scene.nodes.iter().filter(|node| node.is_drawn()).filter_map(|node| Some((node, &scene.meshes[node.mesh?])));
    drawn.flat_map(|(node, mesh)| {
        let ranges = &scene.geometries[mesh.geometry].buffers.description.levels[0].ranges;
        mesh.materials.iter().zip(ranges).map(|(&material, range)| (&node.name[..], material, range.len() / 3))
    })
}
