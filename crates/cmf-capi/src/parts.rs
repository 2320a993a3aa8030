//! Reading a model for a program that edits it.

use std::ffi::{c_char, c_void};
use std::mem::offset_of;
use std::ptr;

use bytemuck::Zeroable;
use cmf::{Attribute, Mesh};

use crate::arguments::{growable, path};
use crate::call::{CMF_Status, Failure, Result, call};
use crate::full_material::CMF_FullMaterial;
use crate::image::{CMF_Image, lend_images};
use crate::lender::Lender;
use crate::material::CMF_Material;
use crate::mesh::{CMF_Array, CMF_Mesh, CMF_MeshPart};
use crate::open::CMF_OpenOptions;

/// Receives a part from CMF_ReadParts(). The mesh lasts until it returns. It must not throw.
pub type CMF_PartCallback = Option<unsafe extern "C" fn(Part: *const CMF_Mesh, User: *mut c_void)>;

/// Reads a model for editing: each part as a connected mesh of floats, which CMF_Write() takes too.
///
/// A mesh has one part and at most one material. Its triangles share a position wherever they meet,
/// across seams as well, except that no triangle uses a position twice and no two use the same
/// three. Every attribute has indices: those of the positions if it has one value at each.
///
/// What a version 2 file records of its axes and of V is undone, so the parts are right-handed with V
/// up. Here CMF_Edits::LeftHanded and CMF_Edits::FlipV describe a file that does not record them.
///
/// @param Path The file to read. It is validated whole before the first part is given.
/// @param Options NULL for the defaults.
/// @param Callback Called on this thread for each part in turn.
/// @param User Passed to the callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_ReadParts(
    Path: *const c_char,
    Options: *const CMF_OpenOptions,
    Callback: CMF_PartCallback,
    User: *mut c_void,
) -> CMF_Status {
    call(|| {
        // SAFETY: the pointers are as documented.
        let (path, given) = unsafe { (path(Path, "Path")?, growable(Options, "Options")?) };
        // SAFETY: as above.
        let mut options = unsafe { given.read() }?;
        options.edits.restore = true;
        let callback = Callback.ok_or_else(|| Failure::null("Callback"))?;
        let mesh = cmf::load(path, &options)?.mesh;
        let mut lender = Lender::default();
        let images = (given.FullMaterials != 0).then(|| lend_images(mesh.images(), &mut lender)).transpose()?;
        (0..mesh.parts().len()).try_for_each(|part| {
            let part = cmf::connected(&mesh, part, options.threads)?;
            // SAFETY: the callback is as documented.
            lend(&part, images.as_deref(), |lent| unsafe { callback(lent, User) })
        })
    })
}

/// Shows a mesh of one part to `borrower` as C sees it. Its material is also in full if it has `images` to point into.
fn lend(mesh: &Mesh, images: Option<&[CMF_Image]>, borrower: impl FnOnce(&CMF_Mesh)) -> Result<()> {
    let (mut lender, source) = (Lender::default(), mesh.materials().first());
    let material = source.map(|source| CMF_Material::new(source, &mut lender)).transpose()?;
    let full =
        source.zip(images).map(|(source, images)| CMF_FullMaterial::new(source, images, &mut lender)).transpose()?;
    let full = full.as_ref().map(ptr::from_ref);
    // A program may copy the struct and write the copy, so its size is never more than the program knows.
    let size = if images.is_some() { size_of::<CMF_Mesh>() } else { offset_of!(CMF_Mesh, FullMaterials) };
    let part = CMF_MeshPart {
        Name: lender.text(&mesh.parts()[0].name)?,
        Material: if material.is_some() { 0 } else { -1 },
        TriangleCount: mesh.triangle_count() as u32,
    };
    borrower(&CMF_Mesh {
        StructSize: size as u32,
        TriangleCount: part.TriangleCount,
        Positions: array(Some(mesh.positions())),
        Normals: array(mesh.normals()),
        Tangents: array(mesh.tangents()),
        UVs: array(mesh.uvs()),
        SecondUVs: array(mesh.second_uvs()),
        Colors: array(mesh.colors()),
        Parts: &part,
        TriangleParts: ptr::null(),
        Materials: material.as_ref().map_or(ptr::null(), ptr::from_ref),
        PartCount: 1,
        MaterialCount: material.is_some().into(),
        FullMaterials: full.as_ref().map_or(ptr::null(), ptr::from_ref),
    });
    Ok(())
}

fn array<const N: usize>(attribute: Option<&Attribute<[f32; N]>>) -> CMF_Array {
    attribute.map_or_else(CMF_Array::zeroed, |attribute| CMF_Array {
        Values: attribute.values().as_ptr().cast(),
        Indices: attribute.indices().map_or(ptr::null(), <[u32]>::as_ptr),
        Count: attribute.values().len() as u32,
        Stride: 0,
    })
}
