//! Cameras and lights, with values in the ranges that glTF demands.

use std::f32::consts::{FRAC_PI_2, PI};

use cmf_runtime::scene::{Camera, Light, LightKind, Projection};
use glam::{DMat3, DQuat, DVec3, Vec3};
use serde_json::{Value as Json, json};

use crate::formats::gltf::optics::LIGHT_KINDS;

/// Stands for a value that must be more than zero.
const TINY: f32 = 1e-6;

pub(super) fn camera(camera: &Camera) -> Json {
    let far = |near: f32| (camera.far > near).then_some(camera.far);
    match camera.projection {
        Projection::Perspective { vertical_angle, aspect } => {
            let near = if camera.near > 0.0 { camera.near } else { TINY };
            let mut lens = json!({"yfov": vertical_angle.clamp(TINY, PI.next_down()), "znear": near});
            far(near).into_iter().for_each(|far| lens["zfar"] = far.into());
            if aspect > 0.0 {
                lens["aspectRatio"] = aspect.into();
            }
            json!({"name": camera.name, "type": "perspective", "perspective": lens})
        }
        Projection::Orthographic { half_width, half_height } => {
            let [width, height] = [half_width, half_height].map(|half| if half == 0.0 { TINY } else { half });
            let near = camera.near.max(0.0);
            // It must have a far plane.
            let far = far(near).map_or(2.0 * f64::from(near) + 1e6, f64::from);
            let lens = json!({"xmag": width, "ymag": height, "znear": near, "zfar": far});
            json!({"name": camera.name, "type": "orthographic", "orthographic": lens})
        }
    }
}

pub(super) fn light(light: &Light) -> Json {
    // What a colour has above 1 goes into the intensity.
    let brightest = light.color.into_iter().fold(1.0, f32::max);
    let mut json = json!({
        "name": light.name,
        "type": LIGHT_KINDS[light.kind as usize],
        "color": light.color.map(|channel| channel.max(0.0) / brightest),
        "intensity": (light.intensity * brightest).clamp(0.0, f32::MAX),
    });
    if light.range > 0.0 && light.kind != LightKind::Sun {
        json["range"] = light.range.into();
    }
    if light.kind == LightKind::Spot {
        let outer = light.outer_angle.clamp(TINY, FRAC_PI_2.next_down());
        json["spot"] =
            json!({"innerConeAngle": light.inner_angle.clamp(0.0, outer.next_down()), "outerConeAngle": outer});
    }
    json
}

/// The rotation that makes glTF's -Z and +Y these, unless they are already.
pub(super) fn turn(forward: [f32; 3], up: Option<[f32; 3]>) -> Option<[f32; 4]> {
    let back = -Vec3::from(forward).as_dvec3().normalize_or(DVec3::NEG_Z);
    let rotation = match up.and_then(|up| Vec3::from(up).as_dvec3().cross(back).try_normalize()) {
        Some(right) => DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)),
        None => DQuat::from_rotation_arc(DVec3::Z, back),
    };
    (rotation != DQuat::IDENTITY).then(|| rotation.normalize().as_quat().to_array())
}
