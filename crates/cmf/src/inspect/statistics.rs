//! Why a model has the vertices that it has, and what is wrong with its triangles.

use std::hash::Hash;
use std::ops::Range;

use glam::{DVec3, Vec3};

use crate::base::error::Result;
use crate::base::{distinct, parallel};
use crate::mesh::{Attribute, Mesh};
use crate::process::weld;

/// A modelling program counts a point once. A GPU needs a vertex for each set of values at it, so
/// `vertices` is `points` plus the three that add to it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The vertices that a GPU needs.
    pub vertices: usize,
    /// The different places that triangles use.
    pub points: usize,
    /// Vertices added where a point has several UVs. An edge that is also hard counts here.
    pub added_by_uv_seams: usize,
    /// Vertices added where a point with one UV has several normals.
    pub added_by_hard_edges: usize,
    /// Vertices added by any other difference, as in colours or tangents.
    pub added_otherwise: usize,
    /// Triangles with no area.
    pub zero_area_triangles: usize,
    /// Triangles whose normals point to their back, as their winding has it.
    pub opposed_triangles: usize,
}

impl Statistics {
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            vertices: self.vertices + other.vertices,
            points: self.points + other.points,
            added_by_uv_seams: self.added_by_uv_seams + other.added_by_uv_seams,
            added_by_hard_edges: self.added_by_hard_edges + other.added_by_hard_edges,
            added_otherwise: self.added_otherwise + other.added_otherwise,
            zero_area_triangles: self.zero_area_triangles + other.zero_area_triangles,
            opposed_triangles: self.opposed_triangles + other.opposed_triangles,
        }
    }

    pub(super) fn of(mesh: &Mesh) -> Result<Self> {
        let corners = weld::mesh(mesh)?.corners;
        let corner = |vertex: usize| corners[vertex] as usize;
        let mut kinds = Kinds::by(corners.len(), |vertex| distinct::place(mesh.positions.at(corner(vertex))))?;
        let points = kinds.count;
        kinds.split(mesh.uvs(), &corners)?;
        kinds.split(mesh.second_uvs(), &corners)?;
        let with_seams = kinds.count;
        kinds.split(mesh.normals(), &corners)?;

        let blocks = parallel::ranges(mesh.triangle_count(), parallel::BLOCK);
        let (zero_area_triangles, opposed_triangles) =
            parallel::reduce(blocks, (0, 0), |block| faults(mesh, block), |a, b| (a.0 + b.0, a.1 + b.1));
        Ok(Self {
            vertices: corners.len(),
            points,
            added_by_uv_seams: with_seams - points,
            added_by_hard_edges: kinds.count - with_seams,
            added_otherwise: corners.len() - kinds.count,
            zero_area_triangles,
            opposed_triangles,
        })
    }
}

/// Vertices, sorted into kinds that agree in the attributes seen so far.
struct Kinds {
    /// For each vertex, the first of its kind.
    firsts: Vec<u32>,
    count: usize,
}

impl Kinds {
    fn by<K: Hash + Eq>(vertices: usize, key: impl Fn(usize) -> K + Sync) -> Result<Self> {
        let firsts = distinct::first_with_key(vertices, key)?;
        let count = firsts.iter().zip(0..).filter(|&(&first, vertex)| first == vertex).count();
        Ok(Self { firsts, count })
    }

    fn split<const N: usize>(&mut self, attribute: Option<&Attribute<[f32; N]>>, corners: &[u32]) -> Result<()> {
        let Some(attribute) = attribute.filter(|_| self.count < corners.len()) else { return Ok(()) };
        *self = Self::by(corners.len(), |vertex| {
            let words = attribute.at(corners[vertex] as usize).map(|x| (x + 0.0).to_bits());
            words.into_iter().fold(u128::from(self.firsts[vertex]), |key, word| key << 32 | u128::from(word))
        })?;
        Ok(())
    }
}

/// How many of the triangles have no area, and how many have normals that oppose their winding.
fn faults(mesh: &Mesh, triangles: Range<usize>) -> (usize, usize) {
    let wide = |value| Vec3::from(value).as_dvec3();
    triangles.fold((0, 0), |(zero_area, opposed), triangle| {
        let [a, b, c] = mesh.positions.triangle(triangle).map(wide);
        let front = (b - a).cross(c - a);
        let normal = mesh.normals().map_or(DVec3::ZERO, |normals| normals.triangle(triangle).map(wide).iter().sum());
        (zero_area + usize::from(front == DVec3::ZERO), opposed + usize::from(front.dot(normal) < 0.0))
    })
}
