//! Writing a scene from the caller's own data.

use std::collections::BTreeMap;
use std::ffi::c_char;
use std::sync::Arc;

use bytemuck::Zeroable;
use cmf::scene::{GeometryData, Owner, SceneData};
use cmf::{Deformation, Mesh, deformed_geometry};
use cmf_runtime::base::memory::{collect, push};
use cmf_runtime::base::parallel;

use super::clip::CMF_ClipData;
use super::deform::CMF_Skin;
use super::mesh::CMF_MeshData;
use super::node::CMF_Node;
use super::optics::{CMF_Camera, CMF_Light};
use super::property::{CMF_Property, read_properties};
use crate::arguments::{array, growables, required_growable};
use crate::call::{CMF_Status, Result, call};
use crate::full_material::{CMF_FullMaterial, read_materials};
use crate::image::GivenImages;
use crate::write::{CMF_WriteOptions, write};
use crate::written::CMF_Written;

/// A scene in your own arrays. Any of them may be empty.
///
/// In an array of structs that begin with `StructSize`, here and in those structs, only the first one's is read.
/// It is the stride of all.
#[repr(C)]
#[derive(Zeroable)]
pub struct CMF_SceneData {
    /// `sizeof(CMF_SceneData)`.
    pub StructSize: u32,
    /// The number of nodes.
    pub NodeCount: u32,
    /// The number of meshes.
    pub MeshCount: u32,
    /// The number of materials.
    pub MaterialCount: u32,
    /// The number of cameras.
    pub CameraCount: u32,
    /// The number of lights.
    pub LightCount: u32,
    /// The number of skins.
    pub SkinCount: u32,
    /// The number of clips.
    pub ClipCount: u32,
    /// The nodes, with parents before their children.
    pub Nodes: *const CMF_Node,
    /// What the nodes draw.
    pub Meshes: *const CMF_MeshData,
    /// A pointer to each material.
    pub Materials: *const *const CMF_FullMaterial,
    /// The cameras.
    pub Cameras: *const CMF_Camera,
    /// The lights.
    pub Lights: *const CMF_Light,
    /// The nodes' skins.
    pub Skins: *const CMF_Skin,
    /// The clips.
    pub Clips: *const CMF_ClipData,
    /// The first of the whole scene's properties, or NULL.
    pub Properties: *const CMF_Property,
    /// The same for each material, or NULL if none has any.
    pub MaterialProperties: *const *const CMF_Property,
}

impl CMF_SceneData {
    /// A copy that borrows the bytes of the caller's images, under the contract of [`crate::arguments`].
    unsafe fn read(&self) -> Result<SceneData> {
        let (mut properties, mut images, mut sources) = (BTreeMap::new(), GivenImages::default(), Vec::new());
        // SAFETY: the same contract.
        unsafe {
            let mut keep = |owner, first| {
                let own = read_properties(first);
                own.map(|own| properties.extend((!own.is_empty()).then_some((owner, own))))
            };
            keep(Owner::Scene, self.Properties)?;
            let count = if self.MaterialProperties.is_null() { 0 } else { self.MaterialCount as usize };
            for (number, &first) in array(self.MaterialProperties, count, "MaterialProperties")?.iter().enumerate() {
                keep(Owner::Material(number), first)?;
            }
            Ok(SceneData {
                nodes: growables(self.Nodes, self.NodeCount, "Nodes", |number, node| {
                    keep(Owner::Node(number), node.Properties).and_then(|()| node.read())
                })?,
                meshes: growables(self.Meshes, self.MeshCount, "Meshes", |number, given| {
                    keep(Owner::Mesh(number), given.Properties)?;
                    let (mesh, triangles, deformation) = given.read(number)?;
                    Ok(push(&mut sources, (triangles, deformation)).map(|()| mesh)?)
                })?,
                geometries: geometries(sources)?,
                materials: read_materials(self.Materials, self.MaterialCount, "Materials", &mut images)?,
                images: collect(images.all.into_iter().map(Arc::new))?,
                cameras: growables(self.Cameras, self.CameraCount, "Cameras", |_, camera| camera.read())?,
                lights: growables(self.Lights, self.LightCount, "Lights", |_, light| light.read())?,
                skins: growables(self.Skins, self.SkinCount, "Skins", |_, skin| skin.read())?,
                clips: growables(self.Clips, self.ClipCount, "Clips", |_, clip| clip.read())?,
                properties,
                ..SceneData::default()
            })
        }
    }
}

fn geometries(sources: Vec<(Mesh, Deformation)>) -> cmf::Result<Vec<GeometryData>> {
    let size = |(_, (mesh, _)): &(usize, (Mesh, _))| mesh.corner_count() + 64;
    parallel::map_uneven(sources.into_iter().enumerate(), size, |(number, (mesh, deformation))| {
        let geometry = deformed_geometry(&mesh, &deformation, parallel::limit());
        geometry.map_err(|error| error.within(format_args!("Meshes[{number}]")))
    })
}

/// Writes a scene from your own data, as CMF_Write() does a mesh.
///
/// CMF gets version 3 by default, and a `.glb` keeps the scene too. Any other layout or format gets the scene baked
/// into one mesh, and CMF_Written::Losses says what that lost. Meshes, materials and skins that no node uses are left
/// out and the rest may get other numbers, but nodes keep theirs unless the edits choose among them.
///
/// @param Path The file to write.
/// @param Scene The scene. It is only read, and only during the call.
/// @param Options NULL for the defaults.
/// @param OutWritten Receives what was written. It may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_WriteScene(
    Path: *const c_char,
    Scene: *const CMF_SceneData,
    Options: *const CMF_WriteOptions,
    OutWritten: *mut CMF_Written,
) -> CMF_Status {
    // SAFETY: the pointers are as documented.
    call(|| unsafe {
        write(Path, Options, OutWritten, |output| output.save_scene(required_growable(Scene, "Scene")?.read()?))
    })
}
