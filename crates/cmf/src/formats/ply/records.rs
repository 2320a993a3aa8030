//! From records, in either encoding, to arrays.

use glam::DVec3;

use super::header::{COLOR, Element, Kind, NORMAL, POSITION, ROW, Role, Scalar, TEXTURE, UV};
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::mesh::Polygons;

/// The numbers of some records, one after another.
pub(super) trait Fields {
    /// The next number, less `origin`. It need not be finite.
    fn float(&mut self, scalar: Scalar, origin: f64) -> Result<f32>;
    fn integer(&mut self, scalar: Scalar) -> Result<i64>;
    fn skip(&mut self, scalar: Scalar) -> Result<()>;
    fn next_record(&mut self);
    /// An error in the current record.
    fn error(&self, cause: String) -> Error;

    #[inline(always)]
    fn list_len(&mut self, scalar: Scalar) -> Result<usize> {
        let len = self.integer(scalar)?;
        usize::try_from(len).map_err(|_| self.error(format!("a list cannot have {len} items")))
    }
}

/// What decoding a record depends on besides its element.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub(super) vertices: u64,
    pub(super) origin: DVec3,
}

/// What some records hold, or all of them. Colours are as stored.
#[derive(Default)]
pub(super) struct Arrays {
    pub(super) positions: Vec<[f32; 3]>,
    pub(super) normals: Vec<[f32; 3]>,
    pub(super) uvs: Vec<[f32; 2]>,
    pub(super) colors: Vec<[f32; 4]>,
    pub(super) triangles: Vec<[u32; 3]>,
    /// These two go with the triangles, and end early if the last ones have none.
    pub(super) corner_uvs: Vec<[[f32; 2]; 3]>,
    pub(super) triangle_colors: Vec<[f32; 4]>,
    /// Each triangle at which the texture changes, with the texture's number.
    pub(super) textures: Vec<(usize, f32)>,
    pub(super) polygons: Polygons,
    pub(super) has_loose_elements: bool,
}

/// A colour that is not stored, whatever the range of those that are.
pub(super) const FULL: f32 = f32::NAN;

impl Arrays {
    /// Moves what a later piece holds to the end.
    pub(super) fn take_from(&mut self, piece: &mut Self) -> Result<()> {
        fn drain<T: Copy>(all: &mut Vec<T>, piece: &mut Vec<T>) -> Result<()> {
            memory::extend(all, piece).map(|()| piece.clear())
        }
        let first = self.triangles.len();
        if !piece.corner_uvs.is_empty() {
            memory::pad(&mut self.corner_uvs, first, [[0.0; 2]; 3])?;
        }
        if !piece.triangle_colors.is_empty() {
            memory::pad(&mut self.triangle_colors, first, [FULL; 4])?;
        }
        piece.textures.iter_mut().for_each(|(triangle, _)| *triangle += first);
        self.polygons.append(&piece.polygons, first)?;
        piece.polygons.clear();
        self.has_loose_elements |= piece.has_loose_elements;
        drain(&mut self.positions, &mut piece.positions)?;
        drain(&mut self.normals, &mut piece.normals)?;
        drain(&mut self.uvs, &mut piece.uvs)?;
        drain(&mut self.colors, &mut piece.colors)?;
        drain(&mut self.triangles, &mut piece.triangles)?;
        drain(&mut self.corner_uvs, &mut piece.corner_uvs)?;
        drain(&mut self.triangle_colors, &mut piece.triangle_colors)?;
        drain(&mut self.textures, &mut piece.textures)
    }

    /// Adds `count` records of an element.
    #[inline(always)]
    pub(super) fn decode(
        &mut self,
        fields: &mut impl Fields,
        element: &Element,
        count: usize,
        setting: Setting,
    ) -> Result<()> {
        let [has_normal, has_uv, has_color, has_texture] =
            [(NORMAL, 3), (UV, 2), (COLOR, 3), (TEXTURE, 1)].map(|(first, len)| element.has(first, len));
        let mut origins = [0.0; ROW];
        setting.origin.write_to_slice(&mut origins[POSITION..]);
        let mut row = [0.0; ROW];
        row[COLOR + 3] = FULL;
        let (mut indices, mut uvs) = (Vec::new(), Vec::new());
        for _ in 0..count {
            indices.clear();
            uvs.clear();
            for property in &element.properties {
                let len = property.list.map_or(Ok(1), |scalar| fields.list_len(scalar))?;
                match property.role {
                    Role::Number(place) => row[place] = fields.float(property.scalar, origins[place])?,
                    Role::Indices => {
                        for _ in 0..len {
                            let index = fields.integer(property.scalar)?;
                            if index as u64 >= setting.vertices
                                && (element.kind != Kind::Strips || index as u32 != RESTART)
                            {
                                let count = setting.vertices;
                                return Err(
                                    fields.error(format!("index {index} is out of range: there are {count} vertices"))
                                );
                            }
                            memory::push(&mut indices, index as u32)?;
                        }
                    }
                    Role::CornerUvs => {
                        (0..len).try_for_each(|_| memory::push(&mut uvs, fields.float(property.scalar, 0.0)?))?
                    }
                    Role::Unused => (0..len).try_for_each(|_| fields.skip(property.scalar))?,
                }
            }
            let first = self.triangles.len();
            match element.kind {
                Kind::Vertex => {
                    memory::push(&mut self.positions, part(&row, POSITION))?;
                    has_normal.then(|| memory::push(&mut self.normals, part(&row, NORMAL))).transpose()?;
                    has_uv.then(|| memory::push(&mut self.uvs, part(&row, UV))).transpose()?;
                    has_color.then(|| memory::push(&mut self.colors, part(&row, COLOR))).transpose()?;
                }
                Kind::Face => {
                    if !uvs.is_empty() && uvs.len() != 2 * indices.len() {
                        return Err(fields.error(format!(
                            "a face of {} corners has {} UV numbers",
                            indices.len(),
                            uvs.len()
                        )));
                    }
                    self.add_face(&indices, uvs.as_chunks().0)?;
                    if has_color {
                        memory::pad(&mut self.triangle_colors, first, [FULL; 4])?;
                        memory::pad(&mut self.triangle_colors, self.triangles.len(), part(&row, COLOR))?;
                    }
                    if has_texture && self.textures.last().is_none_or(|last| last.1 != row[TEXTURE]) {
                        memory::push(&mut self.textures, (first, row[TEXTURE]))?;
                    }
                }
                Kind::Strips => self.add_strips(&indices)?,
                Kind::Other => {}
            }
            fields.next_record();
        }
        Ok(())
    }

    #[inline(always)]
    fn add_face(&mut self, indices: &[u32], uvs: &[[f32; 2]]) -> Result<()> {
        self.has_loose_elements |= indices.len() < 3;
        self.polygons.add(self.triangles.len(), indices.len())?;
        if !uvs.is_empty() {
            memory::pad(&mut self.corner_uvs, self.triangles.len(), [[0.0; 2]; 3])?;
            (2..uvs.len())
                .try_for_each(|last| memory::push(&mut self.corner_uvs, [uvs[0], uvs[last - 1], uvs[last]]))?;
        }
        (2..indices.len())
            .try_for_each(|last| memory::push(&mut self.triangles, [indices[0], indices[last - 1], indices[last]]))
    }

    fn add_strips(&mut self, indices: &[u32]) -> Result<()> {
        for strip in indices.split(|&index| index == RESTART) {
            for (number, &[a, b, c]) in strip.array_windows().enumerate() {
                memory::push(&mut self.triangles, if number % 2 == 0 { [a, b, c] } else { [b, a, c] })?;
            }
        }
        Ok(())
    }
}

/// The index -1, which ends a strip.
const RESTART: u32 = u32::MAX;

#[inline(always)]
fn part<const N: usize>(row: &[f32; ROW], first: usize) -> [f32; N] {
    std::array::from_fn(|offset| row[first + offset])
}
