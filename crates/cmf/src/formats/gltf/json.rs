//! The part of glTF 2.0's JSON that is read. Names are the specification's.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::extras::Extras;
use crate::base::error::{Error, Result};

/// An index, count or offset. JSON may spell 1 as `1.0`.
#[derive(Deserialize, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[serde(try_from = "f64")]
pub(super) struct Index(pub(super) usize);

impl TryFrom<f64> for Index {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let is_whole = (0.0..9e15).contains(&number) && number as usize as f64 == number;
        is_whole.then_some(Self(number as usize)).ok_or_else(|| format!("{number} is not an index, count or offset"))
    }
}

impl Index {
    /// The item with this index in a list of `what`.
    pub(super) fn of<'a, T>(self, list: &'a [T], what: &str) -> Result<&'a T> {
        let missing = || Error::invalid(format!("{what} {} does not exist: there are {}", self.0, list.len()));
        list.get(self.0).ok_or_else(missing)
    }
}

/// A thing with its number and any name, for a message.
pub(super) fn named(what: &str, number: usize, name: Option<&str>) -> String {
    match name.unwrap_or_default() {
        "" => format!("{what} {number}"),
        name => format!("{what} {number} (\"{name:.200}\")"),
    }
}

/// The text of a `T` that a baked mesh has no use for, and so neither pays for nor fails on.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Later<T>(Box<RawValue>, #[serde(skip)] PhantomData<T>);

impl<T> Later<T> {
    pub(super) fn text(&self) -> &str {
        self.0.get()
    }
}

/// Declares JSON objects whose properties may all be left out. What few of a long list have is boxed.
macro_rules! objects {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Deserialize, Default)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$meta])* pub(super) $field: $type,)* }
    )*};
}

/// Accessors by the name of their attribute.
pub(super) type Attributes = BTreeMap<String, Index>;

objects! {
    Root {
        asset: Option<Asset>,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        scene: Option<Index>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        animations: Vec<Later<Animation>>,
        cameras: Vec<Later<Camera>>,
        extensions: RootExtensions,
        extras: Extras,
    }
    RootExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        lights: Lights,
    }
    Lights {
        lights: Vec<Later<Light>>,
    }
    Header {
        asset: Option<Asset>,
    }
    Asset {
        version: serde_json::Value,
        extras: Extras,
    }
    Scene {
        nodes: Vec<Index>,
        extras: Extras,
    }
    Node {
        name: Option<String>,
        children: Vec<Index>,
        mesh: Option<Index>,
        skin: Option<Index>,
        camera: Option<Index>,
        weights: Option<Vec<f32>>,
        matrix: Option<Box<[f64; 16]>>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        extensions: Option<Box<NodeExtensions>>,
        extras: Extras,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
        #[serde(rename = "KHR_lights_punctual")]
        light: LightUse,
    }
    LightUse {
        light: Option<Index>,
    }
    Visibility {
        visible: Option<bool>,
    }
    Instancing {
        attributes: Attributes,
    }
    Mesh {
        name: Option<String>,
        primitives: Vec<Primitive>,
        weights: Vec<f32>,
        extras: Extras,
    }
    Primitive {
        attributes: Attributes,
        indices: Option<Index>,
        material: Option<Index>,
        mode: Option<Index>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
        extras: Extras,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Draco>,
    }
    Draco {
        buffer_view: Index,
        attributes: Attributes,
    }
    Skin {
        name: Option<String>,
        joints: Vec<Index>,
        inverse_bind_matrices: Option<Index>,
        extras: Extras,
    }
    Animation {
        name: Option<String>,
        channels: Vec<Channel>,
        samplers: Vec<AnimationSampler>,
        extras: Extras,
    }
    Channel {
        sampler: Index,
        target: ChannelTarget,
        extras: Extras,
    }
    ChannelTarget {
        node: Option<Index>,
        path: String,
    }
    AnimationSampler {
        input: Index,
        output: Index,
        interpolation: Option<String>,
        extras: Extras,
    }
    Camera {
        name: Option<String>,
        r#type: String,
        perspective: Option<Lens>,
        orthographic: Option<Lens>,
        extras: Extras,
    }
    Lens {
        yfov: f32,
        aspect_ratio: Option<f32>,
        xmag: f32,
        ymag: f32,
        znear: f32,
        zfar: Option<f32>,
        extras: Extras,
    }
    Light {
        name: Option<String>,
        r#type: String,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        spot: Spot,
        extras: Extras,
    }
    Spot {
        inner_cone_angle: Option<f32>,
        outer_cone_angle: Option<f32>,
    }
    Accessor {
        buffer_view: Option<Index>,
        byte_offset: Index,
        component_type: Index,
        normalized: bool,
        count: Index,
        r#type: String,
        sparse: Option<Box<Sparse>>,
        extras: Extras,
    }
    Sparse {
        count: Index,
        indices: SparseArray,
        values: SparseArray,
    }
    SparseArray {
        buffer_view: Index,
        byte_offset: Index,
        component_type: Index,
    }
    BufferView {
        buffer: Index,
        byte_offset: Index,
        byte_length: Index,
        byte_stride: Index,
        extensions: MeshoptExtensions,
        extras: Extras,
    }
    Buffer {
        uri: Option<String>,
        extensions: MeshoptExtensions,
        extras: Extras,
    }
    MeshoptExtensions {
        #[serde(rename = "EXT_meshopt_compression")]
        ext: Option<Box<Meshopt>>,
        #[serde(rename = "KHR_meshopt_compression")]
        khr: Option<Box<Meshopt>>,
    }
    Meshopt {
        buffer: Index,
        byte_offset: Index,
        byte_length: Index,
        byte_stride: Index,
        count: Index,
        mode: String,
        filter: Option<String>,
        fallback: bool,
    }
    Material {
        name: Option<String>,
        pbr_metallic_roughness: Pbr,
        normal_texture: Option<TextureUse>,
        occlusion_texture: Option<TextureUse>,
        emissive_texture: Option<TextureUse>,
        emissive_factor: [f32; 3],
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
        extras: Extras,
    }
    Pbr {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureUse>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureUse>,
        extensions: BTreeMap<String, IgnoredAny>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        glossy: Option<Glossy>,
        #[serde(rename = "KHR_materials_emissive_strength")]
        emission: Emission,
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<IgnoredAny>,
        #[serde(flatten)]
        others: BTreeMap<String, serde_json::Value>,
    }
    Emission {
        emissive_strength: Option<f32>,
    }
    Glossy {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureUse>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<IgnoredAny>,
    }
    TextureUse {
        index: Index,
        tex_coord: Index,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: TextureUseExtensions,
        extras: Extras,
    }
    TextureUseExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: Option<TextureTransform>,
        #[serde(flatten)]
        others: BTreeMap<String, IgnoredAny>,
    }
    TextureTransform {
        offset: [f64; 2],
        rotation: f64,
        scale: Option<[f64; 2]>,
        tex_coord: Option<Index>,
    }
    Texture {
        source: Option<Index>,
        sampler: Option<Index>,
        extensions: BTreeMap<String, Texture>,
        extras: Extras,
    }
    Sampler {
        mag_filter: Option<Index>,
        min_filter: Option<Index>,
        wrap_s: Option<Index>,
        wrap_t: Option<Index>,
        extras: Extras,
    }
    Image {
        name: Option<String>,
        buffer_view: Option<Index>,
        uri: Option<String>,
        extras: Extras,
    }
}

impl MeshoptExtensions {
    pub(super) fn get(&self) -> Option<&Meshopt> {
        self.khr.as_deref().or(self.ext.as_deref())
    }
}

impl Root {
    pub(super) fn uses(&self, extension: &str) -> bool {
        self.extensions_used.iter().any(|name| name == extension)
    }

    /// The default one, else the first.
    pub(super) fn scene(&self) -> Result<Option<&Scene>> {
        (!self.scenes.is_empty()).then(|| self.scene.unwrap_or_default().of(&self.scenes, "scene")).transpose()
    }

    pub(super) fn node_named(&self, node: usize) -> String {
        named("node", node, self.nodes[node].name.as_deref())
    }
}
