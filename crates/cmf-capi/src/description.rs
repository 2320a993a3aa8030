//! What a model holds, as C sees it.

use std::ffi::c_char;
use std::ops::Range;

use cmf::{Bounds, Description, Format, Image, Layout, Semantic, View};
use cmf_runtime::base::memory::{collect, push};

use crate::call::Result;
use crate::full_material::CMF_FullMaterial;
use crate::image::{CMF_Image, lend_images};
use crate::lender::Lender;
use crate::material::CMF_Material;
use crate::options::{AXES, FORMATS, LAYOUTS};

/// What an attribute of a vertex means.
#[repr(C)]
#[allow(dead_code, reason = "only C names the enumerators")]
pub enum CMF_Semantic {
    /// X, Y and Z. Every model has it.
    CMF_POSITION = 0,
    /// X, Y and Z as floats, or two octahedral coordinates as integers.
    CMF_NORMAL = 1,
    /// X, Y, Z and the sign as floats. As integers: two octahedral coordinates, zero and the sign.
    CMF_TANGENT = 2,
    /// U and V.
    CMF_UV = 3,
    /// U and V of the second set.
    CMF_SECOND_UV = 4,
    /// Linear red, green and blue, and alpha.
    CMF_COLOR = 5,
    /// In a scene, the places among a skin's joints of the four that weigh most, heaviest first.
    CMF_JOINTS = 6,
    /// Their weights. All of a vertex's sum to one.
    CMF_WEIGHTS = 7,
    /// The next four joints.
    CMF_MORE_JOINTS = 8,
    /// Their weights.
    CMF_MORE_WEIGHTS = 9,
}

/// How an attribute is stored. A shader sees `UNORM` as 0 to 1, and `SNORM` as -1 to 1.
#[repr(C)]
#[allow(dead_code, reason = "only C names the enumerators")]
pub enum CMF_VertexFormat {
    /// Two `float`.
    CMF_FLOAT32X2 = 0,
    /// Three `float`.
    CMF_FLOAT32X3 = 1,
    /// Four `float`.
    CMF_FLOAT32X4 = 2,
    /// Two `uint16_t`.
    CMF_UNORM16X2 = 3,
    /// Four `uint16_t`.
    CMF_UNORM16X4 = 4,
    /// Two `int8_t`.
    CMF_SNORM8X2 = 5,
    /// Four `int8_t`.
    CMF_SNORM8X4 = 6,
    /// Two `int16_t`.
    CMF_SNORM16X2 = 7,
    /// Four `int16_t`.
    CMF_SNORM16X4 = 8,
    /// Four `uint8_t`.
    CMF_UNORM8X4 = 9,
    /// Four `uint8_t`, which a shader sees as they are.
    CMF_UINT8X4 = 10,
    /// Four `uint16_t`, which a shader sees as they are.
    CMF_UINT16X4 = 11,
}

/// A box along the axes.
#[repr(C)]
pub struct CMF_Bounds {
    /// The least X, Y and Z.
    pub Min: [f32; 3],
    /// The greatest X, Y and Z.
    pub Max: [f32; 3],
}

/// A range of the index buffer, counted in indices: one draw call.
#[repr(C)]
pub struct CMF_Range {
    /// Its first index.
    pub First: u32,
    /// How many indices it has, three a triangle. It may have none.
    pub Count: u32,
}

/// The sizes of a model.
#[repr(C)]
pub struct CMF_Info {
    /// The #CMF_Format of its file.
    pub Format: u32,
    /// The #CMF_Layout of its file, or 0 if that is not CMF.
    pub Layout: u32,
    /// 1 if its buffers are still compressed, else 0.
    pub Packed: u32,
    /// The triangles of the full model.
    pub TriangleCount: u32,
    /// The vertices, which all levels of detail share.
    pub VertexCount: u32,
    /// The indices of all levels of detail together.
    pub IndexCount: u32,
    /// The bytes in an index: 2 or 4.
    pub IndexSize: u32,
    /// The bytes from one vertex to the next.
    pub Stride: u32,
    /// The same for CMF_DecodeFloats().
    pub FloatStride: u32,
    /// The parts. There is at least one.
    pub PartCount: u32,
    /// The materials.
    pub MaterialCount: u32,
    /// The levels of detail, the full model included.
    pub LevelCount: u32,
    /// The size of the vertex buffer.
    pub VertexBytes: usize,
    /// The same for CMF_DecodeFloats().
    pub FloatVertexBytes: usize,
    /// The size of the index buffer. With CMF_OpenOptions::PadIndices it is a multiple of 4.
    pub IndexBytes: usize,
    /// The box around the model.
    pub Bounds: CMF_Bounds,
    /// The images that lie inside the model.
    pub ImageCount: u32,
    /// The #CMF_Axis that is up in the buffers. Only version 2 records this and the next two, so for
    /// other files they tell only what CMF_OpenOptions::Edits did.
    pub Up: u32,
    /// 1 if the depth axis is mirrored and the winding reversed, else 0.
    pub LeftHanded: u32,
    /// 1 if V = 0 is the top of an image, and 0 if it is the bottom.
    pub FlipV: u32,
}

/// One attribute of a vertex. In a shader, `value = input * Scale + Bias`.
#[repr(C)]
pub struct CMF_Attribute {
    /// A #CMF_VertexFormat.
    pub Format: u32,
    /// Its offset in a vertex, in bytes.
    pub Offset: u32,
    /// The same for CMF_DecodeFloats().
    pub FloatOffset: u32,
    /// 1 for floats.
    pub Scale: f32,
    /// For each of the first three components. 0 for floats.
    pub Bias: [f32; 3],
}

/// The triangles of one object that have one material.
#[repr(C)]
pub struct CMF_Part {
    /// The object's name. It may be empty, and need not be unique.
    pub Name: *const c_char,
    /// The number for CMF_GetMaterial() and CMF_GetFullMaterial(), or -1 for none.
    pub Material: i32,
    /// Its indices in the full model.
    pub Indices: CMF_Range,
    /// The box around it.
    pub Bounds: CMF_Bounds,
}

/// A level of detail.
#[repr(C)]
pub struct CMF_Level {
    /// The indices of each of the CMF_Info::PartCount parts.
    pub Parts: *const CMF_Range,
    /// The indices of all parts.
    pub Indices: CMF_Range,
    /// How far it may stray from the full model, in model units.
    pub Error: f32,
}

/// The structs that a model lends to its caller.
pub(crate) struct Described {
    pub(crate) info: CMF_Info,
    pub(crate) attributes: [Option<CMF_Attribute>; Semantic::ALL.len()],
    pub(crate) parts: Vec<CMF_Part>,
    pub(crate) materials: Vec<CMF_Material>,
    pub(crate) full_materials: Vec<CMF_FullMaterial>,
    pub(crate) images: Vec<CMF_Image>,
    pub(crate) levels: Vec<CMF_Level>,
    /// What the structs point to.
    _owned: (Lender, Vec<CMF_Range>),
}

impl Described {
    /// Its images point into the memory of `view`.
    pub(crate) fn new(view: &View, format: Format, layout: Option<Layout>, pad_indices: bool) -> Result<Self> {
        let model = view.description();
        let mut lender = Lender::default();
        let images = lend_images(view.images().iter().map(Image::borrowed), &mut lender)?;
        let (mut parts, mut materials, mut full_materials, mut ranges) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (part, indices) in model.parts.iter().zip(&model.levels[0].ranges) {
            let Material = part.material.map_or(-1, |material| material as i32);
            let Name = lender.text(&part.name)?;
            push(&mut parts, CMF_Part { Name, Material, Indices: range(indices), Bounds: bounds(part.bounds) })?;
        }
        for material in &model.materials {
            push(&mut materials, CMF_Material::new(material, &mut lender)?)?;
            push(&mut full_materials, CMF_FullMaterial::new(material, &images, &mut lender)?)?;
        }
        for indices in model.levels.iter().flat_map(|level| &level.ranges) {
            push(&mut ranges, range(indices))?;
        }
        let levels = collect(model.levels.iter().zip(ranges.chunks(parts.len())).map(|(level, parts)| CMF_Level {
            Parts: parts.as_ptr(),
            Indices: range(&level.indices()),
            Error: level.error,
        }))?;
        let attributes = Semantic::ALL.map(|semantic| attribute(model, semantic));
        let info = info(view, format, layout, pad_indices);
        Ok(Self { info, attributes, parts, materials, full_materials, images, levels, _owned: (lender, ranges) })
    }
}

fn info(view: &View, format: Format, layout: Option<Layout>, pad_indices: bool) -> CMF_Info {
    let model = view.description();
    let float_stride = model.layout.as_floats().stride;
    let size = |bytes: u64| bytes.try_into().unwrap_or(usize::MAX);
    // A program that did not ask for padding may count its indices by their bytes.
    let unpadded = model.index_count() as u64 * model.index_size() as u64;
    CMF_Info {
        Format: FORMATS.iter().position(|&known| known == Some(format)).unwrap_or(0) as u32,
        Layout: LAYOUTS.iter().position(|&known| known == layout).unwrap_or(0) as u32,
        Packed: view.is_packed().into(),
        TriangleCount: model.triangle_count() as u32,
        VertexCount: model.vertex_count,
        IndexCount: model.index_count() as u32,
        IndexSize: model.index_size() as u32,
        Stride: model.layout.stride as u32,
        FloatStride: float_stride as u32,
        PartCount: model.parts.len() as u32,
        MaterialCount: model.materials.len() as u32,
        LevelCount: model.levels.len() as u32,
        VertexBytes: size(model.vertex_bytes()),
        FloatVertexBytes: float_stride.saturating_mul(model.vertex_count as usize),
        IndexBytes: size(if pad_indices { model.index_bytes() } else { unpadded }),
        Bounds: bounds(model.bounds),
        ImageCount: view.images().len() as u32,
        Up: AXES.iter().position(|&known| known == model.conventions.up).unwrap_or(0) as u32,
        LeftHanded: model.conventions.left_handed.into(),
        FlipV: model.conventions.flip_v.into(),
    }
}

fn attribute(model: &Description, semantic: Semantic) -> Option<CMF_Attribute> {
    let stored = model.layout.attribute(semantic)?;
    Some(CMF_Attribute {
        Format: stored.format as u32,
        Offset: stored.offset as u32,
        FloatOffset: model.layout.as_floats().attribute(semantic)?.offset as u32,
        Scale: stored.scale(),
        Bias: stored.bias(),
    })
}

fn range(indices: &Range<u32>) -> CMF_Range {
    CMF_Range { First: indices.start, Count: indices.end - indices.start }
}

fn bounds(Bounds { min, max }: Bounds) -> CMF_Bounds {
    CMF_Bounds { Min: min, Max: max }
}
