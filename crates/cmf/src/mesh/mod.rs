//! The mesh that every format reads into and writes from.

mod attribute;
mod buffers;
pub(crate) mod color;
mod draft;
mod part;
mod placement;
pub(crate) mod scene;
pub(crate) mod shape;
mod vertex;
mod welded;

pub use attribute::Attribute;
pub(crate) use attribute::{Indices, Value, is_finite};
pub use cmf_runtime::{Bounds, Material, Textures};
pub(crate) use draft::{Draft, Polygons, Shading};
pub use part::Part;
pub(crate) use part::{PartList, listed, portable};
pub use vertex::Vertex;
pub(crate) use welded::Welded;

use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::memory;

/// Triangles with their attributes, in named parts.
///
/// A mesh is right-handed with +Y up, its front faces wind counter-clockwise, V points up and
/// colours are linear, unless [`Edits`](crate::Edits) asked for something else. Corners `3t`,
/// `3t + 1` and `3t + 2` make triangle `t`.
///
/// A mesh that exists is valid: its indices are in range and its positions are finite. Cloning it
/// shares its arrays.
///
/// ```
/// use cmf::{Attribute, Mesh};
///
/// let corners = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
/// let square = Mesh::new(Attribute::indexed(corners, vec![0, 1, 2, 0, 2, 3])?)?;
/// assert_eq!(square.triangle_count(), 2);
/// # Ok::<(), cmf::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Mesh {
    pub(crate) positions: Attribute<[f32; 3]>,
    pub(crate) normals: Option<Attribute<[f32; 3]>>,
    pub(crate) tangents: Option<Attribute<[f32; 4]>>,
    pub(crate) uvs: Option<Attribute<[f32; 2]>>,
    pub(crate) second_uvs: Option<Attribute<[f32; 2]>>,
    pub(crate) colors: Option<Attribute<[f32; 4]>>,
    pub(crate) parts: Vec<Part>,
    pub(crate) materials: Vec<Material>,
}

/// Evaluates the body for each attribute that the mesh has, whatever its type. Start with `&` or
/// `&mut`: `each_attribute!(&mut mesh, |attribute| ...)`.
macro_rules! each_attribute {
    (&mut $mesh:expr, |$name:ident| $body:expr) => { each_attribute!(@ [&mut] $mesh, $name, $body) };
    (& $mesh:expr, |$name:ident| $body:expr) => { each_attribute!(@ [&] $mesh, $name, $body) };
    (@ [$($borrow:tt)+] $mesh:expr, $name:ident, $body:expr) => {{
        { let $name = $($borrow)+ $mesh.positions; $body; }
        if let Some($name) = $($borrow)+ $mesh.normals { $body; }
        if let Some($name) = $($borrow)+ $mesh.tangents { $body; }
        if let Some($name) = $($borrow)+ $mesh.uvs { $body; }
        if let Some($name) = $($borrow)+ $mesh.second_uvs { $body; }
        if let Some($name) = $($borrow)+ $mesh.colors { $body; }
    }};
}
pub(crate) use each_attribute;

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
        Ok(Self {
            positions,
            normals: None,
            tangents: None,
            uvs: None,
            second_uvs: None,
            colors: None,
            parts: vec![Part::new("", None, 0..corners / 3)],
            materials: Vec::new(),
        })
    }

    /// Sets the normals. One that is not a number counts as missing, and is made when saving.
    pub fn with_normals(self, normals: Attribute<[f32; 3]>) -> Result<Self> {
        Ok(Self { normals: self.fitting(normals, "normals")?, ..self })
    }

    /// Sets the tangents. The fourth value is the sign, +1 or -1, in
    /// `bitangent = sign * cross(normal, tangent)`.
    pub fn with_tangents(self, tangents: Attribute<[f32; 4]>) -> Result<Self> {
        Ok(Self { tangents: self.fitting(tangents.zero_if_not_finite()?, "tangents")?, ..self })
    }

    /// Sets the first UV set. One that is not a number becomes (0, 0).
    pub fn with_uvs(self, uvs: Attribute<[f32; 2]>) -> Result<Self> {
        Ok(Self { uvs: self.fitting(uvs.zero_if_not_finite()?, "UVs")?, ..self })
    }

    /// Sets the second UV set, as used for light maps.
    pub fn with_second_uvs(self, uvs: Attribute<[f32; 2]>) -> Result<Self> {
        Ok(Self { second_uvs: self.fitting(uvs.zero_if_not_finite()?, "second UVs")?, ..self })
    }

    /// Sets the colours: linear red, green and blue, and alpha.
    pub fn with_colors(self, colors: Attribute<[f32; 4]>) -> Result<Self> {
        Ok(Self { colors: self.fitting(colors.zero_if_not_finite()?, "colours")?, ..self })
    }

    /// Sets the parts and the materials that they use. Each triangle must be in exactly one part.
    /// Parts with no triangles are dropped.
    pub fn with_parts(self, mut parts: Vec<Part>, materials: Vec<Material>) -> Result<Self> {
        part::validate(&mut parts, &materials, self.triangle_count())?;
        Ok(Self { parts, materials, ..self })
    }

    /// `clone`, for which running out of memory is an error.
    pub(crate) fn try_clone(&self) -> Result<Self> {
        let mut parts = memory::with_capacity(self.parts.len())?;
        for part in &self.parts {
            let (name, ranges) = (memory::string(&part.name)?, memory::collect(part.ranges.iter().cloned())?);
            parts.push(Part { name, ranges, ..*part });
        }
        Ok(Self {
            positions: self.positions.clone(),
            normals: self.normals.clone(),
            tangents: self.tangents.clone(),
            uvs: self.uvs.clone(),
            second_uvs: self.second_uvs.clone(),
            colors: self.colors.clone(),
            parts,
            materials: memory::collect(self.materials.iter().cloned())?,
        })
    }

    fn fitting<T: Copy>(&self, attribute: Attribute<T>, name: &str) -> Result<Option<Attribute<T>>> {
        let (has, needs) = (attribute.corner_count(), self.corner_count());
        if has != needs {
            return Err(Error::invalid(format!("the {name} cover {has} corners, but the mesh has {needs}")));
        }
        Ok(Some(attribute))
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

    /// The box around the positions that triangles use.
    pub fn bounds(&self) -> Bounds {
        self.positions.bounds()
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
        each_attribute!(&mut self, |attribute| owners.push(attribute.move_corners(lists, &mut distinct)?));
        distinct.iter_mut().try_for_each(|indices| attribute::move_items(indices, lists))?;
        let mut owners = owners.into_iter();
        each_attribute!(&mut self, |attribute| attribute
            .set_indices(owners.next().flatten().map(|list| distinct[list].clone())));
        Ok(())
    }

    /// Rebuilds the triangles: new corner `c` is old corner `source(c)`. Attributes that shared
    /// indices still do. The caller brings the parts up to date.
    pub(crate) fn rearrange(&mut self, corners: usize, source: impl Fn(usize) -> usize + Sync) -> Result<()> {
        let mut done = Vec::new();
        each_attribute!(&mut self, |attribute| attribute.rearrange(corners, &source, &mut done)?);
        Ok(())
    }
}
