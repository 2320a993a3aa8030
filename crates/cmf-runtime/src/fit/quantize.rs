//! Quantising a scene's clips.

use glam::Vec3;

use super::cloud::Clouds;
use super::gauge::Gauge;
use super::plan::{Goal, Plan};
use super::rig::Rig;
use super::round::round;
use super::stage::{Stage, position};
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::clip::Keys;
use crate::gpu::Bounds;
use crate::pose::{Rest, skin_matrices};
use crate::scene::{ClipData, GeometryData, Motion, SceneData};

/// The usual error, and the reach of a node, as shares of the scene's longest side.
const ERROR: f64 = 1.0 / 2000.0;
const REACH: f64 = 1.0 / 50.0;
/// The poses that are measured keep to this share of the error. The rest is for the moments between them.
const MEASURED: f32 = 0.98;
/// The share of the error that each plan is made for, until one holds.
const PLANS: [f32; 4] = [1.0, 0.6, 0.3, 0.1];

/// For each clip that is not `done`, its new tracks. The scene and its clips must have been checked.
pub(crate) fn quantize(
    data: &SceneData,
    rest: Rest,
    done: &[bool],
    error: Option<f64>,
) -> Result<Vec<Option<ClipData>>> {
    let (stage, clouds) = (Stage::new(data, rest)?, Clouds::new(&data.geometries)?);
    let size = size(&stage)?;
    let goal = Goal { error: error.unwrap_or(ERROR * size) as f32, reach: (REACH * size) as f32 };
    let work =
        |(clip, &is_done): (&ClipData, &bool)| (!is_done).then(|| quantized(&stage, &clouds, clip, goal)).transpose();
    parallel::map_uneven(data.clips.iter().zip(done), |(clip, _)| clip.job_size(), work)
}

fn quantized(stage: &Stage, clouds: &Clouds, clip: &ClipData, goal: Goal) -> Result<ClipData> {
    let rig = Rig::new(stage, clip)?;
    let mut gauge = Gauge::new(stage, clouds, &rig, goal.reach)?;
    for share in PLANS {
        let Some(mut plan) = Plan::new(stage, clouds, &rig, Goal { error: share * goal.error, ..goal })? else { break };
        let Some(worst) = round(&rig, &mut gauge, &mut plan, MEASURED * goal.error, share)? else { continue };
        let Plan { mut held, mut moving, exact, .. } = plan;
        for rows in [&mut held, &mut moving] {
            rows.turns.to_mut().iter_mut().for_each(|node| *node = rig.nodes[*node as usize]);
            rows.slides.to_mut().iter_mut().for_each(|slide| slide.node = rig.nodes[slide.node as usize]);
        }
        let keys = Keys { held, moving, ..Keys::exact(exact.into_iter().map(|(_, track)| (track.node, track)))? };
        // Few digits pack well.
        let error = f32::from_bits(((worst / MEASURED).to_bits() + 0xFFFF) & !0xFFFF).min(goal.error);
        return keys.into_data(&stage.rest, error);
    }
    Ok(ClipData { tracks: memory::collect(clip.tracks.iter().cloned())?, ..ClipData::default() })
}

/// The longest side of what is drawn at rest. If nothing is, that of the nodes, or else of their moves.
fn size(stage: &Stage) -> Result<f64> {
    let mut bounds = Bounds::EMPTY;
    // A vertex from each mesh comes first, so that most meshes of a large level need no more.
    for most in [1, usize::MAX] {
        for node in (0..stage.data.nodes.len() as u32).filter(|&node| stage.data.nodes[node as usize].is_drawn()) {
            if bounds.union(stage.bounds_at_rest(node)) != bounds {
                bounds = bounds.union(around_vertices(stage, node, most)?);
            }
        }
    }
    let origins = Bounds::around(stage.worlds.iter().map(|&[.., x, y, z, _]| [x, y, z]));
    let tracks =
        stage.data.clips.iter().flat_map(|clip| &clip.tracks).filter(|track| track.motion == Motion::Translation);
    let moves = || Bounds::around(tracks.flat_map(|track| track.values.as_chunks().0).copied()).size();
    let sizes = [bounds.size(), origins.size()].into_iter().chain(std::iter::once_with(moves));
    Ok(sizes.into_iter().find(|size| size.is_normal()).unwrap_or(1.0))
}

/// The box around the first so many vertices of a node's mesh at rest.
fn around_vertices(stage: &Stage, node: u32, most: usize) -> Result<Bounds> {
    let GeometryData { buffers, targets } = &stage.data.geometries[stage.geometry_of(node).expect("it is drawn")];
    let (layout, skin) = (&buffers.description.layout, stage.data.nodes[node as usize].skin);
    let vertices = buffers.vertices().chunks_exact(layout.stride).take(most);
    let mut points = memory::collect(vertices.clone().map(|vertex| position(layout, vertex)))?;
    for (target, &weight) in targets.iter().zip(&stage.rest.pose[stage.rest.slots(node, Motion::Weights)]) {
        for delta in target.deltas.iter().take_while(|delta| weight != 0.0 && (delta.vertex as usize) < most) {
            points[delta.vertex as usize] += weight * Vec3::from(delta.position);
        }
    }
    let joints = skin.map_or(&[][..], |skin| &stage.data.skins[skin].joints);
    let mut matrices = memory::zeroed(joints.len())?;
    skin_matrices(joints, &stage.worlds, &mut matrices);
    let moved = |matrix, point| glam::Mat4::from_cols_array(matrix).transform_point3(point);
    Ok(Bounds::around(points.into_iter().zip(vertices).map(|(point, vertex)| {
        match skin {
            Some(_) => layout
                .influences(vertex)
                .map(|(joint, weight)| weight * moved(&matrices[joint], point))
                .sum::<Vec3>()
                .into(),
            None => moved(&stage.worlds[node as usize], point).into(),
        }
    })))
}
