//! KTX2 images, ready for a GPU.

use std::borrow::Cow;
use std::ffi::{c_char, c_void};
use std::ptr;

use cmf::{GpuImage, LoadOptions};

use crate::arguments::{array, item, path};
use crate::call::{CMF_Status, Failure, Result, answer, call};
use crate::open::{CMF_OpenOptions, close, open};

/// An open KTX2 image. Many threads may use it at once, and every pointer that it gives lasts until
/// CMF_CloseGpuImage().
pub struct CMF_GpuImage {
    info: CMF_GpuImageInfo,
    levels: Vec<CMF_MipLevel>,
    /// The file or the decompressed levels, if the levels point into memory that is not the caller's.
    memory: Vec<Vec<u8>>,
}

/// The format and size of a #CMF_GpuImage.
#[repr(C)]
pub struct CMF_GpuImageInfo {
    /// The `VkFormat`.
    pub VulkanFormat: u32,
    /// The `DXGI_FORMAT`, or 0 for ASTC, which Direct3D lacks.
    pub DXGIFormat: u32,
    /// The internal format in OpenGL and OpenGL ES.
    pub GLFormat: u32,
    /// 1 if the GPU turns the colour from sRGB into linear light, else 0.
    pub IsSRGB: u32,
    /// The pixels along each side of a block: 4, or 1 for plain RGBA bytes.
    pub BlockSide: u32,
    /// The bytes in a block.
    pub BlockBytes: u32,
    /// The pixels across the full image.
    pub Width: u32,
    /// The pixels down it.
    pub Height: u32,
    /// The number of mip levels, the full image included.
    pub LevelCount: u32,
}

/// One size of a #CMF_GpuImage: rows of blocks from the top, with no gaps.
#[repr(C)]
pub struct CMF_MipLevel {
    /// The pixels across it. The last block may reach past them.
    pub Width: u32,
    /// The pixels down it.
    pub Height: u32,
    /// The bytes in a row of blocks.
    pub RowBytes: usize,
    /// What to upload.
    pub Bytes: *const c_void,
    /// The number of bytes.
    pub Size: usize,
}

impl CMF_GpuImage {
    fn new(file: &[u8], options: &LoadOptions) -> cmf::Result<Self> {
        let image = GpuImage::open(file, &options.limits)?;
        let (format, [Width, Height]) = (image.format(), image.size());
        let info = CMF_GpuImageInfo {
            VulkanFormat: format.vulkan(),
            DXGIFormat: format.dxgi().unwrap_or(0),
            GLFormat: format.opengl(),
            IsSRGB: format.is_srgb().into(),
            BlockSide: format.block_side(),
            BlockBytes: format.block_bytes() as u32,
            Width,
            Height,
            LevelCount: image.levels().len() as u32,
        };
        let (mut levels, mut memory) = (Vec::new(), Vec::new());
        for (level, bytes) in image.levels().iter().zip(cmf::level_bytes(&image, options.threads)?) {
            let ([Width, Height], RowBytes) = (level.size(), level.row_bytes());
            levels.push(CMF_MipLevel { Width, Height, RowBytes, Bytes: bytes.as_ptr().cast(), Size: bytes.len() });
            if let Cow::Owned(bytes) = bytes {
                memory.push(bytes);
            }
        }
        Ok(Self { info, levels, memory })
    }

    fn read(path: &std::path::Path, options: &LoadOptions) -> cmf::Result<Self> {
        let file = std::fs::read(path)?;
        let mut image = Self::new(&file, options)?;
        if image.memory.is_empty() {
            image.memory.push(file);
        }
        Ok(image)
    }
}

/// Opens and validates a `.ktx2` file, and decompresses its levels if they need that.
///
/// @param Path The file to read. It is not kept open.
/// @param Options NULL for the defaults. Its threads and its limits on pixels and decompressed bytes count.
/// @param OutImage Receives the image, or NULL on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_OpenGpuImage(
    Path: *const c_char,
    Options: *const CMF_OpenOptions,
    OutImage: *mut *mut CMF_GpuImage,
) -> CMF_Status {
    // SAFETY: the pointers are as documented, and an image does not keep its path.
    call(|| unsafe {
        open(Options, OutImage, "OutImage", |options, _| {
            let path = path(Path, "Path")?;
            Ok(CMF_GpuImage::read(path, options).map_err(|error| error.in_file(path))?)
        })
    })
}

/// Opens a KTX2 image in memory, such as a #CMF_Image of the type "image/ktx2", as CMF_OpenGpuImage() does.
/// Levels that are not compressed are not copied.
///
/// @param Data The bytes of a file, which must stay unchanged until CMF_CloseGpuImage().
/// @param Size The number of bytes.
/// @param Options NULL for the defaults.
/// @param OutImage Receives the image, or NULL on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_OpenGpuImageMemory(
    Data: *const c_void,
    Size: usize,
    Options: *const CMF_OpenOptions,
    OutImage: *mut *mut CMF_GpuImage,
) -> CMF_Status {
    // SAFETY: the pointers are as documented, so the bytes outlive the image.
    call(|| unsafe {
        open(Options, OutImage, "OutImage", |options, _| {
            Ok(CMF_GpuImage::new(array(Data.cast(), Size, "Data")?, options)?)
        })
    })
}

/// The image's format and size, or NULL if @p Image is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetGpuImageInfo(Image: Option<&CMF_GpuImage>) -> *const CMF_GpuImageInfo {
    lend(Image, |image| Ok(&image.info))
}

/// A mip level, from 0 for the full image to the smallest, or NULL if there is no such level.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetMipLevel(Image: Option<&CMF_GpuImage>, Level: u32) -> *const CMF_MipLevel {
    lend(Image, |image| item(&image.levels, Level, "level", "image"))
}

fn lend<T>(image: Option<&CMF_GpuImage>, find: impl FnOnce(&CMF_GpuImage) -> Result<&T>) -> *const T {
    answer(ptr::null(), || find(image.ok_or_else(|| Failure::null("Image"))?).map(ptr::from_ref))
}

/// Releases an image and all that it gave. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_CloseGpuImage(Image: *mut CMF_GpuImage) {
    // SAFETY: it came from `open`, and the caller is done with it.
    unsafe { close(Image) }
}
