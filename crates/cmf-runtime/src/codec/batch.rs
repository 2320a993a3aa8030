//! Many small models as one block. The encoder's search and the streams' tables cost about as much for a
//! few triangles as for thousands, so a scene of very many meshes shares them.

use std::ops::Range;

use super::block::{self, BlockTriangles};
use super::decode::write_indices;
use super::entropy::{Reader, Writer};
use super::{Budget, Effort, description, ensure};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::memory;
use crate::gpu::{Description, GpuMesh};

/// Small enough that decoding a batch for the sake of one model is still quick.
const MOST_MODELS: usize = 64;
const MOST_TRIANGLES: usize = 1 << 14;

/// A model with more triangles earns tables of its own.
const SMALL_TRIANGLES: usize = 1 << 10;

/// Whether two models may be in one batch.
fn are_alike(a: &Description, b: &Description) -> bool {
    let [own, other] = [a, b].map(|model| model.layout.attributes.iter().map(|own| (own.semantic, own.format)));
    a.levels.len() == 1 && b.levels.len() == 1 && own.eq(other)
}

/// How many of these models, from the first, make a batch. That is 1 if the first stays alone.
pub(crate) fn leading<'a>(mut models: impl Iterator<Item = &'a Description> + Clone) -> usize {
    let (all, mut triangles) = (models.clone().take(MOST_MODELS), 0);
    let Some(first) = models.next() else { return 0 };
    let fits = |model: &&Description| {
        triangles += model.triangle_count();
        are_alike(first, model) && model.triangle_count() <= SMALL_TRIANGLES && triangles <= MOST_TRIANGLES
    };
    all.take_while(fits).count().max(1)
}

/// The bytes, and for each mesh, its vertex for each that it decodes to.
#[cfg(feature = "encode")]
pub(crate) fn encode(meshes: &[&GpuMesh], level: u8) -> Result<(Vec<u8>, Vec<Vec<u32>>)> {
    let (layout, effort) = (&meshes[0].description.layout, Effort(level));
    let (mut buffer, mut corners, mut owners, mut runs, mut firsts) = (vec![], vec![], vec![], vec![], vec![]);
    for (mesh, owner) in meshes.iter().zip(0..) {
        let (first, start) = (owners.len() as u32, corners.len() / 3);
        let parts = mesh.description.levels[0].ranges.iter().filter(|part| !part.is_empty());
        runs.extend(parts.map(|part| start + part.start as usize / 3..start + part.end as usize / 3));
        corners.extend(mesh.indices.iter().map(|index| first + index));
        memory::extend(&mut buffer, &mesh.vertices)?;
        memory::pad(&mut owners, (first + mesh.description.vertex_count) as usize, owner)?;
        firsts.push(first);
    }
    memory::ensure_room(256 * corners.len())?;
    let mut local = crate::gpu::blocks::LocalVertices::default();
    local.localize(&mut corners, owners.len())?;
    let triangles = BlockTriangles { corners: &corners, vertices: &local.vertices, runs: &runs, owners: &owners };
    let (block, all) = triangles.encode(layout, &buffer, effort)?;

    // Vertices come in the order of their triangles, so each mesh's lie together.
    let of_each = all.chunk_by(|&a, &b| owners[a as usize] == owners[b as usize]).zip(firsts);
    let originals = Vec::from_iter(of_each.map(|(own, first)| Vec::from_iter(own.iter().map(|vertex| vertex - first))));
    let (mut bits, mut weight) = (Writer::default(), Budget::of_blocks(1, corners.len() / 3, all.len()));
    bits.number(meshes.len() - 1);
    for (mesh, own) in meshes.iter().zip(&originals) {
        weight += description::write(&mut bits, &mesh.description, effort)?;
        bits.count(own.len());
    }
    let mut bytes = [bits.finish(), block].concat();
    memory::pad(&mut bytes, Budget::bytes_for(weight), 0).map(|()| (bytes, originals))
}

/// What describes each model, and the bytes of their block.
pub(crate) fn open<'a>(bytes: &'a [u8], limits: &Limits) -> Result<(Vec<Description>, &'a [u8])> {
    let (mut bits, mut budget) = (Reader::new(bytes), Budget::new(bytes.len(), limits));
    let (mut models, mut left) = (Vec::<Description>::new(), MOST_TRIANGLES);
    for _ in 0..=bits.number(MOST_MODELS - 1)? {
        let mut model = description::read(&mut bits, &mut budget)?;
        let triangles = model.triangle_count();
        ensure(are_alike(models.first().unwrap_or(&model), &model) && triangles <= left)?;
        model.vertex_count = bits.count(3 * triangles)? as u32;
        budget.spend(Budget::of_blocks(models.is_empty().into(), triangles, model.vertex_count as usize))?;
        model.validate(limits)?;
        left -= triangles;
        models.push(model);
    }
    Ok((models, bits.rest()?))
}

/// A batch's block, decoded.
pub(crate) struct Decoded {
    vertices: Vec<u8>,
    triangles: Vec<[u32; 3]>,
    /// Each model's vertices and triangles.
    shares: Vec<[Range<usize>; 2]>,
}

impl Decoded {
    pub(crate) fn new<'a>(block: &[u8], models: impl Iterator<Item = &'a Description>) -> Result<Self> {
        let (mut shares, mut ends, mut layout) = (Vec::new(), [0; 2], None);
        for model in models {
            let [vertices, triangles] = ends;
            ends = [vertices + model.vertex_count as usize, triangles + model.triangle_count()];
            shares.push([vertices..ends[0], triangles..ends[1]]);
            layout.get_or_insert(&model.layout);
        }
        let layout = layout.expect("a batch has a model");
        let mut vertices = memory::zeroed(ends[0] * layout.stride)?;
        Ok(Self { triangles: block::decode(block, layout, ends[1], &mut vertices)?, vertices, shares })
    }

    /// Fills buffers of exactly one model's sizes.
    pub(crate) fn copy(&self, model: usize, vertices: &mut [u8], indices: &mut [u8]) -> Result<()> {
        let [own, triangles] = self.shares[model].clone();
        let corners = self.triangles[triangles].as_flattened();
        ensure(corners.iter().fold(true, |all, &corner| all & own.contains(&(corner as usize))))?;
        vertices.copy_from_slice(&self.vertices[own.start * (vertices.len() / own.len())..][..vertices.len()]);
        write_indices(corners, (own.start as u32).wrapping_neg(), indices);
        Ok(())
    }
}
