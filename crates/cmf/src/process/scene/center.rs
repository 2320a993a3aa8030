//! Scenes that lie far from the origin, where 32-bit floats cannot place their things.

use cmf_runtime::message;
use cmf_runtime::scene::Motion;
use glam::{DAffine3, DVec3, Vec3};

use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::mesh::{Attribute, Mesh};
use crate::model::{Model, Node, Shape};
use crate::options::setting::CENTER;
use crate::process::{bake, precision};

/// From this many times a thing's size away, an origin is no pivot that an artist chose.
const FAR: f64 = 64.0;

/// Moves the middle of what baking would give to the origin, and returns where it was.
///
/// A mesh or a group may have its own origin as far off as the scene's was. Moving the roots would leave
/// its large numbers as they are, so it gets a near one, unless a clip or a skin counts on it.
pub(crate) fn center(model: &mut Model) -> Result<DVec3> {
    let Some([min, max]) = bake::extent(model)? else { return Ok(DVec3::ZERO) };
    let (middle, size, worlds) = (min.midpoint(max), (max - min).max_element(), model.worlds()?);
    let mut is_free = memory::collect(
        model
            .nodes
            .iter()
            .map(|node| node.object.as_ref().is_none_or(|own| own.skin.is_none() && own.copies.is_empty())),
    )?;
    let moved = model.clips.iter().flat_map(|clip| &clip.tracks).filter(|track| track.motion != Motion::Weights);
    let joints = model.skins.iter().flat_map(|skin| &skin.joints).map(|&(node, _)| node);
    let optics = model.cameras.iter().map(|camera| camera.node).chain(model.lights.iter().map(|light| light.node));
    moved.map(|track| track.node).chain(joints).chain(optics).for_each(|node| is_free[node] = false);

    // Each shape's new origin, and then each node's, in its old space.
    let mut of_shapes = memory::filled(None, model.shapes.len())?;
    for (object, &is_free) in
        model.nodes.iter().zip(&is_free).filter_map(|(node, own)| Some((node.object.as_ref()?, own)))
    {
        let bounds = || model.shapes[object.shapes.start].mesh.bounds();
        let far = |bounds: crate::mesh::Bounds| {
            Some(DVec3::from(bounds.center())).filter(|own| own.length() > FAR * bounds.size())
        };
        let origin = if is_free { of_shapes[object.shapes.start].or_else(|| far(bounds())) } else { None };
        of_shapes[object.shapes.clone()].fill(origin.or(Some(DVec3::ZERO)));
    }
    let mut origins = memory::zeroed::<DVec3>(model.nodes.len())?;
    let mut is_parent = memory::zeroed::<bool>(model.nodes.len())?;
    model.nodes.iter().filter_map(|node| node.parent).for_each(|parent| is_parent[parent] = true);
    for (number, node) in model.nodes.iter_mut().enumerate() {
        let is_far_group =
            is_free[number] && is_parent[number] && worlds[number].translation.distance(middle) > FAR * size;
        origins[number] = match &node.object {
            Some(object) => of_shapes[object.shapes.start].unwrap_or_default(),
            None if is_far_group => Some(worlds[number].inverse().transform_point3(middle))
                .filter(|own| own.is_finite())
                .unwrap_or_default(),
            None => DVec3::ZERO,
        };
        let above = node.parent.map_or(middle, |parent| origins[parent]);
        *node.transform.translation_mut() = node.transform.affine().transform_point3(origins[number]) - above;
    }
    for track in
        model.clips.iter_mut().flat_map(|clip| &mut clip.tracks).filter(|track| track.motion == Motion::Translation)
    {
        let (above, values) =
            (model.nodes[track.node].parent.map_or(middle, |parent| origins[parent]), track.values_in_key());
        for value in track.values.as_chunks_mut::<3>().0.iter_mut().skip(values / 2).step_by(values) {
            *value = (Vec3::from(*value).as_dvec3() - above).as_vec3().into();
        }
    }
    for (shape, origin) in model.shapes.iter_mut().zip(of_shapes) {
        if let Some(origin) = origin.filter(|&origin| origin != DVec3::ZERO) {
            (shape.mesh.positions, shape.exact, shape.layout) = (positions_about(shape, origin)?, None, None);
        }
    }
    Ok(middle)
}

fn positions_about(shape: &Shape, origin: DVec3) -> Result<Attribute<[f32; 3]>> {
    let positions = &shape.mesh.positions;
    let exact =
        |at: usize| shape.exact.as_ref().map_or_else(|| Vec3::from(positions.values()[at]).into(), |exact| exact[at]);
    let values = memory::collect((0..positions.values().len()).map(|at| (exact(at) - origin).as_vec3().to_array()))?;
    Ok(Attribute::from_valid(values, positions.shared_indices()))
}

/// Fails if rounding to 32 bits would spoil a mesh or misplace an object, and centring would cure that.
pub(crate) fn check_rounding(model: &Model) -> Result<()> {
    /// The share of its own size by which an object may move.
    const TOLERANCE: f64 = 1e-3;
    for shape in model.shapes.iter().filter(|shape| shape.exact.is_some()) {
        if let Some(origin) = precision::better_origin(&shape.mesh, false) {
            precision::check_rounding(&Mesh::new(positions_about(shape, origin)?)?, origin)?;
        }
    }
    let translation = |node: &Node| *node.transform.clone().translation_mut();
    if model.nodes.iter().map(translation).all(|own| own.as_vec3().as_dvec3() == own) {
        return Ok(());
    }
    let (worlds, mut sizes) = (model.worlds()?, memory::filled(None, model.shapes.len())?);
    let mut errors = memory::with_capacity::<DVec3>(model.nodes.len())?;
    for (node, world) in model.nodes.iter().zip(&worlds) {
        let (above, error) =
            node.parent.map_or((DAffine3::IDENTITY, DVec3::ZERO), |parent| (worlds[parent], errors[parent]));
        let translation = translation(node);
        let error = error + above.matrix3 * (translation.as_vec3().as_dvec3() - translation);
        errors.push(error);
        let Some(object) = node.object.as_ref().filter(|_| error != DVec3::ZERO) else { continue };
        let size =
            || model.shapes[object.shapes.clone()].iter().map(|shape| shape.mesh.bounds().size()).fold(0.0, f64::max);
        let size =
            *sizes[object.shapes.start].get_or_insert_with(size) * (world.matrix3.abs() * DVec3::ONE).max_element();
        if size > 0.0 && error.length() > TOLERANCE * size {
            let Some([min, max]) =
                bake::extent(model)?.filter(|[min, max]| min.midpoint(*max).length() > 2.0 * (max - min).length())
            else {
                return Ok(());
            };
            let (distance, name, error) = (min.midpoint(max).length(), &node.name, error.length() as f32);
            let cause = format!(
                "the scene is {distance:.0} units from the origin, so 32-bit floats would move \"{name}\" by {error}"
            );
            return Err(Error::options(cause).advising(message!["; use ", CENTER, " to bring it to the origin first"]));
        }
    }
    Ok(())
}
