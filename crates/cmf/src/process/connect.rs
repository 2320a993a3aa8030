//! A part as a modelling program wants it: one vertex at each place, whatever seams run through it.

use foldhash::HashMap;

use crate::base::error::Result;
use crate::base::{distinct, memory, parallel};
use crate::mesh::{Attribute, Indices, Mesh, Part, Value, each_row};

/// As [`crate::connected`] describes it.
pub(crate) fn connected(mesh: &Mesh, part: &Part) -> Result<Mesh> {
    let mut triangles = memory::with_capacity(part.triangle_count())?;
    triangles.extend(part.triangles().map(|triangle| triangle as u32));
    let source = |corner: usize| 3 * triangles[corner / 3] as usize + corner % 3;

    let place = |corner| distinct::place(mesh.positions.at(source(corner)));
    let mut indices = distinct::first_with_key(3 * triangles.len(), place)?;
    let mut firsts = distinct::number(&mut indices)?;
    separate_repeats(indices.as_chunks_mut().0, &mut firsts)?;
    let vertices = Vertices { source, firsts, indices: indices.into() };

    let materials = Vec::from_iter(part.material.map(|material| mesh.materials[material].clone()));
    let parts = vec![Part::new(&part.name, part.material.map(|_| 0), 0..triangles.len())];
    let mut connected = Mesh::bare(vertices.per_vertex(&mesh.positions)?, parts, materials);
    each_row!(|row| *(row.of_mut)(&mut connected) = vertices.attribute((row.of)(mesh))?);
    Ok(Mesh { images: memory::collect(mesh.images.iter().cloned())?, history: mesh.history.clone(), ..connected })
}

/// Gives new vertices to the corners that repeat one in their triangle, and to the triangles that
/// repeat another. The second copies of triangles stay connected among themselves, as the back of
/// a two-sided leaf should, and so do the third.
fn separate_repeats(triangles: &mut [[u32; 3]], firsts: &mut Vec<u32>) -> Result<()> {
    let unordered = |[a, b, c]: [u32; 3]| (a.min(b).min(c), a.max(b).max(c), a ^ b ^ c);
    let originals = distinct::first_with_key(triangles.len(), |triangle| unordered(triangles[triangle]))?;
    let mut copies = memory::zeroed::<u32>(triangles.len())?;
    let mut layers = HashMap::default();
    for (number, (triangle, &original)) in triangles.iter_mut().zip(&originals).enumerate() {
        let [a, b, c] = *triangle;
        let repeats = [false, b == a, c == a || c == b];
        if original as usize == number && repeats == [false; 3] {
            continue;
        }
        copies[original as usize] += u32::from(original as usize != number);
        let layer = copies[original as usize];
        layers.try_reserve(3)?;
        memory::reserve(firsts, 3)?;
        for ((vertex, repeats), corner) in triangle.iter_mut().zip(repeats).zip(3 * number as u32..) {
            let mut new_vertex = || {
                firsts.push(corner);
                firsts.len() as u32 - 1
            };
            if repeats {
                *vertex = new_vertex();
            } else if layer > 0 {
                *vertex = *layers.entry((*vertex, layer)).or_insert_with(new_vertex);
            }
        }
    }
    Ok(())
}

struct Vertices<F> {
    /// The whole mesh's corner for each of the part's.
    source: F,
    /// A corner of each vertex.
    firsts: Vec<u32>,
    indices: Indices,
}

impl<F: Fn(usize) -> usize + Sync> Vertices<F> {
    fn per_vertex<T: Value>(&self, of: &Attribute<T>) -> Result<Attribute<T>> {
        let values =
            parallel::tabulate(self.firsts.len(), |vertex| of.at((self.source)(self.firsts[vertex] as usize)))?;
        Ok(Attribute::from_valid(values, Some(self.indices.clone())))
    }

    fn attribute<T: Value>(&self, of: Option<&Attribute<T>>) -> Result<Option<Attribute<T>>> {
        let Some(of) = of else { return Ok(None) };
        let (shared, count) = (self.per_vertex(of)?, self.indices.len());
        let at = |corner| of.at((self.source)(corner));
        let agrees = |corner| shared.at(corner) == at(corner);
        if parallel::reduce(parallel::ranges(count, parallel::BLOCK), true, |mut block| block.all(agrees), bool::min) {
            return Ok(Some(shared));
        }
        // The corners that differ from their vertex lie on a seam, or follow one another in a flat face.
        const OWN: u32 = u32::MAX;
        let mut indices = parallel::tabulate(count, |corner| if agrees(corner) { self.indices[corner] } else { OWN })?;
        let mut values = memory::copied(shared.values())?;
        for (corner, index) in indices.iter_mut().enumerate().filter(|(_, index)| **index == OWN) {
            if values.last() != Some(&at(corner)) {
                memory::push(&mut values, at(corner))?;
            }
            *index = values.len() as u32 - 1;
        }
        Ok(Some(Attribute::from_valid(values, Some(indices.into()))))
    }
}
