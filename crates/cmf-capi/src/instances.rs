//! Writing placed copies of the caller's meshes.

use std::collections::HashMap;
use std::ffi::c_char;

use cmf::{Instance, Layout, Limits, Saved, arrange, combine};
use cmf_runtime::base::memory::push;

use crate::arguments::{array, required_growable, text};
use crate::call::{CMF_Status, Failure, Result, call};
use crate::mesh::CMF_Mesh;
use crate::write::{CMF_WriteOptions, Output, write};
use crate::written::CMF_Written;

/// A copy of a mesh, somewhere in a scene.
#[repr(C)]
pub struct CMF_Instance {
    /// The mesh. Copies should share one pointer: that is faster.
    pub Mesh: *const CMF_Mesh,
    /// The name of its parts in the file, in place of the mesh's own names. NULL stands for "".
    pub Name: *const c_char,
    /// An affine matrix, column after column: the translation is elements 12 to 14.
    pub Transform: [f32; 16],
}

/// Writes a scene as one model, as CMF_Write() does.
///
/// Transforms are applied before any edits, and a mirrored copy still faces out. The model has a
/// part for each name and material, and equal materials become one. A mesh that lacks an attribute
/// of another gets white colours, or zeros.
///
/// With `CMF_LAYOUT_V3` nothing is baked: each instance is a node, and each mesh is stored once.
///
/// @param Path The file to write.
/// @param Instances The scene. It is only read, and only during the call.
/// @param Count The number of instances, at least 1.
/// @param Options NULL for the defaults.
/// @param OutWritten Receives what was written. It may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_WriteInstances(
    Path: *const c_char,
    Instances: *const CMF_Instance,
    Count: u32,
    Options: *const CMF_WriteOptions,
    OutWritten: *mut CMF_Written,
) -> CMF_Status {
    // SAFETY: the pointers are as documented.
    call(|| unsafe {
        write(Path, Options, OutWritten, |output| save(array(Instances, Count as usize, "Instances")?, output))
    })
}

/// Has the contract of [`crate::arguments`].
unsafe fn save(given: &[CMF_Instance], output: Output) -> Result<Saved> {
    let (mut meshes, mut instances) = (HashMap::new(), Vec::new());
    for instance in given {
        if !meshes.contains_key(&instance.Mesh) {
            // SAFETY: the same contract.
            let (name, mesh) = unsafe {
                (
                    text(instance.Name, "an instance's name")?,
                    required_growable(instance.Mesh, "Mesh").and_then(|mesh| mesh.copy()),
                )
            };
            let named = |failure: Failure| failure.within(format_args!("\"{}\"", cmf::printable(name)));
            meshes.try_reserve(1).map_err(cmf::Error::from)?;
            meshes.insert(instance.Mesh, mesh.map_err(named)?);
        }
    }
    for instance in given {
        // SAFETY: the same contract.
        let name = unsafe { text(instance.Name, "an instance's name") }?;
        let transform = instance.Transform.map(f64::from);
        push(&mut instances, Instance { mesh: &meshes[&instance.Mesh], name, transform })?;
    }
    let (limits, threads) = (&Limits::default(), output.options.threads);
    // The copies of the meshes are not needed while saving.
    if output.options.layout == Some(Layout::V3) {
        let scene = arrange(&instances, limits, threads)?;
        drop(meshes);
        output.save_scene(scene)
    } else {
        let mesh = combine(&instances, limits, threads)?;
        drop(meshes);
        output.save_mesh(mesh)
    }
}
