//! A file for each step between reading and writing. None knows a file format.

pub(crate) mod bake;
mod boxes;
pub(crate) mod buffers;
pub(crate) mod collapsed;
pub(crate) mod connect;
pub(crate) mod normals;
mod order;
pub(crate) mod precision;
pub(crate) mod quantize;
pub(crate) mod scene;
pub(crate) mod select;
mod simplify;
mod sweep;
pub(crate) mod tangents;
pub(crate) mod transform;
pub(crate) mod triangulate;
mod turns;
pub(crate) mod uvs;
pub(crate) mod weld;

#[cfg(test)]
mod tests {
    use glam::{DAffine3, DMat4, DVec3};

    use super::*;
    use crate::mesh::{Attribute, Mesh, Part, Polygons, Table};

    /// Seven integers that say where a corner began.
    fn label([x, y, _]: [f32; 3]) -> [u32; 7] {
        [0, 0, 0, 0, u32::MAX, x.abs() as u32, y as u32]
    }

    #[track_caller]
    fn assert_labelled(mesh: &Mesh) {
        let labels = Vec::from_iter(mesh.labels.as_ref().unwrap().corners());
        assert_eq!(labels, Vec::from_iter(mesh.positions.corners().map(label)));
    }

    #[test]
    fn every_step_carries_an_attribute_that_it_does_not_know() {
        // A dart, whose fan must be mended, and a triangle.
        let points = vec![[0.0, 0.0, 0.0], [4.0, 2.0, 0.0], [8.0, 0.0, 0.0], [4.0, 6.0, 0.0], [9.0, 9.0, 0.0]];
        let positions = Attribute::indexed(points, vec![0, 1, 2, 0, 2, 3, 2, 4, 3]).unwrap();
        let labels = Attribute::per_corner(Vec::from_iter(positions.corners().map(label)));
        let parts = vec![Part::new("dart", None, 0..2), Part::new("tip", None, 2..3)];
        let mesh = Mesh::new(positions).unwrap().with(Table::labels(), labels).unwrap();
        let mut mesh = mesh.with_parts(parts, Vec::new()).unwrap();

        let (mut polygons, fanned) = (Polygons::default(), mesh.clone());
        polygons.add(0, 4).unwrap();
        triangulate::mend_fans(&mut mesh, &polygons).unwrap();
        assert_ne!(mesh.positions, fanned.positions);
        assert_labelled(&mesh);
        let mirror = DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
        transform::apply(&mut mesh, mirror).unwrap();
        assert_labelled(&mesh);
        assert_labelled(&connect::connected(&mesh, &mesh.parts[0]).unwrap());
        let copy =
            |transform| crate::Instance { mesh: &mesh, name: "", transform: DMat4::from(transform).to_cols_array() };
        assert_labelled(&crate::combine(&[DAffine3::IDENTITY, mirror].map(copy), &Default::default(), 1).unwrap());

        assert_eq!(weld::mesh(&mesh).unwrap().corners.len(), 5);
        let mut marked = mesh.clone();
        marked.labels.as_mut().unwrap().values_mut().unwrap()[6][0] = 1;
        assert_eq!(weld::mesh(&marked).unwrap().corners.len(), 6);
        let edits = crate::Edits { only: vec!["tip".into()], ..Default::default() };
        select::keep_parts(&mut mesh, &select::Selection::new(&edits)).unwrap();
        assert_labelled(&mesh);
    }
}
