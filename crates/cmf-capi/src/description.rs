//! What a model holds, as C sees it.

use std::ffi::c_char;
use std::ops::Range;
use std::ptr;

use cmf::{Bounds, Description, Format, Image, Layout, Semantic, View};

use crate::call::{Result, each};
use crate::full_material::CMF_FullMaterial;
use crate::image::{CMF_Image, lend_images};
use crate::lender::Lender;
use crate::material::CMF_Material;
use crate::options::{AXES, FORMATS, LAYOUTS, number_of};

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
#[derive(Clone, Copy)]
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
    /// The #CMF_Axis that is up in the buffers. Only versions 2 and 3 record this and the next two, so
    /// for other files they tell only what CMF_OpenOptions::Edits did.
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
    /// The indices of each part.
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
    _owned: Lender,
}

impl Described {
    /// Its images point into the memory of `view`.
    pub(crate) fn new(view: &View, format: Format, layout: Option<Layout>, pad_indices: bool) -> Result<Self> {
        let model = view.description();
        let mut lender = Lender::default();
        let images = lend_images(view.images().iter().map(Image::borrowed), &mut lender)?;
        Ok(Self {
            info: info(view, format, layout, pad_indices),
            attributes: attributes(model),
            parts: each(model.parts.iter().zip(&model.levels[0].ranges), |(part, indices)| {
                Ok(CMF_Part::new(lender.text(&part.name)?, part.material, range(indices, 0), part.bounds))
            })?,
            materials: each(&model.materials, |material| CMF_Material::new(material, &mut lender))?,
            full_materials: each(&model.materials, |material| CMF_FullMaterial::new(material, &images, &mut lender))?,
            images,
            levels: lend_levels(model, 0, &mut lender)?,
            _owned: lender,
        })
    }
}

fn info(view: &View, format: Format, layout: Option<Layout>, pad_indices: bool) -> CMF_Info {
    let model = view.description();
    let float_stride = model.layout.as_floats().stride;
    let size = |bytes: u64| bytes.try_into().unwrap_or(usize::MAX);
    // A program that did not ask for padding may count its indices by their bytes.
    let unpadded = model.index_count() as u64 * model.index_size() as u64;
    CMF_Info {
        Format: number_of(Some(format), &FORMATS),
        Layout: number_of(layout, &LAYOUTS),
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
        Bounds: model.bounds.into(),
        ImageCount: view.images().len() as u32,
        Up: number_of(model.conventions.up, &AXES),
        LeftHanded: model.conventions.left_handed.into(),
        FlipV: model.conventions.flip_v.into(),
    }
}

/// The attribute with each meaning.
pub(crate) fn attributes(model: &Description) -> [Option<CMF_Attribute>; Semantic::ALL.len()] {
    let floats = model.layout.as_floats();
    Semantic::ALL.map(|semantic| {
        let stored = model.layout.attribute(semantic)?;
        Some(CMF_Attribute {
            Format: stored.format as u32,
            Offset: stored.offset as u32,
            FloatOffset: floats.attribute(semantic)?.offset as u32,
            Scale: stored.scale(),
            Bias: stored.bias(),
        })
    })
}

/// One of the [`attributes`], or NULL.
pub(crate) fn find_attribute(attributes: &[Option<CMF_Attribute>], semantic: u32) -> *const CMF_Attribute {
    attributes.get(semantic as usize).and_then(Option::as_ref).map_or(ptr::null(), ptr::from_ref)
}

/// The levels of a model whose indices begin at `first`.
pub(crate) fn lend_levels(model: &Description, first: u32, lender: &mut Lender) -> Result<Vec<CMF_Level>> {
    each(&model.levels, |level| {
        let Parts = lender.array(level.ranges.iter().map(|indices| range(indices, first)))?;
        Ok(CMF_Level { Parts, Indices: range(&level.indices(), first), Error: level.error })
    })
}

/// Some indices of a model whose own begin at `first`.
pub(crate) fn range(indices: &Range<u32>, first: u32) -> CMF_Range {
    CMF_Range { First: first + indices.start, Count: indices.end - indices.start }
}

/// A number, or -1 for none.
pub(crate) fn signed(number: Option<usize>) -> i32 {
    number.map_or(-1, |number| number as i32)
}

impl CMF_Part {
    pub(crate) fn new(Name: *const c_char, material: Option<usize>, Indices: CMF_Range, bounds: Bounds) -> Self {
        Self { Name, Material: signed(material), Indices, Bounds: bounds.into() }
    }
}

impl From<Bounds> for CMF_Bounds {
    fn from(Bounds { min, max }: Bounds) -> Self {
        Self { Min: min, Max: max }
    }
}
