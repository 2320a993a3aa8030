//! The report on a written file.

use std::ffi::c_char;

use cmf::{Loss, Saved};

use crate::message::c_text;

/// What a mesh has and a file cannot hold, attributes aside. They are combined with `|`, and later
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
}

/// What CMF_Write() wrote. Set #StructSize, and it fills in the rest.
#[repr(C)]
pub struct CMF_Written {
    /// `sizeof(CMF_Written)`.
    pub StructSize: u32,
    /// The triangles in the file, levels of detail aside.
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
}

impl CMF_Written {
    /// `size` is that of the caller's struct.
    pub(crate) fn new(size: usize, saved: &Saved) -> Self {
        let (mut losses, mut attributes) = (0, 0);
        for &loss in &saved.losses {
            match loss {
                Loss::Attribute(semantic) => attributes |= 1 << semantic as u32,
                Loss::Parts => losses |= CMF_Loss::CMF_LOSS_PARTS as u32,
                Loss::Materials => losses |= CMF_Loss::CMF_LOSS_MATERIALS as u32,
                Loss::ImageLinks => losses |= CMF_Loss::CMF_LOSS_IMAGE_LINKS as u32,
                Loss::Images | Loss::EmbeddedImages => losses |= CMF_Loss::CMF_LOSS_IMAGES as u32,
                Loss::TextureTransforms => losses |= CMF_Loss::CMF_LOSS_IMAGE_PLACEMENT as u32,
                Loss::OfMaterial(_) => losses |= CMF_Loss::CMF_LOSS_MATERIAL_VALUES as u32,
                Loss::Conventions => losses |= CMF_Loss::CMF_LOSS_CONVENTIONS as u32,
                _ => losses |= CMF_Loss::CMF_LOSS_OTHER as u32,
            }
        }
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
        }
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
