//! From a stage to a scene with buffers.

use cmf_runtime::scene::{GeometryData, SceneData, Target};

use super::piece::Piece;
use super::skinning::{self, MOST_INFLUENCES, Storage};
use super::stage::Stage;
use super::{keys, meeting, morphs};
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::gpu::{Semantic, VertexFormat};
use crate::options::Quantization;
use crate::process::buffers::{self, Built, Deformers, Steps};
use crate::process::quantize::grids::Grids;
use crate::process::{collapsed, quantize};

/// Which of the steps to take. The default is a plain weld.
#[derive(Default, Clone, Copy)]
pub(crate) struct SceneSteps {
    pub(crate) quantize: Option<Quantization>,
    pub(crate) lods: u8,
    /// Orders triangles for the vertex cache, and vertices for fetch.
    pub(crate) order: bool,
    /// Drops the triangles that quantising collapses.
    pub(crate) drops_collapsed: bool,
    pub(crate) influences: Option<u8>,
    /// Quantises the clips, to this error or else to the usual one.
    pub(crate) clips: Option<Option<f64>>,
}

/// What building cost.
#[derive(Default)]
pub(crate) struct Report {
    /// The worst of all geometries, with the names of nodes whose meshes are damaged.
    pub(crate) positions: Option<quantize::Report>,
    pub(crate) collapsed: usize,
    /// If any vertex lost a joint, the farthest that this moves one.
    pub(crate) influence_error: Option<f64>,
    /// If clips were quantised, the farthest that this moves a vertex.
    pub(crate) clip_error: Option<f64>,
}

/// Bytes for weights may move a vertex by this share of the size of all that its skin moves.
const WEIGHT_ERROR: f64 = 1.0 / 2000.0;

impl Stage {
    /// Whether its source was quantised.
    pub(crate) fn has_grids(&self) -> bool {
        self.pieces.iter().any(|piece| !piece.grids.is_empty())
    }
}

pub(crate) fn build(Stage { mut data, pieces, .. }: Stage, steps: SceneSteps) -> Result<(SceneData, Report)> {
    let floats =
        Storage { count: steps.influences.map_or(MOST_INFLUENCES, usize::from), format: VertexFormat::Float32x4 };
    let is_cut =
        |piece: &Piece| piece.influences.iter().any(|all| (0..all.len()).any(|at| all.of(at).len() > floats.count));
    let mut report = Report::default();
    if pieces.iter().any(is_cut) {
        let errors = floats.errors(&data, &pieces, 512, 1 << 12)?;
        report.influence_error = errors.iter().map(|error| error.distance).reduce(f64::max);
    }
    let mut plans = memory::filled((None, floats), pieces.len())?;
    if let Some(asked) = steps.quantize {
        let is_chosen = asked.grid.is_none() && asked.position_bits == 0;
        let mut chosen = if is_chosen { meeting::grids(&data, &pieces)? } else { Vec::new() }.into_iter();
        let bytes = Storage { format: VertexFormat::Unorm8x4, ..floats };
        let errors = bytes.errors(&data, &pieces, 48, 1 << 9)?;
        for (((grids, storage), piece), error) in plans.iter_mut().zip(&pieces).zip(errors) {
            *grids = Some(Grids { asked, kept: piece.grids.clone(), chosen: chosen.next() });
            let is_harmless = error.distance <= WEIGHT_ERROR * error.size + report.influence_error.unwrap_or(0.0);
            *storage = if is_harmless { bytes } else { Storage { format: VertexFormat::Unorm16x4, ..floats } };
        }
    }
    if let Some(error) = steps.clips.filter(|_| !data.clips.is_empty()) {
        report.clip_error = Some(keys::quantize(&mut data, &pieces, floats, error)?);
    }

    let size = |(piece, _): &(Piece, _)| piece.mesh.corner_count() + 64;
    let built = parallel::map_uneven(pieces.into_iter().zip(plans), size, |(piece, (grids, storage))| {
        geometry(piece, grids.as_ref(), storage, steps)
    })?;
    let mut is_damaged = memory::with_capacity(built.len())?;
    data.geometries = memory::with_capacity(built.len())?;
    for (geometry, own, collapsed) in built {
        data.geometries.push(geometry);
        report.collapsed += collapsed;
        is_damaged.push(own.as_ref().is_some_and(|own| !own.damaged_parts.is_empty()));
        if let Some(own) = own {
            let worst = report.positions.get_or_insert_default();
            (worst.error, worst.chosen_bits) = (worst.error.max(own.error), worst.chosen_bits.max(own.chosen_bits));
        }
    }
    if let Some(worst) = &mut report.positions {
        let mut is_first = |mesh: usize| std::mem::take(&mut is_damaged[data.meshes[mesh].geometry]);
        let damaged = data.nodes.iter().filter(|node| node.mesh.is_some_and(&mut is_first));
        worst.damaged_parts = damaged.map(|node| node.name.to_string()).collect();
    }
    Ok((data, report))
}

/// Also returns what quantising did, and how many triangles it collapsed.
fn geometry(
    mut piece: Piece,
    grids: Option<&Grids>,
    storage: Storage,
    steps: SceneSteps,
) -> Result<(GeometryData, Option<quantize::Report>, usize)> {
    let (mesh, has_targets) = (&piece.mesh, !piece.targets.is_empty());
    morphs::keep_for(&mut piece.targets, mesh);
    let (count, indices) = (mesh.positions.values().len(), mesh.positions.indices());
    let attributes =
        piece.influences.as_ref().map(|all| storage.attributes(all, indices)).transpose()?.unwrap_or_default();
    let kinds = has_targets.then(|| morphs::kinds(&piece.targets, count)).transpose()?;
    let moves = steps.lods > 0 && (has_targets || piece.influences.is_some());
    let motions = moves.then(|| skinning::motions(&piece, mesh.bounds().size())).transpose()?;
    let deformers = Deformers { attributes: &attributes, kinds: kinds.as_deref(), motions: motions.as_deref() };
    let Built { mut buffers, mut corners, report } =
        buffers::build(mesh, Steps { quantize: grids, lods: steps.lods, order: steps.order, deformers })?;

    let layout = &buffers.description.layout;
    let step = |semantic| layout.attribute(semantic).and_then(|own| own.grid).map(|grid| grid.step);
    if let Some(position_step) = step(Semantic::Position) {
        morphs::round(&mut piece.targets, position_step, step(Semantic::Normal).unwrap_or(1.0));
    }
    if has_targets {
        parallel::update(&mut corners, |_, corner| *corner = mesh.positions.index(*corner as usize) as u32);
        Target::renumber(&mut piece.targets, count, &corners)?;
    }
    // A triangle with no area at rest may open when it moves.
    let is_rigid = !has_targets && piece.influences.is_none();
    let collapsed = if steps.drops_collapsed && is_rigid { collapsed::drop_collapsed(&mut buffers)? } else { 0 };
    Ok((GeometryData { buffers, targets: piece.targets }, report, collapsed))
}
