//! Morphing and skinning on the processor, for baking and picking.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};

use super::records::{NONE, index};
use super::scene::Scene;
use crate::gpu::Semantic;
use crate::scene::Matrix;

/// A vertex in the scene's space. A direction that its geometry lacks is zero.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PosedVertex {
    /// Where it is.
    pub position: [f32; 3],
    /// Of unit length.
    pub normal: [f32; 3],
    /// Of unit length, and then its sign, which a mirror turns over.
    pub tangent: [f32; 4],
}

impl Scene<'_> {
    /// Writes the vertices of a node's mesh, morphed by the weights of `pose` and then moved by `matrices`.
    ///
    /// `vertices` begins with its geometry's [own](crate::Geometry::vertices). `matrices` are its
    /// [skin's](Self::skin_matrices), or if it has no skin, just its own world matrix. It allocates nothing.
    ///
    /// # Panics
    /// If the node has no mesh, or a slice is too short.
    pub fn deform(&self, node: usize, vertices: &[u8], pose: &[f32], matrices: &[Matrix], posed: &mut [PosedVertex]) {
        let record = &self.graph.nodes[node];
        let geometry = self.meshes()[index(record.mesh).expect("the node has a mesh")].geometry;
        let model = &self.geometries()[geometry].description;
        let vertices = vertices[..model.vertex_bytes() as usize].chunks_exact(model.layout.stride);
        let posed = &mut posed[..vertices.len()];

        let attributes =
            [Semantic::Position, Semantic::Normal, Semantic::Tangent].map(|own| model.layout.attribute(own));
        for (posed, vertex) in posed.iter_mut().zip(vertices.clone()) {
            let [[x, y, z, _], [i, j, k, _], tangent] =
                attributes.map(|own| own.map_or([0.0; 4], |own| own.read(vertex)));
            *posed = PosedVertex { position: [x, y, z], normal: [i, j, k], tangent };
        }

        let [_, has_normals, has_tangents] = attributes.map(|own| f32::from(own.is_some()));
        let weights = &self.split_pose(pose).1[self.weight_range(node)];
        for (target, &weight) in self.targets(geometry).zip(weights).filter(|(_, weight)| **weight != 0.0) {
            for delta in &*target.deltas {
                let PosedVertex { position, normal, tangent } = &mut posed[delta.vertex as usize];
                for axis in 0..3 {
                    position[axis] += weight * delta.position[axis];
                    normal[axis] += weight * has_normals * delta.normal[axis];
                    tangent[axis] += weight * has_tangents * delta.tangent[axis];
                }
            }
        }

        for (posed, vertex) in posed.iter_mut().zip(vertices) {
            let mix = |sum, (joint, weight): (usize, f32)| sum + Mat4::from_cols_array(&matrices[joint]) * weight;
            let matrix = match record.skin {
                NONE => Mat4::from_cols_array(&matrices[0]),
                _ => model.layout.influences(vertex).fold(Mat4::ZERO, mix),
            };
            *posed = posed.moved(&matrix);
        }
    }
}

impl PosedVertex {
    #[inline]
    fn moved(&self, matrix: &Mat4) -> Self {
        let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.truncate());
        // The cofactors keep a normal square to its surface under any scale, and need no division.
        let ([i, j, k], sign) = (self.normal, 1f32.copysign(x.dot(y.cross(z))));
        let normal = (y.cross(z) * i + z.cross(x) * j + x.cross(y) * k) * sign;
        let along = |direction: Vec3| x * direction.x + y * direction.y + z * direction.z;
        Self {
            position: (along(self.position.into()) + matrix.w_axis.truncate()).into(),
            normal: normal.normalize_or_zero().into(),
            tangent: along(Vec3::from_slice(&self.tangent)).normalize_or_zero().extend(self.tangent[3] * sign).into(),
        }
    }
}
