//! Cameras and `KHR_lights_punctual`. Each node that shares one gets its own.

use cmf_runtime::scene::{Camera, Light, LightKind, Projection};

use super::json::{self, Index, Later, Root};
use super::losses::OTHER_LIGHTS;
use super::nodes::Tree;
use crate::base::error::{Error, Result};
use crate::base::limits::check_name;
use crate::base::memory;
use crate::formats::Context;
use crate::options::Loss;

/// glTF's name for each [`LightKind`].
pub(super) const LIGHT_KINDS: [&str; 3] = ["point", "spot", "directional"];

pub(super) fn cameras(root: &Root, tree: &Tree, context: &mut Context) -> Result<Vec<Camera>> {
    let placed = placed(tree, &root.cameras, "camera", |node| node.camera, |source| camera(source, context).map(Some))?;
    memory::collect(placed.into_iter().map(|(node, camera)| Camera { node, ..camera }))
}

pub(super) fn lights(root: &Root, tree: &Tree, context: &mut Context) -> Result<Vec<Light>> {
    let all = &root.extensions.lights.lights;
    let placed =
        placed(tree, all, "light", |node| node.extensions.as_ref()?.light.light, |source| light(source, context))?;
    memory::collect(placed.into_iter().map(|(node, light)| Light { node, ..light }))
}

/// Each node of the scene that names one of `all`, with what `read` makes of that. Each is read once.
fn placed<S: serde::de::DeserializeOwned, T: Clone>(
    tree: &Tree,
    all: &[Later<S>],
    what: &str,
    index: fn(&json::Node) -> Option<Index>,
    mut read: impl FnMut(S) -> Result<Option<T>>,
) -> Result<Vec<(usize, T)>> {
    let (mut known, mut placed) = (memory::filled(None, all.len())?, Vec::new());
    for (number, member) in tree.in_scene() {
        let Some(index) = index(member.source) else { continue };
        let source = index.of(all, what).map_err(|error| error.within(member))?;
        if known[index.0].is_none() {
            let within = |error: Error| error.within(format_args!("{what} {}", index.0));
            known[index.0] = Some(source.parse().and_then(&mut read).map_err(within)?);
        }
        if let Some(Some(own)) = &known[index.0] {
            memory::push(&mut placed, (number, own.clone()))?;
        }
    }
    Ok(placed)
}

fn camera(source: json::Camera, context: &mut Context) -> Result<Camera> {
    let (lens, projection) = match (&source.r#type[..], &source.perspective, &source.orthographic) {
        ("perspective", Some(lens), _) => {
            (lens, Projection::Perspective { vertical_angle: lens.yfov, aspect: lens.aspect_ratio.unwrap_or(0.0) })
        }
        ("orthographic", _, Some(lens)) => {
            (lens, Projection::Orthographic { half_width: lens.xmag, half_height: lens.ymag })
        }
        _ => return Err(Error::invalid("it is neither perspective nor orthographic")),
    };
    let has_extras = source.extras.has_any() || lens.extras.has_any();
    context.leave_out_if([(has_extras, Loss::OfScene("custom properties of cameras"))]);
    let name = source.name.unwrap_or_default();
    check_name(&name)?;
    Ok(Camera { name, projection, near: lens.znear, far: lens.zfar.unwrap_or(0.0), ..Camera::default() })
}

fn light(source: json::Light, context: &mut Context) -> Result<Option<Light>> {
    let Some(kind) = LIGHT_KINDS.iter().position(|&kind| kind == source.r#type) else {
        context.leave_out(OTHER_LIGHTS);
        return Ok(None);
    };
    context.leave_out_if([(source.extras.has_any(), Loss::OfScene("custom properties of lights"))]);
    let (name, usual) = (source.name.unwrap_or_default(), Light::default());
    check_name(&name)?;
    Ok(Some(Light {
        name,
        kind: LightKind::ALL[kind],
        color: source.color.unwrap_or(usual.color),
        intensity: source.intensity.unwrap_or(usual.intensity),
        range: source.range.unwrap_or(usual.range),
        inner_angle: source.spot.inner_cone_angle.unwrap_or(usual.inner_angle),
        outer_angle: source.spot.outer_cone_angle.unwrap_or(usual.outer_angle),
        ..usual
    }))
}
