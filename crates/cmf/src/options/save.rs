//! Options for writing a model.

use std::fmt::Display;
use std::ops::RangeInclusive;

use cmf_runtime::{Setting, message};

use super::setting::{
    CLIP_ERROR, COMPRESS, GPU_IMAGES, GRID, IMAGES, INFLUENCES, LAYOUT, LEVEL, LODS, MAX_IMAGE_SIZE, NAME, NORMAL_BITS,
    PACK, POSITION_BITS, QUANTIZE, SCENE, UV_BITS,
};
use super::{Format, Layout};
use crate::base::error::{Error, Result};
use crate::gpu::{Kind, Semantic};

/// How to write a model. An option that cannot apply to the format is an error.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SaveOptions {
    /// The format. By default the path's extension tells, and a writer gets CMF.
    pub format: Option<Format>,
    /// CMF's layout. The default is classic, but converting a CMF file keeps its layout, and quantising or
    /// levels of detail take at least version 2. A GLB keeps a scene with [`Layout::V3`], or if its source has that.
    pub layout: Option<Layout>,
    /// Compresses CMF without loss: with zstd, or in version 2 with the mesh codec.
    pub compress: bool,
    /// How hard to compress, from 1 to 22. Default 3.
    pub level: Option<u8>,
    /// Stores version 2's vertices in small GPU formats.
    pub quantize: Option<Quantization>,
    /// How many simplified levels of detail version 2 gets, at most 16. Each has about half the
    /// triangles of the one before, or more where fewer would spoil its shape or colours.
    pub lods: u8,
    /// In a scene, the most joints that move one vertex, from 1 to 8. Default 8.
    pub influences: Option<u8>,
    /// When quantising a scene, the farthest that a clip may take a vertex from the source's pose, in
    /// model units. Default 1/2000 of the model's longest side.
    pub clip_error: Option<f64>,
    /// Which attributes to write, of those that the format can hold.
    pub attributes: Attributes,
    /// What becomes of the materials' images. By default one that was inside the source stays inside,
    /// a GLB holds all, and any other is copied.
    pub images: Option<Images>,
    /// Makes each image that is embedded or copied a KTX2 file with all its mip levels, in these formats.
    /// With [`compress`](Self::compress) the levels are compressed too.
    pub gpu_images: Option<BlockFormats>,
    /// Scales each of those images down until no side has more pixels than this, which is at least 4.
    pub max_image_size: Option<u32>,
    /// The name of the array in a C header. Default `obj`.
    pub name: Option<String>,
    /// Replaces a file that this library did not write. Without it, only a `.cmf`, `.bob` or `.ibo` is.
    pub force: bool,
    /// The most threads to use, or 0 for one a core. It never changes the result.
    pub threads: usize,
}

impl SaveOptions {
    /// The smallest files: version 2, quantised and compressed.
    pub fn packed() -> Self {
        Self { layout: Some(Layout::V2), quantize: Some(Quantization::default()), compress: true, ..Self::default() }
    }

    /// Fails if a value is out of range, or if an option cannot apply to `format`. With no
    /// `layout` set, what some layout allows passes.
    pub fn validate(&self, format: Format) -> Result<()> {
        if !format.is_writable() {
            let writable = Format::list(Format::is_writable);
            return Err(Error::options(format!("{format} cannot be written; choose one of {writable}")));
        }
        let cmf = format == Format::Cmf;
        let v2 = cmf && self.layout.is_none_or(|layout| matches!(layout, Layout::V2 | Layout::V3));
        let scene = (cmf || format == Format::Glb) && self.layout.is_none_or(|layout| layout == Layout::V3);
        let fault = match self {
            Self { layout: Some(Layout::V3), .. } if !scene => Some(message![SCENE, " needs a .cmf or .glb output"]),
            Self { layout: Some(_), .. } if !cmf && !scene => {
                Some(message![LAYOUT, " and ", PACK, " need a .cmf output"])
            }
            Self { influences: Some(_), .. } if !scene => Some(message![INFLUENCES, " needs ", SCENE]),
            Self { clip_error: Some(_), quantize, .. } if !scene || quantize.is_none() => {
                Some(message![CLIP_ERROR, " needs ", SCENE, ", and ", QUANTIZE, " or ", PACK])
            }
            Self { clip_error: Some(error), .. } if !(error.is_normal() && *error > 0.0) => {
                Some(message![CLIP_ERROR, format!(" must be a positive number, not {error}")])
            }
            Self { compress: true, .. } if !cmf => Some(message![COMPRESS, " needs a .cmf output"]),
            Self { level: Some(_), compress: false, .. } => Some(message![LEVEL, " needs ", COMPRESS, " or ", PACK]),
            Self { quantize: Some(_), .. } if !v2 => {
                Some(message![QUANTIZE, " needs a .cmf output with ", LAYOUT, " v2"])
            }
            Self { lods: 1.., .. } if !v2 => {
                Some(message![LODS, " needs a .cmf output with ", LAYOUT, " v2 or ", PACK])
            }
            Self { name: Some(_), .. } if format != Format::Header => Some(message![NAME, " needs a .h output"]),
            Self { images: Some(Images::Embed), .. } if !v2 && format != Format::Glb => {
                Some(message![IMAGES, " embed needs a .glb output, or a .cmf with ", LAYOUT, " v2"])
            }
            Self { images: Some(Images::Copy | Images::Link), .. }
                if !v2 && !matches!(format, Format::Glb | Format::Obj) =>
            {
                Some(message![IMAGES, " needs a .glb or .obj output, or a .cmf with ", LAYOUT, " v2"])
            }
            _ if is_c_name(self.array_name()) => None,
            _ => Some(message![NAME, " must be letters, digits and _, and no digit first or C keyword"]),
        };
        fault.map_or(Ok(()), |fault| Err(Error::options(fault)))?;
        self.validate_remaking(v2, matches!(format, Format::Glb | Format::Obj))?;
        within(LEVEL, self.compression_level(), 1..=22)?;
        within(INFLUENCES, self.influences.unwrap_or(1), 1..=8)?;
        within(LODS, self.lods, 0..=16)?;
        self.quantize.as_ref().map_or(Ok(()), Quantization::validate)
    }

    /// The layout that CMF gets, from a source that has the layout `source` or none.
    pub fn layout_for(&self, source: Option<Layout>) -> Layout {
        let needs_buffers = self.quantize.is_some() || self.lods > 0;
        self.layout.unwrap_or(match source {
            Some(Layout::V3) => Layout::V3,
            _ if needs_buffers => Layout::V2,
            own => own.unwrap_or_default(),
        })
    }

    /// An output that `is_for_engines` holds any image, and one that `is_for_viewers` the usual kinds.
    fn validate_remaking(&self, is_for_engines: bool, is_for_viewers: bool) -> Result<()> {
        let setting = if self.gpu_images.is_some() { GPU_IMAGES } else { MAX_IMAGE_SIZE };
        let lacks =
            |feature| Error::unsupported(message![setting, format!(" needs a build with the feature {feature}")]);
        Err(match self {
            _ if !self.remakes_images() => return Ok(()),
            Self { gpu_images: Some(_), .. } if !is_for_engines => {
                Error::options(message![GPU_IMAGES, " needs a .cmf output with ", LAYOUT, " v2 or ", PACK])
            }
            _ if !is_for_engines && !is_for_viewers => {
                Error::options(message![MAX_IMAGE_SIZE, " needs a .glb or .obj output, or a .cmf with ", LAYOUT, " v2"])
            }
            Self { images: Some(Images::None), .. } => {
                Error::options(message![setting, " cannot go with ", IMAGES, " none"])
            }
            Self { max_image_size: Some(size @ ..4), .. } => {
                Error::options(message![MAX_IMAGE_SIZE, format!(" must be at least 4, not {size}")])
            }
            Self { gpu_images: Some(BlockFormats::Astc), .. } if !cfg!(feature = "astc") => lacks("astc"),
            Self { gpu_images: Some(_), .. } if !cfg!(feature = "gpu-images") => lacks("gpu-images"),
            _ if !cfg!(feature = "images") => lacks("images"),
            _ => return Ok(()),
        })
    }

    pub(crate) fn remakes_images(&self) -> bool {
        self.gpu_images.is_some() || self.max_image_size.is_some()
    }

    pub(crate) fn compression_level(&self) -> u8 {
        self.level.unwrap_or(3)
    }

    /// The level, if the output is to be compressed.
    pub(crate) fn compression(&self) -> Option<u8> {
        self.compress.then(|| self.compression_level())
    }

    pub(crate) fn array_name(&self) -> &str {
        self.name.as_deref().unwrap_or("obj")
    }
}

/// Where an output's images go. Only an image under the source's folder or the asset root is embedded or
/// copied, and any other is linked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Images {
    /// Inside the output.
    Embed,
    /// Into files beside it, under the paths that they had.
    Copy,
    /// Nowhere: its paths lead to the source's files. An image that has no file is treated as by default.
    Link,
    /// The materials lose their images.
    None,
}

/// The formats that images for a GPU take. A material's use of an image chooses among them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockFormats {
    /// For desktops and consoles: BC7, with BC5 for normals and BC4 for one channel.
    Bc,
    /// For phones: ASTC with 4 by 4 blocks. It needs the feature `astc`, and its bytes depend on the processor.
    Astc,
}

/// The attributes to write besides positions. By default, all. Where a format must have an array
/// that is left out, it holds zeros.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Attributes {
    /// Normals, which are made if the mesh has none.
    pub normals: bool,
    /// Both UV sets.
    pub uvs: bool,
    /// Tangents.
    pub tangents: bool,
    /// Vertex colours.
    pub colors: bool,
}

impl Attributes {
    /// Everything.
    pub const ALL: Self = Self { normals: true, uvs: true, tangents: true, colors: true };
    /// Positions alone.
    pub const POSITIONS: Self = Self { normals: false, uvs: false, tangents: false, colors: false };

    pub(crate) fn include(self, semantic: Semantic) -> bool {
        match semantic.kind() {
            Kind::Direction if semantic == Semantic::Normal => self.normals,
            Kind::Direction => self.tangents,
            Kind::Uv => self.uvs,
            Kind::Color => self.colors,
            Kind::Point | Kind::Plain => true,
        }
    }
}

impl Default for Attributes {
    fn default() -> Self {
        Self::ALL
    }
}

/// The precision of quantised vertices. No value moves by more than half a step.
///
/// Bits that are 0, as by default, are left to the library. Converting a quantised file then keeps its grid.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Quantization {
    /// Bits across the model's longest side, from 2 to 24. All parts share the grid. By default 14,
    /// or as many more as keep small things in shape and thin gaps open.
    pub position_bits: u8,
    /// A step in model units, in place of `position_bits`. The grid then passes through the
    /// origin, so that separate files meet.
    pub grid: Option<f64>,
    /// Bits for each unit of UV, from 2 to 24. By default 12.
    pub uv_bits: u8,
    /// Bits for each octahedral coordinate of a normal or tangent, from 2 to 16. By default 8.
    pub normal_bits: u8,
}

impl Quantization {
    fn validate(&self) -> Result<()> {
        let all =
            [(POSITION_BITS, self.position_bits, 24), (UV_BITS, self.uv_bits, 24), (NORMAL_BITS, self.normal_bits, 16)];
        all.into_iter()
            .filter(|&(_, bits, _)| bits != 0)
            .try_for_each(|(setting, bits, most)| within(setting, bits, 2..=most))?;
        match self.grid.filter(|step| !((*step as f32).is_normal() && *step > 0.0)) {
            Some(step) => Err(Error::options(message![GRID, format!(" must be a positive number, not {step}")])),
            None => Ok(()),
        }
    }
}

fn within<T: PartialOrd + Display>(setting: Setting, value: T, range: RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::options(message![setting, format!(" must be from {} to {}, not {value}", range.start(), range.end())]))
}

/// Whether both C and C++ take `name` for a variable.
fn is_c_name(name: &str) -> bool {
    const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t \
        char16_t char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr \
        constinit continue decltype default delete do double dynamic_cast else enum explicit export extern false \
        float for friend goto if inline int long main mutable namespace new noexcept not not_eq nullptr operator or \
        or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof static \
        static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename \
        typeof union unsigned using virtual void volatile wchar_t while xor xor_eq";
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !RESERVED.split(' ').any(|word| word == name)
}
