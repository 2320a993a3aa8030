//! Writing a model with every option.

use std::ffi::c_char;
use std::path::{Path, PathBuf};
use std::ptr;

use bytemuck::Zeroable;
use cmf::scene::SceneData;
use cmf::{Attributes, BlockFormats, Images, Limits, LoadOptions, Mesh, Quantization, SaveOptions, Saved};
use cmf_runtime::base::parallel::with_threads;

use crate::arguments::{choice, growable, path, paths, required_growable, string, struct_size};
use crate::call::{CMF_Status, Failure, Result, call, threads};
use crate::mesh::CMF_Mesh;
use crate::options::{CMF_Edits, FORMATS, LAYOUTS, edits, limit};
use crate::written::CMF_Written;

/// Attributes to leave out of a file. Combine them with `|`.
#[repr(C)]
pub enum CMF_Omit {
    /// Normals.
    CMF_OMIT_NORMALS = 1,
    /// Both UV sets.
    CMF_OMIT_UVS = 2,
    /// Tangents.
    CMF_OMIT_TANGENTS = 4,
    /// Vertex colours.
    CMF_OMIT_COLORS = 8,
}

/// Where a written model's images go. One that is not under CMF_WriteOptions::ImageFolders is linked.
#[repr(C)]
#[allow(dead_code, reason = "only C names the enumerators")]
pub enum CMF_Images {
    /// A CMF_Image stays inside, a `.glb` holds all its images, and any other is copied.
    CMF_IMAGES_DEFAULT = 0,
    /// Inside the file.
    CMF_IMAGES_EMBED = 1,
    /// Into files beside it, under the paths that they had.
    CMF_IMAGES_COPY = 2,
    /// Nowhere: its paths lead to your files. A CMF_Image is treated as by default.
    CMF_IMAGES_LINK = 3,
    /// The materials lose their images.
    CMF_IMAGES_NONE = 4,
}

/// What each [`CMF_Images`] means.
const IMAGES: [Option<Images>; 5] =
    [None, Some(Images::Embed), Some(Images::Copy), Some(Images::Link), Some(Images::None)];

/// What the images that are embedded or copied become.
#[repr(C)]
#[allow(dead_code, reason = "only C names the enumerators")]
pub enum CMF_BlockFormats {
    /// They stay in the formats that they have.
    CMF_BLOCKS_NONE = 0,
    /// KTX2 with mip levels, in BC7, BC5 or BC4. It needs the feature `gpu-images`.
    CMF_BLOCKS_BC = 1,
}

/// How to write a model. An option that cannot apply to the format is an error.
///
/// What `cmf --pack` does is #Layout `CMF_LAYOUT_V2` with #Quantize and #Compress. What is said here of
/// version 2 holds for version 3 too.
#[repr(C)]
#[derive(Zeroable)]
pub struct CMF_WriteOptions {
    /// `sizeof(CMF_WriteOptions)`.
    pub StructSize: u32,
    /// A #CMF_Format. By default the path's extension tells.
    pub Format: u32,
    /// A #CMF_Layout.
    pub Layout: u32,
    /// If not 0, compresses CMF without loss: with zstd, or in version 2 with the mesh codec.
    pub Compress: u32,
    /// How hard to compress, from 1 to 22. 0 means the default.
    pub Level: u32,
    /// If not 0, stores version 2's vertices in small GPU formats. The next four fields need it.
    pub Quantize: u32,
    /// A step for positions in model units, in place of #PositionBits, so that separate files meet.
    pub Grid: f64,
    /// Bits across the model's longest side, from 2 to 24. 0 means 14, or as many more as keep
    /// small things in shape and thin gaps open.
    pub PositionBits: u32,
    /// Bits for each unit of UV, from 2 to 24. 0 means 12.
    pub UVBits: u32,
    /// Bits for each octahedral coordinate of a normal or tangent, from 2 to 16. 0 means 8.
    pub NormalBits: u32,
    /// How many simplified levels of detail version 2 gets, at most 16.
    pub Lods: u32,
    /// #CMF_Omit flags. Where a format must have an array that is left out, it holds zeros.
    pub Omit: u32,
    /// If not 0, replaces a file that CMF did not write. Otherwise only a `.cmf`, `.bob` or `.ibo` is.
    pub Force: u32,
    /// The most threads to use. 0 leaves it to CMF_SetThreads().
    pub Threads: u32,
    /// Must be 0.
    pub Reserved: u32,
    /// The name of the array in a `.h` file. NULL means `obj`.
    pub ArrayName: *const c_char,
    /// Changes to make to what is written, or NULL. Your arrays stay as they are.
    pub Edits: *const CMF_Edits,
    /// A #CMF_Images.
    pub Images: u32,
    /// The number of folders in #ImageFolders.
    pub ImageFolderCount: u32,
    /// Where your image files are. The materials' paths start from the first folder, and an image under
    /// any of them may be copied or embedded. With none, there is only the folder of the written file.
    pub ImageFolders: *const *const c_char,
    /// The pixels in an image that is decoded, if the library was built to. 0 means the default.
    pub MaxPixels: u64,
    /// In a scene, the most joints that move one vertex, from 1 to 8. 0 means 8.
    pub Influences: u64,
    /// When quantising a scene, the farthest that a clip may take a vertex from your pose, in model units. 0 means
    /// 1/2000 of the model's longest side.
    pub ClipError: f64,
    /// A #CMF_BlockFormats. With #Compress the images' levels are compressed too.
    pub GpuImages: u32,
    /// If not 0, images are scaled down until no side has more pixels. It needs the feature `images`.
    pub MaxImageSize: u32,
}

impl CMF_WriteOptions {
    /// The library's options, under the contract of [`crate::arguments`].
    unsafe fn read(&self) -> Result<SaveOptions> {
        let small = |value: u64, name| {
            let value = u8::try_from(value).map_err(|_| Failure::argument(format!("{name} cannot be {value}")));
            value.map(|value| (value != 0).then_some(value))
        };
        let quantization = Quantization {
            position_bits: small(self.PositionBits.into(), "PositionBits")?.unwrap_or(0),
            grid: (self.Grid != 0.0).then_some(self.Grid),
            uv_bits: small(self.UVBits.into(), "UVBits")?.unwrap_or(0),
            normal_bits: small(self.NormalBits.into(), "NormalBits")?.unwrap_or(0),
        };
        if self.Quantize == 0 && (self.Grid != 0.0 || self.PositionBits | self.UVBits | self.NormalBits != 0) {
            return Err(Failure::argument("Grid, PositionBits, UVBits and NormalBits need Quantize"));
        }
        choice(self.Reserved, &[()], "Reserved")?;
        choice(self.Omit, &[(); 16], "Omit")?;
        let keeps = |attribute: CMF_Omit| self.Omit & attribute as u32 == 0;
        Ok(SaveOptions {
            format: choice(self.Format, &FORMATS, "Format")?,
            layout: choice(self.Layout, &LAYOUTS, "Layout")?,
            compress: self.Compress != 0,
            level: small(self.Level.into(), "Level")?,
            quantize: (self.Quantize != 0).then_some(quantization),
            lods: small(self.Lods.into(), "Lods")?.unwrap_or(0),
            influences: small(self.Influences, "Influences")?,
            clip_error: (self.ClipError != 0.0).then_some(self.ClipError),
            attributes: Attributes {
                normals: keeps(CMF_Omit::CMF_OMIT_NORMALS),
                uvs: keeps(CMF_Omit::CMF_OMIT_UVS),
                tangents: keeps(CMF_Omit::CMF_OMIT_TANGENTS),
                colors: keeps(CMF_Omit::CMF_OMIT_COLORS),
            },
            // SAFETY: the same contract.
            name: (!self.ArrayName.is_null()).then(|| unsafe { string(self.ArrayName, "ArrayName") }).transpose()?,
            images: choice(self.Images, &IMAGES, "Images")?,
            gpu_images: choice(self.GpuImages, &[None, Some(BlockFormats::Bc)], "GpuImages")?,
            max_image_size: (self.MaxImageSize != 0).then_some(self.MaxImageSize),
            force: self.Force != 0,
            threads: threads(self.Threads),
        })
    }

    /// The folders of a mesh that goes to `output`, under the contract of [`crate::arguments`].
    unsafe fn image_folders(&self, output: &Path) -> Result<Vec<PathBuf>> {
        // SAFETY: the same contract.
        let mut folders = unsafe { paths(self.ImageFolders, self.ImageFolderCount, "ImageFolders") }?;
        folders.extend(output.parent().filter(|_| self.ImageFolderCount == 0).map(PathBuf::from));
        folders.iter_mut().filter(|folder| folder.as_os_str().is_empty()).for_each(|folder| folder.push("."));
        Ok(folders)
    }
}

/// Writes a model from your arrays. If that fails, a file that was there stays as it was.
///
/// @param Path The file to write.
/// @param Mesh The model. Its arrays are only read, and only during the call.
/// @param Options NULL for the defaults.
/// @param OutWritten Receives what was written. It may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_Write(
    Path: *const c_char,
    Mesh: *const CMF_Mesh,
    Options: *const CMF_WriteOptions,
    OutWritten: *mut CMF_Written,
) -> CMF_Status {
    // SAFETY: the pointers are as documented.
    call(|| unsafe {
        write(Path, Options, OutWritten, |output| output.save_mesh(required_growable(Mesh, "Mesh")?.copy()?))
    })
}

/// A file to write, with the caller's options.
pub(crate) struct Output<'a> {
    path: &'a Path,
    folders: Vec<PathBuf>,
    load: LoadOptions,
    pub(crate) options: SaveOptions,
}

impl Output<'_> {
    pub(crate) fn save_mesh(self, mesh: Mesh) -> Result<Saved> {
        let Self { path, folders, load, options } = self;
        let mesh = mesh.with_image_folders(folders, &load.limits);
        Ok(cmf::save(&cmf::edit(mesh, &load.edits.for_output(options.attributes), load.threads)?, path, &options)?)
    }

    pub(crate) fn save_scene(self, scene: SceneData) -> Result<Saved> {
        Ok(cmf::save_scene_with_folders(scene, self.folders, self.path, &self.load, &self.options)?)
    }
}

/// Lets `save` write to `target`, and reports what it wrote, under the contract of [`crate::arguments`].
pub(crate) unsafe fn write(
    target: *const c_char,
    given: *const CMF_WriteOptions,
    out: *mut CMF_Written,
    save: impl FnOnce(Output) -> Result<Saved>,
) -> Result<()> {
    // SAFETY: the same contract.
    unsafe {
        let (path, given) = (path(target, "Path")?, growable(given, "Options")?);
        let (options, edits) = (given.read()?, edits(given.Edits)?);
        let report_size = (!out.is_null()).then(|| struct_size(out, "OutWritten")).transpose()?;
        let limits = Limits { pixels: limit(given.MaxPixels, Limits::default().pixels), ..Limits::default() };
        let load = LoadOptions { edits, limits, threads: options.threads, ..LoadOptions::default() };
        let folders = given.image_folders(path)?;
        let saved = with_threads(load.threads, || save(Output { path, folders, load, options }))?;
        if let Some(size) = report_size {
            let written = CMF_Written::new(size, &saved);
            ptr::copy((&raw const written).cast::<u8>(), out.cast(), size.min(size_of_val(&written)));
        }
    }
    Ok(())
}
