//! What a scene holds besides its nodes and properties, as C sees it.

use std::ffi::c_char;

use cmf::{Format, Geometry, Image, Instances, Layout, Scene, Semantic};
use cmf_runtime::base::memory::collect;

use super::clip::CMF_Clip;
use super::deform::{CMF_Skin, CMF_Target};
use super::optics::{CMF_Camera, CMF_Light};
use crate::call::{Result, each};
use crate::description::{CMF_Attribute, CMF_Bounds, CMF_Level, CMF_Part, attributes, lend_levels, range};
use crate::full_material::CMF_FullMaterial;
use crate::image::{CMF_Image, lend_images};
use crate::lender::Lender;
use crate::options::{AXES, FORMATS, LAYOUTS, number_of};

/// The sizes of a scene.
#[repr(C)]
pub struct CMF_SceneInfo {
    /// The #CMF_Format of its file.
    pub Format: u32,
    /// The #CMF_Layout of its file, or 0 if that is not CMF.
    pub Layout: u32,
    /// 1 if its buffers and clips are still compressed, else 0.
    pub Packed: u32,
    /// The nodes.
    pub NodeCount: u32,
    /// The meshes.
    pub MeshCount: u32,
    /// The geometries.
    pub GeometryCount: u32,
    /// The materials.
    pub MaterialCount: u32,
    /// The images that lie inside the scene.
    pub ImageCount: u32,
    /// The cameras.
    pub CameraCount: u32,
    /// The lights.
    pub LightCount: u32,
    /// The skins.
    pub SkinCount: u32,
    /// The clips.
    pub ClipCount: u32,
    /// The floats in a pose: a CMF_Transform for each node, and then all morph weights.
    pub PoseFloats: u32,
    /// The #CMF_Axis that is up.
    pub Up: u32,
    /// 1 if the depth axis is mirrored and the winding reversed, else 0.
    pub LeftHanded: u32,
    /// 1 if V = 0 is the top of an image, and 0 if it is the bottom.
    pub FlipV: u32,
    /// The size of the vertex buffer.
    pub VertexBytes: usize,
    /// The size of the index buffer, which is a multiple of 4.
    pub IndexBytes: usize,
}

/// A geometry with a material for each of its parts, and the nodes that have it.
#[repr(C)]
pub struct CMF_SceneMesh {
    /// Its name, which may be empty.
    pub Name: *const c_char,
    /// Its nodes: #DrawnCount, then #MirroredCount, and then those that are hidden or in a coarse LOD level.
    pub Instances: *const u32,
    /// The number of all those nodes.
    pub InstanceCount: u32,
    /// How many of them one instanced call draws, for each part.
    pub DrawnCount: u32,
    /// How many need a second call, with the other winding in front.
    pub MirroredCount: u32,
    /// The number for CMF_GetGeometry(). Meshes that differ only in their materials share it.
    pub Geometry: u32,
    /// The number of its parts.
    pub PartCount: u32,
}

/// Triangles in their own space, and where they lie in a scene's two buffers.
#[repr(C)]
pub struct CMF_Geometry {
    /// The triangles of its full level of detail.
    pub TriangleCount: u32,
    /// The vertices, which all levels of detail share. Indices count from the first of them.
    pub VertexCount: u32,
    /// The indices of all levels of detail together.
    pub IndexCount: u32,
    /// The bytes in an index: 2 or 4.
    pub IndexSize: u32,
    /// The bytes from one vertex to the next.
    pub Stride: u32,
    /// The same for CMF_DecodeGeometryFloats().
    pub FloatStride: u32,
    /// The parts. There is at least one.
    pub PartCount: u32,
    /// The levels of detail, the full one included.
    pub LevelCount: u32,
    /// The morph targets.
    pub TargetCount: u32,
    /// Its base vertex: its vertices begin so many times #Stride into the vertex buffer.
    pub FirstVertex: u32,
    /// Its indices begin so many times #IndexSize into the index buffer. Its parts' ranges include this.
    pub FirstIndex: u32,
    /// The box around it.
    pub Bounds: CMF_Bounds,
    /// The size of its vertices.
    pub VertexBytes: usize,
    /// The same for CMF_DecodeGeometryFloats().
    pub FloatVertexBytes: usize,
    /// The size of its indices, padded to a multiple of 4.
    pub IndexBytes: usize,
}

/// The structs that a scene lends from the start. They point into its memory.
pub(super) struct Described {
    pub(super) info: CMF_SceneInfo,
    pub(super) meshes: Vec<(CMF_SceneMesh, Vec<CMF_Part>)>,
    pub(super) geometries: Vec<DescribedGeometry>,
    pub(super) materials: Vec<CMF_FullMaterial>,
    pub(super) images: Vec<CMF_Image>,
    pub(super) cameras: Vec<CMF_Camera>,
    pub(super) lights: Vec<CMF_Light>,
    pub(super) skins: Vec<CMF_Skin>,
    pub(super) clips: Vec<CMF_Clip>,
    /// What else the structs point to.
    _owned: (Lender, Instances),
}

pub(super) struct DescribedGeometry {
    pub(super) sizes: CMF_Geometry,
    pub(super) attributes: [Option<CMF_Attribute>; Semantic::ALL.len()],
    pub(super) levels: Vec<CMF_Level>,
    pub(super) targets: Vec<CMF_Target>,
}

impl Described {
    pub(super) fn new(scene: &Scene, format: Format, layout: Option<Layout>) -> Result<Self> {
        let (mut lender, instances) = (Lender::default(), scene.instances()?);
        let images = lend_images(scene.images().iter().map(Image::borrowed), &mut lender)?;
        Ok(Self {
            info: info(scene, format, layout),
            meshes: each(0..scene.meshes().len(), |number| mesh(scene, number, &instances, &mut lender))?,
            geometries: each(0..scene.geometries().len(), |number| geometry(scene, number, &mut lender))?,
            materials: each(scene.materials(), |material| CMF_FullMaterial::new(material, &images, &mut lender))?,
            images,
            cameras: each(scene.cameras(), |camera| CMF_Camera::new(camera, &mut lender))?,
            lights: each(scene.lights(), |light| CMF_Light::new(light, &mut lender))?,
            skins: each(0..scene.skin_count(), |number| CMF_Skin::new(&scene.skin(number), &mut lender))?,
            clips: collect((0..scene.clip_count()).map(|number| CMF_Clip::new(scene.clip_info(number))))?,
            _owned: (lender, instances),
        })
    }
}

fn info(scene: &Scene, format: Format, layout: Option<Layout>) -> CMF_SceneInfo {
    CMF_SceneInfo {
        Format: number_of(Some(format), &FORMATS),
        Layout: number_of(layout, &LAYOUTS),
        Packed: scene.is_packed().into(),
        NodeCount: scene.node_count() as u32,
        MeshCount: scene.meshes().len() as u32,
        GeometryCount: scene.geometries().len() as u32,
        MaterialCount: scene.materials().len() as u32,
        ImageCount: scene.images().len() as u32,
        CameraCount: scene.cameras().len() as u32,
        LightCount: scene.lights().len() as u32,
        SkinCount: scene.skin_count() as u32,
        ClipCount: scene.clip_count() as u32,
        PoseFloats: scene.pose_len() as u32,
        Up: number_of(scene.conventions().up, &AXES),
        LeftHanded: scene.conventions().left_handed.into(),
        FlipV: scene.conventions().flip_v.into(),
        VertexBytes: scene.vertex_bytes(),
        IndexBytes: scene.index_bytes(),
    }
}

fn mesh(
    scene: &Scene,
    number: usize,
    instances: &Instances,
    lender: &mut Lender,
) -> Result<(CMF_SceneMesh, Vec<CMF_Part>)> {
    let mesh = &scene.meshes()[number];
    let (Geometry { description: model, first_index, .. }, Name) =
        (&scene.geometries()[mesh.geometry], lender.text(&mesh.name)?);
    let parts = collect(mesh.materials.iter().enumerate().map(|(part, &material)| {
        CMF_Part::new(Name, material, range(&model.levels[0].ranges[part], *first_index), model.parts[part].bounds)
    }))?;
    let lent = CMF_SceneMesh {
        Name,
        Instances: instances.of(number).as_ptr(),
        InstanceCount: instances.of(number).len() as u32,
        DrawnCount: instances.drawn(number, false).len() as u32,
        MirroredCount: instances.drawn(number, true).len() as u32,
        Geometry: mesh.geometry as u32,
        PartCount: parts.len() as u32,
    };
    Ok((lent, parts))
}

fn geometry(scene: &Scene, number: usize, lender: &mut Lender) -> Result<DescribedGeometry> {
    let geometry @ Geometry { description: model, .. } = &scene.geometries()[number];
    let (targets, float_stride) =
        (collect(scene.targets(number).map(CMF_Target::new))?, model.layout.as_floats().stride);
    let sizes = CMF_Geometry {
        TriangleCount: model.triangle_count() as u32,
        VertexCount: model.vertex_count,
        IndexCount: model.index_count() as u32,
        IndexSize: model.index_size() as u32,
        Stride: model.layout.stride as u32,
        FloatStride: float_stride as u32,
        PartCount: model.parts.len() as u32,
        LevelCount: model.levels.len() as u32,
        TargetCount: targets.len() as u32,
        FirstVertex: geometry.first_vertex,
        FirstIndex: geometry.first_index,
        Bounds: model.bounds.into(),
        VertexBytes: geometry.vertices().len(),
        FloatVertexBytes: float_stride.saturating_mul(model.vertex_count as usize),
        IndexBytes: geometry.indices().len(),
    };
    let levels = lend_levels(model, geometry.first_index, lender)?;
    Ok(DescribedGeometry { sizes, attributes: attributes(model), levels, targets })
}
