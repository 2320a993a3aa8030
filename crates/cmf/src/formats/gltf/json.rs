//! The part of glTF 2.0's JSON that a mesh needs. Names are the specification's.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::base::error::{Error, Place, Result};
use crate::base::memory;
use crate::formats::text::escaped;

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

/// Declares JSON objects whose properties may all be left out.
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
        animations: Vec<IgnoredAny>,
        cameras: Vec<IgnoredAny>,
    }
    Header {
        asset: Option<Asset>,
    }
    Asset {
        version: serde_json::Value,
    }
    Scene {
        nodes: Vec<Index>,
        extras: Option<IgnoredAny>,
    }
    Node {
        name: Option<String>,
        children: Vec<Index>,
        mesh: Option<Index>,
        skin: Option<Index>,
        weights: Option<Vec<f32>>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        extensions: NodeExtensions,
        extras: Option<IgnoredAny>,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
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
        extras: serde_json::Value,
    }
    Primitive {
        attributes: Attributes,
        indices: Option<Index>,
        material: Option<Index>,
        mode: Option<Index>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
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
        joints: Vec<Index>,
        inverse_bind_matrices: Option<Index>,
    }
    Accessor {
        buffer_view: Option<Index>,
        byte_offset: Index,
        component_type: Index,
        normalized: bool,
        count: Index,
        r#type: String,
        sparse: Option<Sparse>,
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
    }
    Buffer {
        uri: Option<String>,
        extensions: MeshoptExtensions,
    }
    MeshoptExtensions {
        #[serde(rename = "EXT_meshopt_compression")]
        ext: Option<Meshopt>,
        #[serde(rename = "KHR_meshopt_compression")]
        khr: Option<Meshopt>,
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
        extras: serde_json::Value,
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
    }
    Sampler {
        mag_filter: Option<Index>,
        min_filter: Option<Index>,
        wrap_s: Option<Index>,
        wrap_t: Option<Index>,
    }
    Image {
        name: Option<String>,
        buffer_view: Option<Index>,
        uri: Option<String>,
    }
}

impl MeshoptExtensions {
    pub(super) fn get(&self) -> Option<&Meshopt> {
        self.khr.as_ref().or(self.ext.as_ref())
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<Root> {
    // The parser aborts if memory runs out.
    memory::ensure_room(2 * bytes.len() + 512 * memchr::memchr_iter(b'{', bytes).count())?;
    let text = escaped(bytes);
    // Some writers pad with zeros, and some editors end a file with Ctrl-Z.
    let text = text.trim_end_matches(|c| c <= ' ');
    let damaged = |error: serde_json::Error| {
        let cause = error.to_string().replace(&format!(" at line {} column ", error.line()), " at column ");
        Error::invalid(format!("not valid glTF: {cause}")).at(Place::Line(error.line() as u64))
    };
    // Version 1 has another schema, so this comes first.
    match serde_json::from_str::<Header>(text).map_err(damaged)?.asset.map(|asset| asset.version.to_string()) {
        Some(version) if version.trim_matches('"').split('.').next() == Some("2") => {}
        Some(version) => return Err(Error::unsupported(format!("glTF version {version} is not supported, only 2"))),
        None => return Err(Error::invalid("not a glTF 2 file: the JSON has no \"asset\"")),
    }
    serde_json::from_str(text).map_err(damaged)
}
