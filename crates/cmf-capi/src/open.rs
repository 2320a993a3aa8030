//! Opening and closing a model.

use std::ffi::{c_char, c_void};
use std::ptr;

use bytemuck::Zeroable;
use cmf::{Limits, LoadOptions, Source, View, Viewable};

use crate::arguments::{array, check_array, choice, growable, path};
use crate::call::{CMF_Status, Result, call, threads};
use crate::description::Described;
use crate::lazy::Lazy;
use crate::options::{CMF_Edits, FORMATS, edits, limit};

/// An open model: one interleaved vertex buffer, one index buffer, and what describes them.
///
/// Many threads may use it at once. Every pointer that it gives lasts until CMF_Close(), and the
/// structs behind them may grow at their end in later versions.
pub struct CMF_Model {
    pub(crate) described: Described,
    pub(crate) viewed: Viewed,
    /// The vertices and indices of a packed model.
    pub(crate) unpacked: Lazy<[Vec<u8>; 2]>,
}

self_cell::self_cell! {
    /// A view with its memory. A file in memory is the caller's, who keeps it until CMF_Close().
    pub(crate) struct Viewed {
        owner: Viewable<'static>,
        #[covariant]
        dependent: View,
    }
}

impl CMF_Model {
    fn new(source: Source<'static>, options: &LoadOptions, given: &CMF_OpenOptions) -> Result<Self> {
        let memory = Viewable::load(source, options)?;
        let (format, layout) = (memory.format, memory.layout);
        let viewed = Viewed::try_new(memory, |memory| memory.view())?;
        Ok(Self {
            described: Described::new(viewed.borrow_dependent(), format, layout, given.PadIndices != 0)?,
            viewed,
            unpacked: Lazy::new(),
        })
    }
}

/// How to open a model. A file past a limit is refused before the work starts. The default limits
/// are far above real models, so lower them for files from strangers.
#[repr(C)]
#[derive(Zeroable)]
pub struct CMF_OpenOptions {
    /// `sizeof(CMF_OpenOptions)`.
    pub StructSize: u32,
    /// The #CMF_Format of a file that has no magic. By default its extension tells.
    pub Format: u32,
    /// The most threads to use, when decoding too. 0 leaves it to CMF_SetThreads().
    pub Threads: u32,
    /// The depth of a scene's tree of nodes. 0 means the default.
    pub MaxNesting: u32,
    /// The triangles in a model. 0 means the default.
    pub MaxTriangles: u64,
    /// The bytes that compressed data may expand to. 0 means the default.
    pub MaxDecompressedBytes: u64,
    /// The placed copies of meshes in a scene. 0 means the default.
    pub MaxInstances: u64,
    /// A folder in which an imported model's side files may lie, besides its own, or NULL.
    pub AssetRoot: *const c_char,
    /// Changes to make, or NULL. An edited model has float vertices and one level of detail.
    pub Edits: *const CMF_Edits,
    /// The pixels in an image that is decoded, if the library was built to. 0 means the default.
    pub MaxPixels: u64,
    /// If not 0, the index buffer is padded with zeros to a multiple of 4 bytes, as WebGPU needs, and
    /// CMF_Info::IndexBytes counts them. A stored file that lacks them is copied by CMF_GetBuffers().
    pub PadIndices: u32,
    /// If not 0, the meshes of CMF_ReadParts() have CMF_Mesh::FullMaterials.
    pub FullMaterials: u32,
}

impl CMF_OpenOptions {
    /// The library's options, under the contract of [`crate::arguments`].
    pub(crate) unsafe fn read(&self) -> Result<LoadOptions> {
        let default = Limits::default();
        // SAFETY: the same contract.
        let (asset_root, edits) = unsafe {
            ((!self.AssetRoot.is_null()).then(|| path(self.AssetRoot, "AssetRoot")).transpose()?, edits(self.Edits)?)
        };
        Ok(LoadOptions {
            format: choice(self.Format, &FORMATS, "Format")?,
            asset_root: asset_root.map(Into::into),
            edits,
            limits: Limits {
                triangles: limit(self.MaxTriangles, default.triangles),
                decompressed_bytes: limit(self.MaxDecompressedBytes, default.decompressed_bytes),
                nesting: limit(self.MaxNesting.into(), default.nesting.into()) as u32,
                instances: limit(self.MaxInstances, default.instances),
                pixels: limit(self.MaxPixels, default.pixels),
            },
            threads: threads(self.Threads),
            ..LoadOptions::default()
        })
    }
}

/// Opens and validates a model. A version 2 file gives its buffers as they are, and any other
/// format is welded into float vertices. A scene is baked into one mesh.
///
/// @param Path The file to read. It is not kept open.
/// @param Options NULL for the defaults.
/// @param OutModel Receives the model, or NULL on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_Open(
    Path: *const c_char,
    Options: *const CMF_OpenOptions,
    OutModel: *mut *mut CMF_Model,
) -> CMF_Status {
    // SAFETY: the pointers are as documented, and a model does not keep its path.
    call(|| unsafe {
        open(Options, OutModel, "OutModel", |options, given| {
            CMF_Model::new(Source::Path(path(Path, "Path")?), options, given)
        })
    })
}

/// Opens a model in memory, as CMF_Open() does. Version 2 is not copied.
///
/// @param Data The bytes of a file, which must stay unchanged until CMF_Close(). Stored buffers lie
///     at multiples of 16 bytes from here.
/// @param Size The number of bytes.
/// @param Options NULL for the defaults. `.bob` and `.ibo` have no magic, so they need a format.
/// @param OutModel Receives the model, or NULL on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_OpenMemory(
    Data: *const c_void,
    Size: usize,
    Options: *const CMF_OpenOptions,
    OutModel: *mut *mut CMF_Model,
) -> CMF_Status {
    // SAFETY: the pointers are as documented, so the bytes outlive the model.
    call(|| unsafe {
        open(Options, OutModel, "OutModel", |options, given| {
            CMF_Model::new(Source::Bytes(array(Data.cast(), Size, "Data")?), options, given)
        })
    })
}

/// Releases a model and all that it gave. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_Close(Model: *mut CMF_Model) {
    // SAFETY: it came from `open`, and the caller is done with it.
    unsafe { close(Model) }
}

/// Gives the caller what `make` does with the options, or NULL, under the contract of [`crate::arguments`].
pub(crate) unsafe fn open<T>(
    options: *const CMF_OpenOptions,
    out: *mut *mut T,
    name: &str,
    make: impl FnOnce(&LoadOptions, &CMF_OpenOptions) -> Result<T>,
) -> Result<()> {
    check_array(out, 1, name)?;
    // SAFETY: the same contract.
    unsafe {
        out.write(ptr::null_mut());
        let given = growable(options, "Options")?;
        out.write(Box::into_raw(Box::new(make(&given.read()?, &given)?)));
    }
    Ok(())
}

/// Releases what [`open`] gave, which nothing may use again.
pub(crate) unsafe fn close<T>(opened: *mut T) {
    if !opened.is_null() {
        // SAFETY: it came from a box.
        drop(unsafe { Box::from_raw(opened) });
    }
}
