//! Morph targets, sparse where that is smaller.

use cmf_runtime::scene::{Delta, GeometryData};
use serde_json::json;

use super::document::{Document, Usage};
use super::items::{Accessor, Attributes};
use super::primitives::{Primitives, attribute_name};
use crate::base::error::Result;
use crate::base::memory;
use crate::formats::gltf::accessor::{FLOAT, UNSIGNED_INT, UNSIGNED_SHORT};
use crate::gpu::{Semantic, index_size};
use crate::mesh::Bounds;

type Offset = fn(&Delta) -> [f32; 3];

/// Returns those of each primitive, or nothing if the geometry has none.
pub(super) fn add(
    GeometryData { buffers, targets }: &GeometryData,
    primitives: &Primitives,
    document: &mut Document,
) -> Result<Vec<Vec<Attributes>>> {
    if targets.is_empty() {
        return Ok(Vec::new());
    }
    let has = |semantic| buffers.description().layout.attribute(semantic).is_some();
    let mut moved: Vec<(Semantic, Offset)> = vec![(Semantic::Position, |delta| delta.position)];
    let directions: [(Semantic, Offset); 2] =
        [(Semantic::Normal, |delta| delta.normal), (Semantic::Tangent, |delta| delta.tangent)];
    // Some viewers go wrong unless all targets have the same attributes.
    moved.extend(directions.into_iter().filter(|&(semantic, offset)| {
        let mut deltas = targets.iter().flat_map(|target| &*target.deltas);
        has(semantic) && has(Semantic::Normal) && deltas.any(|delta| offset(delta) != [0.0; 3])
    }));

    let mut all = memory::filled(Vec::new(), primitives.parts.len())?;
    // For each of the geometry's vertices, one more than its place in the target at hand.
    let mut places = memory::zeroed::<u32>(buffers.description().vertex_count as usize)?;
    for target in targets {
        target.deltas.iter().zip(1..).for_each(|(delta, place)| places[delta.vertex as usize] = place);
        for (part, own) in primitives.parts.iter().zip(&mut all) {
            let (sources, mut attributes) = (&primitives.sources[part.vertices.clone()], Attributes::new());
            for &(semantic, offset) in &moved {
                let delta =
                    |&source: &u32| places[source as usize].checked_sub(1).map(|at| &target.deltas[at as usize]);
                let offsets = memory::collect(sources.iter().map(|source| delta(source).map_or([0.0; 3], offset)))?;
                let mut accessor = accessor(&offsets, document)?;
                if semantic == Semantic::Position {
                    let Bounds { min, max } = Bounds::around(offsets.into_iter());
                    accessor = accessor.between(&min, &max);
                }
                attributes.insert(attribute_name(semantic), document.accessors.add(accessor)?);
            }
            memory::push(own, attributes)?;
        }
        target.deltas.iter().for_each(|delta| places[delta.vertex as usize] = 0);
    }
    Ok(all)
}

fn accessor(offsets: &[[f32; 3]], document: &mut Document) -> Result<Accessor> {
    /// About what saying that it is sparse takes in the JSON.
    const TEXT: usize = 100;
    let accessor = Accessor::new(FLOAT, 3, offsets.len());
    let mut rows = memory::with_capacity(offsets.len())?;
    rows.extend((0..offsets.len() as u32).filter(|&row| offsets[row as usize] != [0.0; 3]));
    // An accessor with no data at all is valid, but older viewers fail on it.
    rows.extend(rows.is_empty().then_some(0));
    let size = index_size(offsets.len());
    if TEXT + rows.len() * (size + 12) >= size_of_val(offsets) {
        return Ok(accessor.at(document.append(Usage::Vertices(12), offsets)?));
    }
    let (component, (view, indices)) = if size == 2 {
        let narrow = memory::collect(rows.iter().map(|&row| row as u16))?;
        (UNSIGNED_SHORT, document.append(Usage::SparseValues, &narrow)?)
    } else {
        (UNSIGNED_INT, document.append(Usage::SparseValues, &rows)?)
    };
    let values = memory::collect(rows.iter().map(|&row| offsets[row as usize]))?;
    let (_, values) = document.append(Usage::SparseValues, &values)?;
    let sparse = json!({
        "count": rows.len(),
        "indices": {"bufferView": view, "byteOffset": indices, "componentType": component},
        "values": {"bufferView": view, "byteOffset": values},
    });
    Ok(Accessor { sparse: Some(sparse), ..accessor })
}
