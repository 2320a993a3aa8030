//! A mesh from the caller's arrays. What is unsafe here has the contract of [`crate::arguments`].

use std::ffi::c_char;
use std::sync::Arc;

use bytemuck::Zeroable;
use cmf::{Attribute, Material, Mesh, Part};
use cmf_runtime::base::memory::push;
use cmf_runtime::base::parallel::tabulate;

use crate::arguments::{array, string};
use crate::call::{Failure, Result, each};
use crate::full_material::{CMF_FullMaterial, read_materials};
use crate::image::GivenImages;
use crate::material::CMF_Material;

/// The values of one attribute, and how the corners of triangles map to them.
#[repr(C)]
#[derive(Zeroable)]
pub struct CMF_Array {
    /// The values, or NULL if the mesh lacks this attribute.
    pub Values: *const f32,
    /// An index into the values for each corner, or NULL if each corner has its own value.
    /// Attributes that are indexed alike should share one pointer: that is faster.
    pub Indices: *const u32,
    /// The number of values, not of floats. Without indices, three times the triangles.
    pub Count: u32,
    /// The bytes from one value to the next, or 0 if there are no gaps.
    pub Stride: u32,
}

/// The triangles of one object that have one material, for writing.
#[repr(C)]
pub struct CMF_MeshPart {
    /// Its name. NULL stands for "".
    pub Name: *const c_char,
    /// An index into CMF_Mesh::Materials, or -1 for none.
    pub Material: i32,
    /// How many triangles it has, following those of the part before. Not read if
    /// CMF_Mesh::TriangleParts is set. A part with no triangles is dropped.
    pub TriangleCount: u32,
}

/// A model in your own arrays. Corners `3t`, `3t + 1` and `3t + 2` make triangle `t`.
///
/// It is right-handed, its front faces wind counter-clockwise, and V points up.
#[repr(C)]
#[derive(Zeroable)]
pub struct CMF_Mesh {
    /// `sizeof(CMF_Mesh)`.
    pub StructSize: u32,
    /// The number of triangles, at least 1.
    pub TriangleCount: u32,
    /// Three finite floats each. The only attribute that is required.
    pub Positions: CMF_Array,
    /// Three floats each. Those that are missing or not a number are made.
    pub Normals: CMF_Array,
    /// Four floats each. The last is the sign in `bitangent = sign * cross(normal, tangent)`.
    pub Tangents: CMF_Array,
    /// Two floats each.
    pub UVs: CMF_Array,
    /// Two floats each.
    pub SecondUVs: CMF_Array,
    /// Four floats each: linear red, green and blue, and alpha.
    pub Colors: CMF_Array,
    /// The parts. With none, the mesh is one unnamed part.
    pub Parts: *const CMF_MeshPart,
    /// An index into #Parts for each triangle, or NULL if the parts follow one another.
    pub TriangleParts: *const u32,
    /// The materials that the parts use.
    pub Materials: *const CMF_Material,
    /// The number of parts.
    pub PartCount: u32,
    /// The number of materials.
    pub MaterialCount: u32,
    /// A pointer to each of the #MaterialCount materials, in place of #Materials, or NULL.
    pub FullMaterials: *const *const CMF_FullMaterial,
}

impl CMF_Mesh {
    /// The mesh borrows the bytes of the caller's images.
    pub(crate) unsafe fn copy(&self) -> Result<Mesh> {
        let mut images = GivenImages::default();
        // SAFETY: the same contract.
        let (mesh, materials, parts) = unsafe { (self.triangles()?, self.materials(&mut images)?, self.parts()?) };
        Ok(mesh.with_parts(parts, materials)?.with_images(images.all))
    }

    /// Its attributes, in one part.
    pub(crate) unsafe fn triangles(&self) -> Result<Mesh> {
        let mut arrays = Arrays { corners: (self.TriangleCount as usize).saturating_mul(3), lists: Vec::new() };
        // SAFETY: the same contract.
        unsafe {
            let positions = arrays.attribute(&self.Positions, "Positions")?;
            let mut mesh = Mesh::new(positions.ok_or_else(|| Failure::null("Positions.Values"))?)?;
            mesh = arrays.attribute(&self.Normals, "Normals")?.into_iter().try_fold(mesh, Mesh::with_normals)?;
            mesh = arrays.attribute(&self.Tangents, "Tangents")?.into_iter().try_fold(mesh, Mesh::with_tangents)?;
            mesh = arrays.attribute(&self.UVs, "UVs")?.into_iter().try_fold(mesh, Mesh::with_uvs)?;
            mesh = arrays.attribute(&self.SecondUVs, "SecondUVs")?.into_iter().try_fold(mesh, Mesh::with_second_uvs)?;
            Ok(arrays.attribute(&self.Colors, "Colors")?.into_iter().try_fold(mesh, Mesh::with_colors)?)
        }
    }

    unsafe fn materials(&self, images: &mut GivenImages) -> Result<Vec<Material>> {
        // SAFETY: the same contract.
        unsafe {
            match self.FullMaterials.is_null() {
                true => each(array(self.Materials, self.MaterialCount as usize, "Materials")?, |basic| basic.read()),
                false => read_materials(self.FullMaterials, self.MaterialCount, "FullMaterials", images),
            }
        }
    }

    pub(crate) unsafe fn parts(&self) -> Result<Vec<Part>> {
        let (mut parts, mut first, triangles) = (Vec::new(), 0usize, self.TriangleCount as usize);
        // SAFETY: the same contract.
        for part in unsafe { array(self.Parts, self.PartCount as usize, "Parts") }? {
            // SAFETY: the same contract.
            let name = unsafe { string(part.Name, "a part's name") }?;
            let mut ranges = Vec::new();
            if self.TriangleParts.is_null() {
                let end = first.saturating_add(part.TriangleCount as usize);
                push(&mut ranges, std::mem::replace(&mut first, end)..end)?;
            }
            push(&mut parts, Part { name, material: part.Material.try_into().ok(), ranges })?;
        }
        if self.TriangleParts.is_null() {
            return Ok(if parts.is_empty() { vec![Part::new("", None, 0..triangles)] } else { parts });
        }
        // SAFETY: the same contract.
        for run in unsafe { array(self.TriangleParts, triangles, "TriangleParts") }?.chunk_by(u32::eq) {
            let missing = || format!("triangle {first} is in part {}, but there are {}", run[0], self.PartCount);
            let part = parts.get_mut(run[0] as usize).ok_or_else(|| Failure::argument(missing()))?;
            push(&mut part.ranges, first..first + run.len())?;
            first += run.len();
        }
        Ok(parts)
    }
}

/// Makes attributes, and lets those with the same index pointer share one list.
struct Arrays {
    corners: usize,
    lists: Vec<(*const u32, Arc<Vec<u32>>)>,
}

impl Arrays {
    unsafe fn attribute<const N: usize>(
        &mut self,
        source: &CMF_Array,
        name: &str,
    ) -> Result<Option<Attribute<[f32; N]>>> {
        if source.Values.is_null() {
            return Ok(None);
        }
        // SAFETY: the same contract.
        let values = unsafe { source.values(name) }?;
        if source.Indices.is_null() {
            if values.len() != self.corners {
                let (count, corners) = (values.len(), self.corners);
                return Err(Failure::argument(format!(
                    "{name} has {count} values and no indices for {corners} corners"
                )));
            }
            return Ok(Some(Attribute::per_corner(values)));
        }
        let indices = match self.lists.iter().find(|(pointer, _)| *pointer == source.Indices) {
            Some((_, list)) => list.clone(),
            None => {
                // SAFETY: the same contract.
                let list = unsafe { array(source.Indices, self.corners, name) }?;
                Arc::new(tabulate(list.len(), |corner| list[corner])?)
            }
        };
        self.lists.push((source.Indices, indices.clone()));
        Ok(Some(Attribute::indexed(values, indices).map_err(|error| error.in_file(name))?))
    }
}

impl CMF_Array {
    /// A copy of the values, without the gaps.
    unsafe fn values<const N: usize>(&self, name: &str) -> Result<Vec<[f32; N]>> {
        let (count, stride) = (self.Count as usize, self.Stride as usize);
        if stride == 0 || stride == size_of::<[f32; N]>() {
            // SAFETY: the same contract.
            let values: &[[f32; N]] = unsafe { array(self.Values.cast(), count, name) }?;
            return Ok(tabulate(count, |index| values[index])?);
        }
        if !stride.is_multiple_of(4) || stride < size_of::<[f32; N]>() {
            return Err(Failure::argument(format!("{name}.Stride is {stride}, not a multiple of 4 from {} up", 4 * N)));
        }
        let span = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride / 4).saturating_add(N));
        // SAFETY: the same contract. The gaps are never read.
        let floats = unsafe { array(self.Values, span, name) }?;
        let value = |index| std::array::from_fn(|component| floats[index * (stride / 4) + component]);
        Ok(tabulate(count, value)?)
    }
}
