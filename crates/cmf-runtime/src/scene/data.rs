//! A scene in memory of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Camera, ClipData, Light, Node, Owner, Property, SceneMesh, Skin, Target};
use crate::gpu::{Conventions, GpuMesh};
use crate::material::{Image, Material};

/// A whole scene, to change or to write. It may gain fields, so end a literal with `..Default::default()`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SceneData {
    /// Parents come before their children.
    pub nodes: Vec<Node<'static>>,
    /// What nodes draw.
    pub meshes: Vec<SceneMesh>,
    /// The meshes' triangles.
    pub geometries: Vec<GeometryData>,
    /// The meshes' materials.
    pub materials: Vec<Material>,
    /// The images inside the scene, which the materials count into.
    pub images: Vec<Arc<Image<'static>>>,
    /// The cameras.
    pub cameras: Vec<Camera>,
    /// The lights.
    pub lights: Vec<Light>,
    /// The nodes' skins.
    pub skins: Vec<Skin<'static>>,
    /// The clips.
    pub clips: Vec<ClipData>,
    /// The properties of whatever has any.
    pub properties: BTreeMap<Owner, Vec<Property<'static>>>,
    /// Which way is up.
    pub conventions: Conventions,
}

/// Triangles in their own space.
#[derive(Debug, Clone, PartialEq)]
pub struct GeometryData {
    /// Its buffers, parts and levels of detail. Their names, materials and images are not used.
    pub buffers: GpuMesh,
    /// Its morph targets.
    pub targets: Vec<Target<'static>>,
}

impl From<GpuMesh> for GeometryData {
    fn from(buffers: GpuMesh) -> Self {
        Self { buffers, targets: Vec::new() }
    }
}
