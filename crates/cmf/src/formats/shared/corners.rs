//! BOB's interleaved corner, as `.ibo` and `.h` hold it: `px py pz u nx ny nz v`.

use crate::mesh::Mesh;

pub(crate) type Corner = [f32; 8];

#[inline]
pub(crate) fn interleaved(mesh: &Mesh, corner: usize) -> Corner {
    let [x, y, z] = mesh.positions.at(corner);
    let [u, v] = mesh.uvs().map_or([0.0; 2], |uvs| uvs.at(corner));
    let [nx, ny, nz] = mesh.normals().map_or([0.0; 3], |normals| normals.at(corner));
    [x, y, z, u, nx, ny, nz, v]
}
