//! A scene's vertices and indices.

use std::ffi::c_void;

use cmf_runtime::base::memory::zeroed;

use super::open::{CMF_Scene, required};
use crate::arguments::number;
use crate::buffers::{decode, give_buffers};
use crate::call::{CMF_Status, Result};

impl CMF_Scene {
    pub(super) fn buffers(&self) -> Result<[&[u8]; 2]> {
        let scene = self.view();
        if let Some(stored) = scene.vertices().zip(scene.indices()) {
            return Ok(stored.into());
        }
        let unpacked = self.unpacked.get(|| {
            let (mut vertices, mut indices) = (zeroed(scene.vertex_bytes())?, zeroed(scene.index_bytes())?);
            scene.decode(&mut vertices, &mut indices)?;
            Ok([vertices, indices])
        })?;
        Ok(unpacked.each_ref().map(Vec::as_slice))
    }
}

/// The scene and the number of one of its geometries.
fn geometry(scene: Option<&CMF_Scene>, geometry: u32) -> Result<(&cmf::Scene<'_>, usize)> {
    let scene = required(scene)?.view();
    Ok((scene, number(geometry, scene.geometries().len(), "geometry", "scene")?))
}

/// Gives the two buffers of all geometries, ready for a GPU. Stored ones are not copied. Packed ones are decoded, on
/// the first call, into memory that the scene owns.
///
/// @param Scene The scene.
/// @param OutVertices Receives CMF_SceneInfo::VertexBytes of vertices, or NULL on failure.
/// @param OutIndices Receives CMF_SceneInfo::IndexBytes of indices, or NULL on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_GetSceneBuffers(
    Scene: Option<&CMF_Scene>,
    OutVertices: *mut *const c_void,
    OutIndices: *mut *const c_void,
) -> CMF_Status {
    // SAFETY: the pointers are as documented.
    unsafe { give_buffers(OutVertices, OutIndices, || required(Scene)?.buffers()) }
}

/// Fills your own buffers with what CMF_GetSceneBuffers() would give.
///
/// @param Scene The scene.
/// @param Vertices Receives the vertices.
/// @param VertexBytes Its size, at least CMF_SceneInfo::VertexBytes.
/// @param Indices Receives the indices.
/// @param IndexBytes Its size, at least CMF_SceneInfo::IndexBytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_DecodeScene(
    Scene: Option<&CMF_Scene>,
    Vertices: *mut c_void,
    VertexBytes: usize,
    Indices: *mut c_void,
    IndexBytes: usize,
) -> CMF_Status {
    let fill = |vertices: &mut _, indices: &mut _| Ok(required(Scene)?.view().decode(vertices, indices)?);
    // SAFETY: the pointers are as documented.
    unsafe { decode((Vertices, VertexBytes), (Indices, IndexBytes), fill) }
}

/// Decodes one geometry to the start of your own buffers.
///
/// @param Scene The scene.
/// @param Geometry The geometry.
/// @param Vertices Receives its vertices.
/// @param VertexBytes Its size, at least CMF_Geometry::VertexBytes.
/// @param Indices Receives its indices.
/// @param IndexBytes Its size, at least CMF_Geometry::IndexBytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_DecodeGeometry(
    Scene: Option<&CMF_Scene>,
    Geometry: u32,
    Vertices: *mut c_void,
    VertexBytes: usize,
    Indices: *mut c_void,
    IndexBytes: usize,
) -> CMF_Status {
    let fill = |vertices: &mut _, indices: &mut _| {
        let (scene, geometry) = geometry(Scene, Geometry)?;
        Ok(scene.decode_geometry(geometry, vertices, indices)?)
    };
    // SAFETY: the pointers are as documented.
    unsafe { decode((Vertices, VertexBytes), (Indices, IndexBytes), fill) }
}

/// As CMF_DecodeGeometry(), with plain floats as from CMF_DecodeFloats(). Joints and weights are four each.
///
/// @param Scene The scene.
/// @param Geometry The geometry.
/// @param Vertices Receives its vertices. See CMF_Geometry::FloatStride and CMF_Attribute::FloatOffset.
/// @param VertexBytes Its size, at least CMF_Geometry::FloatVertexBytes.
/// @param Indices Receives its indices.
/// @param IndexBytes Its size, at least CMF_Geometry::IndexBytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_DecodeGeometryFloats(
    Scene: Option<&CMF_Scene>,
    Geometry: u32,
    Vertices: *mut c_void,
    VertexBytes: usize,
    Indices: *mut c_void,
    IndexBytes: usize,
) -> CMF_Status {
    let fill = |vertices: &mut _, indices: &mut _| {
        let (scene, geometry) = geometry(Scene, Geometry)?;
        Ok(scene.decode_floats(geometry, vertices, indices)?)
    };
    // SAFETY: the pointers are as documented.
    unsafe { decode((Vertices, VertexBytes), (Indices, IndexBytes), fill) }
}
