//! An FBX texture: its file, and where it lies on the surface.

use cmf_runtime::Wrap;
use glam::{DAffine2, DMat2, DVec2};
use ufbx::{Texture, WrapMode};

use super::convert::value;

pub(super) fn path(texture: &Texture) -> &[u8] {
    if texture.raw_relative_filename.is_empty() {
        &texture.raw_absolute_filename
    } else {
        &texture.raw_relative_filename
    }
}

/// The bytes of its file, which are empty unless they are embedded. Of the textures that share a file, one has them.
pub(super) fn content<'a>(texture: &'a Texture, file: &'a ufbx::Scene) -> &'a [u8] {
    let shared = file.texture_files.get(texture.file_index as usize).filter(|_| texture.content.is_empty());
    shared.map_or(&texture.content, |shared| &shared.content)
}

pub(super) fn wrap(mode: WrapMode) -> Wrap {
    if mode == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }
}

/// From UVs to the image. `None` if the image is tilted out of their plane, or a number is not finite.
///
/// ufbx's matrices know nothing of Blender's way, and flatten swapped UVs.
pub(super) fn transform(texture: &Texture, material: &ufbx::Material, is_blenders: bool) -> Option<[f32; 6]> {
    let props = &texture.element.props;
    let (mut scale, angles) = (value(props, "Scaling", 1.0).truncate(), value(props, "Rotation", 0.0));
    // Blender writes the inverse of its scale and its angle, and that in radians.
    let angle = if is_blenders { -angles.z } else { angles.z.to_radians() };
    if is_blenders {
        scale = scale.recip();
    }
    let about = |pivot: &str, matrix: DMat2| {
        let pivot = value(props, pivot, 0.0).truncate();
        DAffine2::from_mat2_translation(matrix, pivot - matrix * pivot)
    };
    let (sin, cos) = libm::sincos(angle);
    let mut whole = DAffine2::from_translation(value(props, "Translation", 0.0).truncate())
        * about("TextureRotationPivot", DMat2::from_cols_array(&[cos, sin, -sin, cos]))
        * about("TextureScalingPivot", DMat2::from_diagonal(scale));
    if props.find_prop("UVSwap").is_some_and(|swap| swap.value_int != 0) {
        whole = DAffine2::from_cols(DVec2::Y, DVec2::X, DVec2::ZERO) * whole;
    }
    if material.shader_type == ufbx::ShaderType::ShaderfxGraph {
        // A Stingray material places all its images at once.
        let [scale, offset] = [("Maya|uv_scale", 1.0), ("Maya|uv_offset", 0.0)]
            .map(|(name, default)| value(&material.element.props, name, default).truncate());
        whole *= DAffine2::from_mat2_translation(DMat2::from_diagonal(scale), offset);
    }
    let numbers = whole.to_cols_array().map(|number| number as f32 + 0.0);
    (angles.truncate() == DVec2::ZERO && numbers.iter().all(|number| number.is_finite())).then_some(numbers)
}
