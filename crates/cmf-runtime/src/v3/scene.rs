//! A version 3 file in memory.

use std::ops::Range;

use super::geometry::{self, Content, Geometry};
use super::graph::Graph;
use super::keys::Shelf;
use super::properties::Properties;
use super::records::{LevelRecord, MeshRecord, NodeRecord, flag, index};
use super::tables::Tables;
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::container::{self, Section};
use crate::gpu::Conventions;
use crate::material::{Image, Material};
use crate::scene::{Camera, Light, LodLevel, Node, Owner, SceneMesh, Skin, Target};
use crate::v2::extras;

/// A validated view over the bytes of a CMF version 3 file. Of a stored file it copies no buffer, and no
/// node, if the bytes lie at a multiple of 4.
///
/// A zero byte follows the name of each node, skin, morph target and clip, and each text of a property.
///
/// A call that takes the number of a node, geometry or skin panics if there is no such thing.
///
/// ```no_run
/// let file = std::fs::read("level.cmf")?;
/// let scene = cmf_runtime::Scene::open(&file, &Default::default())?;
/// let (mut vertices, mut indices) = (vec![0; scene.vertex_bytes()], vec![0; scene.index_bytes()]);
/// scene.decode(&mut vertices, &mut indices)?;
/// let mut worlds = vec![[0.0; 16]; scene.node_count()];
/// scene.world_matrices(&mut worlds);
/// let instances = scene.instances()?;
/// for (number, mesh) in scene.meshes().iter().enumerate() {
///     println!("draw each part of {} at the nodes {:?}", mesh.name, instances.drawn(number, false));
/// }
/// # Ok::<(), cmf_runtime::Error>(())
/// ```
#[derive(Debug)]
pub struct Scene<'a> {
    pub(super) graph: Graph<'a>,
    geometries: Vec<Geometry>,
    pub(super) content: Content<'a>,
    pub(super) shelf: Shelf<'a>,
    meshes: Vec<SceneMesh>,
    materials: Vec<Material>,
    images: Vec<Image<'a>>,
    cameras: Vec<Camera>,
    lights: Vec<Light>,
    weights: Vec<f32>,
    conventions: Conventions,
    sections: Vec<Section<'a>>,
    /// Whether a section or a value is from a later release.
    has_unknown: bool,
    pub(super) threads: usize,
}

impl<'a> Scene<'a> {
    /// Checks the checksum, every table and every stored index. Packed geometry is not decoded yet.
    pub fn open(file: &'a [u8], limits: &Limits) -> Result<Self> {
        Self::open_with_threads(file, limits, 0)
    }

    /// The same, with at most `threads` threads now and when decoding, or one a core if that is 0.
    pub fn open_with_threads(file: &'a [u8], limits: &Limits, threads: usize) -> Result<Self> {
        parallel::with_threads(threads, || {
            let sections = container::read(file, container::SCENE_VERSION)?;
            let (mut tables, text) = Tables::open(&sections, limits)?;
            let graph = Graph::take(&mut tables, text)?;
            let (mut geometries, content) = geometry::open(&mut tables, limits)?;
            graph.check(&geometries, limits)?;
            let shelf = Shelf::open(&mut tables, &graph)?;
            let has_later_tables = tables.finish()?;
            graph.count_joints(&mut geometries);
            if let Content::Stored(buffers) = content {
                geometries.iter().try_for_each(|own| own.check_joints(&buffers.vertices[own.vertices()]))?;
            }

            let mut meshes = memory::with_capacity(graph.meshes.len())?;
            for &MeshRecord { name, geometry, first_slot } in &*graph.meshes {
                let slots =
                    &graph.slots[first_slot as usize..][..geometries[geometry as usize].description.parts.len()];
                let materials = memory::collect(slots.iter().map(|slot| index(slot.material)))?;
                meshes.push(SceneMesh { name: graph.string(name)?, geometry: geometry as usize, materials });
            }
            let (mut materials, cameras, lights) = (graph.materials()?, graph.cameras()?, graph.lights()?);
            let (conventions, images, has_later_values) = extras::read(&sections, &mut materials)?;
            geometries.iter_mut().for_each(|geometry| geometry.description.conventions = conventions);
            let has_unknown = has_later_tables
                || has_later_values
                || graph.has_later_properties()
                || cameras.len() + lights.len() < graph.cameras.len() + graph.lights.len();
            let weights = memory::collect(graph.weights.iter().map(|record| record.weight))?;
            Ok(Self {
                graph,
                geometries,
                content,
                shelf,
                meshes,
                materials,
                images,
                cameras,
                lights,
                weights,
                conventions,
                sections,
                has_unknown,
                threads,
            })
        })
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.graph.nodes.len()
    }

    /// One node.
    pub fn node(&self, node: usize) -> Node<'_> {
        let NodeRecord { name, parent, mesh, skin, flags, transform } = self.graph.nodes[node];
        let level = self.graph.levels.binary_search_by_key(&node, |level| level.node as usize).ok().map(|at| {
            let LevelRecord { group, number, distance, .. } = self.graph.levels[at];
            LodLevel { group: group as usize, number: number as usize, distance }
        });
        Node {
            name: self.graph.text.at(name).into(),
            parent: index(parent),
            transform,
            mesh: index(mesh),
            skin: index(skin),
            weights: self.weights[self.weight_range(node)].into(),
            is_hidden: flags & flag::HIDDEN != 0,
            is_copy: flags & flag::COPY != 0,
            is_mirrored: flags & flag::MIRRORED != 0,
            level,
        }
    }

    /// Each node in turn, parents first.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node<'_>> {
        (0..self.node_count()).map(|node| self.node(node))
    }

    /// The first node that has this name. It looks at each in turn.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.graph.nodes.iter().position(|node| self.graph.text.is(node.name, name))
    }

    /// The properties of the scene, or of a node, mesh or material.
    pub fn properties(&self, owner: Owner) -> Properties<'_> {
        self.graph.properties_of(owner)
    }

    /// What nodes draw.
    pub fn meshes(&self) -> &[SceneMesh] {
        &self.meshes
    }

    /// The meshes' triangles.
    pub fn geometries(&self) -> &[Geometry] {
        &self.geometries
    }

    /// The meshes' materials.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The images inside the file, which the materials count into. They are not copied.
    pub fn images(&self) -> &[Image<'a>] {
        &self.images
    }

    /// The cameras.
    pub fn cameras(&self) -> &[Camera] {
        &self.cameras
    }

    /// The lights.
    pub fn lights(&self) -> &[Light] {
        &self.lights
    }

    /// The number of skins.
    pub fn skin_count(&self) -> usize {
        self.graph.skins.len()
    }

    /// One skin.
    pub fn skin(&self, skin: usize) -> Skin<'_> {
        self.graph.skin(skin)
    }

    /// A geometry's morph targets.
    pub fn targets(&self, geometry: usize) -> impl ExactSizeIterator<Item = Target<'_>> {
        self.graph.target_range(geometry).map(|target| self.graph.target(target))
    }

    /// The weights at rest of the morph targets of all nodes, node after node.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// Where a node's are among those [weights](Self::weights).
    pub fn weight_range(&self, node: usize) -> Range<usize> {
        self.graph.weight_range(node)
    }

    /// Which way is up.
    pub fn conventions(&self) -> Conventions {
        self.conventions
    }

    /// The file's sections, those that this release does not know included.
    pub fn sections(&self) -> &[Section<'a>] {
        &self.sections
    }

    #[doc(hidden)]
    pub fn has_unknown_sections(&self) -> bool {
        self.has_unknown
    }
}
