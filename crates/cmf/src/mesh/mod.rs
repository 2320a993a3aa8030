//! The mesh that every format reads into and writes from.

mod attribute;
mod buffers;
pub(crate) mod color;
mod draft;
mod part;
pub(crate) mod placement;
mod plain;
mod table;
mod welded;

use std::path::PathBuf;
use std::sync::Arc;

pub use attribute::Attribute;
pub(crate) use attribute::{Indices, Value, is_finite};
pub use cmf_runtime::{Bounds, Material, Textures};
use cmf_runtime::{Conventions, Image};
pub(crate) use draft::{Draft, Polygons, Shading};
pub use part::Part;
pub(crate) use part::{PartList, listed};
pub use plain::PlainVertex;
pub use table::Mesh;
pub(crate) use table::{Row, Table, each_attribute, each_row};
pub(crate) use welded::Welded;

use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::memory;
use crate::base::side_files::Reach;
use crate::gpu::Semantic;

impl Mesh {
    /// A mesh of one unnamed part. It needs at least one triangle.
    pub fn new(positions: Attribute<[f32; 3]>) -> Result<Self> {
        let corners = positions.corner_count();
        if corners == 0 {
            return Err(Error::invalid("the model has no triangles"));
        }
        if !corners.is_multiple_of(3) {
            return Err(Error::invalid(format!("{corners} corners do not make whole triangles")));
        }
        Limits { triangles: u64::MAX, ..Limits::default() }.check_triangles(corners as u64 / 3)?;
        if let Some(index) = positions.first_not_finite() {
            return Err(Error::invalid(format!("position {index} is not a finite number")));
        }
        Ok(Self::bare(positions, vec![Part::new("", None, 0..corners / 3)], Vec::new()))
    }

    /// Sets any attribute. A value that is not a number becomes zero, unless it is a normal.
    pub(crate) fn with<T: Value>(mut self, row: Row<T>, mut attribute: Attribute<T>) -> Result<Self> {
        let (name, has, needs) = (row.semantic.plural(), attribute.corner_count(), self.corner_count());
        if has != needs {
            return Err(Error::invalid(format!("the {name} cover {has} corners, but the mesh has {needs}")));
        }
        if row.semantic != Semantic::Normal {
            attribute.zero_if_not_finite()?;
        }
        *(row.of_mut)(&mut self) = Some(attribute);
        Ok(self)
    }

    /// Sets the normals. One that is not a number counts as missing, and is made when saving.
    pub fn with_normals(self, normals: Attribute<[f32; 3]>) -> Result<Self> {
        self.with(Table::normals(), normals)
    }

    /// Sets the tangents. The fourth value is the sign, +1 or -1, in
    /// `bitangent = sign * cross(normal, tangent)`.
    pub fn with_tangents(self, tangents: Attribute<[f32; 4]>) -> Result<Self> {
        self.with(Table::tangents(), tangents)
    }

    /// Sets the first UV set. One that is not a number becomes (0, 0).
    pub fn with_uvs(self, uvs: Attribute<[f32; 2]>) -> Result<Self> {
        self.with(Table::uvs(), uvs)
    }

    /// Sets the second UV set, as used for light maps.
    pub fn with_second_uvs(self, uvs: Attribute<[f32; 2]>) -> Result<Self> {
        self.with(Table::second_uvs(), uvs)
    }

    /// Sets the colours: linear red, green and blue, and alpha.
    pub fn with_colors(self, colors: Attribute<[f32; 4]>) -> Result<Self> {
        self.with(Table::colors(), colors)
    }

    /// Sets the parts and the materials that they use. Each triangle must be in exactly one part.
    /// Parts with no triangles are dropped.
    pub fn with_parts(self, parts: Vec<Part>, materials: Vec<Material>) -> Result<Self> {
        let mut mesh = Self { parts, materials, ..self };
        mesh.check_parts().map(|()| mesh)
    }

    /// Sets the images inside the model, which [`ImageUse::embedded`](crate::ImageUse::embedded) counts into.
    pub fn with_images(self, images: Vec<Image<'static>>) -> Self {
        Self { images: images.into_iter().map(Arc::new).collect(), ..self }
    }

    /// Says where the image files are. The materials' paths start from the first of `folders`, and saving
    /// may copy or embed an image that lies under any of them. `limits` bound those that it decodes.
    ///
    /// Without this, a mesh that was not loaded has only the output's folder.
    pub fn with_image_folders(mut self, folders: Vec<PathBuf>, limits: &Limits) -> Self {
        self.history.reach = Some(Arc::new(Reach { roots: folders, limits: *limits, ..Reach::default() }));
        self
    }

    pub(crate) fn check_parts(&mut self) -> Result<()> {
        let triangles = self.triangle_count();
        part::validate(&mut self.parts, &self.materials, triangles)
    }

    /// Drops the materials that no part has. The rest keep their order, or take that of their `first_use`.
    pub(crate) fn drop_unused_materials(&mut self, first_use: bool) -> Result<()> {
        let mut numbers = memory::filled(None, self.materials.len())?;
        let mut used = memory::with_capacity(self.parts.len())?;
        used.extend(
            self.parts.iter().filter_map(|part| part.material).filter(|&old| numbers[old].replace(0).is_none()),
        );
        if !first_use {
            used.sort_unstable();
        }
        used.iter().enumerate().for_each(|(new, &old)| numbers[old] = Some(new));
        self.parts.iter_mut().for_each(|part| part.material = part.material.and_then(|old| numbers[old]));
        self.materials = memory::collect(used.into_iter().map(|old| std::mem::take(&mut self.materials[old])))?;
        Ok(())
    }

    /// `clone`, for which running out of memory is an error.
    pub(crate) fn try_clone(&self) -> Result<Self> {
        let mut parts = memory::with_capacity(self.parts.len())?;
        for part in &self.parts {
            let (name, ranges) = (memory::string(&part.name)?, memory::collect(part.ranges.iter().cloned())?);
            parts.push(Part { name, ranges, ..*part });
        }
        let mut copy = Self::bare(self.positions.clone(), parts, memory::collect(self.materials.iter().cloned())?);
        each_row!(|row| *(row.of_mut)(&mut copy) = (row.of)(self).cloned());
        Ok(Self { images: memory::collect(self.images.iter().cloned())?, history: self.history.clone(), ..copy })
    }

    /// Drops the attributes that fail `test`, other than the positions.
    pub(crate) fn retain(&mut self, mut test: impl FnMut(Semantic) -> bool) {
        each_row!(|row| (row.of_mut)(self).take_if(|_| !test(row.semantic)));
    }

    /// The attributes that it has, each with its number of values.
    pub fn semantics(&self) -> impl Iterator<Item = (Semantic, usize)> {
        let mut all = Vec::new();
        each_attribute!(&*self, |semantic, attribute| all.push((semantic, attribute.values().len())));
        all.into_iter()
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.corner_count() / 3
    }

    /// The number of corners, three a triangle.
    pub fn corner_count(&self) -> usize {
        self.positions.corner_count()
    }

    /// The positions.
    pub fn positions(&self) -> &Attribute<[f32; 3]> {
        &self.positions
    }

    /// The normals, if the mesh has them.
    pub fn normals(&self) -> Option<&Attribute<[f32; 3]>> {
        self.normals.as_ref()
    }

    /// The tangents with their signs, if the mesh has them.
    pub fn tangents(&self) -> Option<&Attribute<[f32; 4]>> {
        self.tangents.as_ref()
    }

    /// The first UV set, if the mesh has one.
    pub fn uvs(&self) -> Option<&Attribute<[f32; 2]>> {
        self.uvs.as_ref()
    }

    /// The second UV set, if the mesh has one.
    pub fn second_uvs(&self) -> Option<&Attribute<[f32; 2]>> {
        self.second_uvs.as_ref()
    }

    /// The linear colours with alpha, if the mesh has them.
    pub fn colors(&self) -> Option<&Attribute<[f32; 4]>> {
        self.colors.as_ref()
    }

    /// The parts. There is at least one.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The materials that [`Part::material`] counts into.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The images inside the model, which its materials count into.
    pub fn images(&self) -> impl ExactSizeIterator<Item = Image<'_>> {
        self.images.iter().map(|image| image.borrowed())
    }

    /// Which way is up in it.
    pub fn conventions(&self) -> Conventions {
        self.history.conventions
    }

    /// The box around the positions that triangles use.
    pub fn bounds(&self) -> Bounds {
        self.positions.bounds()
    }

    /// Gives indices to whatever lacks them, so that positions keep their numbers when corners move.
    pub(crate) fn index_corners(&mut self) -> Result<()> {
        if self.positions.indices().is_none() {
            let corners = Some(Indices::new(memory::collect(0..self.corner_count() as u32)?));
            each_attribute!(&mut *self, |_, attribute| attribute
                .set_indices(attribute.shared_indices().or(corners.clone())));
        }
        Ok(())
    }

    /// Gives some corners the values of others, all at once: each move is a corner and its source.
    /// The moves of one list touch no corner of another.
    pub(crate) fn move_corners(&mut self, lists: &[Vec<(u32, u32)>]) -> Result<()> {
        if lists.iter().all(Vec::is_empty) {
            return Ok(());
        }
        // Taken out of the mesh, a shared list has one owner and can change in place.
        let mut distinct = Vec::<Indices>::new();
        let mut owners = Vec::new();
        each_attribute!(&mut *self, |_, attribute| owners.push(attribute.move_corners(lists, &mut distinct)?));
        distinct.iter_mut().try_for_each(|indices| attribute::move_items(indices, lists))?;
        let mut owners = owners.into_iter();
        each_attribute!(&mut *self, |_, attribute| attribute
            .set_indices(owners.next().flatten().map(|list| distinct[list].clone())));
        Ok(())
    }

    /// Rebuilds the triangles: new corner `c` is old corner `source(c)`. Attributes that shared
    /// indices still do. The caller brings the parts up to date.
    pub(crate) fn rearrange(&mut self, corners: usize, source: impl Fn(usize) -> usize + Sync) -> Result<()> {
        let mut done = Vec::new();
        each_attribute!(&mut *self, |_, attribute| attribute.rearrange(corners, &source, &mut done)?);
        Ok(())
    }
}
