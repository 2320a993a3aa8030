//! Quantising a scene's clips, against its vertices as they are before any rounding.

use cmf_runtime::scene::{GeometryData, SceneData};

use super::piece::Piece;
use super::skinning::Storage;
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::gpu::{GpuMesh, Semantic, VertexFormat, VertexLayout};

/// Returns the farthest that a vertex strays. `data` has no geometries yet, and has none afterwards.
pub(super) fn quantize(data: &mut SceneData, pieces: &[Piece], storage: Storage, error: Option<f64>) -> Result<f64> {
    let size = |piece: &&Piece| piece.mesh.positions.values().len() / 4;
    data.geometries = parallel::map_uneven(pieces.iter(), size, |piece| points(piece, storage))?;
    let worst = data.quantize_clips(error)?;
    data.geometries.clear();
    Ok(worst.into())
}

/// A piece's positions with what moves them. Triangles play no part, so each part has just one.
fn points(Piece { mesh, influences, targets, .. }: &Piece, storage: Storage) -> Result<GeometryData> {
    let attributes = influences.as_ref().map(|all| storage.attributes(all, None)).transpose()?.unwrap_or_default();
    let formats = attributes.iter().map(|own| (own.semantic, own.format, own.grid));
    let layout = VertexLayout::new([(Semantic::Position, VertexFormat::Float32x3, None)].into_iter().chain(formats));
    let mut words = memory::with_capacity(mesh.positions.values().len() * layout.stride / 4)?;
    for (vertex, position) in mesh.positions.values().iter().enumerate() {
        words.extend(position.map(f32::to_bits));
        for own in &attributes {
            words.extend_from_slice(&own.words[vertex * own.format.size() / 4..][..own.format.size() / 4]);
        }
    }
    let (indices, lens) = (memory::zeroed(3 * mesh.parts().len())?, memory::filled(3, mesh.parts().len())?);
    let buffers = GpuMesh::new(layout, bytemuck::cast_slice(&words), &indices, &lens)?;
    Ok(GeometryData { buffers, targets: memory::collect(targets.iter().cloned())? })
}
