//! Asking an open model for what it holds.

use std::ffi::c_void;
use std::sync::PoisonError;
use std::{ptr, slice};

use cmf::View;
use cmf_runtime::base::memory::zeroed;

use crate::arguments::check_array;
use crate::call::{CMF_Status, Failure, Result, call};
use crate::description::{CMF_Attribute, CMF_Info, CMF_Level, CMF_Part, Described};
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
    lend(Model, |model| {
        let found = model.attributes.get(Semantic as usize).and_then(Option::as_ref);
        Ok(found.map_or(ptr::null(), ptr::from_ref))
    })
}

/// A part, counted from 0, or NULL if there is no such part.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetPart(Model: Option<&CMF_Model>, Part: u32) -> *const CMF_Part {
    lend(Model, |model| item(&model.parts, Part, "part"))
}

/// The basics of a material, counted from 0, or NULL if there is no such material.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetMaterial(Model: Option<&CMF_Model>, Material: u32) -> *const CMF_Material {
    lend(Model, |model| item(&model.materials, Material, "material"))
}

/// All of a material, counted from 0, or NULL if there is no such material.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetFullMaterial(Model: Option<&CMF_Model>, Material: u32) -> *const CMF_FullMaterial {
    lend(Model, |model| item(&model.full_materials, Material, "material"))
}

/// An image inside the model, counted from 0, or NULL if there is no such image. It is not copied or decoded.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetImage(Model: Option<&CMF_Model>, Image: u32) -> *const CMF_Image {
    lend(Model, |model| item(&model.images, Image, "image"))
}

/// A level of detail, from 0 for the full model to the coarsest, or NULL if there is no such level.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetLevel(Model: Option<&CMF_Model>, Level: u32) -> *const CMF_Level {
    lend(Model, |model| item(&model.levels, Level, "level"))
}

fn lend<T>(model: Option<&CMF_Model>, find: impl FnOnce(&Described) -> Result<*const T>) -> *const T {
    let mut found = ptr::null();
    call(|| find(&required(model)?.described).map(|item| found = item));
    found
}

fn item<T>(items: &[T], number: u32, name: &str) -> Result<*const T> {
    let missing = || Failure::argument(format!("there is no {name} {number}: the model has {}", items.len()));
    items.get(number as usize).map(ptr::from_ref).ok_or_else(missing)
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
    let mut buffers = [ptr::null(); 2];
    let status = call(|| {
        check_array(OutVertices, 1, "OutVertices")?;
        check_array(OutIndices, 1, "OutIndices")?;
        required(Model)?.buffers().map(|found| buffers = found)
    });
    for (out, buffer) in [OutVertices, OutIndices].into_iter().zip(buffers).filter(|(out, _)| !out.is_null()) {
        // SAFETY: the pointer is as documented.
        unsafe { out.write(buffer.cast()) };
    }
    status
}

impl CMF_Model {
    fn buffers(&self) -> Result<[*const u8; 2]> {
        let (view, info) = (self.viewed.borrow_dependent(), &self.described.info);
        // A file from release 0.1 may lack the padding, and is then copied as a packed one is decoded.
        let indices = view.indices().filter(|indices| indices.len() >= info.IndexBytes);
        if let Some((vertices, indices)) = view.vertices().zip(indices) {
            return Ok([vertices.as_ptr(), indices.as_ptr()]);
        }
        let mut unpacked = self.unpacked.lock().unwrap_or_else(PoisonError::into_inner);
        let buffers = match &*unpacked {
            Some(buffers) => buffers,
            None => {
                let (mut vertices, mut indices) = (zeroed(info.VertexBytes)?, zeroed(info.IndexBytes)?);
                view.decode(&mut vertices, &mut indices)?;
                unpacked.insert([vertices, indices])
            }
        };
        Ok(buffers.each_ref().map(|buffer| buffer.as_ptr()))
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
    // SAFETY: the pointers are as documented.
    unsafe {
        decode(Model, (Vertices, VertexBytes), (Indices, IndexBytes), |view, vertices, indices| {
            view.decode(vertices, indices)
        })
    }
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
    // SAFETY: the pointers are as documented.
    unsafe {
        decode(Model, (Vertices, VertexBytes), (Indices, IndexBytes), |view, vertices, indices| {
            view.decode_floats(vertices, indices)
        })
    }
}

unsafe fn decode(
    model: Option<&CMF_Model>,
    vertices: (*mut c_void, usize),
    indices: (*mut c_void, usize),
    fill: fn(&View, &mut [u8], &mut [u8]) -> cmf::Result<()>,
) -> CMF_Status {
    let buffer = |(start, len): (*mut c_void, usize), name| {
        // SAFETY: the caller vouches for the memory, and the rest has been checked.
        check_array(start.cast::<u8>(), len, name).map(|()| unsafe { slice::from_raw_parts_mut(start.cast(), len) })
    };
    call(|| {
        Ok(fill(
            required(model)?.viewed.borrow_dependent(),
            buffer(vertices, "Vertices")?,
            buffer(indices, "Indices")?,
        )?)
    })
}
