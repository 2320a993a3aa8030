//! One mesh, as a node for each of its objects.

use foldhash::HashSet;

use super::document::Document;
use super::items::{self, Node};
use super::primitives::{Primitives, attribute_name};
use crate::base::error::Result;
use crate::base::limits::check_name;
use crate::base::memory;
use crate::base::output::Sink;
use crate::gpu::Semantic;
use crate::mesh::{Mesh, Part, Welded, each_attribute};
use crate::options::Loss;

/// `broken` has the images' paths that lead nowhere. Returns the number of vertices, and what the file
/// cannot hold.
pub(crate) fn write(
    mesh: &Mesh,
    welded: Welded,
    broken: &HashSet<String>,
    sink: &mut Sink,
) -> Result<(usize, Vec<Loss>)> {
    let primitives = primitives(&mesh.parts, welded)?;
    let (mut document, mut columns) = (Document::default(), Vec::new());
    each_attribute!(&*mesh, |semantic, attribute| if let Some(name) = name(mesh, semantic) {
        columns.push(primitives.floats(name, semantic.kind(), |corner| attribute.at(corner)));
    });
    let accessors = primitives.add(columns, |corner| mesh.positions.at(corner), &mut document)?;

    let mut numbers = 0..;
    for parts in mesh.parts.chunk_by(|a, b| a.name == b.name && a.material != b.material) {
        // The reader would refuse the file.
        check_name(&parts[0].name)?;
        let own = parts.iter().zip(&mut numbers).map(|(part, number)| accessors.primitive(number, part.material));
        let name = Some(&parts[0].name[..]);
        let mesh = document.meshes.add(items::Mesh { name, primitives: Some(own.collect()), extras: None })?;
        document.nodes.add(Node { name, mesh: Some(mesh), ..Node::default() })?;
    }
    let uv_sets = mesh.uvs().into_iter().chain(mesh.second_uvs()).count();
    document.add_materials((&mesh.materials, &mesh.images), uv_sets, broken, |_, _| Ok(None))?;
    let roots = memory::collect(0..document.nodes.len())?;
    Ok((primitives.sources.len(), document.finish(&roots, None, sink)?))
}

/// Their vertices are found by a corner.
fn primitives(parts: &[Part], Welded { corners, indices }: Welded) -> Result<Primitives> {
    if let [_] = parts {
        return Ok(Primitives::whole(corners, indices));
    }
    let parts = parts.iter().map(|part| part.ranges.iter().flat_map(|range| 3 * range.start..3 * range.end));
    Primitives::split((&indices, corners.len()), parts, |corner| corner as u32)
}

/// `None` for an attribute that glTF would ignore.
fn name(mesh: &Mesh, semantic: Semantic) -> Option<&'static str> {
    match semantic {
        Semantic::Tangent if mesh.normals.is_none() => None,
        Semantic::SecondUv if mesh.uvs.is_none() => Some(attribute_name(Semantic::Uv)),
        _ => Some(attribute_name(semantic)),
    }
}
