//! A geometry from a program's own mesh, with what bends it.

use cmf_runtime::scene::{Delta, GeometryData, MOST_JOINTS, SceneData, Target};
use glam::Vec3;

use super::build::{SceneSteps, build};
use super::piece::Piece;
use super::stage::Stage;
use crate::base::error::{Error, Result};
use crate::base::limits::check_fixed;
use crate::base::memory;
use crate::mesh::{Mesh, Polygons, Shading};
use crate::model::{Binding, Influence, Influences, Morph, Shape};
use crate::process::normals;

/// What bends a mesh. It all counts into the values of the mesh's positions.
#[derive(Debug, Clone, Default)]
pub struct Deformation<'a> {
    /// Equally many for each position, or none at all: places among a skin's joints.
    pub joints: &'a [u32],
    /// One for each of the `joints`, in any order and of any sum. A position keeps the 8 heaviest, and one whose
    /// weights are all zero follows its first joint.
    pub weights: &'a [f32],
    /// The morph targets, whose deltas may come in any order.
    pub targets: Vec<Target<'a>>,
    /// Whether their deltas' normals and tangents count. Otherwise those turn as the surface does.
    pub has_directions: bool,
}

pub(crate) fn geometry(mut mesh: Mesh, deformation: &Deformation) -> Result<GeometryData> {
    mesh.index_corners()?;
    let positions = mesh.positions.values().len();
    let (mut morphs, mut names) = (Vec::new(), Vec::new());
    for (number, target) in deformation.targets.iter().enumerate() {
        let own = morph(&target.deltas, positions, deformation.has_directions);
        memory::push(&mut morphs, own.map_err(|error| error.within(format_args!("morph target {number}")))?)?;
        memory::push(&mut names, memory::string(&target.name)?)?;
    }
    if !morphs.is_empty() && mesh.normals.is_some() {
        // One that is missing cannot turn.
        normals::complete(&mut mesh, &Polygons::default(), &Shading::ByAngle, None)?;
    }
    let binding = influences(deformation, positions)?.map(Binding::Weighted);
    let joints = binding.is_some().then_some(MOST_JOINTS);
    let shape = Shape { binding, morphs, ..Shape::new(mesh.try_clone()?, 0) };
    let pieces = vec![Piece::new(mesh, &[shape], joints, &names, false)?];
    let stage = Stage { data: SceneData::default(), pieces, asked: Default::default(), lods: 0, merged: 0 };
    Ok(build(stage, SceneSteps::default())?.0.geometries.remove(0))
}

fn morph(deltas: &[Delta], positions: usize, has_directions: bool) -> Result<Morph> {
    if let Some(Delta { vertex, .. }) = deltas.iter().find(|delta| delta.vertex as usize >= positions) {
        return Err(Error::invalid(format!("it moves position {vertex}, but there are {positions}")));
    }
    let offset = |delta: &Delta| (delta.vertex, Vec3::from(delta.position).as_dvec3());
    Ok(match has_directions {
        true => Morph::Vertices(memory::copied(deltas)?),
        false => Morph::Positions(memory::collect(deltas.iter().map(offset))?),
    })
}

fn influences(&Deformation { joints, weights, .. }: &Deformation, positions: usize) -> Result<Option<Influences>> {
    if joints.len() != weights.len() || !joints.len().is_multiple_of(positions) {
        return Err(Error::invalid("the positions do not all have the same number of joints and weights"));
    }
    let Some(&last) = joints.iter().max() else { return Ok(None) };
    check_fixed((last as usize).saturating_add(1), MOST_JOINTS, "joints in a skin")?;
    let (mut all, each) = (Influences::default(), joints.len() / positions);
    if let Some(at) = weights.iter().position(|weight| !(0.0..f32::INFINITY).contains(weight)) {
        return Err(Error::invalid(format!("position {} has the weight {}", at / each, weights[at])));
    }
    for (joints, weights) in joints.chunks(each).zip(weights.chunks(each)) {
        all.push(joints.iter().zip(weights).map(|(&joint, &weight)| Influence { joint, weight: weight.into() }))?;
    }
    Ok(Some(all))
}
