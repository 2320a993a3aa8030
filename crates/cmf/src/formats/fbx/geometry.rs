//! An FBX mesh as a shape.

use glam::{DAffine3, Vec3};

use super::convert::vector;
use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::mesh::color::linear_from_srgb;
use crate::mesh::placement::Placement;
use crate::mesh::{Attribute, Indices, Mesh, Polygons, Value};
use crate::model::Shape;

/// The faces that are drawn, each with its number.
fn surfaces(mesh: &ufbx::Mesh) -> impl Iterator<Item = (usize, &ufbx::Face)> {
    let is_hole = |number| mesh.face_hole.get(number) == Some(&true);
    mesh.faces.iter().enumerate().filter(move |&(number, face)| face.num_indices >= 3 && !is_hole(number))
}

pub(super) fn triangle_count(mesh: &ufbx::Mesh) -> usize {
    surfaces(mesh).map(|(_, face)| face.num_indices as usize - 2).sum()
}

/// `into_shape` takes the file's vertices into the shape's space, and does not mirror.
pub(super) fn shape(source: &ufbx::Mesh, into_shape: &DAffine3) -> Result<Shape> {
    let (mut corners, mut polygons, mut slots) = (Vec::new(), Polygons::default(), Vec::new());
    let is_triangles = source.max_face_triangles == 1 && source.num_indices == 3 * triangle_count(source);
    if !is_triangles {
        memory::reserve(&mut corners, 3 * source.num_triangles)?;
    }
    let mut triangles = 0;
    for (number, face) in surfaces(source) {
        if !is_triangles {
            polygons.add(triangles as usize, face.num_indices as usize)?;
            let first = face.index_begin;
            corners.extend((first + 2..first + face.num_indices).flat_map(|last| [first, last - 1, last]));
        }
        triangles += face.num_indices - 2;
        let slot = source.face_material.get(number).copied().unwrap_or(0);
        match slots.last_mut() {
            Some((end, last)) if *last == slot => *end = triangles,
            _ => memory::push(&mut slots, (triangles, slot))?,
        }
    }
    let fans = Fans { corners: (!is_triangles).then_some(&corners[..]), vertices: &source.vertex_indices };

    let vertices = &*source.vertices;
    let exact = parallel::tabulate(vertices.len(), |vertex| into_shape.transform_point3(vector(&vertices[vertex])))?;
    let rounded = parallel::tabulate(exact.len(), |vertex| exact[vertex].as_vec3().to_array())?;
    let positions = Attribute::indexed(rounded, fans.indices(fans.vertices, u32::MAX)?)?;
    let mut mesh = Mesh::new(positions)?;
    let shared = mesh.positions.shared_indices().ok_or_else(|| Error::invalid("it has no indices"))?;

    let directions = |of: &ufbx::VertexVec3| fans.attribute(&of.values, &of.indices, &shared, [f32::NAN; 3], direction);
    let normals = match directions(&source.vertex_normal)? {
        None if has_usable_smoothing(source) => {
            let (values, indices) = smoothed(source)?;
            fans.attribute(&values, &indices, &shared, [f32::NAN; 3], direction)?
        }
        normals => normals,
    };
    if let Some(mut normals) = normals {
        let placement = Placement::new(*into_shape);
        if let Some((tangents, bitangents)) =
            directions(&source.vertex_tangent)?.zip(directions(&source.vertex_bitangent)?)
        {
            mesh = mesh.with_tangents(signed(&normals, &tangents, &bitangents, &placement)?)?;
        }
        if placement.turns {
            parallel::update(normals.values_mut()?, |_, normal| *normal = placement.normal(*normal));
        }
        mesh = mesh.with_normals(normals)?;
    }
    for (set, with) in source.uv_sets.iter().zip([Mesh::with_uvs, Mesh::with_second_uvs]) {
        let ufbx::VertexVec2 { values, indices, .. } = &set.vertex_uv;
        if let Some(uvs) = fans.attribute(values, indices, &shared, [0.0; 2], |uv| [uv.x as f32, uv.y as f32])? {
            mesh = with(mesh, uvs)?;
        }
    }
    // The format names no colour space. Blender writes and reads sRGB.
    let linear = |c: &ufbx::Vec4| [linear_from_srgb(c.x), linear_from_srgb(c.y), linear_from_srgb(c.z), c.w as f32];
    let ufbx::VertexVec4 { values, indices, .. } = &source.vertex_color;
    if let Some(colors) = fans.attribute(values, indices, &shared, [1.0; 4], linear)? {
        mesh = mesh.with_colors(colors)?;
    }
    Ok(Shape { exact: Some(exact), polygons, slots, ..Shape::new(mesh, 0) })
}

/// Some exporters scale normals with their object. One of no length becomes NaN, to be made later.
fn direction(stored: &ufbx::Vec3) -> [f32; 3] {
    let stored = vector(stored);
    let is_unit = (stored.length_squared() - 1.0).abs() < 1e-3;
    (if is_unit { stored } else { stored / stored.length() }).as_vec3().to_array()
}

/// A mesh's polygons as fans of triangles.
struct Fans<'a> {
    /// The polygon corner at each triangle corner, unless they are the same.
    corners: Option<&'a [u32]>,
    /// The vertex at each polygon corner.
    vertices: &'a [u32],
}

impl Fans<'_> {
    /// From an index for each polygon corner to one for each triangle corner, of at most `most`.
    fn indices(&self, indices: &[u32], most: u32) -> Result<Indices> {
        Ok(Indices::new(match self.corners {
            Some(corners) => parallel::tabulate(corners.len(), |corner| indices[corners[corner] as usize].min(most))?,
            None => parallel::tabulate(indices.len(), |corner| indices[corner].min(most))?,
        }))
    }

    /// `filler` goes to the corners that have no value. `shared` are the positions' indices.
    fn attribute<S: Sync, T: Value>(
        &self,
        values: &[S],
        indices: &[u32],
        shared: &Indices,
        filler: T,
        convert: impl Fn(&S) -> T + Sync,
    ) -> Result<Option<Attribute<T>>> {
        if values.is_empty() || indices.len() != self.vertices.len() {
            return Ok(None);
        }
        let most = parallel::reduce(
            indices.chunks(4 * parallel::BLOCK),
            0,
            |block| block.iter().fold(0, |a, &b| a.max(b)),
            u32::max,
        );
        let len = values.len() + usize::from(most as usize >= values.len());
        let converted = parallel::tabulate(len, |index| values.get(index).map_or(filler, &convert))?;
        let is_shared = len == values.len() && indices == self.vertices;
        let indices = if is_shared { shared.clone() } else { self.indices(indices, values.len() as u32)? };
        Ok(Some(Attribute::from_valid(converted, Some(indices))))
    }
}

/// ufbx keeps whether a face has a smoothing group, but not which. That settles only flat meshes.
fn has_usable_smoothing(mesh: &ufbx::Mesh) -> bool {
    !mesh.edge_smoothing.is_empty() || (!mesh.face_smoothing.is_empty() && !mesh.face_smoothing.contains(&true))
}

/// Normals by the file's hard and soft edges, with an index for each polygon corner.
fn smoothed(mesh: &ufbx::Mesh) -> Result<(Vec<ufbx::Vec3>, Vec<u32>)> {
    let mut topology = memory::collect((0..mesh.num_indices).map(|_| ufbx::TopoEdge::default()))?;
    ufbx::compute_topology(mesh, &mut topology);
    let mut indices = memory::zeroed(mesh.num_indices)?;
    let count = ufbx::generate_normal_mapping(mesh, &topology, &mut indices, false);
    let mut normals = memory::filled(ufbx::Vec3::default(), count)?;
    ufbx::compute_normals(mesh, &mesh.vertex_position, &indices, &mut normals);
    Ok((normals, indices))
}

/// Tangents with the sign that gives their bitangents.
fn signed(
    normals: &Attribute<[f32; 3]>,
    tangents: &Attribute<[f32; 3]>,
    bitangents: &Attribute<[f32; 3]>,
    placement: &Placement,
) -> Result<Attribute<[f32; 4]>> {
    let tangents = parallel::tabulate(normals.corner_count(), |corner| {
        let [normal, tangent, bitangent] = [normals, tangents, bitangents].map(|all| Vec3::from(all.at(corner)));
        let sign = if normal.cross(tangent).dot(bitangent) < 0.0 { -1.0 } else { 1.0 };
        placement.tangent(tangent.extend(sign).to_array())
    })?;
    Ok(Attribute::per_corner(tangents))
}
