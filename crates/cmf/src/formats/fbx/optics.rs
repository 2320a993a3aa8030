//! Cameras and lights.

use std::f64::consts::PI;

use cmf_runtime::scene::{Camera, Light, LightKind, Projection};
use ufbx::{LightType, ProjectionMode};

use super::convert::{value, vector};

/// What Blender's glTF exporter takes a watt for.
const LUMENS_PER_WATT: f64 = 683.0;

/// `number` if it is finite and above zero.
fn positive(number: f64) -> Option<f32> {
    Some(number as f32).filter(|number| number.is_finite() && *number > 0.0)
}

pub(super) fn camera(file: &ufbx::Scene, source: &ufbx::Camera, node: usize) -> Camera {
    let (unit, default) = (file.settings.unit_meters, Camera::default());
    let projection = match source.projection_mode {
        ProjectionMode::Perspective => {
            let angle = positive(source.field_of_view_deg.y.min(179.0).to_radians());
            let aspect = positive(source.aspect_ratio).unwrap_or(0.0);
            angle.map_or(default.projection, |vertical_angle| Projection::Perspective { vertical_angle, aspect })
        }
        ProjectionMode::Orthographic => {
            // Blender leaves this one length in metres.
            let unit = if file.metadata.exporter == ufbx::Exporter::BlenderBinary { 1.0 } else { unit };
            let half = |size: f64| positive(size * unit / 2.0).unwrap_or(1.0);
            let ufbx::Vec2 { x, y } = source.orthographic_size;
            Projection::Orthographic { half_width: half(x), half_height: half(y) }
        }
    };
    let near = positive(source.near_plane * unit).unwrap_or(default.near);
    let far = positive(source.far_plane * unit).filter(|&far| far > near).unwrap_or(0.0);
    Camera { name: source.element.name.to_string(), node, projection, near, far, ..default }
}

/// Area and volume lights have none.
pub(super) fn kind(source: &ufbx::Light) -> Option<LightKind> {
    match source.type_ {
        LightType::Point => Some(LightKind::Point),
        LightType::Spot => Some(LightKind::Spot),
        LightType::Directional => Some(LightKind::Sun),
        LightType::Area | LightType::Volume => None,
    }
}

/// The format names no unit. As in Blender, an `Intensity` of 100 is a watt, or for a sun a watt on a square metre.
pub(super) fn light(file: &ufbx::Scene, source: &ufbx::Light, node: usize) -> Option<Light> {
    let (kind, props) = (kind(source)?, &source.element.props);
    let lumens = if source.cast_light { source.intensity * LUMENS_PER_WATT } else { 0.0 };
    let reach = value(props, "FarAttenuationEnd", 0.0).x * value(props, "EnableFarAttenuation", 0.0).x;
    let mut light = Light {
        name: source.element.name.to_string(),
        node,
        kind,
        color: vector(&source.color).to_array().map(|channel| positive(channel).unwrap_or(0.0)),
        intensity: positive(if kind == LightKind::Sun { lumens } else { lumens / (4.0 * PI) }).unwrap_or(0.0),
        range: positive(reach * file.settings.unit_meters).filter(|_| kind != LightKind::Sun).unwrap_or(0.0),
        ..Light::default()
    };
    if kind == LightKind::Spot {
        // The file's angles span the whole cone.
        let half = |degrees: f64| positive(degrees.min(180.0).to_radians() / 2.0);
        light.outer_angle = half(source.outer_angle).unwrap_or(std::f32::consts::FRAC_PI_8);
        light.inner_angle = half(source.inner_angle).unwrap_or(0.0).min(light.outer_angle);
    }
    Some(light)
}
