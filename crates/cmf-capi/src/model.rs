//! Asking an open model for what it holds.

use std::ffi::c_void;
use std::ptr;

use cmf::View;
use cmf_runtime::base::memory::zeroed;

use crate::arguments::item;
use crate::buffers::{decode, give_buffers};
use crate::call::{CMF_Status, Failure, Result, answer};
use crate::description::{CMF_Attribute, CMF_Info, CMF_Level, CMF_Part, Described, find_attribute};
use crate::full_material::CMF_FullMaterial;
use crate::image::CMF_Image;
use crate::material::CMF_Material;
use crate::open::CMF_Model;

/// The model's sizes and bounds, or NULL if @p Model is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetInfo(Model: Option<&CMF_Model>) -> *const CMF_Info {
    lend(Model, |model| Ok(&model.info))
}

/// The attribute with a #CMF_Semantic, or NULL if the model has none.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetAttribute(Model: Option<&CMF_Model>, Semantic: u32) -> *const CMF_Attribute {
    answer(ptr::null(), || Ok(find_attribute(&required(Model)?.described.attributes, Semantic)))
}

/// A part, counted from 0, or NULL if there is no such part.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetPart(Model: Option<&CMF_Model>, Part: u32) -> *const CMF_Part {
    lend(Model, |model| item(&model.parts, Part, "part", "model"))
}

/// The basics of a material, counted from 0, or NULL if there is no such material.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetMaterial(Model: Option<&CMF_Model>, Material: u32) -> *const CMF_Material {
    lend(Model, |model| item(&model.materials, Material, "material", "model"))
}

/// All of a material, counted from 0, or NULL if there is no such material.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetFullMaterial(Model: Option<&CMF_Model>, Material: u32) -> *const CMF_FullMaterial {
    lend(Model, |model| item(&model.full_materials, Material, "material", "model"))
}

/// An image inside the model, counted from 0, or NULL if there is no such image. It is not copied or decoded.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetImage(Model: Option<&CMF_Model>, Image: u32) -> *const CMF_Image {
    lend(Model, |model| item(&model.images, Image, "image", "model"))
}

/// A level of detail, from 0 for the full model to the coarsest, or NULL if there is no such level.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetLevel(Model: Option<&CMF_Model>, Level: u32) -> *const CMF_Level {
    lend(Model, |model| item(&model.levels, Level, "level", "model"))
}

fn lend<T>(model: Option<&CMF_Model>, find: impl FnOnce(&Described) -> Result<&T>) -> *const T {
    answer(ptr::null(), || find(&required(model)?.described).map(ptr::from_ref))
}

fn required(model: Option<&CMF_Model>) -> Result<&CMF_Model> {
    model.ok_or_else(|| Failure::null("Model"))
}

/// Gives the buffers, ready for a GPU. Stored ones are not copied. Packed ones are decoded, on the
/// first call, into memory that the model owns.
///
/// @param Model The model.
/// @param OutVertices Receives CMF_Info::VertexBytes of vertices, or NULL on failure.
/// @param OutIndices Receives CMF_Info::IndexBytes of indices, or NULL on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_GetBuffers(
    Model: Option<&CMF_Model>,
    OutVertices: *mut *const c_void,
    OutIndices: *mut *const c_void,
) -> CMF_Status {
    // SAFETY: the pointers are as documented.
    unsafe { give_buffers(OutVertices, OutIndices, || required(Model)?.buffers()) }
}

impl CMF_Model {
    fn view(&self) -> &View<'_> {
        self.viewed.borrow_dependent()
    }

    fn buffers(&self) -> Result<[&[u8]; 2]> {
        let (view, info) = (self.view(), &self.described.info);
        // A file from release 0.1 may lack the padding, and is then copied as a packed one is decoded.
        let indices = view.indices().filter(|indices| indices.len() >= info.IndexBytes);
        if let Some(stored) = view.vertices().zip(indices) {
            return Ok(stored.into());
        }
        let unpacked = self.unpacked.get(|| {
            let (mut vertices, mut indices) = (zeroed(info.VertexBytes)?, zeroed(info.IndexBytes)?);
            view.decode(&mut vertices, &mut indices)?;
            Ok([vertices, indices])
        })?;
        Ok(unpacked.each_ref().map(Vec::as_slice))
    }
}

/// Fills your own buffers with what CMF_GetBuffers() would give.
///
/// @param Model The model.
/// @param Vertices Receives the vertices.
/// @param VertexBytes Its size, at least CMF_Info::VertexBytes.
/// @param Indices Receives the indices.
/// @param IndexBytes Its size, at least CMF_Info::IndexBytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_Decode(
    Model: Option<&CMF_Model>,
    Vertices: *mut c_void,
    VertexBytes: usize,
    Indices: *mut c_void,
    IndexBytes: usize,
) -> CMF_Status {
    let fill = |vertices: &mut _, indices: &mut _| Ok(required(Model)?.view().decode(vertices, indices)?);
    // SAFETY: the pointers are as documented.
    unsafe { decode((Vertices, VertexBytes), (Indices, IndexBytes), fill) }
}

/// As CMF_Decode(), but each attribute is plain floats that need no scale or bias: three for a
/// position or normal, two for a UV, four for a tangent or colour.
///
/// @param Model The model.
/// @param Vertices Receives the vertices. See CMF_Info::FloatStride and CMF_Attribute::FloatOffset.
/// @param VertexBytes Its size, at least CMF_Info::FloatVertexBytes.
/// @param Indices Receives the indices.
/// @param IndexBytes Its size, at least CMF_Info::IndexBytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_DecodeFloats(
    Model: Option<&CMF_Model>,
    Vertices: *mut c_void,
    VertexBytes: usize,
    Indices: *mut c_void,
    IndexBytes: usize,
) -> CMF_Status {
    let fill = |vertices: &mut _, indices: &mut _| Ok(required(Model)?.view().decode_floats(vertices, indices)?);
    // SAFETY: the pointers are as documented.
    unsafe { decode((Vertices, VertexBytes), (Indices, IndexBytes), fill) }
}
