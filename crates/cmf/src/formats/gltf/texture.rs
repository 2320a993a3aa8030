//! How glTF says the way in which an image is sampled.

use cmf_runtime::{ImageSlot, ImageUse};
use glam::{DAffine2, DVec2};
use serde_json::{Value as Json, json};

/// OpenGL's number for each [`Wrap`](cmf_runtime::Wrap).
pub(super) const WRAPS: [usize; 3] = [10497, 33071, 33648];

/// OpenGL's number for each [`Mipmaps`](cmf_runtime::Mipmaps) and then [`Filter`](cmf_runtime::Filter).
pub(super) const FILTERS: [[usize; 2]; 3] = [[9987, 9986], [9985, 9984], [9729, 9728]];

/// Turns glTF's V, which points down, into ours, and back.
pub(super) const FLIP_V: DAffine2 = DAffine2::from_cols(DVec2::X, DVec2::NEG_Y, DVec2::Y);

/// Where a material's `extras` hold the path of an image that we wrote no link to.
pub(super) fn extra_path(slot: ImageSlot) -> String {
    slot.name().replace("_color", "Color") + "Path"
}

/// Whether a key in a material's `extras` is one that we write there.
pub(super) fn is_our_extra(key: &str) -> bool {
    key == "emissiveFactor" || ImageSlot::ALL.iter().any(|&slot| key == extra_path(slot))
}

pub(super) fn sampler(usage: &ImageUse) -> Json {
    json!({
        "wrapS": WRAPS[usage.wrap_u as usize],
        "wrapT": WRAPS[usage.wrap_v as usize],
        "magFilter": FILTERS[cmf_runtime::Mipmaps::None as usize][usage.magnify as usize],
        "minFilter": FILTERS[usage.mipmaps as usize][usage.minify as usize],
    })
}

/// The content of `KHR_texture_transform`, and whether that says it all, as it cannot of a shear.
pub(super) fn transform(usage: &ImageUse) -> (Json, bool) {
    let transform = FLIP_V * DAffine2::from_cols_array(&usage.transform.map(f64::from)) * FLIP_V;
    let (u, v) = (transform.matrix2.x_axis, transform.matrix2.y_axis);
    let along = u.try_normalize().or(v.try_normalize().map(|v| -v.perp())).unwrap_or(DVec2::X);
    let (scale, offset) = ([u.length(), along.perp().dot(v)], transform.translation.to_array());
    // The angle is counter-clockwise in an image whose V points down.
    let json = json!({"offset": offset, "rotation": 0.0 - libm::atan2(along.y, along.x), "scale": scale});
    (json, along.dot(v).abs() <= 1e-4 * v.length())
}
