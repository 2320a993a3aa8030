//! The report on a written file.

use std::ffi::c_char;

use cmf::{Loss, Saved};

use crate::message::c_text;

/// What a mesh or a scene has and a file cannot hold, attributes aside. They are combined with `|`, and later
/// versions may add more.
#[repr(C)]
pub enum CMF_Loss {
    /// The names and ranges of the parts.
    CMF_LOSS_PARTS = 1,
    /// All materials.
    CMF_LOSS_MATERIALS = 2,
    /// A `.glb` has the paths of some images but no links, because a viewer could not load them.
    CMF_LOSS_IMAGE_LINKS = 4,
    /// Something that has no flag. CMF_Written::LeftOut names it.
    CMF_LOSS_OTHER = 8,
    /// Some or all of the images.
    CMF_LOSS_IMAGES = 16,
    /// The UV set or the transform of some images.
    CMF_LOSS_IMAGE_PLACEMENT = 32,
    /// Something else of a material. CMF_Written::LeftOut names it.
    CMF_LOSS_MATERIAL_VALUES = 64,
    /// The record of which way is up.
    CMF_LOSS_CONVENTIONS = 128,
    /// The tree of a scene: where its objects turn, which hang from others, and its empty nodes.
    CMF_LOSS_NODES = 256,
    /// That objects share a mesh. Each has a copy of its own.
    CMF_LOSS_INSTANCES = 512,
    /// Clips.
    CMF_LOSS_CLIPS = 1024,
    /// Joints and weights. The mesh has the pose that its nodes gave it.
    CMF_LOSS_SKINS = 2048,
    /// Morph targets. The mesh has the shape that their weights gave it.
    CMF_LOSS_TARGETS = 4096,
    /// Cameras.
    CMF_LOSS_CAMERAS = 8192,
    /// Lights.
    CMF_LOSS_LIGHTS = 16384,
    /// Properties.
    CMF_LOSS_PROPERTIES = 32768,
}

/// What CMF_Write() wrote. Set #StructSize, and it fills in the rest.
#[repr(C)]
pub struct CMF_Written {
    /// `sizeof(CMF_Written)`.
    pub StructSize: u32,
    /// The triangles in the file, levels of detail aside. In a scene, each geometry counts once.
    pub TriangleCount: u32,
    /// The vertices in the file.
    pub VertexCount: u32,
    /// When packing, the triangles that the grid collapsed and that were dropped.
    pub CollapsedCount: u32,
    /// The file's size.
    pub Bytes: u64,
    /// When quantising, the farthest that a position moved along an axis, in model units.
    pub PositionError: f64,
    /// What the mesh has and the format cannot hold, such as "parts, materials", or "". To word it
    /// yourself, read #Losses and #LostAttributes.
    pub LeftOut: [c_char; 128],
    /// The bits that the library chose for positions, or 0 if it had no choice. 32 means floats.
    pub PositionBits: u32,
    /// The number of parts that the bits or the grid that were asked for visibly damage.
    pub DamagedCount: u32,
    /// As many of their names as fit, such as "screw, mug".
    pub Damaged: [c_char; 256],
    /// #CMF_Loss flags.
    pub Losses: u32,
    /// The bit `1 << semantic` for each #CMF_Semantic that the mesh has and the format cannot hold.
    /// What CMF_WriteOptions::Omit leaves out does not count.
    pub LostAttributes: u32,
    /// The number of image files that the file holds, has copies of or links to.
    pub ImageFileCount: u32,
    /// The number of things that your user should hear of, such as a missing image.
    pub NoteCount: u32,
    /// As many of them as fit, with a newline between two. They are safe to print.
    pub Notes: [c_char; 2048],
    /// The nodes in the file. This and the rest are 0 unless it holds a scene.
    pub NodeCount: u32,
    /// The meshes in the file.
    pub MeshCount: u32,
    /// The nodes that have one.
    pub InstanceCount: u32,
    /// The clips in the file.
    pub ClipCount: u32,
    /// The farthest that a vertex moves because it lost joints to CMF_WriteOptions::Influences.
    pub InfluenceError: f64,
    /// When quantising, the farthest that a clip takes a vertex from your pose.
    pub ClipError: f64,
}

impl CMF_Written {
    /// `size` is that of the caller's struct.
    pub(crate) fn new(size: usize, saved: &Saved) -> Self {
        let (mut losses, mut attributes) = (0, 0);
        for &loss in &saved.losses {
            match loss {
                Loss::Attribute(semantic) => attributes |= 1 << semantic as u32,
                _ => losses |= flag(loss) as u32,
            }
        }
        let scene = saved.scene.clone().unwrap_or_default();
        Self {
            StructSize: size as u32,
            TriangleCount: saved.triangles as u32,
            VertexCount: saved.vertices as u32,
            CollapsedCount: saved.collapsed as u32,
            Bytes: saved.bytes,
            PositionError: saved.position_error.unwrap_or(0.0),
            LeftOut: listed(&saved.left_out, ", "),
            PositionBits: saved.position_bits.unwrap_or(0).into(),
            DamagedCount: saved.damaged_parts.len() as u32,
            Damaged: listed(&saved.damaged_parts, ", "),
            Losses: losses,
            LostAttributes: attributes,
            ImageFileCount: saved.image_files.len() as u32,
            NoteCount: saved.notes.len() as u32,
            Notes: listed(&saved.notes, "\n"),
            NodeCount: scene.nodes as u32,
            MeshCount: scene.meshes as u32,
            InstanceCount: scene.instances as u32,
            ClipCount: scene.clips as u32,
            InfluenceError: scene.influence_error.unwrap_or(0.0),
            ClipError: scene.clip_error.unwrap_or(0.0),
        }
    }
}

fn flag(loss: Loss) -> CMF_Loss {
    use CMF_Loss::*;
    match loss {
        Loss::Parts => CMF_LOSS_PARTS,
        Loss::Materials => CMF_LOSS_MATERIALS,
        Loss::ImageLinks => CMF_LOSS_IMAGE_LINKS,
        Loss::Images | Loss::EmbeddedImages => CMF_LOSS_IMAGES,
        Loss::TextureTransforms => CMF_LOSS_IMAGE_PLACEMENT,
        Loss::OfMaterial(_) => CMF_LOSS_MATERIAL_VALUES,
        Loss::Conventions => CMF_LOSS_CONVENTIONS,
        Loss::Nodes => CMF_LOSS_NODES,
        Loss::Instances => CMF_LOSS_INSTANCES,
        Loss::Animation => CMF_LOSS_CLIPS,
        Loss::Skinning => CMF_LOSS_SKINS,
        Loss::MorphTargets => CMF_LOSS_TARGETS,
        Loss::Cameras => CMF_LOSS_CAMERAS,
        Loss::Lights => CMF_LOSS_LIGHTS,
        Loss::Properties => CMF_LOSS_PROPERTIES,
        _ => CMF_LOSS_OTHER,
    }
}

/// As many whole names as fit, with `separator` between them.
fn listed<const N: usize>(names: &[impl AsRef<str>], separator: &str) -> [c_char; N] {
    let mut list = String::new();
    for name in names.iter().map(AsRef::as_ref) {
        let before = if list.is_empty() { "" } else { separator };
        if !name.is_empty() && list.len() + before.len() + name.len() < N {
            list.extend([before, name]);
        }
    }
    c_text(&list)
}
