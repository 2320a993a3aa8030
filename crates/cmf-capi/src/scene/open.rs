//! Opening and closing a scene.

use std::ffi::{c_char, c_void};

use cmf::{Scene, SceneFile, Source};
use cmf_runtime::Clip;
use cmf_runtime::base::memory::collect;

use super::description::Described;
use super::tree::Tree;
use crate::arguments::{array, number, path};
use crate::call::{CMF_Status, Failure, Result, call};
use crate::lazy::Lazy;
use crate::open::{CMF_OpenOptions, close, open};

/// An open scene: nodes, meshes, skins and clips, with one vertex buffer and one index buffer for all.
///
/// Many threads may use it at once. Every pointer that it gives lasts until CMF_CloseScene(), and the structs
/// behind them may grow at their end in later versions. Things are counted from 0, and a call that is given
/// the number of none fails, or returns NULL.
pub struct CMF_Scene {
    pub(super) described: Described,
    tree: Lazy<Tree>,
    /// The vertices and indices of a packed scene.
    pub(super) unpacked: Lazy<[Vec<u8>; 2]>,
    opened: Opened,
}

struct Playable<'a> {
    scene: Scene<'a>,
    clips: Vec<Lazy<Clip<'a>>>,
}

self_cell::self_cell! {
    /// A scene with its memory. A file in memory is the caller's, who keeps it until CMF_CloseScene().
    struct Opened {
        owner: SceneFile<'static>,
        #[not_covariant]
        dependent: Playable,
    }
}

impl CMF_Scene {
    fn new(source: Source<'static>, options: &cmf::LoadOptions) -> Result<Self> {
        let opened = Opened::try_new(SceneFile::load(source, options)?, |file| {
            let scene = file.scene()?;
            collect((0..scene.clip_count()).map(|_| Lazy::new())).map(|clips| Playable { scene, clips })
        })?;
        let described = opened.with_dependent(|file, own| Described::new(&own.scene, file.format, file.layout))?;
        Ok(Self { described, tree: Lazy::new(), unpacked: Lazy::new(), opened })
    }

    pub(super) fn view(&self) -> &Scene<'_> {
        self.opened.with_dependent(|_, own| &own.scene)
    }

    pub(super) fn tree(&self) -> Result<&Tree> {
        self.tree.get(|| Tree::new(self.view()))
    }

    pub(super) fn clip(&self, clip: u32) -> Result<&Clip<'_>> {
        self.opened.with_dependent(|_, Playable { scene, clips }| {
            let clip = number(clip, clips.len(), "clip", "scene")?;
            clips[clip].get(|| Ok(scene.clip(clip)?))
        })
    }

    /// The number of a node, if there is such a node.
    pub(super) fn node(&self, node: u32) -> Result<usize> {
        number(node, self.view().node_count(), "node", "scene")
    }
}

pub(super) fn required(scene: Option<&CMF_Scene>) -> Result<&CMF_Scene> {
    scene.ok_or_else(|| Failure::null("Scene"))
}

/// Opens and validates a scene. A version 3 file gives its buffers and clips as they are, unless the options edit
/// it. Any other model is converted to a scene with float vertices.
///
/// @param Path The file to read. It is not kept open.
/// @param Options NULL for the defaults.
/// @param OutScene Receives the scene, or NULL on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_OpenScene(
    Path: *const c_char,
    Options: *const CMF_OpenOptions,
    OutScene: *mut *mut CMF_Scene,
) -> CMF_Status {
    // SAFETY: the pointers are as documented, and a scene does not keep its path.
    call(|| unsafe {
        open(Options, OutScene, "OutScene", |options, _| CMF_Scene::new(Source::Path(path(Path, "Path")?), options))
    })
}

/// Opens a scene in memory, as CMF_OpenScene() does. Version 3 is not copied.
///
/// @param Data The bytes of a file, which must stay unchanged until CMF_CloseScene(). They should lie at a multiple
///     of 4, or the tables are copied.
/// @param Size The number of bytes.
/// @param Options NULL for the defaults.
/// @param OutScene Receives the scene, or NULL on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_OpenSceneMemory(
    Data: *const c_void,
    Size: usize,
    Options: *const CMF_OpenOptions,
    OutScene: *mut *mut CMF_Scene,
) -> CMF_Status {
    // SAFETY: the pointers are as documented, so the bytes outlive the scene.
    call(|| unsafe {
        open(Options, OutScene, "OutScene", |options, _| {
            CMF_Scene::new(Source::Bytes(array(Data.cast(), Size, "Data")?), options)
        })
    })
}

/// Releases a scene and all that it gave. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_CloseScene(Scene: *mut CMF_Scene) {
    // SAFETY: it came from `open`, and the caller is done with it.
    unsafe { close(Scene) }
}
